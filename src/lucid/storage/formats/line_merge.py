"""The three-way merge of lines: two sets of edits to one text, put together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple


class _Hunk(NamedTuple):
    """The lines that take the place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[bytes]


def merged_files(
    base: Mapping[str, bytes], ours: Mapping[str, bytes], theirs: Mapping[str, bytes]
) -> dict[str, bytes] | None:
    """Return `ours` with the edits from `base` to `theirs`, or None if both changed a line."""
    result: dict[str, bytes | None] = dict(ours)
    for path in {*base, *theirs}:
        was, now, wanted = base.get(path), ours.get(path), theirs.get(path)
        if wanted in (was, now):
            continue
        if now == was:
            result[path] = wanted
        elif was and now and wanted and (data := merge_lines(was, now, wanted)) is not None:
            result[path] = data
        else:
            return None
    return {path: data for path, data in result.items() if data is not None}


def merge_lines(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return the text with both sides' edits, or None if they changed a line in two ways."""
    data, overlapped = _merge(base, theirs, ours)
    return None if overlapped else data


def union_lines(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Return the text with both sides' edits. Where they overlap, it has the lines of both."""
    data, _ = _merge(base, ours, theirs)
    return data


def _merge(base: bytes, first: bytes, second: bytes) -> tuple[bytes, bool]:
    """Return the union of two edited texts, and whether their edits overlapped."""
    newline = b"\r\n" if b"\r\n" in first + second else b"\n"

    def lines_of(text: bytes) -> list[bytes]:
        # A last line with no end would otherwise count as changed by whoever adds one below it.
        return (text + newline if _is_open(text) else text).splitlines(keepends=True)

    old = lines_of(base)
    hunks = [*_hunks(old, lines_of(first)), *_hunks(old, lines_of(second))]
    parts: list[bytes] = []
    done, overlapped = 0, False
    previous = None
    for hunk in sorted(hunks, key=lambda hunk: (hunk.start, hunk.end)):
        if hunk != previous:  # an edit that both sides made is made once
            overlapped |= hunk.start < min(done, hunk.end)
            parts += [*old[done : hunk.start], *hunk.lines]
            done, previous = max(done, hunk.end), hunk
    data = b"".join((*parts, *old[done:]))
    stays_open = _is_open(first if _is_open(second) == _is_open(base) else second)
    return data.removesuffix(newline) if stays_open else data, overlapped


def _is_open(text: bytes) -> bool:
    """Return whether the text's last line has no line ending."""
    return text[-1:] not in b"\r\n"


def _hunks(old: Sequence[bytes], new: list[bytes]) -> Iterator[_Hunk]:
    from rapidfuzz.distance import Indel

    start = taken = 0
    for run in Indel.editops(old, new).as_matching_blocks():
        if (start, taken) != (run.a, run.b):
            yield _Hunk(start, run.a, new[taken : run.b])
        start, taken = run.a + run.size, run.b + run.size
