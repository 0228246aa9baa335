"""Draws the eye to what matters in a change's lines: it marks losses and shortens long facts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from lucid.changes.display import Fragment, Line, shown
from lucid.text.clauses import clause_spans

_LONG_LINE = 200  # characters of a fact from which Review shows only what is at issue
_AROUND = 24
_DOCUMENT = 800
_GAP = " ⋯ "


def with_losses(lines: Iterable[Line], terms: Sequence[str]) -> list[Line]:
    """Return the lines with a `lost` span wherever one of a `Loss`'s terms stands."""
    lines = list(lines)
    lost: dict[int, set[int]] = defaultdict(set)  # by line, the offsets of its lost characters
    for signs, phrase in (wanted for term in terms for wanted in _phrases_of(shown(term))):
        found = [
            (at, place)
            for at, line in enumerate(lines)
            if line.place and line.sign in signs
            for place in _places_of(phrase, line.text)
        ]
        # A short value may also stand in a part of the fact that stays.
        changed = [(at, place) for at, place in found if _has_marked(lines[at], place)]
        for at, place in changed or found:
            lost[at].update(place)
    return [_with_lost(line, lost[at]) if at in lost else line for at, line in enumerate(lines)]


def _phrases_of(term: str) -> list[tuple[str, str]]:
    """Return the phrases that a term stands for, each with the signs of the lines to search."""
    if term.startswith("adds: "):
        return [("+", term.removeprefix("adds: ")), ("-", term)]
    one, arrow, other = term.partition(" ↔ ")
    swapped = [(sign, value) for sign in "-+" for value in (one, other)] if arrow else []
    return [*swapped, ("-", term)]


def _places_of(phrase: str, text: str) -> Iterator[range]:
    """Yield where the phrase stands as whole words. One that ends in "…" takes in its clause."""
    start = phrase.removesuffix("…")
    if not start.strip():
        return
    pattern = r"\s+".join(map(re.escape, start.split()))
    if start == phrase:
        whole = list(re.finditer(rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])", text))
        yield from (range(*found.span()) for found in whole or re.finditer(pattern, text))
        return
    for found in re.finditer(pattern, text):
        ends = (clause.end for clause in clause_spans(text) if clause.end >= found.end())
        yield range(found.start(), next(ends, found.end()))


def _has_marked(line: Line, place: range) -> bool:
    marked = (where for where, span in _placed(line) if span.marked)
    return any(start < place.stop and place.start < end for start, end in marked)


def _with_lost(line: Line, offsets: set[int]) -> Line:
    text = line.text
    for gap in re.finditer(r"[\s,;.、，；。]+", text):  # so that neighbours read as one loss
        if gap.start() - 1 in offsets and gap.end() in offsets:
            offsets.update(range(*gap.span()))
    marked = [span.marked for span in line.spans for _ in span.text]
    runs = groupby(range(len(text)), lambda at: (marked[at] or at in offsets, at in offsets))
    spans = [Fragment("".join(text[at] for at in run), *flags) for flags, run in runs]
    return line._replace(spans=spans)


def at_issue(lines: Iterable[Line], phrases: Sequence[str]) -> Iterator[Line]:
    """Yield the lines with each long fact cut down to `phrases` and the words that change."""
    phrases = [shown(phrase) for phrase in phrases if phrase]
    for _, group in groupby(lines, key=lambda line: line.subject):
        its_lines = list(group)
        is_reworded = {"-", "+"} <= {line.sign for line in its_lines}
        for line, following in zip(its_lines, (*its_lines[1:], None), strict=True):
            # Of a fact that goes or comes whole, a person should see all but a document.
            longest = _LONG_LINE if is_reworded or line.sign in " ~" else _DOCUMENT
            if not line.place or line.is_summary or len(line.text) <= longest:
                yield line
            elif is_reworded and _only_lost_words(line):
                yield line._replace(spans=[Fragment("(as above, less the words in brackets)")])
            elif line.sign == "-" and following and _only_lost_words(following):
                yield _with_cuts_bracketed(_abridged(line, phrases, keeps_marked=True))
            else:
                yield _abridged(line, phrases, keeps_marked=is_reworded)


def _only_lost_words(line: Line) -> bool:
    """Return whether the line is a long new wording with no word that the old one lacks."""
    is_long = len(line.text) > _LONG_LINE
    return line.sign == "+" and is_long and not any(span.marked for span in line.spans)


def _with_cuts_bracketed(line: Line) -> Line:
    """Return the line with what goes between git's marks for that, which need no colour."""
    spans: list[Fragment] = []
    for is_cut, run in groupby(line.spans, key=lambda span: span.marked):
        cut = list(run)
        is_plain = not is_cut or all(span.lost for span in cut)  # a loss has brackets of its own
        spans += cut if is_plain else (Fragment("[-", True), *cut, Fragment("-]", True))
    return line._replace(spans=spans)


def _abridged(line: Line, phrases: Sequence[str], keeps_marked: bool) -> Line:
    text = line.text
    places = [(at, at + len(phrase)) for phrase in phrases if (at := text.find(phrase)) >= 0]
    places += (
        place for place, span in _placed(line) if span.lost or (keeps_marked and span.marked)
    )
    keep = [False] * len(text)
    for start, end in places or [(0, _LONG_LINE // 2)]:
        start, end = max(start - _AROUND, 0), end + _AROUND
        # Cut between words, in a script that has spaces.
        start += text[start : start + _AROUND // 2].find(" ") + 1 if start else 0
        end += max(text[end : end + _AROUND // 2].find(" "), 0)
        keep[start:end] = [True] * len(keep[start:end])
    spans: list[Fragment] = []
    for (start, end), span in _placed(line):
        for is_kept, run in groupby(range(start, end), key=keep.__getitem__):
            offsets = list(run)
            if is_kept:
                spans.append(span._replace(text=text[offsets[0] : offsets[-1] + 1]))
            elif not spans or spans[-1].text != _GAP:
                spans.append(Fragment(_GAP))
    if line.sign in "+-" and not keeps_marked:
        spans.append(Fragment(f"({len(text):,} characters in all)"))
    return line._replace(spans=spans)


def _placed(line: Line) -> Iterator[tuple[tuple[int, int], Fragment]]:
    start = 0
    for span in line.spans:
        yield (start, start + len(span.text)), span
        start += len(span.text)
