"""What a harness may see. Prompts, recall, sessions, hooks and MCP all ask here."""

from collections.abc import Iterable

from lucid.model import MAX_FACT_CHARS, Fact, Harness, Skill, Snapshot, StoreSpec


def hidden_because(harness: Harness, fact: Fact, spec: StoreSpec, today: str) -> str | None:
    """Return why the harness does not get the fact, or None if it may."""
    if not harness.may_read(fact):
        if fact.store in harness.reads:
            return "it is another project's episode"
        return f"{harness.name} does not read {fact.store}"
    if fact.oversized:
        return f"it is over the limit of {MAX_FACT_CHARS:,} characters"
    if (fact.expires or spec.keep_days is not None) and spec.lapsed(fact, today):
        return "it has expired"
    # Topics narrow what is relevant. A rule holds whatever it is filed under.
    if harness.topics is None or not fact.topic or fact.kind == "constraint":
        return None
    if fact.topic.casefold() not in map(str.casefold, harness.topics):
        return f"{harness.name} does not take the topic {fact.topic}"
    return None


def is_loaded(fact: Fact, spec: StoreSpec) -> bool:
    """Return whether the fact is in every prompt. A private episode is only recalled."""
    return spec.always and not (fact.kind == "episode" and spec.private)


def readable_facts(
    snapshot: Snapshot, harness: Harness, today: str, always: bool | None = None
) -> tuple[Fact, ...]:
    """Return the facts that the harness may read; by `always`, only the loaded or the recalled."""
    return tuple(
        fact
        for store in snapshot.stores.values()
        if not store.problem and (always in (None, store.spec.always) or store.spec.private)
        for fact in store.facts
        if always in (None, is_loaded(fact, store.spec))
        and not hidden_because(harness, fact, store.spec, today)
    )


def rules_among(facts: Iterable[Fact]) -> list[Fact]:
    """Return the constraints, with the facts that a lead-in which is a constraint introduces."""
    rules: list[Fact] = []
    lead_ins: set[str] = set()  # those in force that are rules
    for fact in facts:
        if fact.lead_in not in lead_ins:
            lead_ins.clear()
        if fact.kind == "constraint" or lead_ins:
            rules.append(fact)
            if fact.role == "lead-in":
                lead_ins.add(fact.text)
    return rules


def takes_category(harness: Harness, category: str) -> bool:
    """Return whether the harness gets the skills of a category."""
    return harness.skills is None or any(
        f"{category}/".startswith(f"{allowed.strip('/')}/") for allowed in harness.skills
    )


def skill_hidden_because(harness: Harness, skill: Skill) -> str | None:
    """Return why the harness does not get the skill, or None if it may."""
    if skill.archived:
        return "it is archived"
    if not skill.enabled:
        return "it is disabled"
    if skill.location and harness.layout not in skill.readers:
        return f"{harness.name} does not look in its folder"
    if skill.manual:
        return "only a person may start it"
    if not takes_category(harness, skill.category):
        return f"{harness.name} does not take the category {skill.category or '(none)'}"
    if skill.outside:
        return "it is a link to somewhere outside the brain"
    if not skill.size:
        return "it is empty, or cannot be read"
    return None


def readable_skills(skills: tuple[Skill, ...], harness: Harness) -> tuple[Skill, ...]:
    return tuple(skill for skill in skills if not skill_hidden_because(harness, skill))
