"""Claude Code's index, MEMORY.md: `- [Title](file.md) — hook` lines among any other text."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from lucid.storage.disk import newline_of
from lucid.storage.formats.base import unmoved
from lucid.storage.formats.context import contexts_of, qualifies
from lucid.storage.formats.outline import lines_of, outline_of
from lucid.storage.formats.topic_file import TopicFile, summary_after, summary_of, title_of

INDEX_FILE = "MEMORY.md"
_LINK = re.compile(
    r"\[(?P<title>(?:[^\[\]\r\n]|\[[^\[\]\r\n]*+\])*+)\]"
    r"\(<?(?:\./)?(?P<file>(?:[^()<>/:#\r\n]|\([^()/\r\n]*+\))+?\.md)(?:#[^()\r\n]*+)?>?\)"
)
_CONTINUATION = re.compile(r"[ \t]+(?![-*+] |\d+[.)] )\S")
_SEPARATORS = " \t|·•;,/+&"  # between the entries of one row


class Row(NamedTuple):
    """A line of the index, with the lines that it wraps onto."""

    source: str
    files: tuple[str, ...] = ()  # those beside the index that it links to


def linked_files(line: str) -> tuple[str, ...]:
    """Return the topic files that a line links to."""
    names = (unquote(link["file"]) for link in _LINK.finditer(line)) if "](" in line else ()
    return tuple(dict.fromkeys(name for name in names if name != INDEX_FILE))


def hook_in(row: str) -> str:
    """Return what the row says besides its links."""
    return _LINK.sub(" ", row)


def title_in(row: str) -> str:
    """Return the words of the row's link, or "" if it has none."""
    link = _LINK.search(row)
    return link["title"] if link else ""


def rows_of(content: str) -> list[Row]:
    """Return the rows of an index. Together they hold all its text."""
    rows: list[Row] = []
    for line, live in _lines(content):
        files = linked_files(line) if live else ()
        if live and not files and rows and rows[-1].files and _CONTINUATION.match(line):
            rows[-1] = rows[-1]._replace(source=rows[-1].source + line)
        else:
            rows.append(Row(line, files))
    return rows


def _lines(content: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether a link in it counts: one in a comment or an example does not."""
    if not any(sign in content for sign in ("<!--", "```", "~~~")):
        yield from ((line, True) for line in lines_of(content))
        return
    outline = outline_of(content)
    for block in outline.blocks:
        live = block.kind not in ("comment", "code")
        yield from ((line, live) for line in lines_of(block.gap + block.source))
    yield from ((line, False) for line in lines_of(outline.tail))


def own_rows(rows: Sequence[Row]) -> dict[str, int]:
    """Return, for each file, the position of the first row that is about it alone."""
    alone = [(row.files[0], at) for at, row in enumerate(rows) if len(row.files) == 1]
    return dict(reversed(alone))


def lines_of_own_rows(content: str, names: Container[str]) -> set[int]:
    """Return the numbers, from 1, of the lines that the named files have to themselves."""
    rows = rows_of(content)
    own = {at for name, at in own_rows(rows).items() if name in names}
    row_of_line = (at for at, row in enumerate(rows) for _ in lines_of(row.source))
    return {number for number, at in enumerate(row_of_line, 1) if at in own}


def new_row(topic: TopicFile) -> str:
    """Return the line of the index for a topic file that has none."""
    target = re.sub(r"[ ()<>#%:]", lambda found: f"%{ord(found[0]):02X}", topic.name)
    hook = summary_of(topic.description or topic.text)
    has_own_name = topic.name not in (topic.link_name, f"{topic.link_name}.md")
    title = title_of(topic.link_name if has_own_name else topic.text)
    return f"- [{title}]({target}) — {hook}\n"


def _entries(row: str) -> list[str]:
    """Split a row before each link but its first, so that each part has a link and its hook."""
    starts = [link.start() for link in _LINK.finditer(row)][1:]
    return [row[start:end] for start, end in pairwise((0, *starts, len(row)))]


def entry_of(row: str, name: str) -> str:
    """Return the link to file `name` in a row, with its hook."""
    entries = (entry for entry in _entries(row) if name in linked_files(entry))
    return next(entries, "").rstrip(_SEPARATORS + "*\r\n")


def bare_hook(entry: str) -> str:
    """Return the words after an entry's link, without the punctuation around them."""
    link = _LINK.search(entry)
    rest = entry[link.end() :] if link else ""
    return rest.lstrip(" \t*—–:|-").rstrip(_SEPARATORS + "\r\n")


def row_after_edit(row: str, name: str, old: str, new: str) -> str:
    """Return the row, with the title and hook of file `name` changed only as far as they must."""
    return "".join(
        _entry_after_edit(entry, old, new) if name in linked_files(entry) else entry
        for entry in _entries(row)
    )


def _entry_after_edit(entry: str, old: str, new: str) -> str:
    from lucid.storage.formats.summaries import revised

    link = _LINK.search(entry)
    assert link is not None
    title, hook = link["title"], bare_hook(entry)
    if (title, hook) == (title_of(old), summary_of(old).rstrip(_SEPARATORS)):  # Lucid made them
        new_title, new_hook = title_of(new), summary_of(new)
    else:
        is_file_name = title.removesuffix(".md") == link["file"].removesuffix(".md")
        new_title = title if is_file_name else revised(title, old, new)
        new_hook = summary_after(hook, old, new)
    target = entry[link.end("title") : link.end()]
    rest = entry[link.end() :].replace(hook, new_hook, 1) if hook else entry[link.end() :]
    return entry[: link.start("title")] + new_title + target + rest


def after_edit(content: str, name: str, old: str, new: str) -> str:
    """Return the index, with what its shared rows say of file `name` brought up to date."""
    sources = []
    for row in rows_of(content):
        is_shared = len(row.files) > 1 and name in row.files
        sources.append(row_after_edit(row.source, name, old, new) if is_shared else row.source)
    return "".join(sources)


def without_links(rows: Sequence[Row], gone: set[str]) -> list[Row]:
    """Empty a row about files that are gone. One that names others too loses those entries."""
    return [_row_without(row, gone) if gone.intersection(row.files) else row for row in rows]


def _row_without(row: Row, gone: set[str]) -> Row:
    left = tuple(name for name in row.files if name not in gone)
    first_link = _LINK.search(row.source)
    if not left or first_link is None:
        return Row("")
    # Emphasis that opens before a link is part of its entry, and not of the one before it.
    parts = re.split(r"(?=(?<![*_])[*_]*+\[[^\r\n]*?\]\()", row.source)
    kept, is_gone = "", False
    for part in parts:
        if files := linked_files(part):
            is_gone = gone.issuperset(files)
        kept += "" if is_gone else part
    if is_gone:  # the last entry took the row's end with it
        ending = row.source[len(row.source.rstrip(" \t|\r\n")) :]
        kept = kept.rstrip(_SEPARATORS + "\r\n") + ending
    return Row(kept, left)


def _is_under_qualifier(sources: Sequence[str]) -> bool:
    """Return whether a row after these would be under a heading such as "Deprecated"."""
    blocks = outline_of("".join(sources) + "\n- x\n").blocks
    return any(map(qualifies, contexts_of(blocks)[-1].labels))


def joined(sources: Sequence[str], like: str) -> str:
    """Return rows as one text, with the line ends of the index that they came from."""
    newline = newline_of(like)
    text = "".join(s if s[-1] in "\r\n" else s + newline for s in sources if s)
    return text.removesuffix(newline) if like and like[-1] not in "\r\n" else text


def reindexed(
    content: str,
    old: Sequence[str],
    new: Mapping[str, str],
    edited: set[str],
    unrelated: Container[str] = (),
) -> str:
    """Return the index for the files in `new`, in that order and each with its row there.

    `old` is the order that they had. A file with no row gets one only by being new or moved.
    The new files in `unrelated` have nothing to do with the section that they would end up in.
    """
    rows = without_links(rows_of(content), set(old) - set(new))
    own, order, newline = own_rows(rows), list(new), newline_of(content)
    first = {name: at for at, row in reversed(list(enumerate(rows))) for name in row.files}
    steady = {order[at] for _, at in unmoved(old, order)}
    sources = [row.source for row in rows]
    added: dict[int, list[str]] = {}
    waiting: list[str] = []
    apart: list[str] = []
    last = None
    for name, row in new.items():
        if name not in steady:
            line = row if "\r" in row else row.replace("\n", newline)
            if name in own:
                sources[own[name]] = ""
            if name in unrelated and last is not None and _is_under_qualifier(sources[: last + 1]):
                apart.append(line)
            elif name in first or waiting or last is None:
                waiting.append(line)
            else:  # a new row, such as part of a split fact, stays in its neighbour's section
                added.setdefault(last + 1, []).append(line)
        elif name in first:
            if name in edited and name in own:
                sources[own[name]] = row
            last = first[name]
            added.setdefault(last, []).extend(waiting)
            waiting = []
    end = 1 + last if last is not None else len(rows)
    added[end] = [*added.get(end, ()), *waiting]
    if apart:
        added.setdefault(len(rows), []).extend((newline, f"## Notes{newline}", *apart))
    placed = (s for at, source in enumerate((*sources, "")) for s in (*added.get(at, ()), source))
    return joined(list(placed), content)
