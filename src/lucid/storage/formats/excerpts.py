"""Finds the parts of a Markdown file that belong to no fact, such as code blocks and tables."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from lucid.storage.disk import unix_newlines
from lucid.storage.formats.base import Excerpt, Position
from lucid.storage.formats.context import contexts_of
from lucid.storage.formats.outline import Block, Outline, is_tag_line, lines_of

_KINDS = {"bullet": "note", "paragraph": "note", "prose": "markup"}  # the others keep their name


def excerpts_of(
    path: str, outline: Outline, with_notes: bool = True, less: Container[int] = ()
) -> list[Excerpt]:
    """Return each block that says something, without the lines whose numbers are in `less`.

    Bullets and paragraphs count only `with_notes`, which is for a file where they are no facts.
    """
    blocks = outline.blocks
    wanted = [
        at
        for at, block in enumerate(blocks)
        if (with_notes or not block.text) and _says_something(blocks, at)
    ]
    if not wanted:
        return []
    contexts, starts = contexts_of(blocks), outline.first_lines()
    excerpts = []
    for at in wanted:
        block, labels = blocks[at], contexts[at].labels
        kind = _KINDS.get(block.kind, block.kind)
        context = labels[:-1] if kind == "heading" else labels
        for line, text in _runs(block, starts[at], less):
            excerpts.append(Excerpt(Position(path, line), kind, text, block.topic, context))
    return excerpts


def _says_something(blocks: Sequence[Block], at: int) -> bool:
    """Return False for a rule, and for a heading or tag that is the context of what follows."""
    block = blocks[at]
    if block.kind == "heading":
        following = blocks[at + 1] if at + 1 < len(blocks) else None
        is_bare = following is None or 0 < following.level <= block.level
        return is_bare and block.level > 1
    if block.kind == "prose" and is_tag_line(block.source):
        return False
    return any(map(str.isalnum, block.source))


def _runs(block: Block, start: int, less: Container[int]) -> Iterator[tuple[int, str]]:
    """Yield the first line and the text of each run of the block's lines that are not in `less`."""
    numbered = enumerate(lines_of(block.source), start)
    for is_left_out, pairs in groupby(numbered, lambda pair: pair[0] in less):
        numbers, lines = zip(*pairs, strict=True)
        if not is_left_out and any(map(str.isalnum, "".join(lines))):
            yield numbers[0], unix_newlines("".join(lines)).removesuffix("\n")
