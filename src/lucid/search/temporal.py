"""Questions about the past: "what was I working on last Tuesday", "where did we leave off"."""

import re
from collections.abc import Collection, Sequence

from lucid.model import Fact, labelled
from lucid.search.periods import find_period
from lucid.search.terms import is_telling
from lucid.text.visible import counted

_OPENING = re.compile(r"Session of \S+ with .{1,100}?, [\d,]+ turns?\.(?: Worked on:)?")
_LOOKS_BACK = re.compile(
    r"^\W*$|\b(?:what|which|who|where|how)\b.{0,60}\b(?:did|was|were|happened|have (?:i|we))\b"
    r"|\b(?:what|which|who|where|how) (?:i|we|you)(?:['’]ve| have)? (?:\w+ed|said|spoke|wrote|got"
    r"|made|went|had|done|left)\b"
    r"|\b(?:recap|summar\w+|episodes?|sessions?|conversations?|worked|working|discussed)\b"
    r"|\b(?:notes?|facts?|memories) (?:from|of|since|saved|added)\b"
)
_LAST_TIME = re.compile(
    r"\b(?:(?:last|previous|latest|most recent) (?:session|conversation|chat)"
    r"|(?:we|i) (?:leave|left) off|where were we)\b|(?P<vague>\blast time\b)"
)


def looks_back(text: str) -> bool:
    return _LOOKS_BACK.search(text.lower()) is not None


def means_last_session(text: str) -> bool:
    found = _LAST_TIME.search(text.lower())
    return found is not None and (not found["vague"] or looks_back(text))


def only_recollects(text: str, today: str) -> bool:
    """Whether it asks what went on earlier, and has no subject of its own."""
    if mention := find_period(text, today):
        return looks_back(mention.rest) and not is_telling(mention.rest)
    return means_last_session(text) and not is_telling(_LAST_TIME.sub("", text.lower()))


def newest_first(indexes: Collection[int], facts: Sequence[Fact]) -> list[int]:
    return sorted(indexes, key=lambda i: (facts[i].updated or facts[i].created or "", i))[::-1]


def episode_text(day: str, harness: str, turns: int, subjects: Sequence[str]) -> str:
    opening = f"Session of {day} with {harness}, {counted(turns, 'turn')}."
    return f"{opening} Worked on: {' / '.join(subjects)}" if subjects else opening


def subject_of(fact: Fact) -> str:
    """An episode without the opening that all of them share, which is close to any small talk."""
    opening = _OPENING.match(fact.text) if fact.kind == "episode" else None
    return fact.text[opening.end() :].strip() if opening else labelled(fact.context, fact.words)
