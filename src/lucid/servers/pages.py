"""Cuts long replies into pages, and holds the later pages until a client asks for them."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lucid.agent.api import Agent
from lucid.model import Fact, Harness, LucidError, today
from lucid.prompt.access import readable_facts

# Clients cut a longer reply or put it in a file. This fits them even at a token a character.
MAX_REPLY_CHARS = 16_000
_PAGE_CHARS = MAX_REPLY_CHARS - 200  # the rest is for the last line
_HELD_REPLIES = 8  # for each harness
_HELD_SECONDS = 30 * 60
_OPENING_CHARS = 80  # of a fact, by which it is found in a page


def paginate(blocks: Iterable[str], size: int = _PAGE_CHARS) -> list[str]:
    """Return pages that join up to the blocks. Only a block that is over `size` is cut."""
    pages = [""]
    for block in blocks:
        for piece in [block] if len(block) <= size else _pieces(block, size):
            if len(pages[-1]) + len(piece) > size:
                pages.append("")
            pages[-1] += piece
    return pages


def _pieces(block: str, size: int) -> Iterator[str]:
    for line in block.splitlines(keepends=True):
        yield from (line[at : at + size] for at in range(0, len(line), size))


def prompt_blocks(text: str, facts: Iterable[Fact]) -> list[str]:
    """Split a prompt before each bullet and heading, except those inside one of the facts."""
    inner_lines = {line for fact in facts for line in fact.text.split("\n")[1:]}
    blocks: list[str] = []
    for piece in re.split(r"(?m)^(?=- |# )", text):
        if blocks and piece.partition("\n")[0] in inner_lines:
            blocks[-1] += piece
        else:
            blocks.append(piece)
    return blocks


@dataclass(frozen=True)
class _HeldReply:
    pages: Sequence[str]
    harness: Harness  # with the access that it had then
    facts: Sequence[Fact]  # all that it could read then
    expires: float


class Pager:
    """Gives out one harness's replies a page at a time.

    A reply is cut once, so writes between two calls neither repeat nor skip any of it.
    """

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self._held: dict[str, _HeldReply] = {}

    def first_page(self, blocks: Iterable[str]) -> str:
        """Return the reply if it is short, or else its first page and a cursor to the next."""
        pages = paginate(blocks)
        if len(pages) == 1:
            return pages[0]
        name, expires = os.urandom(4).hex(), time.monotonic() + _HELD_SECONDS
        self._held[name] = _HeldReply(pages, self.agent.harness, self._facts(), expires)
        if len(self._held) > _HELD_REPLIES:
            del self._held[next(iter(self._held))]
        return _page(name, pages, 1)

    def page(self, cursor: str) -> str:
        """Return the page that a cursor names. Raise LucidError if it can no longer be given."""
        name, _, written = cursor.strip().partition("-")
        held = self._held.get(name)
        numbers = range(1, len(held.pages) + 1) if held else ()
        if held is None or written not in map(str, numbers) or held.expires < time.monotonic():
            raise LucidError("this cursor is unknown or has expired: make the first call again")
        page = _page(name, held.pages, int(written))
        if self._is_withdrawn(page, held):
            raise LucidError("this page is out of date: make the first call again")
        return page

    def _facts(self) -> Sequence[Fact]:
        return readable_facts(self.agent.source.served(), self.agent.harness, today())

    def _is_withdrawn(self, page: str, held: _HeldReply) -> bool:
        """Return whether the page may show what has since been removed or closed to the harness."""
        if held.harness != self.agent.harness:
            return True
        current = {(fact.id, fact.text) for fact in self._facts()}
        gone = (fact for fact in held.facts if (fact.id, fact.text) not in current)
        return any(
            fact.id in page or fact.text.partition("\n")[0][:_OPENING_CHARS] in page
            for fact in gone
        )


def _page(name: str, pages: Sequence[str], number: int) -> str:
    if number == len(pages):
        return f"{pages[-1]}\n[Page {number} of {number}: the end.]"
    return (
        f"{pages[number - 1]}\n[Page {number} of {len(pages)}. "
        f'For the rest, call the tool `more` with cursor "{name}-{number + 1}".]'
    )
