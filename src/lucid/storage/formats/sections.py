"""Putting facts in their places in a Markdown file, while all else in it stays as it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lucid.model import Fact
from lucid.storage.formats.base import unmoved
from lucid.storage.formats.bullets import Written, landmark, marker_beside, spelt, subject_of
from lucid.storage.formats.outline import Block, Outline, newline_of, outline_of

# A fact with no topic must not take on the subject of whichever section comes last.
_CATCH_ALL = "Notes"
# What may stand between blocks that were not neighbours, from the lightest to the surest.
_SEAMS = (None, "\n", "\n<!-- -->\n\n")
_TOP = -1


class _Piece(NamedTuple):
    block: Block
    at: int | None = None  # the place that it has in the old file
    touched: bool = True


def rewritten(content: str, facts: Sequence[Fact]) -> str:
    outline, newline = outline_of(content), newline_of(content)
    pieces = list(_Arrangement(outline, newline, facts).pieces())
    wanted = [piece.block.text for piece in pieces if piece.block.text]
    for seam in _SEAMS:
        result = _joined(outline, pieces, seam and seam.replace("\n", newline), newline)
        if content and content[-1] not in "\r\n" and not outline.tail:
            result = result.removesuffix(newline)
        if [block.text for block in outline_of(result).facts] == wanted:
            break
    return result


class _Arrangement:
    """Which blocks stay, which are replaced, and after which block each other fact goes."""

    def __init__(self, outline: Outline, newline: str, facts: Sequence[Fact]) -> None:
        self._blocks, self._newline, self._title = outline.blocks, newline, outline.title
        self._after: defaultdict[int, list[_Piece]] = defaultdict(list)
        self._new_sections: dict[str, list[_Piece]] = {}
        self._section_ends = self._ends_by_topic()
        places = [at for at, block in enumerate(self._blocks) if block.text]
        old = [self._key(self._blocks[at]) for at in places]
        new = [(f.text, f.topic, _written(f).subject) for f in facts]
        # Only their spelling tells twins apart.
        twins = {key for key, count in Counter(old).items() if count > 1}
        spellings = (
            [
                (k, self._blocks[at].source * (k in twins))
                for k, at in zip(old, places, strict=True)
            ],
            [(k, _written(f).source * (k in twins)) for k, f in zip(new, facts, strict=True)],
        )
        steady = {index: places[n] for n, index in unmoved(*spellings)}
        self._kept = {at: _Piece(self._blocks[at], at, False) for at in steady.values()}
        self._loose = {old[n] for n, at in enumerate(places) if at not in self._kept}
        previous, start = _TOP, 0
        for index, following in (*steady.items(), (len(facts), len(self._blocks))):
            if start < index:
                self._place_run(facts[start:index], previous, following)
            previous, start = following, index + 1

    def _key(self, block: Block) -> tuple[str, str, str]:
        return block.text, block.topic, subject_of(block, self._title)

    def _ends_by_topic(self) -> dict[str, dict[str, int]]:
        """Where each section takes a new fact: after its last one, else after all that it has."""
        ends: dict[str, dict[str, int]] = {}
        has_facts = False
        for at, block in enumerate(self._blocks):
            has_facts = bool(block.text) or (has_facts and block.kind != "heading")
            if block.text or not has_facts:
                ends.setdefault(block.topic.casefold(), {})[self._key(block)[2]] = at
        return ends

    def _place_run(self, run: Sequence[Fact], previous: int, following: int) -> None:
        """Place the facts that belong between two facts that stay."""
        vacant: dict[str, list[int]] = {}
        for at in reversed(range(previous + 1, following)):
            if (block := self._blocks[at]).text:
                vacant.setdefault(block.source, []).append(at)
        sources = {_written(fact).source for fact in run}
        spare = sorted(at for s, ats in vacant.items() if s not in sources for at in ats)[::-1]
        for fact in run:
            written = _written(fact)
            free = vacant.get(written.source) or spare
            while free and free[-1] <= previous:
                free.pop()
            if free and self._blocks[free[-1]].topic == fact.topic:
                previous = at = free.pop()
                earlier = written.source or self._blocks[at].source
                self._kept[at] = _Piece(spelt(fact.text, earlier, "- ", self._newline), at)
            elif (anchor := self._anchor(fact, previous, following)) is None:
                self._add_to_new_section(fact)
            else:
                self._insert(fact, anchor)
                previous = anchor if previous < anchor < following else previous

    def _anchor(self, fact: Fact, previous: int, following: int) -> int | None:
        """The block after which the fact goes; None if it needs a new section."""
        written, topic = _written(fact), fact.topic.casefold()
        for at in range(previous + 1, following) if written.follows else ():
            above = self._blocks[at]
            if above.topic == fact.topic and landmark(above) == written.follows:
                return at
        has_next = following < len(self._blocks)
        sides = [] if previous == _TOP else [(previous, previous)]
        if has_next:
            sides.append((following, following - 1))
        sections = self._section_ends.get(topic, {})
        known = written.subject if written.source and written.subject in sections else None
        only_moved = (fact.text, fact.topic, written.subject) in self._loose
        for neighbour, anchor in sides:
            _, its_topic, its_subject = self._key(self._blocks[neighbour])
            if its_topic.casefold() == topic and (only_moved or known in (None, its_subject)):
                return anchor
        if has_next and not topic and not written.source:
            return following - 1
        if known is not None:
            return sections[known]
        if not topic:
            if written.source and not written.subject and not self._title:
                return _TOP
            if all(block.topic in ("", self._title) for block in self._blocks[-1:]):
                sections = self._section_ends.get(self._title.casefold(), {"": _TOP})
            else:
                sections = self._section_ends.get(_CATCH_ALL.casefold(), {})
        return max(sections.values(), default=None)

    def _insert(self, fact: Fact, anchor: int) -> None:
        added = self._after[anchor]
        before = added[-1].block if added else self._blocks[anchor] if anchor != _TOP else None
        if before and before.kind == "bullet":
            marker = marker_beside(before, after=True)
        else:
            marker = marker_beside(next(iter(self._blocks[anchor + 1 : anchor + 2]), None), False)
        added.append(_Piece(spelt(fact.text, _written(fact).source, marker, self._newline)))

    def _add_to_new_section(self, fact: Fact) -> None:
        topic = fact.topic or _CATCH_ALL
        if topic.casefold() not in self._new_sections:
            levels = [block.level for block in self._blocks if block.level][bool(self._title) :]
            # A # that ends the topic would be read as the heading's own closing sign.
            closing = " #" if topic.rpartition(" ")[2].strip("#") == "" else ""
            heading = f"{'#' * min(levels, default=2)} {topic}{closing}{self._newline}"
            self._new_sections[topic.casefold()] = [_Piece(Block("heading", heading))]
        block = spelt(fact.text, _written(fact).source, "- ", self._newline)
        self._new_sections[topic.casefold()].append(_Piece(block))

    def pieces(self) -> Iterator[_Piece]:
        yield from self._after.get(_TOP, ())
        for at, block in enumerate(self._blocks):
            if not block.text:
                yield _Piece(block, at, False)
            elif at in self._kept:
                yield self._kept[at]
            yield from self._after.get(at, ())
        for section in self._new_sections.values():
            yield from section


def _written(fact: Fact) -> Written:
    return Written.read(fact.form) or Written()


def _joined(outline: Outline, pieces: list[_Piece], seam: str | None, newline: str) -> str:
    blocks = outline.blocks
    parts = [blocks[0].gap] if blocks and pieces else []
    between_bullets = ""
    for index, piece in enumerate(pieces):
        if index:
            last = pieces[index - 1]
            if last.block.source[-1] not in "\r\n":
                parts.append(newline)
            stayed = piece.at is not None and last.at == piece.at - 1
            if piece.at and stayed and not (seam and (piece.touched or last.touched)):
                gap = blocks[piece.at].gap
            else:
                gap = seam or _usual_gap(blocks, last, piece, between_bullets, newline)
            in_a_list = last.block.kind == piece.block.kind == "bullet"
            between_bullets = gap if in_a_list else ""
            parts.append(gap)
        parts.append(piece.block.source)
    if outline.tail and parts and parts[-1][-1] not in "\r\n":
        parts.append(newline)
    return "".join(parts) + (outline.tail if blocks else "")


def _usual_gap(
    blocks: Sequence[Block], first: _Piece, second: _Piece, between_bullets: str, newline: str
) -> str:
    """The gap that the file had there between blocks of these two kinds."""
    kinds = (first.block.kind, second.block.kind)
    for at in (second.at, None if first.at is None else first.at + 1):
        if at and at < len(blocks) and (blocks[at - 1].kind, blocks[at].kind) == kinds:
            return blocks[at].gap
    return between_bullets if kinds == ("bullet", "bullet") else newline
