"""What goes wrong in a delimited file that people and agents write by hand, and how to mend it."""

import codecs
import re
from collections.abc import Iterator

from lucid.model import Change, Fact, Operation, Reshape, Store, replacing
from lucid.storage.disk import decode, unix_newlines
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.formats.outline import outline_of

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


def repairs(store: Store) -> Iterator[tuple[str, Change]]:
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
    """A row of = alone could be a heading's underline, but a longer or shorter one would be."""
    return _CONFLICT_MARKER.search(text) is not None and "```" not in text


def _markdown_items(text: str) -> Iterator[str]:
    """Top-level bullets and paragraphs, each with its heading as a label."""
    for block in outline_of(text).blocks:
        label = block.topic.rstrip(":") + ": " if block.topic else ""
        if block.kind != "heading" and block.source.strip(" \n-*_"):
            yield label + (block.text or block.source.strip())
