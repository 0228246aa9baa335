"""Markdown as people write it: a top-level bullet or a paragraph is a fact, under its heading."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from lucid.model import Change, Fact, Store, StoreSpec
from lucid.storage.disk import decode, encoded_like
from lucid.storage.formats.base import Entry, Excerpt, Files, Format, Position
from lucid.storage.formats.bullets import Written, as_bullet, landmark, reads_back, subject_of
from lucid.storage.formats.comments import comments_of, dates_of, ended_status, entries_outline
from lucid.storage.formats.context import contexts_of, label_of
from lucid.storage.formats.excerpts import excerpts_of
from lucid.storage.formats.moves import Standing, arrivals, rearrangements, returns, spent_lead_ins
from lucid.storage.formats.outline import Block
from lucid.storage.formats.sections import Piece, arranged, rewritten

_AROUND_A_BULLET = len("- \n")


class Markdown(Format):
    holds_prose = True
    has_headings = True

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        outline = entries_outline(decode(files.get(spec.path, b""), spec.path))
        title, entries = outline.title, []
        contexts = contexts_of(outline.blocks)
        for at, block in enumerate(outline.blocks):
            if not block.text:
                continue
            above = outline.blocks[at - 1] if at else None
            written = Written(landmark(above), subject_of(block, title), block.whole)
            fields: dict[str, Any] = {
                "topic": block.topic,
                "context": contexts[at].labels,
                "lead_in": contexts[at].lead_in,
                "role": contexts[at].role,
            }
            if "<!--" in block.whole:
                fields |= {"comments": comments_of(block), **dates_of(block)}
                if status := ended_status(block):
                    fields["context"] += (status,)
            entries.append(Entry(block.text, written.form, fields))
        return entries

    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        data = files.get(spec.path, b"")
        content = decode(data, spec.path)
        held = [(block.text, block.topic) for block in entries_outline(content).facts]
        if held == [(fact.text, fact.topic) for fact in facts]:
            return files
        return {spec.path: encoded_like(data, rewritten(content, facts))}

    def positions(self, spec: StoreSpec, files: Files) -> list[Position]:
        outline = entries_outline(decode(files.get(spec.path, b""), spec.path))
        starts = zip(outline.blocks, outline.first_lines(), strict=True)
        return [Position(spec.path, line) for block, line in starts if block.text]

    def excerpts(self, spec: StoreSpec, files: Files) -> list[Excerpt]:
        outline = entries_outline(decode(files.get(spec.path, b""), spec.path))
        return excerpts_of(spec.path, outline, with_notes=False)

    def reshaped(self, spec: StoreSpec, files: Files, before: Files, after: Files) -> Files:
        """Return `files` with those edits, less a section made only for what they take out."""
        result = super().reshaped(spec, files, before, after)
        if files == before or spec.path not in result:
            return result
        sides = (result, before, after)
        content, old, new = (decode(side.get(spec.path, b""), spec.path) for side in sides)
        today = decode(files.get(spec.path, b""), spec.path)
        tidied = _without_spent_sections(content, today, old, new)
        return result if tidied == content else {spec.path: encoded_like(result[spec.path], tidied)}

    def refusal(self, text: str) -> str | None:
        if text[:1].isalnum() or reads_back(as_bullet(text, "- "), text):
            return None
        return "Markdown would take that text for a rule or for nothing, and not for a bullet"

    def follow_ups(self, before: Store, after: Store) -> Change:
        """Keep each fact under its lead-in, or write its words into a fact that leaves it."""
        if after.files != before.files:
            written = [entry.text for entry in self.parse(after.spec, after.files)]
            if written == [fact.text for fact in after.facts]:
                return ()  # the change brings the whole file, with its blocks in their places
        content = decode(before.files.get(before.spec.path, b""), before.spec.path)
        was = _standings(arranged(content, before.facts))
        now = _standings(arranged(content, after.facts))
        spent = tuple(spent_lead_ins(after.facts, was, now))
        if spent:
            gone = {edit.fact.id for edit in spent}
            after = after._replace(facts=tuple(f for f in after.facts if f.id not in gone))
            now = _standings(arranged(content, after.facts))
        return (
            *spent,
            *rearrangements(before.facts, after.facts, was, now),
            *arrivals(before, after, now),
            *returns(before, after, now),
        )

    def size(self, texts: Sequence[str]) -> int:
        return sum(map(len, texts)) + _AROUND_A_BULLET * len(texts)


def _standings(pieces: Sequence[Piece]) -> dict[str, Standing]:
    """Return the standing of each fact, by its id."""
    blocks, facts = [piece.block for piece in pieces], [piece.fact for piece in pieces]
    contexts = contexts_of(blocks)
    shown = (at for at, block in enumerate(blocks) if block.kind in ("code", "table", "quotation"))
    over_blocks = {position for at in shown for position in contexts[at].governors}
    return {
        fact.id: Standing(
            tuple(governor for at in context.governors if (governor := facts[at])),
            tuple(label_of(contexts[at].opener) for at in context.governors if facts[at]),
            context.labels,
            context.role == "generated",
            position in over_blocks,
            pieces[position].at is None,
        )
        for position, (fact, context) in enumerate(zip(facts, contexts, strict=True))
        if fact is not None
    }


def _without_spent_sections(content: str, today: str, before: str, after: str) -> str:
    """Return `content` less each section that holds only facts that `before` has and `after` lacks.

    `today` is the file before the revert. A heading that `after` has too stays, unless it is the
    file's last: that is where Lucid makes one, and the facts that it had then have gone since.
    """
    old, new = (entries_outline(side) for side in (before, after))
    going = {block.text for block in old.facts} - {block.text for block in new.facts}
    earlier = _sections(after)
    sections = _sections(today)
    parents = {headings[:-1] for headings in sections}
    spent = set()
    for headings, blocks in sections.items():
        is_last = headings == next(reversed(sections)) and bool(earlier.get(headings))
        has_parts = headings in parents
        is_emptied = blocks and all(block.text in going for block in blocks)
        if is_emptied and not has_parts and (headings not in earlier or is_last):
            spent.add(headings)
    outline = entries_outline(content)
    spent -= {(), (outline.title,)}
    kept = [block for block in outline.blocks if block.headings not in spent]
    if len(kept) == len(outline.blocks):
        return content
    ending = entries_outline(after).tail if kept[-1:] != [outline.blocks[-1]] else outline.tail
    return "".join(block.gap + block.whole for block in kept) + ending


def _sections(content: str) -> dict[tuple[str, ...], list[Block]]:
    """Return the blocks under each run of headings, less the headings themselves."""
    sections: dict[tuple[str, ...], list[Block]] = {}
    for headings, blocks in groupby(entries_outline(content).blocks, lambda block: block.headings):
        sections.setdefault(headings, []).extend(b for b in blocks if b.kind != "heading")
    return sections


FORMAT = Markdown()
