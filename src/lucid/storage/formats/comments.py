"""The HTML comments that belong to a bullet, and what they say about it.

Some agents write a line such as `<!-- observed: 2026-05-10 | status: active -->` above each entry.
It moves and goes with that entry, or it would describe another.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache

from lucid.storage.formats.context import generated_positions
from lucid.storage.formats.outline import Block, Outline, outline_of

_FIELD = re.compile(
    r"(?:<!--|[|,;])\s*+(?P<key>[a-z][\w-]*+)[:=]\s*+(?P<value>[^\s|,;]+?)(?=[\s|,;]|-->)"
)
_STARTS_WITH_FIELD = re.compile(r"\s*+<!--\s*+(?!todo|fixme|note)[a-z][\w-]*+[:=]")
# A linter's switch is one word, and a commented-out bullet is nobody's note.
_PROSE = re.compile(r"\s*+<!--\s*+(?![-*+#]|[\w-]*?(?:lint|ignore|disable|enable))\S++\s++(?!-->)")
_CREATED_KEYS = ("observed", "created", "added", "learned", "recorded", "date")
_UPDATED_KEYS = ("updated", "modified")
_ENDED_STATUSES = frozenset(
    ("superseded", "deprecated", "obsolete", "outdated", "retired", "revoked", "inactive", "stale")
)


@lru_cache(maxsize=8)
def entries_outline(content: str) -> Outline:
    """Return the file's outline, with each comment that belongs to a bullet inside its block."""
    outline = outline_of(content)
    if "<!--" not in content:
        return outline
    blocks, generated = outline.blocks, generated_positions(outline.blocks)
    merged: list[Block] = []
    waiting: list[Block] = []  # the comments that belong to the next bullet
    for at, block in enumerate(blocks):
        owner = _owner(blocks, at) if block.kind == "comment" and at not in generated else None
        if owner is None:
            if waiting:
                above = "".join(comment.gap + comment.source for comment in waiting) + block.gap
                block = block._replace(gap=waiting[0].gap, above=above[len(waiting[0].gap) :])
            merged.append(block)
            waiting = []
        elif owner > at:
            waiting.append(block)
        else:
            merged[-1] = merged[-1]._replace(below=block.gap + block.source)
    return Outline(tuple(merged), outline.tail)


def _kind_at(blocks: Sequence[Block], at: int) -> str:
    return blocks[at].kind if 0 <= at < len(blocks) and blocks[at].source.strip() else ""


def _is_bullet(blocks: Sequence[Block], at: int) -> bool:
    return _kind_at(blocks, at) == "bullet" and bool(blocks[at].text)


def _is_note(block: Block) -> bool:
    """Return whether the block is a comment of one line, with nothing after it on that line."""
    line = block.source.strip()
    return block.kind == "comment" and line.endswith("-->") and len(line.splitlines()) == 1


def _owner(blocks: Sequence[Block], at: int) -> int | None:
    """Return the position of the bullet that a comment belongs to, or None if it stands alone."""
    comment = blocks[at]
    is_data = is_machine_comment(comment.source)
    if not _is_note(comment) or not (is_data or _PROSE.match(comment.source)):
        return None
    touches_previous = _is_bullet(blocks, at - 1) and not comment.gap
    has_one_above = _kind_at(blocks, at - 2) == "comment" and not _is_bullet(blocks, at - 3)
    is_alike = has_one_above and is_data and is_machine_comment(blocks[at - 2].source)
    if touches_previous and not is_alike and _follow_their_bullets(blocks, at):
        return at - 1
    if not _is_bullet(blocks, at + 1):
        is_stacked = is_data and _kind_at(blocks, at + 1) == "comment"
        is_stacked = is_stacked and _is_bullet(blocks, at + 2) and _owner(blocks, at + 1) == at + 2
        return at + 2 if is_stacked else None
    # A person's comment above the first bullet is about the list, unless the next has one too.
    is_within_list = _is_bullet(blocks, at - 1) or (
        _kind_at(blocks, at + 2) == "comment" and _is_bullet(blocks, at + 3)
    )
    return at + 1 if is_data or (is_within_list and not blocks[at + 1].gap) else None


def _follow_their_bullets(blocks: Sequence[Block], at: int) -> bool:
    """Return whether comments stand below their bullets here, as the end of the run shows."""
    last = min(at + 200, len(blocks))  # so that a long list is not walked for each of its comments
    while at < last and _is_bullet(blocks, at + 1) and not blocks[at + 1].gap:
        if _kind_at(blocks, at + 2) != "comment" or blocks[at + 2].gap:
            return False
        at += 2
    return at < last


def is_machine_comment(comment: str) -> bool:
    """Return whether a comment holds `key: value` fields, and not a person's words."""
    return _STARTS_WITH_FIELD.match(comment) is not None


def comments_of(block: Block) -> tuple[str, ...]:
    """Return the comments that stand on lines of their own beside a fact."""
    return tuple(filter(None, map(str.strip, (block.above + block.below).splitlines())))


def _fields(block: Block) -> dict[str, str]:
    _, opening, inline = block.text.partition("<!--")
    comments = " ".join((*comments_of(block), opening + inline))
    return {found["key"]: found["value"] for found in _FIELD.finditer(comments)}


def ended_status(block: Block) -> str:
    """Return the status, such as "superseded", by which a comment says that a fact is over."""
    status = _fields(block).get("status", "").lower()
    return status if status in _ENDED_STATUSES else ""


def dates_of(block: Block) -> dict[str, str]:
    """Return the `created` and `updated` days that a fact's comments give, if they give any."""
    fields = _fields(block)
    created, updated = (_first_day(fields, keys) for keys in (_CREATED_KEYS, _UPDATED_KEYS))
    days = {"created": created, "updated": updated or created}
    return {name: day for name, day in days.items() if day}


def _first_day(fields: dict[str, str], keys: Sequence[str]) -> str:
    for key in keys:
        with suppress(ValueError):
            return date.fromisoformat(fields.get(key, "")[:10]).isoformat()
    return ""


def comment_like(neighbour: Block, day: str) -> str:
    """Return the lines to put above a new bullet where each entry has a status, or else "".

    Without one of its own, the new bullet would be read under its neighbour's status.
    """
    fields = _fields(neighbour._replace(text="", below=""))
    if "status" not in fields:
        return ""
    dated = [f"{key}: {day}" for key in _CREATED_KEYS if key in fields]
    line_ends = neighbour.above[len(neighbour.above.rstrip()) :]
    return f"<!-- {' | '.join((*dated, 'status: active'))} -->{line_ends}"
