"""Taking out a heading that was made for new facts, once the last of them is reverted."""

from itertools import groupby

from lucid.storage.formats.comments import entries_outline
from lucid.storage.formats.outline import Block


def without_spent_sections(content: str, today: str, before: str, after: str) -> str:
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
