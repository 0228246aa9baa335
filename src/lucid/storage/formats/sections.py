"""Putting facts in their places in a Markdown file, while all else in it stays as it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from lucid.model import Fact, today
from lucid.storage.disk import newline_of
from lucid.storage.formats.base import unmoved
from lucid.storage.formats.bullets import (
    Written,
    landmark,
    marker_beside,
    spelt,
    subject_of,
    with_marker,
)
from lucid.storage.formats.comments import comment_like, entries_outline
from lucid.storage.formats.context import (
    contexts_of,
    forbids,
    is_step,
    label_of,
    lead_in_after,
    new_qualifiers,
    qualifies,
)
from lucid.storage.formats.outline import Block, Outline, marker_of

# A fact with no topic must not take on the subject of whichever section comes last.
_CATCH_ALL = "Notes"
# What may stand between blocks that were not neighbours, from the lightest to the surest.
_SEAMS = (None, "\n", "\n<!-- -->\n\n")
_TOP = -1


class Piece(NamedTuple):
    """A block of the file that is being written."""

    block: Block
    at: int | None = None  # the place that it has in the old file
    touched: bool = True
    fact: Fact | None = None


def arranged(content: str, facts: Sequence[Fact]) -> list[Piece]:
    """Return the blocks that the file would have with these facts."""
    return _pieces(entries_outline(content), newline_of(content), facts)


def _pieces(outline: Outline, newline: str, facts: Sequence[Fact]) -> list[Piece]:
    pieces = list(_Arrangement(outline, newline, facts).pieces())
    return list(_in_numerical_order(_with_lists_closed(outline, pieces, newline), newline))


def _with_lists_closed(outline: Outline, pieces: list[Piece], newline: str) -> Iterator[Piece]:
    """Put a rule under a lead-in that has lost its list, or it would govern the next paragraph."""
    for piece, following in zip_longest(pieces, pieces[1:]):
        yield piece
        if following is None or piece.at is None or following.at in (None, piece.at + 1):
            continue
        if following.block.kind == "paragraph" and piece.block.kind == "paragraph":
            was_opener = contexts_of(outline.blocks[piece.at : piece.at + 2])[0].opener
            is_opener = contexts_of([piece.block, following.block])[0].opener
            had_it = following.fact is not None and following.fact.lead_in == was_opener
            if was_opener and is_opener and not had_it and following.at > piece.at:
                yield Piece(Block("prose", f"---{newline}"))


def _in_numerical_order(pieces: Iterable[Piece], newline: str) -> Iterator[Piece]:
    """Hand the numbers out again in ascending order, where steps have changed places."""
    for are_steps, group in groupby(pieces, lambda piece: is_step(piece.block)):
        run = list(group)
        if not are_steps or all(piece.at is not None for piece in run):
            yield from run
            continue
        numbered = sorted((piece.block for piece in run), key=_number_of)
        for piece, model in zip(run, numbered, strict=True):
            if _number_of(model) == _number_of(piece.block):
                yield piece
            else:
                block = with_marker(piece.block, marker_of(model.source), newline)
                yield piece._replace(block=block)


def _number_of(step: Block) -> int:
    return int(re.sub(r"\D", "", marker_of(step.source)))


def rewritten(content: str, facts: Sequence[Fact]) -> str:
    """Return the file's content, changed as little as it takes to hold these facts."""
    outline, newline = entries_outline(content), newline_of(content)
    pieces = _pieces(outline, newline, facts)
    wanted = [piece.block.text for piece in pieces if piece.block.text]
    for seam in _SEAMS:
        result = _joined(outline, pieces, seam and seam.replace("\n", newline), newline)
        if content and content[-1] not in "\r\n" and not outline.tail:
            result = result.removesuffix(newline)
        if [block.text for block in entries_outline(result).facts] == wanted:
            break
    return result


class _Arrangement:
    """Which blocks stay, which are replaced, and after which block each other fact goes."""

    def __init__(self, outline: Outline, newline: str, facts: Sequence[Fact]) -> None:
        self._blocks, self._newline, self._title = outline.blocks, newline, outline.title
        self._after: defaultdict[int, list[Piece]] = defaultdict(list)
        self._new_sections: dict[str, list[Piece]] = {}
        self._contexts = contexts_of(self._blocks)
        self._neutral: dict[tuple[int, str, str], int | None] = {}
        self._section_ends = self._ends_by_topic()
        places = [at for at, block in enumerate(self._blocks) if block.text]
        old = [self._key(self._blocks[at]) for at in places]
        new = [(f.text, f.topic, _written(f).subject) for f in facts]
        # Only their spelling tells identical facts apart.
        repeated = {key for key, count in Counter(old).items() if count > 1}
        old_spellings = [
            (key, self._blocks[at].whole if key in repeated else "")
            for key, at in zip(old, places, strict=True)
        ]
        new_spellings = [
            (key, _written(fact).source if key in repeated else "")
            for key, fact in zip(new, facts, strict=True)
        ]
        steady = {index: places[n] for n, index in unmoved(old_spellings, new_spellings)}
        self._kept = {
            at: Piece(self._blocks[at], at, False, facts[index]) for index, at in steady.items()
        }
        self._loose = {old[n] for n, at in enumerate(places) if at not in self._kept}
        previous, start = _TOP, 0
        for index, following in (*steady.items(), (len(facts), len(self._blocks))):
            if start < index:
                self._place_run(facts[start:index], previous, following)
            previous, start = following, index + 1

    def _key(self, block: Block) -> tuple[str, str, str]:
        return block.text, block.topic, subject_of(block, self._title)

    def _ends_by_topic(self) -> dict[str, dict[str, int]]:
        """Return where each section takes a new fact: after its last, else at its end."""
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
                vacant.setdefault(block.whole, []).append(at)
        sources = {_written(fact).source for fact in run}
        spare = sorted(at for s, ats in vacant.items() if s not in sources for at in ats)[::-1]
        for fact in run:
            written = _written(fact)
            free = vacant.get(written.source) or spare
            while free and free[-1] <= previous:
                free.pop()
            if free and self._may_take(fact, free[-1]):
                previous = at = free.pop()
                earlier = written.source or self._blocks[at].source
                block = spelt(fact.text, earlier, "- ", self._newline)
                self._kept[at] = Piece(block, at, fact=fact)
                continue
            anchor = self._anchor(fact, previous, following)
            if anchor is not None and self._is_forbidden_by_chance(fact, anchor):
                ends = self._section_ends.get(fact.topic.casefold(), {}).values()
                safe = (end for end in ends if not self._is_forbidden_by_chance(fact, end))
                anchor = max(safe, default=None)
            if anchor is not None:
                anchor = self._neutral_anchor(fact, anchor, following)
            if anchor is None:
                self._add_to_new_section(fact)
            else:
                self._insert(fact, anchor)
                previous = anchor if previous < anchor < following else previous

    def _is_forbidden_by_chance(self, fact: Fact, anchor: int) -> bool:
        """Return whether a fact would be under a heading like "Never" that it did not name."""
        if anchor == _TOP:
            return False
        block = self._blocks[anchor]
        if not (fact.form or fact.topic):
            return any(map(qualifies, block.headings))
        if _written(fact).subject == subject_of(block, self._title) and fact.form:
            return False
        # Its topic names one heading, and says nothing of those above that one.
        headings = block.headings[bool(self._title) and not forbids(self._title) :]
        unnamed = (name for name in headings if name.casefold() != fact.topic.casefold())
        return bool(new_qualifiers(map(label_of, unnamed), fact))

    def _may_take(self, fact: Fact, at: int) -> bool:
        """Return whether a fact may have the place of one that goes."""
        if self._blocks[at].topic != fact.topic:
            return False
        is_new = not (fact.form or fact.supersedes)
        if is_new and fact.topic and self._is_forbidden_by_chance(fact, at):
            return False
        context = self._contexts[at]
        is_same_setting = context.lead_in == fact.lead_in and context.role in (fact.role, "pointer")
        return bool(_written(fact).source or fact.supersedes or is_same_setting)

    def _neutral_anchor(self, fact: Fact, anchor: int, following: int) -> int | None:
        """Return the nearest place in the section at which a fact says only what it says now.

        Return None if the section has no such place.
        """
        written = _written(fact)
        if anchor == _TOP or (fact.text, fact.topic, written.subject) in self._loose:
            return anchor  # a person chose the place, and is told if it changes the meaning
        if written.source:
            last = next((piece.fact for piece in reversed(self._after.get(anchor, ()))), None)
            is_restored = written.subject == self._key(self._blocks[anchor])[2]
            follows_its_own = last and fact.lead_in and fact.lead_in in (last.text, last.lead_in)
            if is_restored and (follows_its_own or not marker_of(written.source).strip()):
                return anchor
            lead_in = lead_in_after(self._blocks, self._contexts, anchor)
            is_harmless = lead_in == fact.lead_in or not qualifies(lead_in)
            if is_harmless and (is_restored or anchor == following - 1):
                return anchor
        key = anchor, fact.lead_in, fact.role  # many new facts ask for the same place
        if key not in self._neutral:
            self._neutral[key] = self._nearest_neutral(fact, anchor)
        return self._neutral[key]

    def _nearest_neutral(self, fact: Fact, anchor: int) -> int | None:
        onward = anchor
        while self._is_in_section(onward + 1) and self._interrupts(onward, fact):
            onward += 1
        if self._is_neutral(onward, fact):
            return onward
        for at in range(anchor, _TOP, -1):
            if self._is_neutral(at, fact):
                return at
            if self._blocks[at].kind == "heading":
                return None
        return None if self._contexts[0].role == "generated" else _TOP

    def _is_in_section(self, at: int) -> bool:
        return at < len(self._blocks) and self._blocks[at].kind != "heading"

    def _interrupts(self, at: int, fact: Fact) -> bool:
        """Return whether a bullet after that block would be among steps or generated lines."""
        block, has_next = self._blocks[at], at + 1 < len(self._blocks)
        if self._contexts[at].role == "generated":
            is_last = not has_next or self._contexts[at + 1].role != "generated"
            return not (is_last and block.kind == "comment")
        if not has_next or fact.role == "step":
            return False
        following = self._blocks[at + 1]
        if following.kind == "code" and (block.kind == "paragraph" or is_step(block)):
            return True
        # A list may go on after a code block or a note, at a number other than 1.
        return is_step(following) and (is_step(block) or _number_of(following) > 1)

    def _is_neutral(self, at: int, fact: Fact) -> bool:
        lead_in = lead_in_after(self._blocks, self._contexts, at)
        return lead_in in ("", fact.lead_in) and not self._interrupts(at, fact)

    def _anchor(self, fact: Fact, previous: int, following: int) -> int | None:
        """Return the block after which the fact goes; None if it needs a new section."""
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
                # One that stands within another section would lend the fact that one's subject.
                named = self._section_ends.get(_CATCH_ALL.casefold(), {})
                sections = {subject: at for subject, at in named.items() if " / " not in subject}
        return max(sections.values(), default=None)

    def _insert(self, fact: Fact, anchor: int) -> None:
        added = self._after[anchor]
        before = added[-1].block if added else self._blocks[anchor] if anchor != _TOP else None
        following = next(iter(self._blocks[anchor + 1 : anchor + 2]), None)
        neighbour = before if before and before.kind == "bullet" else following
        marker = marker_beside(neighbour)
        if before and is_step(before) and fact.role == "step" and not fact.form:
            is_same_list = fact.context == self._contexts[anchor].labels
            marker = marker_of(before.source) if is_same_list else marker  # a step that was split
        is_among_steps = any(side and is_step(side) for side in (before, following))
        block = self._spelt(fact, marker, is_among_steps)
        if neighbour and not (fact.form or fact.comments):
            block = block._replace(above=comment_like(neighbour, fact.created or today()))
        added.append(Piece(block, fact=fact))

    def _spelt(self, fact: Fact, marker: str, is_among_steps: bool = False) -> Block:
        written = _written(fact)
        block = spelt(fact.text, written.source, marker, self._newline)
        if not written.source:  # a fact from another file brings its comments
            return block._replace(above="".join(line + self._newline for line in fact.comments))
        has_left_section = written.subject.rpartition(" / ")[2] not in ("", fact.topic)
        if is_step(block) and has_left_section and not is_among_steps:
            return with_marker(block, marker, self._newline)
        return block

    def _add_to_new_section(self, fact: Fact) -> None:
        topic = fact.topic or _CATCH_ALL
        if topic.casefold() not in self._new_sections:
            levels = [block.level for block in self._blocks if block.level][bool(self._title) :]
            if forbids(self._title) or (qualifies(self._title) and not fact.topic):
                levels = [1]  # a lower heading would still be under the title
            # A # that ends the topic would be read as the heading's own closing sign.
            closing = " #" if topic.rpartition(" ")[2].strip("#") == "" else ""
            heading = f"{'#' * min(levels, default=2)} {topic}{closing}{self._newline}"
            self._new_sections[topic.casefold()] = [Piece(entries_outline(heading).blocks[0])]
        self._new_sections[topic.casefold()].append(Piece(self._spelt(fact, "- "), fact=fact))

    def pieces(self) -> Iterator[Piece]:
        yield from self._after.get(_TOP, ())
        for at, block in enumerate(self._blocks):
            if not block.text:
                yield Piece(block, at, False)
            elif at in self._kept:
                yield self._kept[at]
            yield from self._after.get(at, ())
        for section in self._new_sections.values():
            yield from section


def _written(fact: Fact) -> Written:
    return Written.read(fact.form) or Written()


def _joined(outline: Outline, pieces: list[Piece], seam: str | None, newline: str) -> str:
    blocks = outline.blocks
    parts = [blocks[0].gap] if blocks and pieces else []
    between_bullets = ""
    for index, piece in enumerate(pieces):
        if index:
            last = pieces[index - 1]
            if last.block.whole[-1] not in "\r\n":
                parts.append(newline)
            stayed = piece.at is not None and last.at == piece.at - 1
            if piece.at and stayed and not (seam and (piece.touched or last.touched)):
                gap = blocks[piece.at].gap
            else:
                gap = seam or _usual_gap(blocks, last, piece, between_bullets, newline)
            in_a_list = last.block.kind == piece.block.kind == "bullet"
            between_bullets = gap if in_a_list else ""
            parts.append(gap)
        parts.append(piece.block.whole)
    if outline.tail and parts and parts[-1][-1] not in "\r\n":
        parts.append(newline)
    return "".join(parts) + (outline.tail if blocks else "")


def _usual_gap(
    blocks: Sequence[Block], first: Piece, second: Piece, between_bullets: str, newline: str
) -> str:
    """Return the gap that the file had there between blocks of these two kinds."""
    if second.block.above.endswith(2 * newline):
        return newline  # or its comment would be nearer to the bullet before it
    kinds = (first.block.kind, second.block.kind)
    for at in (second.at, None if first.at is None else first.at + 1):
        if at and at < len(blocks) and (blocks[at - 1].kind, blocks[at].kind) == kinds:
            return blocks[at].gap
    return between_bullets if kinds == ("bullet", "bullet") else newline
