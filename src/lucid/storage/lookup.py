"""Finding one thing by what a person typed."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from lucid.model import Fact, LucidError, Skill, Snapshot, Store
from lucid.storage.formats.base import format_of
from lucid.storage.toml import unknown

T = TypeVar("T")


def by_prefix(prefix: str, items: Mapping[str, T], what: str) -> T:
    """Return the one item whose id starts so. Raise LucidError if there is none, or several."""
    if prefix in items:
        return items[prefix]
    found = [key for key in items if key.startswith(prefix.lower())] if prefix else []
    if len(found) > 1:
        raise LucidError(f"{len(found)} {what}s have an id that starts {prefix!r}: type more of it")
    if not found:
        raise LucidError(f"no {what} has the id {prefix[:80]!r}")
    return items[found[0]]


def find_fact(snapshot: Snapshot, fact_id: str) -> Fact:
    """Return the fact whose id is or starts with `fact_id`. Raise LucidError if there is none."""
    try:
        fact = by_prefix(fact_id, snapshot.by_id, "fact")
    except LucidError as error:
        unread = [store.problem for store in snapshot.stores.values() if store.problem]
        raise LucidError("; ".join([str(error), *unread[:1]])) from None
    if problem := snapshot.stores[fact.store].problem:
        raise LucidError(problem)
    return fact


def under_another_heading(known: Fact, new: Fact, store: Store) -> bool:
    """Return whether the new fact names a heading, and the known one stands under another."""
    topics = {known.topic.casefold(), new.topic.casefold()}
    return bool(new.topic) and len(topics) > 1 and format_of(store.spec).has_headings


def find_skill(skills: Iterable[Skill], name: str) -> Skill:
    """Find a skill by name, folder or `category/folder`. Live ones come first."""
    listed = sorted(skills, key=lambda skill: skill.archived)
    for field in ("name", "folder"):
        found = [s for s in listed if f"/{getattr(s, field)}".endswith(f"/{name}")]
        found = [skill for skill in found if skill.archived == found[0].archived]
        exact = [skill for skill in found if skill.folder == f"skills/{name}"]
        if len(exact or found) == 1:
            return (exact or found)[0]
        if found:
            places = " or ".join(skill.folder.removeprefix("skills/") for skill in found)
            raise LucidError(f"{len(found)} skills are named {name!r}: say {places}")
    raise unknown("skill", name[:80], [skill.name for skill in listed])
