"""Hermes's format: facts in one file, separated by a line that holds only §."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from lucid.model import Change, Fact, Store, StoreSpec
from lucid.storage.disk import decode, encoded_like, newline_of, unix_newlines
from lucid.storage.formats.base import Entry, Files, Format

DELIMITER = "\n§\n"
_DELIMITER_LINE = re.compile(r"(?<![^\r\n])[^\S\r\n]*+§[^\S\r\n]*+(?![^\r\n])")


def _pieces(content: str) -> list[str]:
    """The content between delimiter lines, with the white space around each."""
    pieces = content.split(DELIMITER)
    if content.count("§") == len(pieces) - 1:
        return pieces  # a clean file, which is most of them, needs no pattern
    return _DELIMITER_LINE.split(content)


def _is_regular(content: str) -> bool:
    """Return whether there are facts, and only a plain delimiter between each two."""
    pieces = content.strip().split(DELIMITER)
    has_only_delimiters = "\r" not in content and content.count("§") == len(pieces) - 1
    return has_only_delimiters and all(piece and piece == piece.strip() for piece in pieces)


def _layout(content: str) -> tuple[list[str], list[str]]:
    """Each fact as it is written, and the gaps before, between and after them."""
    written, gaps, end = [], [], 0
    cursor = 0
    for piece in _pieces(content):
        cursor = content.index(piece, cursor)
        if text := piece.strip():
            start = cursor + piece.index(text)
            gaps.append(content[end:start])
            written.append(text)
            end = start + len(text)
        cursor = content.find("§", cursor + len(piece)) + 1
    return written, [*gaps, content[end:]]


def as_hermes_reads(store: Store) -> list[str]:
    """The entries that Hermes finds in the file. It is stricter than Lucid, and keeps a BOM."""
    content = unix_newlines(store.files.get(store.spec.path, b"").decode())
    return list(dict.fromkeys(filter(None, map(str.strip, content.split(DELIMITER)))))


class Delimited(Format):
    def locks(self, spec: StoreSpec) -> list[str]:
        return [spec.path + ".lock"]

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        content = unix_newlines(decode(files.get(spec.path, b""), spec.path))
        return [Entry(text) for piece in _pieces(content) if (text := piece.strip())]

    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        if not facts and not files:
            return {}
        data = files.get(spec.path, b"")
        content = decode(data, spec.path)
        if facts and _is_regular(content):
            top, _, bottom = content.partition(content.strip())
            body = DELIMITER.join(fact.text for fact in facts)
            return {spec.path: encoded_like(data, top + body + bottom)}
        written, gaps = _layout(content)
        if not written and not facts:
            return files
        newline = newline_of(content)
        delimiter = DELIMITER.replace("\n", newline)
        positions: defaultdict[str, deque[int]] = defaultdict(deque)
        for position, text in enumerate(written):
            positions[unix_newlines(text)].append(position)

        parts, previous = [], -1
        for fact in facts:
            queue = positions.get(fact.text)
            at = queue.popleft() if queue else -1
            # Facts that were neighbours keep the bytes between them.
            parts.append(gaps[at] if at > 0 and at == previous + 1 else delimiter)
            parts.append(written[at] if at >= 0 else fact.text.replace("\n", newline))
            previous = at
        if written and facts:
            parts[0] = gaps[0]
            parts.append(gaps[-1])
        else:
            parts = parts[1:]
        return {spec.path: encoded_like(data, "".join(parts)) if facts else b""}

    def refusal(self, text: str) -> str | None:
        if "§" in text and _DELIMITER_LINE.search(text):
            return "a line that holds only § separates facts, so a fact cannot have one"
        return None

    def size(self, texts: Sequence[str]) -> int:
        return sum(map(len, texts)) + len(DELIMITER) * max(len(texts) - 1, 0)

    def repairs(self, store: Store) -> Iterator[tuple[str, Change]]:
        from lucid.storage.formats.delimited_repairs import repairs

        return repairs(store)


FORMAT = Delimited()
