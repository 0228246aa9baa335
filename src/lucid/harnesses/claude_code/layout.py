"""What Claude Code loads by itself: CLAUDE.md files, and the start of its memory's index."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lucid.harnesses.base import Adapter
from lucid.harnesses.claude_code.home_folder import imported_by
from lucid.model import Store
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, utf16_size
from lucid.storage.disk import unix_newlines
from lucid.storage.formats.claude import index_of, topics_of
from lucid.storage.formats.front_matter import split_front_matter
from lucid.storage.formats.memory_index import INDEX_FILE, linked_files
from lucid.storage.formats.outline import outline_of

_MOST_LINES = 200
_MOST_UNITS = 25_000
_LONGEST_QUOTE = 80


class _Index(NamedTuple):
    lines: list[str]
    loaded: int  # how many of them Claude Code loads


def lay_out(request: Request, adapter: Adapter) -> Prompt:
    loaded = _loaded(loaded_files.readable_stores(request), adapter)
    sections = []
    notes: list[str] = []
    left_out: list[Omission] = []
    for store in sorted(loaded, key=lambda store: store.spec.format == "claude"):
        is_folder = store.spec.format == "claude"
        content = index_of(store.spec, store.files) if is_folder else loaded_files.content_of(store)
        text = _without_asides(content)
        limit = used = None
        if is_folder or _is_index_of_notes(store):
            index = _cut(text)
            if is_folder:
                left_out += _missed_topics(store, index)
                notes += _lines_past_the_cut(index)
            else:
                left_out += _missed_notes(store, index)
            text, limit, used = text and _as_loaded(index), _MOST_UNITS, utf16_size(text)
        if text:
            ids = loaded_files.shown_ids(store, left_out)
            sections.append(Section(store.spec.name, text, limit, used, ids))
    left_out += loaded_files.not_loaded(request, loaded, "Claude Code")
    notes += loaded_files.expired_notes(request, loaded, "Claude Code")
    return Prompt(request.harness, sections, left_out, notes)


def _loaded(stores: list[Store], adapter: Adapter) -> list[Store]:
    """Return the stores that Claude Code finds by their names, and those that they import."""
    loaded = [s for s in stores if adapter.file_of(s.spec, True) or _is_index_of_notes(s)]
    others = {_place(s): s for s in stores if s.spec.format == "markdown" and s not in loaded}
    for store in loaded:  # it grows, as an imported file may import another
        if store.spec.format == "markdown" and not _is_index_of_notes(store):
            paths = imported_by(_place(store), loaded_files.content_of(store))
            loaded += [others.pop(path) for path in list(others) if path in paths]
    return loaded


def _place(store: Store) -> str:
    return store.spec.location or store.spec.path


def _is_index_of_notes(store: Store) -> bool:
    spec = store.spec
    return spec.format == "markdown" and spec.file_name == INDEX_FILE and not spec.location


def _without_asides(content: str) -> str:
    """Return the content without its front matter, block comments and the gaps after those."""
    body = split_front_matter(unix_newlines(content).removeprefix("\ufeff"))[1]
    if "<!--" not in body:
        return body.strip()
    parts, after_comment = [], False
    for block in outline_of(body).blocks:
        source = block.source
        if block.kind == "comment" and "-->" in source:
            source = source.partition("-->")[2]
        parts += ["" if after_comment else block.gap, source if source.strip() else ""]
        after_comment = not source.strip()
    return "".join(parts).strip()


def _cut(text: str) -> _Index:
    lines = text.split("\n")
    ends = accumulate(utf16_size(line) + 1 for line in lines[:_MOST_LINES])
    return _Index(lines, sum(end <= _MOST_UNITS + 1 for end in ends))


def _as_loaded(index: _Index) -> str:
    lines = index.lines[: index.loaded] or [index.lines[0][:_MOST_UNITS]]
    if index.loaded < len(index.lines):
        lines += ["", _warning(index)]
    return "\n".join("> " + line for line in lines)


def _warning(index: _Index) -> str:
    count, size = len(index.lines), utf16_size("\n".join(index.lines))
    kilobytes = f"{size / 1024:.1f}".removesuffix(".0") + "KB"
    if size <= _MOST_UNITS:
        excess = f"{count} lines (limit: {_MOST_LINES})"
    elif count <= _MOST_LINES:
        excess = f"{kilobytes} (limit: 24.4KB) — index entries are too long"
    else:
        excess = f"{count} lines and {kilobytes}"
    lost = f"everything after the first {_MOST_UNITS} characters of line 1 was cut off"
    if index.loaded:
        lost = f"{count - index.loaded} of {count} lines were cut off, "
        lost += f"starting at line {index.loaded + 1}{_quoted(index.lines[index.loaded].strip())}"
    return (
        f"WARNING: {INDEX_FILE} is {excess}. Only part of it was loaded: {lost}. "
        "Keep index entries to one line under ~200 chars; move detail into topic files."
    )


def _quoted(line: str) -> str:
    if utf16_size(line) > _LONGEST_QUOTE:
        start = line.encode("utf-16-le")[: 2 * (_LONGEST_QUOTE - 1)].decode("utf-16-le", "ignore")
        words = start.rpartition(" ")[0]
        line = (words if len(words) > _LONGEST_QUOTE // 2 else start) + "…"
    return line and f' ("{line}")'


def _missed_topics(store: Store, index: _Index) -> Iterator[Omission]:
    numbered = reversed(list(enumerate(index.lines, 1)))
    line_of = {name: number for number, line in numbered for name in linked_files(line)}
    for fact, name in zip(store.facts, topics_of(store.spec, store.files), strict=False):
        if name not in line_of:
            yield Omission(fact, f"{INDEX_FILE} has no line for {name}: Review has a repair")
        elif line_of[name] > index.loaded:
            why = f"{name} is on line {line_of[name]}, and Claude Code stops after {index.loaded}"
            yield Omission(fact, why, cut=True)


def _missed_notes(store: Store, index: _Index) -> Iterator[Omission]:
    kept = outline_of("\n".join(index.lines[: index.loaded])).facts
    whole = sum(block.text == fact.text for block, fact in zip(kept, store.facts, strict=False))
    for fact in store.facts[whole:] if index.loaded < len(index.lines) else ():
        yield Omission(fact, f"Claude Code stops after line {index.loaded}", cut=True)


def _lines_past_the_cut(index: _Index) -> Iterator[str]:
    """Yield a note for each cut line that stands for no fact, and so is not an omission."""
    from lucid.text.secrets import mask

    for number, line in enumerate(index.lines[index.loaded :], index.loaded + 1):
        if line.strip() and not linked_files(line):
            yield f"Line {number} of {INDEX_FILE} is past the cut: {mask(line)[:_LONGEST_QUOTE]}"
