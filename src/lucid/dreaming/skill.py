"""`skill`: broken headers, near-duplicates and unused skills, in few proposals however many."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import days_since, propose
from lucid.dreaming.secret import open_secrets
from lucid.model import Change, Choice, Proposal, Skill, rejection_mark
from lucid.recall.usage import SkillUsage
from lucid.storage.skills import archive_skill, mend_header, skill_body
from lucid.text.frames import twins
from lucid.text.reading import read
from lucid.text.visible import counted
from lucid.text.words import stem, words

_DUPLICATES_AT_ONCE = 3
_NAMED = 8  # skills that a reason names
_SINGLED_OUT = 3  # those that get a choice of their own, beside the one for all


def skill_texts(evidence: Evidence) -> dict[Skill, str]:
    """The skills that a proposal may change: in use, inside the brain, and free of secrets."""
    files = evidence.snapshot.files
    usable = (s for s in evidence.skills if s.path in files and not (s.archived or s.outside))
    texts = {skill: files[skill.path].text() for skill in usable}
    return {skill: text for skill, text in texts.items() if not open_secrets(evidence, text)}


def skill_upkeep(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    yield from _headers(evidence, texts)
    yield from islice(_duplicates(evidence, texts), _DUPLICATES_AT_ONCE)
    yield from _unused(evidence, texts)


def _mark(what: str, texts: Mapping[Skill, str], *skills: Skill) -> str:
    return rejection_mark(what, *(skill.path + texts[skill] for skill in skills))


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return "; ".join(names[:_NAMED]) + more


def _all_or_one(verb: str, changes: Mapping[Skill, Change]) -> list[Choice]:
    each = [Choice(f"{verb} {skill.name}", change) for skill, change in changes.items()]
    if len(each) == 1:
        return each
    everything = tuple(dict.fromkeys(op for change in changes.values() for op in change))
    return [Choice(f"{verb} all {len(each)}", everything), *each[:_SINGLED_OUT]]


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
            _all_or_one("Mend", mends),
            [_mark("header", texts, skill) for skill in mends],
            skills=tuple(skill.name for skill in mends),
        )


def _duplicates(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    purposes = {s: frozenset(map(stem, words(f"{s.name} {s.description}"))) for s in texts}
    bodies = {s: frozenset(map(stem, words(skill_body(text)[:8000]))) for s, text in texts.items()}
    # Words that a whole library shares come from its template.
    spread = Counter(word for body in bodies.values() for word in body)
    boilerplate = {word for word, count in spread.items() if count > max(4, len(texts) / 4)}
    alike = []
    for a, b in combinations(texts, 2):
        if (purpose := _shared(purposes[a], purposes[b])) >= 0.25 or texts[a] == texts[b]:
            body = _shared(bodies[a] - boilerplate, bodies[b] - boilerplate)
            copied = bodies[a] == bodies[b] and len(bodies[a]) > 5
            siblings = twins(read(a.description), read(b.description))
            if copied or (body >= 0.3 and purpose + body >= 1 + 0.6 * siblings):
                alike.append((purpose + body, a, b))
    for _, a, b in sorted(alike, key=lambda found: -found[0]):
        if (mark := _mark("same skill", texts, a, b)) in evidence.snapshot.marks:
            continue
        spare = sorted((a, b), key=lambda s: (_usage(evidence, s).uses, s.size))
        spare = [skill for skill in spare if not _usage(evidence, skill).pinned]
        if spare:
            yield propose(
                evidence,
                "skill",
                f"{a.name} and {b.name}",
                f"{a.folder} and {b.folder} describe the same task in much the same words.",
                (),
                [Choice(f"Archive {s.folder}", archive_skill(evidence.snapshot, s)) for s in spare],
                [mark],
                suggested=None,
                skills=(a.name, b.name),
            )


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _usage(evidence: Evidence, skill: Skill) -> SkillUsage:
    return evidence.skill_usage.get(skill.name, SkillUsage())


def _unused(evidence: Evidence, texts: Mapping[Skill, str]) -> Iterator[Proposal]:
    days = evidence.settings.dreaming.stale_days
    idle = [
        (since, skill)
        for skill in texts
        if not (usage := _usage(evidence, skill)).pinned
        # With neither date, nothing shows for how long it has gone unused.
        and (since := usage.last_used or (usage.created if not usage.uses else None))
        and days_since(evidence, since) >= days
        and _mark("unused", texts, skill) not in evidence.snapshot.marks
    ]
    if not idle:
        return
    files = evidence.snapshot.files
    naming = {s.path: files[s.path].text() for s in evidence.skills if s.path in files}
    naming[""] = "\n".join([evidence.scheduled, *(fact.text for fact in evidence.snapshot.facts)])
    unused = [skill for _, skill in sorted(idle) if not _is_named(skill, naming)]
    if unused:
        yield propose(
            evidence,
            "skill",
            counted(len(unused), "unused skill"),
            f"Not used for {days} days or more, and named by no job, fact or other skill: "
            f"{_listed([skill.name for skill in unused])}.",
            (),
            _all_or_one("Archive", {s: archive_skill(evidence.snapshot, s) for s in unused}),
            [_mark("unused", texts, skill) for skill in unused],
            suggested=None,
            skills=tuple(skill.name for skill in unused),
        )


def _is_named(skill: Skill, texts: Mapping[str, str]) -> bool:
    names = {skill.name, skill.folder.rpartition("/")[2]}
    return any(
        name in text and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
        for path, text in texts.items()
        if path != skill.path
        for name in names
    )
