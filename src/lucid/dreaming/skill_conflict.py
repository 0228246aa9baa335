"""`skill`: a skill and a fact say one sentence with different values.

A library has thousands of numbers and paths, nearly all about other things than the facts are. So
only a sentence that is the same but for one value counts as being about the same thing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import is_record, propose, rejecting
from lucid.model import (
    Blob,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Proposal,
    Skill,
    digest,
    rejection_mark,
)
from lucid.storage.formats.context import qualifies
from lucid.storage.skills import skill_body
from lucid.text.words import fold, stem, words

_AT_ONCE = 3
_LONGEST_LINE = 400
_LEAST_WORDS = 3  # a sentence with fewer content words does not say what it is about
_FILLERS = frozenset(("a", "an", "the", "is", "are"))
_PUNCTUATION = "*_`\"'()[],;:!?。"
_HAS_VALUE = re.compile(r"[\d/]")
_SENTENCE_END = re.compile(r"(?<=[.!?;。])\s+")
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
# Every program has its own path, address, port and version.
_PER_PROGRAM = re.compile(r"[/:]|\d\.\d+\.\d|\Av\d|\A\d{4,5}\Z")


class _Statement(NamedTuple):
    """A sentence, as its values and the words around them."""

    sentence: str
    wording: tuple[str, ...]  # with "" in the place of each value
    values: tuple[str, ...]


class _Conflict(NamedTuple):
    skill: Skill
    fact: Fact
    in_skill: _Statement
    in_fact: _Statement
    skill_value: str
    fact_value: str


def skill_conflicts(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Yield a few proposals about skills and facts that give one thing different values."""
    texts = evidence.skill_texts
    facts = [fact for fact in facts if not is_record(evidence, fact)]
    # Under a lead-in, or a heading such as "Outdated", a sentence does not hold as it stands.
    facts = [fact for fact in facts if not (evidence.snapshot.is_private(fact) or fact.lead_in)]
    facts = [fact for fact in facts if not any(map(qualifies, fact.context))]
    proposals = (_proposal(evidence, found) for found in _conflicts(evidence, texts, facts))
    return islice(filter(None, proposals), _AT_ONCE)


def _conflicts(
    evidence: Evidence, texts: Mapping[Skill, str], facts: Sequence[Fact]
) -> Iterator[_Conflict]:
    in_facts = defaultdict(list)
    for fact in facts if texts else ():
        for statement in _statements(fact.words):
            in_facts[statement.wording].append((fact, statement))
    in_skills = defaultdict(list)

    def wordings_by_skill() -> list[list[int]]:
        return [[_checksum(s.wording) for s in _statements(skill_body(t))] for t in texts.values()]

    wanted = set(map(_checksum, in_facts))
    held = evidence.about_skills("skill-wordings", wordings_by_skill) if wanted else []
    for (skill, text), checksums in zip(texts.items(), held, strict=False):
        if wanted.isdisjoint(checksums):
            continue
        for statement in _statements(skill_body(text)):
            if statement.wording in in_facts:
                in_skills[statement.wording].append((skill, statement))
    for wording, found in in_skills.items():
        # A wording that one side uses with several values is used of several things.
        sides = (found, in_facts[wording])
        if any(len({statement.values for _, statement in side}) > 1 for side in sides):
            continue
        fact, in_fact = in_facts[wording][0]
        for skill, in_skill in dict(found).items():
            pairs = zip(in_skill.values, in_fact.values, strict=True)
            differing = [(one, other) for one, other in pairs if _differ(one, other)]
            if len(differing) == 1:
                conflict = _Conflict(skill, fact, in_skill, in_fact, *differing[0])
                if _has_one_subject(conflict):
                    yield conflict


def _checksum(wording: Sequence[str]) -> int:
    return crc32(" ".join(wording).encode(errors="replace"))


def _statements(text: str) -> Iterator[_Statement]:
    """Yield the sentences that hold a value, apart from those in code, headings and tables."""
    for outside_code in text.split("```")[::2]:
        for line in outside_code.split("\n"):
            if len(line) > _LONGEST_LINE or line.startswith(("#", "|")):
                continue
            marker = _LIST_MARKER.match(line)
            sentences = _SENTENCE_END.split(line[marker.end() if marker else 0 :].strip())
            yield from map(_statement, filter(_HAS_VALUE.search, sentences))


def _statement(sentence: str) -> _Statement:
    tokens = [token for token in map(_token, sentence.split()) if token]
    wording = tuple(word for word, _ in tokens)
    return _Statement(sentence, wording, tuple(value for _, value in tokens if value))


@lru_cache(maxsize=1 << 16)  # A library uses the same few words over and over.
def _token(written: str) -> tuple[str, str] | None:
    """Return a word and no value, or no word and a value. Return None for a filler."""
    token = written.lstrip(_PUNCTUATION).rstrip(_PUNCTUATION + ".")
    if _HAS_VALUE.search(token):
        return "", token
    word = fold(token)
    return (word, "") if token and word not in _FILLERS else None


def _differ(one: str, other: str) -> bool:
    return fold(one).rstrip("/") != fold(other).rstrip("/")


def _has_one_subject(conflict: _Conflict) -> bool:
    """Say whether the sentence itself, or the fact's naming the skill, shows a common subject."""
    fact, value = conflict.fact, conflict.fact_value
    # In a name such as `box1`, or at a sentence's start, the value is itself the subject.
    if value[0].isalpha() or conflict.in_fact.sentence.lstrip(_PUNCTUATION).startswith(value):
        return False
    said = set(words(" ".join(conflict.in_fact.wording)))
    name = set(map(stem, words(conflict.skill.name)))
    around = " ".join((*fact.context, fact.topic, fact.words))
    if name and name <= set(map(stem, words(around))):
        return len(said) >= _LEAST_WORDS - 1
    return len(said) >= _LEAST_WORDS and not _PER_PROGRAM.search(value)


def _with_value(sentence: str, old: str, new: str) -> str | None:
    return sentence.replace(old, new) if sentence.count(old) == 1 else None


def _proposal(evidence: Evidence, conflict: _Conflict) -> Proposal | None:
    skill, fact, in_skill, in_fact, skill_value, fact_value = conflict
    mark = rejection_mark("skill against fact", in_skill.sentence, fact.text)
    if mark in evidence.snapshot.marks:
        return None
    choices = []
    if mended := _with_value(in_skill.sentence, skill_value, fact_value):
        blob = evidence.snapshot.files[skill.path]
        data = blob.read().replace(in_skill.sentence.encode(), mended.encode())
        edit = FileEdit(skill.path, blob, Blob.of(data, blob.executable))
        choices.append(Choice(f"Keep the fact, and write {fact_value} in the skill", (edit,)))
    mended = _with_value(in_fact.sentence, fact_value, skill_value)
    if mended and in_fact.sentence in fact.text:
        rewrite = FactEdit(fact, replace(fact, text=fact.text.replace(in_fact.sentence, mended)))
        choices.append(Choice(f"Keep the skill, and write {skill_value} in the fact", (rewrite,)))
    proposal = propose(
        evidence,
        "skill",
        f"{skill.name} against a fact",
        f"Where this fact says {fact_value}, the skill {skill.name} says: {in_skill.sentence}",
        [fact],
        [*choices, Choice("Keep both", rejecting(evidence, [mark]))],
        [mark],
        suggested=None,
        skills=(skill.name,),
        evidence=(fact_value,),
    )
    return proposal._replace(id=digest(proposal.id + skill.path))
