"""Finds the stretch in which two versions of a store differ, so that a small write stays cheap."""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import is_not

from lucid.model import Fact


def changed_stretch(old: Sequence[Fact], new: Sequence[Fact]) -> tuple[slice, slice]:
    """Return the slices of `old` and `new` outside which they hold the very same objects."""
    shortest = min(len(old), len(new))
    start = _same_count(old, new, shortest)
    at_end = _same_count(reversed(old), reversed(new), shortest - start)
    return slice(start, len(old) - at_end), slice(start, len(new) - at_end)


def _same_count(old: Iterable[Fact], new: Iterable[Fact], most: int) -> int:
    return min(most, next(compress(count(), map(is_not, old, new)), most))
