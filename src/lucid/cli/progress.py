"""Shows progress on a terminal, and prints what a search has not seen."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lucid.search.notes import search_notes


def show_progress(line: str) -> None:
    """On a terminal, write the line over the last one. An empty line clears it."""
    if sys.stderr.isatty():
        sys.stderr.write(f"\r\x1b[K{line}")
        sys.stderr.flush()


def _show(done: int, total: int) -> None:
    line = f"Embedding facts: {done:,} of {total:,}. Ctrl-C stops, and keeps what is done."
    show_progress(line if done < total else "")


@contextmanager
def watched_search() -> Iterator[None]:
    """Let the block's searches embed all that they lack if a person can watch them do it."""
    with search_notes(_show if sys.stderr and sys.stderr.isatty() else None) as unseen:
        yield
    for note in unseen:
        from lucid.cli.output import say

        say(note)
