"""Read, write and repair the delimited format: one file, with a line of § between facts."""

import codecs
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from lucid.model import Change, Fact, Operation, Reshape, Store, StoreSpec, replacing
from lucid.storage.disk import decode, encoded_like, newline_of, unix_newlines
from lucid.storage.formats.base import Entry, Files, Format, Position

DELIMITER = "\n§\n"
_DELIMITER_LINE = re.compile(r"(?<![^\r\n])[^\S\r\n]*+§[^\S\r\n]*+(?![^\r\n])")


def _pieces(content: str) -> list[str]:
    """Return the content between delimiter lines, with the white space around each."""
    pieces = content.split("§")
    if content.count(DELIMITER) == len(pieces) - 1:
        return pieces  # a clean file, which is most of them, needs no pattern
    return _DELIMITER_LINE.split(content)


def _is_regular(content: str) -> bool:
    """Return whether there are facts, and only a plain delimiter between each two."""
    pieces = content.strip().split(DELIMITER)
    has_only_delimiters = "\r" not in content and content.count("§") == len(pieces) - 1
    return has_only_delimiters and all(pieces) and pieces == list(map(str.strip, pieces))


def _layout(content: str) -> tuple[list[str], list[str]]:
    """Return each fact as it is written, and the gaps before, between and after them."""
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
            top, bottom = content[: -len(content.lstrip())], content[len(content.rstrip()) :]
            body = DELIMITER.join([fact.text for fact in facts])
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

    def cut(self, store: Store, facts: slice) -> tuple[bytes, bytes, bytes] | None:
        data, delimiter = store.files.get(store.spec.path, b""), DELIMITER.encode()
        pieces = data.split(delimiter)
        if b"\r" in data or not len(store.facts) == len(pieces) == data.count("§".encode()) + 1:
            return None
        if pieces[facts.start].startswith(codecs.BOM_UTF8):
            return None
        start = sum(map(len, pieces[: facts.start])) + len(delimiter) * facts.start
        middle = delimiter.join(pieces[facts])
        return data[:start], middle, data[start + len(middle) :]

    def positions(self, spec: StoreSpec, files: Files) -> list[Position]:
        content = unix_newlines(decode(files.get(spec.path, b""), spec.path))
        positions, line = [], 1
        for piece in _pieces(content):
            line += piece.count("\n")
            if text := piece.lstrip():
                positions.append(Position(spec.path, line - text.count("\n")))
        return positions

    def refusal(self, text: str) -> str | None:
        if "§" in text and _DELIMITER_LINE.search(text):
            return "a line that holds only § separates facts, so a fact cannot have one"
        return None

    def size(self, texts: Sequence[str]) -> int:
        return sum(map(len, texts)) + len(DELIMITER) * max(len(texts) - 1, 0)

    def repairs(self, store: Store) -> Iterator[tuple[str, Change]]:
        return _repairs(store)


_AROUND_DELIMITERS = (
    (r"\A\s*§[^\S\n]*(\n|\Z)", "a § before the first fact, which Hermes takes for text"),
    (r"\n§\n\s*§\n", "a doubled §, which Hermes takes for text"),
    (r"\n§\s*\Z", "a § after the last fact"),
    (
        r"\n[^\S\n]+§[^\S\n]*\n|\n§[^\S\n]+\n",
        "spaces on a § line, so Hermes reads two facts as one",
    ),
    (r"\s\n§\n|\n§\n\s", "blank lines or spaces beside a §, so Hermes refuses to edit its memory"),
)
_CONFLICT_MARKER = re.compile(r"^(?:(?:<{7}|>{7}|\|{7})(?: .*)?|={7})$", re.MULTILINE)
_LINE_NUMBER = re.compile(r"^(?: *\d+\|)+", re.MULTILINE)
_SECTION_BULLET = re.compile(r"^[^\S\n]*§(?![^\S\n]*\d)[^\S\n]*", re.MULTILINE)


def _repairs(store: Store) -> Iterator[tuple[str, Change]]:
    path = store.spec.path
    data = store.files.get(path, b"")
    content = unix_newlines(decode(data, path))
    found = [what for pattern, what in _AROUND_DELIMITERS if re.search(pattern, content)]
    if content.strip() == DELIMITER.join(fact.text for fact in store.facts):
        found = []
    if data.startswith(codecs.BOM_UTF8):
        found.append("a byte order mark, for which Hermes blocks the first fact")
    if found:
        tidy = DELIMITER.join(fact.text for fact in store.facts).encode()
        reason = f"{path} has {'; '.join(found)}. No fact's text changes."
        yield reason, (Reshape(store.spec.name, store.files, {path: tidy}),)

    by_reason: dict[str, list[Operation]] = {}
    for fact in store.facts:
        if mended := _mend(fact, alone=len(store.facts) == 1):
            texts = [piece.strip() for piece in mended[1] if piece.strip()]
            by_reason.setdefault(mended[0], []).extend(replacing(fact, texts))
    for what, edits in by_reason.items():
        yield f"{path} has {what}.", tuple(edits)


def _mend(fact: Fact, alone: bool) -> tuple[str, list[str]] | None:
    text = fact.text
    if ("<" * 7 in text or ">" * 7 in text or "=" * 7 in text) and _is_conflict(text):
        return "conflict markers from a merge; both sides are kept", _CONFLICT_MARKER.split(text)
    numbered = _LINE_NUMBER.findall(text)
    if len(numbered) > text.count("\n") / 2 and (len(numbered) > 1 or text.count("|") == 1):
        pieces = _SECTION_BULLET.split(_LINE_NUMBER.sub("", text))
        return "line numbers that were pasted in with the text", pieces
    if "§" in text and _SECTION_BULLET.search(text):
        return "§ used as a bullet, which separates nothing", _SECTION_BULLET.split(text)
    if alone and len(items := list(_markdown_items(text))) > 2:
        return "plain Markdown with no § between its facts, so it counts as one", items
    return None


def _is_conflict(text: str) -> bool:
    """Return whether the text has conflict markers, and no code block to explain them."""
    return _CONFLICT_MARKER.search(text) is not None and "```" not in text


def _markdown_items(text: str) -> Iterator[str]:
    """Yield the top-level bullets and paragraphs, each with its heading as a label."""
    from lucid.storage.formats.outline import outline_of  # A prompt does without its patterns.

    for block in outline_of(text).blocks:
        label = block.topic.rstrip(":") + ": " if block.topic else ""
        if block.kind != "heading" and block.source.strip(" \n-*_"):
            yield label + (block.text or block.source.strip())


FORMAT = Delimited()
