"""Tells the notes of a moment, which nobody misses, from the lost passages that were to last."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from lucid.judge import stale_features
from lucid.judge.staleness import find_stale
from lucid.judge.wordings import BINDING, wording
from lucid.model import Fact
from lucid.text.clauses import Span, label_of
from lucid.text.dates import find_dates
from lucid.text.passages import Passage
from lucid.text.rewrites import cue_phrases

# It opens with a dated heading, or ends with the tag of the program that copied it from a log.
_DIARY_ENTRY = re.compile(r"\A#+ \W*\d{4}-\d\d-\d\d|\[\w+=[^][]*\]\Z")


def lasting_passages(old: Fact, found: Sequence[Passage], today: str) -> Iterator[Passage]:
    """Yield the passages that were not merely notes of a moment, and the rules among such notes."""
    day = date.fromisoformat(today)
    stale = find_stale([old], today)
    passing = (stale[0].spans or [Span(0, len(old.text))]) if stale else ()
    heading = " ".join((*old.context[-1:], label_of(old.text)))
    is_diary = bool(_DIARY_ENTRY.search(old.text))
    gone = "\n".join(passage.span.of(old.text) for passage in found)
    is_dated = any(each.day for each in find_dates(heading))
    is_note = is_diary or is_dated or _is_passing(heading, day) or _is_passing(gone, day)
    for passage in found:
        text = passage.span.of(old.text)
        is_stale = any(span.start <= passage.span.start < span.end for span in passing)
        if passage.is_rule:
            # A diary says "never" and "only" in passing, where a rule opens with them.
            if not is_diary or BINDING.search(" ".join(text.split()[:2])[:20]):
                yield passage
        elif not (
            is_note or _is_passing(text, day) or (is_stale and not wording(text).has_address)
        ):
            yield passage


def _is_passing(text: str, today: date) -> bool:
    """Return whether a text has more cues of a moment, such as a status, than of what lasts.

    An address lasts, and so does an order of steps, as in "tested before it is merged".
    """
    families = [cue.family for cue in stale_features.read(text, today).cues]
    lasting = sum(family in stale_features.LASTING and family != "aside" for family in families)
    lasting += wording(text).has_address or any(
        family == "order" for family, _ in cue_phrases(text)
    )
    return sum(family in stale_features.PASSING for family in families) > lasting
