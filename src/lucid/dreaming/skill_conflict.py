"""`skill`: a line of a skill that contradicts a fact."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import readings_of
from lucid.dreaming.proposals import cutting, is_private, propose, rejecting
from lucid.model import Blob, Choice, Fact, FileEdit, Proposal, Skill, digest, rejection_mark
from lucid.storage.skills import skill_body
from lucid.text.judge import Verdict, weigh
from lucid.text.pair import Pair
from lucid.text.reading import as_groups, read
from lucid.text.words import stem, words

_AT_ONCE = 3
_LIKELY = 0.85  # a library has thousands of lines, so chance likenesses are many
_COMMONEST = 20


def skill_conflicts(
    evidence: Evidence, texts: Mapping[Skill, str], facts: Sequence[Fact]
) -> Iterator[Proposal]:
    facts = [fact for fact in facts if not is_private(evidence, fact)]
    found = _conflicts(evidence, texts, facts) if texts else ()
    ranked = sorted(found, key=lambda conflict: (not conflict[3].sure, -conflict[3].score))
    proposals = (_proposal(evidence, *conflict) for conflict in ranked)
    return islice(filter(None, proposals), _AT_ONCE)


def _conflicts(
    evidence: Evidence, texts: Mapping[Skill, str], facts: Sequence[Fact]
) -> Iterator[tuple[Skill, str, Fact, Verdict]]:
    readings = readings_of(evidence, facts)
    counts = Counter(root for reading in readings for root in reading.whole.roots)
    holders: dict[str, list[int]] = defaultdict(list)
    for at, fact in enumerate(facts):
        for word in set(map(stem, words(fact.text))):
            holders[word].append(at)
    telling = {word for word, held in holders.items() if len(held) <= _COMMONEST}
    equivalents = as_groups(evidence.settings.dreaming.equivalents)
    for done, (skill, text) in enumerate(texts.items()):
        evidence.progress("reading skills", done / len(texts))
        for line in _prose(text):
            held = set(map(stem, words(line)))
            if len(shared := held & telling) < max(2, len(held) / 3):
                continue
            near = Counter(at for word in sorted(shared) for at in holders[word])
            for at, count in near.most_common(2):
                if count >= max(2, len(held) / 3):
                    verdict = weigh(Pair(read(line, equivalents), readings[at], counts))
                    if verdict.relation == "contradiction" and verdict.score >= _LIKELY:
                        yield skill, line, facts[at], verdict


def _prose(text: str) -> Iterator[str]:
    """The lines of a skill that are neither code nor headings, without their bullets."""
    for outside_code in skill_body(text).split("```")[::2]:
        for line in outside_code.split("\n"):
            if 10 < len(line) < 400 and line[0] not in "#|":
                marker, _, rest = line.strip().partition(" ")
                yield rest if marker in "-*+" or marker.rstrip(".)").isdigit() else line.strip()


def _proposal(
    evidence: Evidence, skill: Skill, line: str, fact: Fact, verdict: Verdict
) -> Proposal | None:
    mark = rejection_mark("skill against fact", line, fact.text)
    if mark in evidence.snapshot.marks:
        return None
    choices = [
        Choice("Keep the skill, and drop that from the fact", cutting(fact, verdict.spans[1])),
        Choice("Keep both", rejecting(evidence, [mark])),
    ]
    if verdict.values and line.count(verdict.values[0]) == 1:
        blob = evidence.snapshot.files[skill.path]
        data = blob.read().replace(line.encode(), line.replace(*verdict.values).encode())
        edit = FileEdit(skill.path, blob, Blob.of(data, blob.executable))
        choices.insert(
            0, Choice(f"Keep the fact, and write {verdict.values[1]} in the skill", (edit,))
        )
    proposal = propose(
        evidence,
        "skill",
        f"{skill.name} against a fact",
        f"The skill {skill.name} and this fact disagree. {verdict.reason}",
        [fact],
        choices,
        [mark],
        suggested=None,
        skills=(skill.name,),
        evidence=verdict.evidence,
    )
    return proposal._replace(id=digest(proposal.id + skill.path))
