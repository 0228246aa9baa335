"""How a search says what it has not seen, and how it shows its progress.

A surface listens with `search_notes`. Where none does, as in a user's program, a note is a warning.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

Progress = Callable[[int, int], None]  # it is given the texts that are done, and all that are to do


class SearchWarning(UserWarning):
    """A search has not seen every fact by meaning, or went without the shared index."""


class _Listener(NamedTuple):
    notes: list[str]
    progress: Progress | None


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def search_notes(progress: Progress | None = None) -> Iterator[list[str]]:
    """Collect the notes of the searches in the block.

    With `progress`, someone is watching, so a search embeds all that it lacks before it answers.
    """
    listener = _Listener([], progress or current_progress())
    token = _listener.set(listener)
    try:
        yield listener.notes
    finally:
        _listener.reset(token)


def current_progress() -> Progress | None:
    """Return the function that shows progress, or None if nobody is watching."""
    listener = _listener.get()
    return listener.progress if listener else None


def tell(note: str) -> None:
    """Give a note to whoever listens, or else issue it as a SearchWarning."""
    listener = _listener.get()
    if listener is None:
        warnings.warn(note, SearchWarning, stacklevel=2)
    elif note not in listener.notes:
        listener.notes.append(note)
