"""`budget`: ways to make room in a store that is nearly full."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import (
    ARCHIVE,
    ages_out,
    archiving,
    can_archive,
    days_since,
    finding,
    is_open,
    last_touched,
    loss_note,
    propose,
    readers,
)
from lucid.model import Blob, Change, Choice, Fact, FactEdit, FileEdit, Proposal, Store
from lucid.storage.formats.registry import format_of, size_of
from lucid.storage.settings import reader_of
from lucid.storage.skills import skill_file, skill_path
from lucid.text.clauses import label_of
from lucid.text.reading import read
from lucid.text.visible import counted
from lucid.text.words import fold, words

_FULL = 0.9
_ROOMY = 0.8  # what archiving aims for
_LONGEST_JOIN = 400
_LEAST_SAVING = 60  # that makes a skill worth having
_HOW_TO = (
    r"`[^`\n]+ [^`\n]+`|(?:^|\s)--[a-z]{2}|\n\s*\d[.)] |→|->"
    r"|(?i:(?:^|: )(?:how to|to \w+ [^.]{1,50}[,:]|steps?\b|run )|, then )|步骤|然后"
)
_WORTH = {"preference": 3, "lesson": 2, "project": 1, "episode": -2}


def budgets(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """`facts` are those that are free to be moved: no other proposal is about them."""
    for name, store in evidence.snapshot.stores.items():
        limit = store.spec.limit
        if limit and not store.problem and (size := size_of(store)) > _FULL * limit:
            own = [fact for fact in facts if fact.store == name]
            state = f"{name} is {size * 100 // limit}% full."
            yield from _joins(evidence, own, state)
            yield from _into_skills(evidence, store, own, state)
            yield from _least_valuable(evidence, store, own, state, size - int(_ROOMY * limit))


def _joins(evidence: Evidence, facts: Sequence[Fact], state: str) -> Iterator[Proposal]:
    alike: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in facts:
        label = label_of(fact.text)
        if label and "\n" not in fact.text and not fact.protected:
            place = format_of(evidence.settings.stores[fact.store]).subject(fact)
            group = alike[fold(label), place, fact.kind, fact.topic, fact.expires]
            if len(_joined([*group, fact])) <= _LONGEST_JOIN and is_open(evidence, "join", fact):
                group.append(fact)
    for group in alike.values():
        if len(group) > 1:
            first, *rest = group
            label = label_of(first.text).strip()
            ids = tuple(fact.id for fact in rest)
            joined = replace(first, text=_joined(group), supersedes=first.supersedes + ids)
            yield propose(
                evidence,
                "budget",
                f"Join {len(group)} × {label.strip('*_:：')}",
                f"{state} These share the label “{label}”, and need it only once.",
                group,
                [Choice("Join them", _in_place_of(group, joined))],
                [finding(evidence, "join", fact) for fact in group],
                evidence=(label,),
            )


def _joined(group: Sequence[Fact]) -> str:
    *first, last = (fact.text[len(label_of(fact.text)) :] for fact in group)
    return label_of(group[0].text) + "; ".join([*(body.rstrip(".。;") for body in first), last])


def _in_place_of(group: Sequence[Fact], fact: Fact) -> Change:
    return (FactEdit(group[0], fact), *(FactEdit(other, None) for other in group[1:]))


def _into_skills(
    evidence: Evidence, store: Store, facts: Sequence[Fact], state: str
) -> Iterator[Proposal]:
    # Any harness may load a skill, so only what all of them can read may become one.
    if store.spec.private or readers(evidence, store.spec.name) != set(evidence.settings.harnesses):
        return
    if reader_of(store.spec) or reader_of(evidence.settings.stores["MEMORY"]):
        return  # a harness that loads these by itself does not look in this brain for skills
    how_tos = {
        fact.id
        for fact in facts
        if ages_out(fact) and re.search(_HOW_TO, fact.text) and is_open(evidence, "how-to", fact)
    }
    taken = {skill.name for skill in evidence.skills}
    for is_run, members in groupby(store.facts, lambda fact: fact.id in how_tos):
        run = list(members)
        if not is_run or len(run) < 2:
            continue
        subject = _subject(run)
        name = f"{subject}-how-to"
        while name in taken or skill_path(name) in evidence.snapshot.files:
            name += "-more"
        taken.add(name)
        pointer = replace(run[0], text=f"How to do {subject} tasks: see the skill {name}.")
        if sum(len(fact.text) for fact in run) - len(pointer.text) < _LEAST_SAVING:
            continue
        body = "\n\n".join([f"# {subject.capitalize()}", *(fact.text for fact in run)])
        skill = Blob.of(skill_file(name, f"How to do {subject} tasks.", body))
        change = (FileEdit(skill_path(name), None, skill), *_in_place_of(run, pointer))
        yield propose(
            evidence,
            "budget",
            f"Make the skill {name}",
            f"{state} These say how to do something. A skill is loaded only when it is needed.",
            run,
            [Choice("Move them into a skill, and leave a pointer", change)],
            [finding(evidence, "how-to", fact) for fact in run],
        )


def _subject(run: Sequence[Fact]) -> str:
    """The word that most of the facts hold, of those that can be part of a skill's name."""
    each = (dict.fromkeys(words(f"{fact.topic} {fact.text}")) for fact in run)
    usable = Counter(word for held in each for word in held if re.fullmatch("[a-z]{3,20}", word))
    for common in ("run", "use", "step", "steps", "first"):
        del usable[common]
    return usable.most_common(1)[0][0] if usable else "routine"


def _least_valuable(
    evidence: Evidence, store: Store, facts: Sequence[Fact], state: str, excess: int
) -> Iterator[Proposal]:
    name = store.spec.name
    as_it_stands = finding(evidence, "make room", *store.facts)
    if as_it_stands in evidence.snapshot.marks:
        return
    place = {fact.id: at / len(store.facts) for at, fact in enumerate(store.facts)}

    def worth(fact: Fact) -> float:
        seen = max(last_touched(fact) or "", evidence.referenced.get(fact.id, ""))
        idle = min(1, days_since(evidence, seen) / 180) if seen else 0.5
        used = fact.id in evidence.referenced
        exact = min(2, len(read(fact.text).whole.values))  # an agent cannot guess an address
        cost = place[fact.id] + idle + len(fact.text) / 500
        return _WORTH.get(fact.kind, 0) + used + exact - cost

    movable = [
        fact
        for fact in facts
        if ages_out(fact) and can_archive(evidence, fact) and is_open(evidence, "archive", fact)
    ]
    going, freed = [], 0
    for fact in sorted(movable, key=worth):
        if freed < excess:
            going.append(fact)
            freed += format_of(store.spec).size([fact.text, ""])
    if going:
        note = loss_note(evidence, name, ARCHIVE)
        if not readers(evidence, ARCHIVE):
            note = f" Note that no harness can recall from {ARCHIVE}."
        yield propose(
            evidence,
            "budget",
            f"Archive {counted(len(going), 'fact')} from {name}",
            f"{state} These come last by kind, priority, age, use and exact values.{note}",
            going,
            [Choice(f"Move to {ARCHIVE}", tuple(map(archiving, going)))],
            [as_it_stands, *(finding(evidence, "archive", fact) for fact in going)],
            separable=len(going) > 1,
        )
