"""The parts of a fact that were lost, and how to put them back into what is left of it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lucid.text.clauses import Span, clause_spans
from lucid.text.tokens import stems
from lucid.text.words import words

_MOST_RELATED = 40


class Passage(NamedTuple):
    """A clause of an old fact that nothing says any more, in whole or in part."""

    span: Span
    terms: tuple[str, ...]  # the words that are gone
    is_rule: bool
    remnant: str = ""  # the new clause that is left of it, and that it would replace


@lru_cache(maxsize=1 << 15)
def rough_words(text: str) -> frozenset[str]:
    """Return the starts of the text's words, which is much quicker than stemming them."""
    return frozenset(word[:5] for word in words(text))


def related(text: str, candidates: Iterable[str]) -> list[str]:
    """Return the few candidates that share the most words with the text. It is cheap for many."""
    wanted = rough_words(text)
    shared = {each: len(wanted & rough_words(each)) for each in candidates}
    best = sorted(filter(shared.get, shared), key=lambda each: -shared[each])
    return best[:_MOST_RELATED]


def put_back(old: str, passages: Sequence[Passage], now: str) -> str:
    """Return `now` with the lost passages of `old` in it again. What `now` has added stays."""
    lost = {passage.span: passage for passage in passages}
    clauses = clause_spans(old)
    left = set(stems(now))
    is_only_cut = left <= set(stems(old)) and all(
        len(set(stems(span.of(old))) - left) <= 1 for span in clauses if span not in lost
    )
    if not now or is_only_cut:
        return old
    for at, span in enumerate(clauses):
        clause = span.of(old)
        if span not in lost or clause in now:
            continue
        remnant = lost[span].remnant
        if remnant and remnant in now:
            now = now.replace(remnant, _ending_like(remnant, clause), 1)
            continue
        following = next((each.of(old) for each in clauses[at + 1 :] if each.of(old) in now), "")
        if following:
            joint = old[span.end : clauses[at + 1].start]
            now = now.replace(following, clause + joint + following, 1)
        else:
            now += _joint(now, old[clauses[at - 1].end : span.start] if at else "") + clause
    return now


def _ending_like(replaced: str, clause: str) -> str:
    """Return the clause with the full stop, or the lack of one, of the clause that it replaces."""
    return clause.rstrip(".。") + replaced[len(replaced.rstrip(".。")) :]


def _joint(text: str, old_joint: str) -> str:
    if "\n" in old_joint:
        return old_joint
    if text.endswith(("。", "！", "？")):
        return ""
    return " " if re.search(r"[.!?;:]\W?$", text) else old_joint if old_joint.strip() else ". "
