"""How Claude Code reads a Markdown file: its header, its comments and its imports."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from lucid.storage.disk import unix_newlines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FILES_KEPT = 1_024
_HEADER = re.compile(r"---[^\S\n]*+\n(?P<fields>.*?)---\s*+", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_UNQUOTED_FIELD = re.compile(r"(?m)^([A-Za-z_-]++:[ \t]++)(?![\"']|[|>][+-]?$)(\S.*)$")
_SPECIAL_IN_YAML = re.compile(r"[][{}*&#!|>%@`]|: ")
_IMPORT = re.compile(r"(?<!\S)@((?:~/|[A-Za-z0-9._/-])(?:\\ |[^\s\\])*+)")
_MAYBE_IMPORT = re.compile(r"@(?<![A-Za-z0-9]@)[\w.~/-]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_PUNCTUATION_AFTER_FILE = re.compile(r"(\.\w++)[.,:;!?)\]}]++\Z")


class ImportLine(NamedTuple):
    written: str  # the path as it stands after the @
    line: int  # from 1

    @property
    def path(self) -> str:
        """Return the path without its fragment, its escapes and the sentence's punctuation."""
        path = self.written.partition("#")[0].replace("\\ ", " ")
        return _PUNCTUATION_AFTER_FILE.sub(r"\1", path)


def split_header(content: str) -> tuple[str, str]:
    """Return the fields between the header's fences, and all that follows the header."""
    found = _HEADER.match(content)
    return (found["fields"], content[found.end() :]) if found else ("", content)


@lru_cache(maxsize=_FILES_KEPT)
def header_fields(header: str) -> dict[str, Any] | None:
    """Return the fields, or None if they are not YAML even once odd values are put in quotes."""
    import yaml

    from lucid.storage.yaml_text import load_yaml

    def quote(field: re.Match[str]) -> str:
        is_odd = _SPECIAL_IN_YAML.search(field[2])
        return field[1] + json.dumps(field[2], ensure_ascii=False) if is_odd else field[0]

    header = unix_newlines(header)
    with_spaces = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), header)
    for text in (header, _UNQUOTED_FIELD.sub(quote, with_spaces)):
        try:
            fields = load_yaml(text, typed=False)
        except yaml.YAMLError:
            continue
        return fields if isinstance(fields, dict) else {}
    return None


def path_patterns(header: str) -> list[str]:
    """Return the patterns of the files that a rule or a skill waits for, if it does wait."""
    written = (header_fields(header) or {}).get("paths") if "paths" in header else None
    items = written if isinstance(written, list) else [written]
    patterns = [
        pattern.strip()
        for item in items
        if isinstance(item, str)
        for pattern in re.split(r",(?![^{]*\})", item)
        if pattern.strip()
    ]
    return [] if all(pattern.removesuffix("/**") == "**" for pattern in patterns) else patterns


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")  # few blocks need their inline parts


@lru_cache(maxsize=_FILES_KEPT)
def _blocks(body: str) -> list["Token"]:
    return _parser().parse(body)


def _is_comment(token: "Token") -> bool:
    return token.type == "html_block" and bool(_COMMENT.match(token.content.lstrip()))


def loaded_text(content: str) -> str:
    """Return the content without its header, and without the comments that are blocks."""
    body = split_header(content)[1]
    if "<!--" not in body:
        return body.strip()
    lines = [f"{line}\n" for line in unix_newlines(body).split("\n")]
    for token in _blocks(body):
        if _is_comment(token) and token.level == 0 and token.map:
            first, end = token.map
            while end < len(lines) and lines[end] == "\n":
                end += 1
            rest = _COMMENT.sub("", "".join(lines[first:end]))
            lines[first:end] = [rest if rest.strip() else "", *[""] * (end - first - 1)]
    return "".join(lines).strip()


def _running_text(token: "Token") -> str:
    """Return a token's text, or a line break for markup, which ends a path and may start one."""
    is_backslash = token.type == "text_special" and token.markup in ("\\", "\\ ")
    return token.content if token.type == "text" or is_backslash else "\n"


def imports_in(content: str) -> Iterator[ImportLine]:
    """Yield what follows each @ in running text. Most such words name no file."""
    body = split_header(content)[1]
    candidates = list(_MAYBE_IMPORT.finditer(body))
    if not candidates:
        return
    # Parsing is slow, and imports mostly stand at the top: what follows them changes nothing.
    gap = _BLANK_LINE.search(body, candidates[-1].end())
    lines = unix_newlines(content).split("\n")
    offset = len(lines) - unix_newlines(body).count("\n") - 1
    for token in _blocks(body[: gap.start()] if gap else body):
        if "@" not in token.content or not token.map:
            continue
        text = _COMMENT.sub("", token.content) if _is_comment(token) else ""
        if token.type == "inline":
            parts = _parser().inline.parse(token.content, _parser(), {}, [])
            text = "".join(map(_running_text, parts))
        numbers = range(offset + token.map[0], offset + token.map[1])
        for written in _IMPORT.findall(text):
            number = next((at for at in numbers if f"@{written}" in lines[at]), numbers[0])
            yield ImportLine(written, number + 1)
