"""Lucid's own layout: constraints, facts by priority, the skills index, then the task's needs."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from lucid.model import Fact, Harness, Skill, Snapshot, labelled, today
from lucid.prompt.access import (
    hidden_because,
    is_loaded,
    readable_facts,
    rules_among,
    skill_hidden_because,
)
from lucid.prompt.parts import SECTION_GAP, Omission, Prompt, Request, Section
from lucid.prompt.recency import newer_first, ranked_newer_first

CONSTRAINTS = "Constraints"
_HEADINGS = {
    CONSTRAINTS: "# Constraints\nThese always apply, whatever comes later.",
    "Facts": "# Memory",
    "Skills index": "# Skills\nLoad a skill by name when a task calls for it.",
    "Recalled": "# Recalled for this task",
}
_LONGEST_SUMMARY = 200
_NO_ROOM = "the budget has no room for it"


class _Budget:
    """Hands out room an item at a time. A section's first item pays for its heading."""

    def __init__(self, limit: int | None) -> None:
        self.left = sys.maxsize if limit is None else limit + len(SECTION_GAP)
        self._opened: set[str] = set()

    def take(self, section: str, line: str) -> bool:
        heading = 0 if section in self._opened else len(_HEADINGS[section]) + len(SECTION_GAP)
        if heading + 1 + len(line) > self.left:
            return False
        self.left -= heading + 1 + len(line)
        self._opened.add(section)
        return True

    def take_whole(self, text: str, anyway: bool = False) -> bool:
        fits = anyway or len(text) + len(SECTION_GAP) <= self.left
        self.left -= len(text) + len(SECTION_GAP) if fits else 0
        return fits


def _listing(name: str, lines: Iterable[str], facts: Sequence[Fact] = ()) -> list[Section]:
    body = "\n".join(filter(None, lines))
    ids = tuple(fact.id for fact in facts)
    section = Section(name, f"{_HEADINGS[name]}\n{body}", facts=ids, for_task=name == "Recalled")
    return [section] if body else []


def _line(lead: str, labels: Sequence[str], fact: Fact) -> str:
    """Return a fact's bullet. Under a heading or a lead-in, it says something else without them."""
    text = fact.text.replace("\n#", "\n    #")  # a fact's heading must not open a section
    if fact.role == "step":
        from lucid.storage.formats.bullets import step_marker

        text = step_marker(fact.form) + text
    return lead + (labelled(labels, text) if labels else text)


def _bullet(fact: Fact) -> str:
    # A fact that has left its file has its heading as its topic. A plain label is in lower case.
    shows_topic = fact.topic and not (
        fact.context or fact.topic.islower() or fact.topic in fact.text
    )
    return _line("- ", (fact.topic,) if shows_topic else fact.context, fact)


def _dated_bullet(fact: Fact) -> str:
    about = ", ".join(filter(None, (fact.created, "" if fact.context else fact.topic)))
    return _line(f"- ({about}) " if about else "- ", fact.context, fact)


def _bullets(facts: Iterable[Fact]) -> list[str]:
    """Return a line for each fact, or "" for a lead-in that the next fact repeats in full.

    On a line of its own, "Do not:" would seem to govern whatever came after its facts too.
    """
    listed = list(facts)
    return [
        "" if fact.role == "lead-in" and _repeats(following, fact) else _bullet(fact)
        for fact, following in zip_longest(listed, listed[1:])
    ]


def _repeats(fact: Fact | None, lead_in: Fact) -> bool:
    if fact is None or fact.lead_in != lead_in.text:
        return False
    return _letters(lead_in.words) in map(_letters, fact.context)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def index_line(skill: Skill, has_namesake: bool = False) -> str:
    """Return the skill's line in the index. One with a namesake is listed by its folder."""
    summary = skill.description
    if len(summary) > _LONGEST_SUMMARY:
        summary = summary[: _LONGEST_SUMMARY - 1] + "…"
    name = skill.folder.removeprefix("skills/") if has_namesake else skill.name
    return f"- {name}: {summary}"


def _constraints(facts: Iterable[Fact]) -> list[Section]:
    rules = rules_among(facts)
    return _listing(CONSTRAINTS, _bullets(rules), rules)


def constraints_size(snapshot: Snapshot, harness: Harness) -> int:
    """Return the characters that constraints take in the harness's prompt."""
    sections = _constraints(readable_facts(snapshot, harness, today(), always=True))
    return sum(len(section.text) for section in sections)


def _loaded_facts(request: Request) -> tuple[list[tuple[int, Fact]], list[Omission]]:
    """Return the facts that the harness gets, each with its rank, and those that it does not."""
    harness, stores = request.harness, request.snapshot.stores
    ranked, hidden = [], []
    for store in (stores[name] for name in dict.fromkeys((*harness.reads, *stores))):
        for rank, fact in enumerate(store.facts if store.spec.always and not store.problem else ()):
            if not is_loaded(fact, store.spec):
                continue
            if why := hidden_because(harness, fact, store.spec, request.today):
                hidden.append(Omission(fact, why))
            else:
                ranked.append((-1 if fact.pinned else rank, fact))
    return ranked, hidden


def _never_cut(request: Request, facts: Iterable[Fact]) -> list[Section]:
    sections = _constraints(facts)
    if sealed := [name for name in request.harness.reads if request.snapshot.stores[name].sealed]:
        warning = f"The store {', '.join(sealed)} is locked here: its rules and facts are missing."
        sections.append(Section("Warning", warning))
    return sections


def _matched_skills(request: Request, budget: _Budget, left_out: list[Omission]) -> list[Section]:
    sections = []
    for skill, body in request.matched:
        text = f"# Skill: {skill.name}\n{body}"
        if budget.take_whole(text):
            name = f"Skill {skill.name}"
            sections.append(Section(name, text, skills=(skill.name,), for_task=True))
        else:
            why = f"it fits the task, but its {len(text):,} characters do not fit the budget"
            left_out.append(Omission(skill, why, cut=True))
    return sections


def _index(request: Request, left_out: list[Omission]) -> list[tuple[Skill, str]]:
    listed = []
    for skill in request.skills:
        if not (why := skill_hidden_because(request.harness, skill)):
            listed.append(skill)
        elif not skill.archived:
            left_out.append(Omission(skill, why))
    names = Counter(skill.name for skill in listed)
    return [(skill, index_line(skill, names[skill.name] > 1)) for skill in listed]


def lay_out(request: Request) -> Prompt:
    """Return the prompt within the harness's budget, which never cuts a constraint."""
    harness, stores = request.harness, request.snapshot.stores
    ranked, left_out = _loaded_facts(request)
    in_file_order = [fact for _, fact in ranked]
    lines = dict(zip((fact.id for fact in in_file_order), _bullets(in_file_order), strict=True))
    ranked = ranked_newer_first(ranked, request.snapshot)
    request = request._replace(recalled=newer_first(request.recalled, request.snapshot))
    notes = [stores[name].problem for name in harness.reads if stores[name].problem]
    for omission in left_out:
        subject = omission.subject
        if isinstance(subject, Fact) and subject.oversized and subject.store in harness.reads:
            notes.append(f"Fact {subject.id} is left out: {omission.why}.")

    budget = _Budget(harness.budget)
    sections = _never_cut(request, (fact for _, fact in ranked))
    for section in sections:
        budget.take_whole(section.text, anyway=True)
    if budget.left < 0:
        notes.append(f"The constraints alone are {-budget.left:,} characters over the budget.")

    def fitting(section: str, items: Iterable[tuple[Fact | Skill, str]]) -> set[int]:
        kept = set()
        for item, line in items:
            if not line or budget.take(section, line):
                kept.add(id(item))
            else:
                left_out.append(Omission(item, _NO_ROOM, cut=True))
        return kept

    # Each store's first facts get room before any store's last, and the task before the index.
    rules = {fact_id for section in sections for fact_id in section.facts}
    ranked = [pair for pair in ranked if pair[1].id not in rules]
    by_priority = sorted(ranked, key=lambda pair: pair[0])
    kept = fitting("Facts", ((fact, lines[fact.id]) for _, fact in by_priority))
    kept |= fitting("Recalled", ((fact, _dated_bullet(fact)) for fact in request.recalled))
    skills = _matched_skills(request, budget, left_out)
    index = _index(request, left_out)
    kept |= fitting("Skills index", index)

    facts = [fact for _, fact in ranked if id(fact) in kept]
    recalled = [fact for fact in request.recalled if id(fact) in kept]
    sections += _listing("Facts", (lines[fact.id] for fact in facts), facts)
    sections += _listing("Skills index", (line for skill, line in index if id(skill) in kept))
    sections += _listing("Recalled", map(_dated_bullet, recalled), recalled)
    return Prompt(harness, [*sections, *skills], left_out, notes)
