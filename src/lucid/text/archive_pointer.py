"""The one line that tells an agent which subjects it can look for in the archive."""

import re
from collections.abc import Iterable

from lucid.model import HIDDEN, without_annotations
from lucid.text.clauses import label_of
from lucid.text.secrets import mask
from lucid.text.tokens import stems

POINTER = "Archived, to recall by search: "
_MORE = "and more"
_LONGEST_POINTER = 150
_LONGEST_HINT = 26
_MOST_WORDS = 3
_OPENING_CHARS = 300
_WORD = re.compile(r"[^\s*`\"“”«»()\[\]{}<>|;,=，。、：；（）！？「」]+")


def hint(text: str) -> str:
    """Return the first words of a fact that are worth a search, or its label if that has several.

    Only the text decides, so that an erasure can tell which hint came from which fact.
    """
    plain = mask(without_annotations(text)).replace(HIDDEN, " ")[:_OPENING_CHARS]
    in_label = _keywords(label_of(plain))
    kept: list[str] = []
    for word in (in_label if len(in_label) > 1 else _keywords(plain))[:_MOST_WORDS]:
        if kept and len(" ".join((*kept, word))) > _LONGEST_HINT:
            break
        kept.append(word)
    return " ".join(kept)[:_LONGEST_HINT]


def _keywords(text: str) -> list[str]:
    """Return the words in order, less function words, numbers and dates."""
    words = (word.strip(".:!?'#_-–—") for word in _WORD.findall(text))
    return [word for word in words if any(map(str.isalpha, word)) and stems(word)]


def hints_in(text: str) -> list[str]:
    """Return the hints of a pointer, or none if the text is no pointer."""
    return text.removeprefix(POINTER).split("; ") if text.startswith(POINTER) else []


def pointer_text(hints: Iterable[str]) -> str:
    """Return a pointer with as many of the hints as fit. It says so if there are more."""
    wanted = list(dict.fromkeys(filter(None, hints)))
    kept: list[str] = []
    for each in wanted:
        if each != _MORE and len(POINTER + "; ".join((*kept, each, _MORE))) <= _LONGEST_POINTER:
            kept.append(each)
    return POINTER + "; ".join(kept if kept == wanted else (*kept, _MORE))
