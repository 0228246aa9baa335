"""A Markdown file as a run of blocks that hold every character of it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from lucid.model import HIDDEN, MAX_TOPIC_CHARS
from lucid.storage.disk import unix_newlines
from lucid.storage.formats.front_matter import split_front_matter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["bullet", "paragraph", "heading", "comment", "code", "table", "quotation", "prose"]
_KINDS: dict[str, Kind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "fence": "code",
    "code_block": "code",
    "table_open": "table",
    "blockquote_open": "quotation",
}
# Paragraphs to CommonMark, but an import to Claude Code, or Obsidian's comment, formula or embed.
_DIRECTIVE = re.compile(
    r"(?:@[\w~-]*+[./]\S++\s*+)++|%%.*%%|\$\$.*\$\$|(?:!\[\[[^\]]*+\]\]\s*+)++", re.DOTALL
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_MARKER = re.compile(r" *(?:[-*+]|\d+[.)])(?: {1,4}(?! )|[ \t\xa0]?)")
# Text pasted from the web has these, and its author still means a bullet or a heading.
_HARD_SPACE = re.compile(r"(?<![^\r\n])( *+(?:[-*+]|\d++[.)]|#++))\xa0")
# A line that only opens or closes a part of the file, such as <rules> or <details>.
_TAG_LINE = re.compile(
    r"(?<![^\r\n])(?:</?(?P<name>[A-Za-z][\w-]*+)(?: [^<>\r\n]*+)?>"
    r"|(?:<details[^<>\r\n]*+>)?[ \t]*+<summary\b[^\r\n]*</summary>)[ \t]*+(?![^\r\n])"
)
_INLINE_OR_RAW_TAGS = ("a", "code", "picture", "pre", "script", "style", "svg", "textarea", "video")


class Block(NamedTuple):
    """A top-level part of a file, such as a heading, a bullet or a code block."""

    kind: Kind
    source: str  # its lines, as they are written
    gap: str = ""  # the blank lines before it
    text: str = ""  # of a fact
    headings: tuple[str, ...] = ()  # those that it stands under; a heading's own is the last
    level: int = 0  # of a heading
    words: str = ""  # of a heading, in full
    above: str = ""  # the comment lines that belong to a bullet, once they are attached to it
    below: str = ""

    @property
    def whole(self) -> str:
        """Return its lines together with its comments."""
        return self.above + self.source + self.below

    @property
    def topic(self) -> str:
        return self.headings[-1] if self.headings else ""


class Outline(NamedTuple):
    blocks: tuple[Block, ...]
    tail: str  # the blank lines at the end

    @property
    def facts(self) -> list[Block]:
        return [block for block in self.blocks if block.text]

    @property
    def title(self) -> str:
        """Return the heading that names the whole file, and no part of it."""
        headings = [block for block in self.blocks if block.kind == "heading"]
        tops = [block for block in headings if block.level == 1]
        return tops[0].topic if len(tops) == 1 and tops[0] is headings[0] else ""

    def spans(self) -> Iterator[tuple[Block, int, int]]:
        """Yield each block, with where it starts and ends, less the white space after it."""
        at = 0
        for block in self.blocks:
            at += len(block.gap)
            yield block, at, at + len(block.source.rstrip())
            at += len(block.source)

    def first_lines(self) -> list[int]:
        """Return the line on which each block starts, from 1, below any comment of its own."""
        starts, line = [], 1
        for block in self.blocks:
            line += line_ends(block.gap + block.above)
            starts.append(line)
            line += line_ends(block.source + block.below)
        return starts


def end_of_section(blocks: Sequence[Block], at: int, deep: bool) -> int:
    """Return where the section of a block ends: with `deep`, after its subsections."""
    level = blocks[at].level if deep else 6
    return next(
        (n for n in range(at + 1, len(blocks)) if 0 < blocks[n].level <= level), len(blocks)
    )


def line_ends(text: str) -> int:
    """Return how many lines end in the text."""
    return unix_newlines(text).count("\n")


def lines_of(content: str) -> list[str]:
    """Return the lines with their ends. `splitlines` breaks at more than Markdown does."""
    return _LINE.findall(content)


def marker_of(source: str) -> str:
    """Return a bullet's indent, sign and the space after it."""
    found = _MARKER.match(source)
    return found[0] if found else ""


def dedented(line: str, width: int) -> str:
    """Return the line less an indent of at most `width`."""
    spaces = min(width, len(line) - len(line.lstrip(" ")))
    return line[spaces:].removeprefix("\t") if spaces < width else line[spaces:]


def as_topic(heading: str) -> str:
    """Return a heading as a topic: one printable line, cut to the limit."""
    printable = "".join(filter(str.isprintable, " ".join(heading.split())))
    if len(printable) > MAX_TOPIC_CHARS:  # half of a credential would no longer be recognised
        from lucid.text.secrets import find_secrets, replace_secrets

        printable = replace_secrets(printable, find_secrets(printable), HIDDEN)
    return printable[:MAX_TOPIC_CHARS].strip()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    return parser.enable("table").disable(["inline", "text_join"])


def is_tag_line(source: str) -> bool:
    """Return whether a block is one line that opens or closes a named part of the file."""
    found = _TAG_LINE.fullmatch(source.rstrip())
    return found is not None and not _is_layout_tag(found["name"])


def _is_layout_tag(name: str | None) -> bool:
    """Return whether the tag is one of HTML's own, other than <details>."""
    from markdown_it.common.html_blocks import block_names

    name = (name or "details").lower()
    return name != "details" and (name in block_names or name in _INLINE_OR_RAW_TAGS)


def _with_tags_closed(body: str) -> str:
    """Return the text with each line of tags replaced by HTML that ends on that line.

    CommonMark takes all up to the next blank line for HTML. An agent reads the bullets in it.
    """

    @cache
    def is_paired(name: str) -> bool:
        return f"</{name}>" in body and f"<{name}" in body

    def closed(line: re.Match[str]) -> str:
        name = line["name"]
        return "<??>" if not _is_layout_tag(name) and is_paired(name or "summary") else line[0]

    return _TAG_LINE.sub(closed, body) if "</" in body else body


def _tops(body: str) -> Iterator[tuple[int, int, Kind, int, str]]:
    """Yield the lines and kind of each top-level block, with a heading's level and words."""
    body = _with_tags_closed(body)
    tokens = _parser().parse(_HARD_SPACE.sub(r"\1 ", body) if "\xa0" in body else body)
    for at, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (is_item or (token.level == 0 and not token.type.endswith("list_open"))):
            kind = "bullet" if is_item else _KINDS.get(token.type, "prose")
            if token.type == "html_block" and token.content.lstrip().startswith("<!--"):
                kind = "comment"
            elif kind == "paragraph" and _DIRECTIVE.fullmatch(tokens[at + 1].content):
                kind = "prose"
            if kind == "heading":
                yield token.map[0], token.map[1], kind, int(token.tag[1]), tokens[at + 1].content
            else:
                yield token.map[0], token.map[1], kind, 0, ""


def _text(kind: Kind, lines: list[str]) -> str:
    if kind == "bullet":
        marker = marker_of(lines[0])
        rest = (dedented(line, len(marker.expandtabs(4))) for line in lines[1:])
        lines = [lines[0][len(marker) :], *rest]
    return unix_newlines("".join(lines)).strip() if kind in ("bullet", "paragraph") else ""


@lru_cache(maxsize=8)
def outline_of(content: str) -> Outline:
    """Return the blocks of a Markdown file."""
    header, body = split_front_matter(content)
    lines = lines_of(body)
    blocks = [Block("prose", header)] if header else []
    above: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    cursor = 0
    for start, end, kind, level, words in _tops(body):
        while end > start + 1 and not lines[end - 1].strip(" \t\r\n"):
            end -= 1
        gap = _take_stray("".join(lines[cursor:start]), headings, blocks)
        if kind == "heading":
            above = {n: name for n, name in above.items() if n < level} | {level: as_topic(words)}
            headings = tuple(above.values())
        own = lines[start:end]
        blocks.append(Block(kind, "".join(own), gap, _text(kind, own), headings, level, words))
        cursor = end
    tail = _take_stray("".join(lines[cursor:]), headings, blocks)
    return Outline(tuple(blocks), tail)


def _take_stray(between: str, headings: tuple[str, ...], blocks: list[Block]) -> str:
    """Make a block of link definitions, which get no token. Return the blank lines left."""
    if not between.strip():
        return between
    lines = lines_of(between)
    filled = [at for at, line in enumerate(lines) if line.strip()]
    start, end = filled[0], filled[-1] + 1
    blocks.append(Block("prose", "".join(lines[start:end]), "".join(lines[:start]), "", headings))
    return "".join(lines[end:])
