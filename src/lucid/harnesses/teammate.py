"""Lets adapters look at a project as any teammate would: with no settings of the user's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_SKIPPED: ContextVar[list[Path] | None] = ContextVar("skipped_settings", default=None)


@contextmanager
def as_teammate() -> Iterator[list[Path]]:
    """Have adapters skip the user's settings. Give the list of the files that they skipped."""
    skipped: list[Path] = []
    token = _SKIPPED.set(skipped)
    try:
        yield skipped
    finally:
        _SKIPPED.reset(token)


def is_teammate() -> bool:
    return _SKIPPED.get() is not None


def own_settings(*files: Path) -> list[Path]:
    """Return these files of the user's or the machine's settings, or none for a teammate."""
    skipped = _SKIPPED.get()
    if skipped is None:
        return list(files)
    skipped += filter(Path.exists, files)
    return []
