"""A text as the judge of losses reads it: its words, values, clauses, items and limits."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lucid.judge.cues import light_stems
from lucid.text.clauses import clause_texts, names_no_subject
from lucid.text.languages import language_of
from lucid.text.literals import Literal, literals
from lucid.text.rewrites import cue_phrases, plain_words

LIMITING = ("negation", "restriction")
_ITEM_JOINT = re.compile(
    r",\s+(?:(?:or|and|nor)\s+)?|\s(?:or|and|nor|&|\+|oder|und|ou|et|y|o|e|или|и|hoặc|và)\s"
    r"|(?<=[a-z]{2})/(?=[a-z]{2,}(?:[\s,.]|$))|[，、]|或者?|以及|和|または|또는"
)
ASIDE = re.compile(r"\s?(?:\([^()]*\)|（[^（）]*）)|(?:\s[—–]\s|——|,? (?:because|e\.g\.)\s).*")
BINDING = re.compile(
    r"(?i)\b(?:never|always|must|do not|don['’]t|forbidden|only|nie|niemals|immer|nunca|siempre"
    r"|sempre|jamais|toujours|никогда|всегда|нельзя|cấm|luôn|(?<!không )phải|đừng)\b"
    r"|^\W*(?:não |không |no [ -~]*$)"
    r"|禁止|严禁|必须|务必|一律|不要|不得|绝不|不允许|禁|絶対|必ず|절대|금지|반드시"
)
_ASIDE_JOINT = re.compile(r"\s[—–]\s|——|[()（），；]|[,;:]\s")
# "Only" describes, and orders nothing, in "read-only", "the only key" and "it has only one".
_DESCRIBING_ONLY = re.compile(
    r"(?i)(?:-|\b(?:the|is|are|was|were|has|have|had) )only\b(?! (?:if|when|after|allowed|to)\b)"
)
_TRAILING_ONLY = re.compile(r"(?i)\bonly\W*$")
# A statement has a subject and a verb, which a rule such as "English only" has not.
_STATEMENT = re.compile(
    r"\W*(?:(?i:the|an?|this|our|my|it) |(?:\S+ ){1,3}(?:[a-z]+(?:s|ed)|are|were|have) (?!only))"
)
_BARE_NEGATION = re.compile(r"(?i)(?:no|não|không) ")  # It mostly opens a contrast or a status.
_IDEOGRAPH = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True)
class ReadText:
    """A text, each part of which is worked out once. Get one from `wording`."""

    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        letters = re.findall(r"(?<![\w'’])[B-HJ-Z](?![\w'’])", self.text)  # as in "plan B"
        found = frozenset((*plain_words(self.text), *map(str.lower, letters)))
        return found - light_stems() or found

    @cached_property
    def units(self) -> frozenset[str]:
        """Return the words, but single ideographs, since a rewording pairs those anew."""
        return frozenset(unit for word in self.words for unit in _IDEOGRAPH.findall(word) or [word])

    @cached_property
    def frame(self) -> frozenset[str]:
        """Return the words around the values, which stay when a value is updated."""
        text = self.text
        for value in self.values:
            text = text.replace(value.text, " ")
        return frozenset(plain_words(text))

    @cached_property
    def values(self) -> list[Literal]:
        return literals(self.text)

    @cached_property
    def clauses(self) -> "list[ReadText]":
        return [wording(clause) for clause in clause_texts(self.text)] or [self]

    @cached_property
    def language(self) -> str:
        return language_of(self.text)

    @property
    def has_address(self) -> bool:
        return any(map(is_address, self.values))

    def share_in(self, words: frozenset[str]) -> float:
        return len(self.words & words) / max(len(self.words), 1)

    def holds(self, value: Literal) -> bool:
        address = value.text.partition("://")[2]
        is_written = value.is_written_in(self.text) or (address and address in self.text)
        return bool(is_written) or any(map(value.is_same, self.values))


wording = lru_cache(maxsize=1 << 14)(ReadText)


def limits_in(text: str) -> set[str]:
    """Return which of a negation and a restriction the text has."""
    return {family for family, _ in cue_phrases(text) if family in LIMITING}


def without_idle_only(clause: str) -> str:
    """Return the clause less an "only" that belongs to a description, as in "it is IPv6 only"."""
    clause = _DESCRIBING_ONLY.sub(" ", clause)
    is_statement = _STATEMENT.match(clause) and not names_no_subject(clause)
    return _TRAILING_ONLY.sub("", clause) if is_statement else clause


def orders_in_asides(text: str) -> list[ReadText]:
    """Return the phrases after a dash or in brackets that open as a rule does."""
    phrases = (part for aside in ASIDE.findall(text) for part in _ASIDE_JOINT.split(aside))
    trimmed = (phrase.strip(" .;。*") for phrase in phrases)
    return [wording(p) for p in trimmed if BINDING.match(p) and not _BARE_NEGATION.match(p)]


def is_address(value: Literal) -> bool:
    """Return whether a value is a path, a host or the like, which nobody could work out again."""
    return len(value.text) > 8 and bool(re.search(r"\w[/@\\]\w|\w\.\w+\.\w|\d{6}", value.text))


def items_of(text: str) -> list[ReadText]:
    """Return the parts of a list, less the asides and reasons, which bind nobody."""
    return [wording(item) for item in _ITEM_JOINT.split(ASIDE.sub("", text)) if item.strip()]


def overlap(one: ReadText, other: ReadText) -> float:
    """Return the share of the two texts' words that both have."""
    return len(one.words & other.words) / max(len(one.words | other.words), 1)


def is_translation(old: ReadText, new: ReadText) -> bool:
    """Return whether a text in another language has the same values, size and negations."""
    if not old.language or not new.language or old.language == new.language:
        return False
    sizes = sorted(len(text.text.encode()) for text in (old, new))
    has_its_values = all(map(new.holds, old.values)) and all(map(old.holds, new.values))
    negates_alike = ("negation" in limits_in(old.text)) == ("negation" in limits_in(new.text))
    return has_its_values and negates_alike and sizes[1] <= 2.5 * sizes[0]
