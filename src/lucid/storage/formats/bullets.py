"""How one fact is spelt in Markdown."""

from typing import NamedTuple
from zlib import crc32

from lucid.storage.disk import unix_newlines
from lucid.storage.formats.context import is_step
from lucid.storage.formats.outline import Block, dedented, marker_of, outline_of

_TAG = "markdown"


class Written(NamedTuple):
    """A fact's form: where it stood and how it was spelt."""

    follows: str = ""  # the landmark just above it, so that it returns to its side of a table
    subject: str = ""
    source: str = ""

    @classmethod
    def read(cls, form: str) -> "Written | None":
        parts = form.split("\n", 3)
        return cls(*parts[1:]) if parts[0] == _TAG and len(parts) == 4 else None

    @property
    def form(self) -> str:
        return "\n".join((_TAG, self.follows, self.subject, self.source))


def subject_of(block: Block, title: str) -> str:
    """Return the headings above a block as one text, less the file's title."""
    return " / ".join(block.headings[bool(title) :])


def landmark(block: Block | None) -> str:
    """Return a short name for a block that is no fact."""
    return "" if block is None or block.text else f"{crc32(block.source.strip().encode()):x}"


def reads_back(source: str, text: str) -> bool:
    """Return whether the Markdown parses as just one fact, with this text."""
    return [block.text for block in outline_of.__wrapped__(source).blocks] == [text]


def as_bullet(text: str, marker: str, earlier: str = "") -> str:
    """Return the text as a bullet. Lines of the `earlier` spelling keep their indent."""
    marker = marker if marker[-1] in " \t" else marker.rstrip() + " "
    width = len(marker.expandtabs(4))
    spelt = {dedented(line, width): line for line in unix_newlines(earlier).split("\n")[1:]}
    first, *rest = text.split("\n")
    indented = (spelt.get(line) or (" " * width + line if line else "") for line in rest)
    return "\n".join((marker + first, *indented)) + "\n"


def marker_beside(neighbour: Block | None) -> str:
    """Return the marker that carries a neighbour's list on. A new fact is never another step."""
    if neighbour is None or neighbour.kind != "bullet" or is_step(neighbour):
        return "- "
    return marker_of(neighbour.source)


def _block_in(source: str) -> Block:
    """Return the fact that a form's source spells, with the comments around it."""
    blocks = outline_of.__wrapped__(source).blocks
    at = next((at for at, block in enumerate(blocks) if block.text), 0)
    above = "".join(block.gap + block.source for block in blocks[:at]) + blocks[at].gap
    below = "".join(block.gap + block.source for block in blocks[at + 1 :])
    return blocks[at]._replace(gap="", above=above, below=below)


def spelt(text: str, earlier: str, marker: str, newline: str) -> Block:
    """Return the fact as it was spelt `earlier` if its text allows, else as a new bullet."""
    source = as_bullet(text, marker)
    if not earlier:
        return Block("bullet", source.replace("\n", newline), text=text)
    was = _block_in(earlier if earlier[-1] in "\r\n" else earlier + newline)
    if was.text == text:
        return was
    if was.kind == "paragraph" and reads_back(text, text) and not marker_of(text).endswith(" "):
        return Block("paragraph", (text + "\n").replace("\n", newline), text=text)
    if was.kind == "bullet":
        own = marker_of(was.source)
        spellings = (as_bullet(text, own, was.source), as_bullet(text, own))
        source = next((s for s in spellings if reads_back(s, text)), source)
    return was._replace(kind="bullet", source=source.replace("\n", newline), text=text)


def step_marker(form: str) -> str:
    """Return the number of the step that a form describes, such as "2. ", or "" if it is none."""
    written = Written.read(form)
    lines = written.source.splitlines() if written else []
    first = next((line for line in lines if line.strip() and "<!--" not in line[:7]), "")
    return marker_of(first).strip() + " " if marker_of(first) else ""


def with_marker(block: Block, marker: str, newline: str) -> Block:
    """Return the bullet with another sign or number."""
    return block._replace(source=as_bullet(block.text, marker, block.source).replace("\n", newline))
