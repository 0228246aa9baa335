"""Find the ordinary words that hint at whether a statement passes or lasts.

The cues are the `stale` tables of the files in `data/cues/`, in families such as "waiting".
What a family is worth is learned. A cue is a row of words, in which

- `a/b` is either word, and `_` is any word;
- `#` is any number, and `-ed`, `-ing` and `-s` are any word with that ending;
- `.` is the start or the end of a clause, and `÷` is a slash between numbers.

Hyphens and apostrophes divide words. In scripts without spaces, each character is a word.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from lucid.judge.cues import languages
from lucid.text.clauses import Span
from lucid.text.words import UNSPACED

# Code, quotations, addresses and paths only mention their words, so each is one nameless token.
_TOKEN = (
    r"(?P<mention>```.{0,5000}?```|`[^`\n]{1,200}`|\"[^\"\n]{1,80}\"|“[^”\n]{1,80}”"
    r"|https?://[!-~]+|[a-zA-Z][a-zA-Z0-9]*+(?:[_/.][a-zA-Z0-9][a-zA-Z0-9-]*+)++)"
    rf"|(?P<word>[^\W\d_{UNSPACED}]++|[{UNSPACED}%\u2300-\u27bf\U0001f300-\U0001faff])"
    r"|(?P<number>\d++(?:[.,:-]\d++)*+)|(?P<edge>[.!?;](?!\w)|[\n。！？；—|])"
    r"|(?P<colon>[:：])|(?P<comma>[,，(（])|(?P<slash>(?<=\d)/(?=\d))"
)
_KEYS = {
    "mention": ("_",),
    "number": ("#", "_"),
    "edge": (".",),
    "colon": (":", "."),
    "comma": (",",),
    "slash": ("÷",),
}


class Cue(NamedTuple):
    family: str
    span: Span


class _Token(NamedTuple):
    keys: tuple[str, ...]  # the words of a cue that it matches
    start: int
    end: int


@dataclass
class _Node:
    """A node of the trie of all cues."""

    families: set[str] = field(default_factory=set)  # of the cues that end here
    children: dict[str, "_Node"] = field(default_factory=dict)


def find_cues(text: str) -> list[Cue]:
    """Return the cues in the text, in order. Those of one family do not overlap."""
    tokens = _tokens(text)
    root = _trie()
    cues = []
    covered: dict[str, int] = {}  # by family: the last token of its latest cue
    for first, token in enumerate(tokens):
        nodes = [root.children[key] for key in token.keys if key in root.children]
        longest: dict[str, int] = {}
        last = first
        while nodes:
            longest.update((family, last) for node in nodes for family in node.families)
            last += 1
            keys = tokens[last].keys if last < len(tokens) else ()
            nodes = [node.children[key] for node in nodes for key in keys if key in node.children]
        for family, last in sorted(longest.items()) if longest else ():
            if first > covered.get(family, -1):
                covered[family] = last
                inner = [token for token in tokens[first : last + 1] if "." not in token.keys]
                cues.append(Cue(family, Span(inner[0].start, inner[-1].end)))
    return cues


def _tokens(text: str) -> list[_Token]:
    tokens = [_Token(_KEYS["edge"], 0, 0)]
    for found in _token_pattern().finditer(text):
        keys = _KEYS.get(found.lastgroup or "") or _word_keys(found[0].lower())
        tokens.append(_Token(keys, *found.span()))
    return [*tokens, _Token(_KEYS["edge"], len(text), len(text))]


@lru_cache(maxsize=1 << 14)
def _word_keys(word: str) -> tuple[str, ...]:
    if len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
        return word, "_", "-ed"
    if len(word) > 5 and word.endswith("ing") and not word.endswith("thing"):
        return word, "_", "-ing"
    if len(word) > 3 and word.endswith("s"):
        return word, "_", "-s"
    return word, "_"


@cache
def _token_pattern() -> re.Pattern[str]:
    return re.compile(_TOKEN, re.DOTALL)


@cache
def _trie() -> _Node:
    root = _Node()
    cue_words = re.compile(rf"[{UNSPACED}](?!/)|\S+")
    for language in languages().values():
        for family, table in language.get("stale", {}).items():
            for phrase in table["phrases"]:
                nodes = [root]
                for choices in cue_words.findall(phrase):
                    words = choices.split("/")
                    nodes = [node.children.setdefault(w, _Node()) for node in nodes for w in words]
                for node in nodes:
                    node.families.add(family)
    return root
