"""`skill`: broken headers, near-duplicates and idle skills, in few proposals however many."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import days_since, propose
from lucid.harnesses.registry import has_flat_archive
from lucid.model import Change, Choice, Fact, Proposal, Skill, rejection_mark
from lucid.search.usage import SkillUsage
from lucid.storage.skill_archive import SkillArchive
from lucid.storage.skills import mend_header, skill_body
from lucid.text.visible import counted
from lucid.text.words import stem, words

_DUPLICATES_AT_ONCE = 3
_NAMED = 8  # skills that a reason names
_NEIGHBOURS = 12  # the latest skills with a word that the next one with that word is held against
_CANDIDATES = 4  # of those, the ones that share the most words are compared in full
_SAMPLE = 60  # skills from which a library's common words are estimated
_COMPARED_CHARS = 8000
_NAME = re.compile(r"[\w-]+")


def skill_upkeep(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to mend broken headers, and to archive near-duplicates and idle skills."""
    texts = evidence.skill_texts
    yield from _headers(evidence, texts)
    yield from islice(_duplicates(evidence, texts), _DUPLICATES_AT_ONCE)
    yield from _idle(evidence, texts)


def _mark(what: str, texts: Mapping[Skill, str], *skills: Skill) -> str:
    return rejection_mark(what, *(skill.path + texts[skill] for skill in skills))


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return "; ".join(names[:_NAMED]) + more


def _for_all(verb: str, changes: Mapping[Skill, Change]) -> list[Choice]:
    everything = tuple(dict.fromkeys(op for change in changes.values() for op in change))
    return [
        Choice(f"{verb} {'them' if len(changes) > 1 else next(iter(changes)).name}", everything)
    ]


def _headers(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    mends = {
        skill: change
        for skill in texts
        if skill.problems
        and _mark("header", texts, skill) not in evidence.snapshot.marks
        and (change := mend_header(evidence.snapshot, skill))
    }
    if mends:
        yield propose(
            evidence,
            "skill",
            counted(len(mends), "broken header"),
            _listed([f"{skill.name}: {skill.problems[0]}" for skill in mends]) + ".",
            (),
            _for_all("Mend", mends),
            [_mark("header", texts, skill) for skill in mends],
            skills=tuple(skill.name for skill in mends),
            separable=len(mends) > 1,
        )


def _archive(evidence: Evidence) -> SkillArchive:
    return SkillArchive(evidence.snapshot, flat=has_flat_archive(evidence.settings))


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, set(words(text[:_COMPARED_CHARS]))))


def _candidates(
    purposes: Mapping[Skill, frozenset[str]], texts: Mapping[Skill, str]
) -> Iterator[tuple[Skill, Skill]]:
    """Yield each skill with a few earlier ones, so that the work grows as the library does."""
    skills = list(purposes)
    holders: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_NEIGHBOURS))
    first_with_text: dict[str, int] = {}
    for at, skill in enumerate(skills):
        sharing: Counter[int] = Counter()
        for word in sorted(purposes[skill]):
            sharing.update(holders[word])
            holders[word].append(at)
        likely = (other for other, _ in sharing.most_common(_CANDIDATES))
        earlier = {n for n in likely if _shared(purposes[skills[n]], purposes[skill]) >= 0.25}
        earlier.add(first_with_text.setdefault(texts[skill], at))
        yield from ((skills[other], skill) for other in sorted(earlier - {at}))


def _alike(texts: Mapping[Skill, str]) -> Iterator[tuple[Skill, Skill]]:
    """Yield the pairs of skills that describe one task in much the same words, closest first."""

    @cache
    def body_of(skill: Skill) -> frozenset[str]:
        return _stems(skill_body(texts[skill]))

    purposes = {skill: _stems(f"{skill.name} {skill.description}") for skill in texts}
    # Words that a whole library shares come from its template.
    sample = list(texts)[:: len(texts) // _SAMPLE + 1]
    spread = Counter(word for skill in sample for word in body_of(skill))
    boilerplate = {word for word, count in spread.items() if count > max(4, len(sample) / 4)}
    found = []
    for a, b in _candidates(purposes, texts):
        body = _shared(body_of(a) - boilerplate, body_of(b) - boilerplate)
        likeness = _shared(purposes[a], purposes[b]) + body
        copied = body_of(a) == body_of(b) and len(body_of(a)) > 5
        if copied or (body >= 0.3 and likeness >= 1):
            found.append((likeness, copied, a, b))
    for likeness, copied, a, b in sorted(found, key=lambda pair: -pair[0]):
        # Siblings fill one pattern with different things, so they have to be closer.
        if copied or likeness >= 1.6 or not _are_siblings(purposes[a], purposes[b]):
            yield a, b


def _are_siblings(one: frozenset[str], other: frozenset[str]) -> bool:
    """Return whether two purposes are worded alike, but each names something of its own."""
    return bool(one - other and other - one) and _shared(one, other) >= 0.4


def _duplicates(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    by_path = {skill.path: skill for skill in texts}
    paths = evidence.about_skills(
        "alike-skills", lambda: [[a.path, b.path] for a, b in _alike(texts)]
    )
    for a, b in ((by_path[one], by_path[other]) for one, other in paths):
        if (mark := _mark("same skill", texts, a, b)) in evidence.snapshot.marks:
            continue
        spare = sorted((a, b), key=lambda s: (_usage(evidence, s).uses, s.size))
        spare = [skill for skill in spare if not (_usage(evidence, skill).pinned or skill.location)]
        if spare:
            archive = _archive(evidence)
            yield propose(
                evidence,
                "skill",
                f"{a.name} and {b.name}",
                f"{a.folder} and {b.folder} describe the same task in much the same words.",
                (),
                [Choice(f"Archive {s.folder}", archive.archive(s)) for s in spare],
                [mark],
                suggested=None,
                skills=(a.name, b.name),
            )


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _usage(evidence: Evidence, skill: Skill) -> SkillUsage:
    return evidence.skill_usage.get(skill.name, SkillUsage())


def _idle(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    """Propose to archive the skills that have had no use for `stale_days`.

    Those that never had one are called unused, and `services/skill_table.py` finds them.
    """
    days = evidence.settings.dreaming.stale_days
    idle = [
        (since, skill)
        for skill in texts
        if not (usage := _usage(evidence, skill)).pinned
        and not skill.location  # its folder has no archive
        # With neither date, nothing shows for how long it has been idle.
        and (since := usage.last_used or (usage.created if not usage.uses else None))
        and days_since(evidence, since) >= days
        and _mark("unused", texts, skill) not in evidence.snapshot.marks
    ]
    if not idle:
        return

    def named_by_skills() -> list[str]:
        files = evidence.snapshot.files
        naming = {s.path: files[s.path].text() for s in evidence.skills if s.path in files}
        return sorted(_named_skills(list(texts), naming))

    elsewhere = "\n".join([evidence.scheduled, *(fact.text for fact in evidence.snapshot.facts)])
    named = _named_skills([skill for _, skill in idle], {"": elsewhere})
    named.update(evidence.about_skills("named-skills", named_by_skills))
    spare = [
        skill
        for _, skill in sorted(idle, key=lambda pair: (pair[0], pair[1].name))
        if skill.path not in named
    ]
    if spare:
        archive = _archive(evidence)
        yield propose(
            evidence,
            "skill",
            counted(len(spare), "idle skill"),
            f"Not used for {days} days or more, and named by no job, fact or other skill: "
            f"{_listed([skill.name for skill in spare])}.",
            (),
            _for_all("Archive", {s: archive.archive(s) for s in spare}),
            [_mark("unused", texts, skill) for skill in spare],
            suggested=None,
            skills=tuple(skill.name for skill in spare),
            separable=len(spare) > 1,
        )


def _named_skills(skills: Sequence[Skill], texts: Mapping[str, str]) -> set[str]:
    """Return the paths of the skills whose name or folder stands in a text other than their own."""
    paths_with: dict[str, set[str]] = defaultdict(set)
    for path, text in texts.items():
        for word in set(_NAME.findall(text)):
            paths_with[word].add(path)

    def is_named(name: str, own_path: str) -> bool:
        # A name with a space or a dot is several words, and its rarest narrows the search most.
        rarest = min((paths_with[word] for word in _NAME.findall(name)), key=len, default=set())
        return any(path != own_path and name in texts[path] for path in rarest)

    return {
        skill.path
        for skill in skills
        if is_named(skill.name, skill.path) or is_named(skill.folder.rpartition("/")[2], skill.path)
    }
