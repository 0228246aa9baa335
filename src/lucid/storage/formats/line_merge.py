"""Two sets of edits to the same files, put together line by line."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[bytes]


def merged_files(
    base: Mapping[str, bytes], ours: Mapping[str, bytes], theirs: Mapping[str, bytes]
) -> dict[str, bytes] | None:
    """`ours`, with the edits that led from `base` to `theirs`. None if both changed a line."""
    result: dict[str, bytes | None] = dict(ours)
    for path in {*base, *theirs}:
        was, now, wanted = base.get(path), ours.get(path), theirs.get(path)
        if wanted in (was, now):
            continue
        if now == was:
            result[path] = wanted
        elif was and now and wanted and (data := _merged(was, now, wanted)) is not None:
            result[path] = data
        else:
            return None
    return {path: data for path, data in result.items() if data is not None}


def _merged(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    # A last line with no end would otherwise count as changed by whoever adds one below it.
    newline = b"\r\n" if b"\r\n" in ours + theirs else b"\n"
    sides = (base, ours, theirs)
    was_open, ours_open, theirs_open = (side[-1:] not in b"\r\n" for side in sides)
    old, *edited = ((s if s[-1:] in b"\r\n" else s + newline).splitlines(True) for s in sides)
    hunks = [hunk for lines in reversed(edited) for hunk in _hunks(old, lines)]
    parts, done = [], 0
    for start, end, lines in sorted(hunks, key=lambda hunk: hunk[:2]):
        if start < min(done, end):
            return None
        parts += [*old[done:start], *lines]
        done = max(done, end)
    data = b"".join((*parts, *old[done:]))
    is_open = theirs_open if ours_open == was_open else ours_open
    return data.removesuffix(newline) if is_open else data


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[_Hunk]:
    from rapidfuzz.distance import Indel

    start = taken = 0
    for run in Indel.editops(old, new).as_matching_blocks():
        if (start, taken) != (run.a, run.b):
            yield _Hunk(start, run.a, new[taken : run.b])
        start, taken = run.a + run.size, run.b + run.size
