"""Finding an erased text inside other texts, without taking a chance likeness for a quotation."""

import re
from collections.abc import Collection, Iterable

from lucid.text.words import LETTER, UNSPACED

MARKER = "[erased]"
# In words. "Vegetarian" turns up in facts that have nothing to do with that one. A little longer,
# a text is a quotation where a clause ends with it, but not where the sentence goes on.
_SHORTEST_CLAUSE = 4
_SHORTEST_ANYWHERE = 6
_LONG_IN_CHARS = 20
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|{LETTER}+")
_CLAUSE_END = r"(?=[ \t]*(?:[\r\n]|\Z|[^\w\s]))"


class Cutter:
    """Puts the marker in the place of texts. White space may differ, but no word is split."""

    def __init__(self, anywhere: Iterable[str], ending_a_clause: Iterable[str] = ()) -> None:
        ends = dict.fromkeys(ending_a_clause, _CLAUSE_END) | dict.fromkeys(anywhere, "")
        longest_first = sorted(filter(str.split, ends), key=lambda text: (-len(text), text))
        self._patterns = [
            (max(text.split(), key=len), _pattern(text.strip(), ends[text]))
            for text in longest_first
        ]

    def __call__(self, text: str) -> str:
        for longest_word, pattern in self._patterns:
            if longest_word in text:
                text = pattern.sub(MARKER, text)
        return text


def quotation_cutter(texts: Collection[str], phrases: Iterable[str], short: bool = False) -> Cutter:
    """Return a cutter for the quotations of `texts`, and for every occurrence of `phrases`.

    With `short`, a text of any length counts as a quotation where a clause ends with it.
    """
    long = (text for text in texts if len(_WORD.findall(text)) >= _SHORTEST_ANYWHERE)
    return Cutter((*long, *phrases), texts if short else filter(_is_distinctive, texts))


def _is_distinctive(text: str) -> bool:
    """Return whether a clause that ends with the text is unlikely to do so by chance."""
    length = len(_WORD.findall(text))
    is_specific = len(text) >= _LONG_IN_CHARS or re.search(r"\d{4}", text) is not None
    return length >= _SHORTEST_CLAUSE or (length > 1 and is_specific)


def _pattern(text: str, end: str) -> re.Pattern[str]:
    pattern = r"\s+".join(map(re.escape, text.split()))
    if re.match(LETTER, text[0]):
        pattern = rf"(?<!{LETTER}){pattern}"
    if re.match(LETTER, text[-1]):
        pattern += rf"(?!{LETTER}|[.:]\d)"  # "port 80" is not in "port 8080", nor "v1" in "v1.2".
    if text[-1].isalnum():
        pattern += end
    # A marker is matched too, so that no part of one is ever cut.
    return re.compile(f"{pattern}|{re.escape(MARKER)}")
