"""Making text safe to show: nothing in it may steer the terminal, or hide."""

import re
from datetime import date
from pathlib import Path

from lucid.model import today

# Controls other than a newline, and the characters that reorder text or take no space.
_HIDDEN = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e01ef]"
)
_JOINERS = "\u200c\u200d"


def _spelled(found: re.Match[str]) -> str:
    character, text, at = found[0], found.string, found.start()
    if character == "\t":
        return "    "
    # Emoji, Persian and Indic scripts are spelt with joiners; beside ASCII one can only hide.
    if (
        character in _JOINERS
        and at
        and not (text[at - 1].isascii() or text[at + 1 : at + 2].isascii())
    ):
        return character
    code = ord(character)
    return f"\\x{code:02x}" if code < 0x100 else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """Return the text with each control or hidden character spelt out."""
    return _HIDDEN.sub(_spelled, text)


def one_line(text: str) -> str:
    """Return the text as `visible` does, with a sign for each line break."""
    return visible(text).replace("\n", " ↵ ")


def with_tilde(path: str | Path) -> str:
    """Return a path with ~ in place of the home folder."""
    name = str(path)
    if not name.startswith("/"):
        return name
    home = str(Path.home()).removesuffix("/")
    return "~" + name.removeprefix(home) if f"{name}/".startswith(f"{home}/") else name


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 fact" or "2 facts"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ago(when: str) -> str:
    """Return how long ago an ISO date or time was, such as "3 days ago"."""
    days = (date.fromisoformat(today()) - date.fromisoformat(when[:10])).days
    if days < 2:
        return "today" if days < 1 else "yesterday"
    size, unit = (1, "days") if days < 60 else (30, "months") if days < 730 else (365, "years")
    return f"{days // size} {unit} ago"
