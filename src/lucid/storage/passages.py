"""Finds where facts stand in their files, and the passages between them.

A passage is text that an agent is told and that is no fact: a code block, a table, or a note in an
index. It has the shape of a `Fact`, with one of PASSAGE_KINDS for its kind, so that it can be
listed, searched and named in a proposal. It has no record, and is in no snapshot's facts. Its id
comes from its file and text.

A fact that is a whole file, such as a topic file, has its paragraphs as passages.
"""

import re
from collections.abc import Iterable

from lucid.model import Change, Fact, LucidError, Reshape, Store, fresh_id
from lucid.storage.disk import decode, encoded_like, newline_of, unix_newlines
from lucid.storage.formats.base import Excerpt, Position, format_of

PASSAGE_KINDS = ("code", "table", "quotation", "note", "heading", "comment", "markup")
PARAGRAPH = "paragraph"  # the kind of a part of a fact; its id is the fact's, a dot and a number


def is_passage(entry: Fact) -> bool:
    """Return whether an entry is a passage, and not a fact."""
    return entry.kind in PASSAGE_KINDS or entry.kind == PARAGRAPH


def fact_positions(store: Store) -> dict[str, Position]:
    """Return where each fact starts, by its id. The store must be as it was read from its files."""
    if not store.facts:
        return {}
    positions = format_of(store.spec).positions(store.spec, store.files)
    return {fact.id: position for fact, position in zip(store.facts, positions, strict=False)}


def passages_of(store: Store) -> dict[Fact, Position]:
    """Return the passages of a store's files in file order, each with where it starts."""
    if store.problem:
        return {}
    return _as_passages(store.spec.name, format_of(store.spec).excerpts(store.spec, store.files))


def _as_passages(store: str, excerpts: Iterable[Excerpt]) -> dict[Fact, Position]:
    """Return the excerpts as passages of the named store, each with where it starts."""
    passages = {}
    taken: set[str] = set()
    for excerpt in excerpts:
        name = fresh_id(f"{store}\0{excerpt.position.path}\0{excerpt.text}", taken)
        taken.add(name)
        passage = Fact(
            name, store, excerpt.text, excerpt.kind, excerpt.topic, context=excerpt.context
        )
        passages[passage] = excerpt.position
    return passages


def passages_in(name: str, data: bytes) -> dict[Fact, Position]:
    """Return every block of a Markdown file that is no store. Raise LucidError if it is no text."""
    from lucid.storage.formats.excerpts import excerpts_of
    from lucid.storage.formats.outline import outline_of

    return _as_passages(name, excerpts_of(name, outline_of(decode(data, name))))


def paragraphs_of(fact: Fact) -> dict[Fact, int]:
    """Return the blocks of a fact's text, each with the number of its first line in that text."""
    from lucid.storage.formats.excerpts import excerpts_of
    from lucid.storage.formats.outline import outline_of

    paragraphs = {}
    for number, part in enumerate(excerpts_of("", outline_of(fact.text)), 1):
        name = f"{fact.id}.{number}"
        paragraph = Fact(name, fact.store, part.text, PARAGRAPH, context=part.context)
        paragraphs[paragraph] = part.position.line
    return paragraphs


def owner_id(entry: Fact) -> str:
    """Return the id of the fact that a paragraph is part of, or else the entry's own."""
    return entry.id.rpartition(".")[0] if entry.kind == PARAGRAPH else entry.id


def rewriting(store: Store, passage: Fact, text: str) -> Change:
    """Return the change that gives a passage another text, and leaves all other bytes.

    Raise LucidError if the store no longer has the passage.
    """
    position = passages_of(store).get(passage)
    if position is None:
        raise LucidError("someone changed this passage meanwhile")
    data = rewritten_file(store.files[position.path], position, passage.text, text)
    return (Reshape(store.spec.name, store.files, {**store.files, position.path: data}),)


def rewritten_file(data: bytes, start: Position, old: str, new: str) -> bytes:
    """Return a file's bytes with `new` in place of the lines of `old`, which begin at `start`."""
    return encoded_like(data, with_lines_replaced(decode(data, start.path), start.line, old, new))


def with_lines_replaced(content: str, line: int, old: str, new: str) -> str:
    """Return the content with `new` for the lines of `old`. An empty text removes them."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", content)
    first, end = line - 1, line + old.count("\n")
    line_end = lines[end - 1][len(lines[end - 1].rstrip("\r\n")) :]
    written = unix_newlines(new).replace("\n", newline_of(content)) + line_end if new else ""
    is_set_apart = first > 0 and not (lines[first - 1] + "".join(lines[end : end + 1])).strip()
    if not new and is_set_apart:
        first -= 1  # one of the blank lines around it goes too
    return "".join((*lines[:first], written, *lines[end:]))
