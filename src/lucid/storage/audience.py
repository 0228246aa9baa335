"""Whom a fact reaches: the harnesses that may read it, and the file that people and agents load."""

from dataclasses import replace
from typing import NamedTuple

from lucid.model import Fact, Settings, StoreSpec

ARCHIVE = "ARCHIVE"
# Whom the files of a scope reach, beyond one person in one project.
REACH = {"user": "your other projects", "project": "the project's team"}


class Audience(NamedTuple):
    """Facts with equal audiences reach the same harnesses, projects and people."""

    harnesses: frozenset[str]
    # The store's name, if it has readers beyond this brain: a team's instructions, a user's own,
    # a private store. It is empty for the stores that only the brain's harnesses read.
    file: str
    project: str = ""  # the only project that gets it, where the brain serves others too

    def is_within(self, other: "Audience") -> bool:
        """Return whether everyone in this audience is in the other too."""
        has_no_new_reader = self.harnesses <= other.harnesses and self.file in ("", other.file)
        return has_no_new_reader and not self.reaches_beyond(other)

    def reaches_beyond(self, other: "Audience") -> bool:
        """Return whether this audience has projects that the other lacks."""
        return other.project not in ("", self.project)


def audience_of(fact: Fact, settings: Settings) -> Audience:
    """Return who may read the fact."""
    topic = fact.topic.casefold() if fact.kind != "constraint" else ""
    harnesses = frozenset(
        harness.name
        for harness in settings.harnesses.values()
        if harness.may_read(fact)
        and (not topic or harness.topics is None or topic in map(str.casefold, harness.topics))
    )
    spec = settings.stores[fact.store]
    return Audience(harnesses, spec.name if _has_own_readers(spec) else "", spec.project)


def readers_gained(old: Fact, new: Fact, settings: Settings) -> list[str]:
    """Return, as people name them, those who get `new` and do not get `old`."""
    was, now = audience_of(old, settings), audience_of(new, settings)
    source, target = settings.stores[old.store], settings.stores[new.store]
    readers = sorted(now.harnesses - was.harnesses)
    if _is_agents_file(target):
        readers = sorted(_receivers(now, target, settings) - _receivers(was, source, settings))
    if target.private:
        return readers
    if now.reaches_beyond(was):
        readers.append("other projects")
    if people := people_gained(source, target):
        return [*(name for name in readers if name != "default"), people]
    if now.file not in ("", was.file):
        place = target.title or target.location or target.path
        readers.append("whoever reads " + ("the brain's folder" if place == "." else place))
    return readers


def people_gained(source: StoreSpec, target: StoreSpec) -> str:
    """Return whom a move between two of the agents' files brings a fact to, if its scope widens."""
    if not (_is_agents_file(source) and _is_agents_file(target)) or source.scope == target.scope:
        return ""
    return REACH.get(target.scope, "")


def _receivers(audience: Audience, spec: StoreSpec, settings: Settings) -> frozenset[str]:
    """Return the audience's harnesses, less the agents that read files and pass this one over."""
    if not _is_agents_file(spec):
        return audience.harnesses
    natives = (harness for harness in settings.harnesses.values() if harness.native)
    return audience.harnesses - {each.name for each in natives if each.layout not in spec.readers}


def _is_agents_file(spec: StoreSpec) -> bool:
    return bool(spec.location and (spec.found or spec.readers))


def can_archive(fact: Fact, settings: Settings) -> bool:
    """Return whether the archive can take the fact without showing it to anyone new."""
    if fact.store == ARCHIVE or settings.stores[fact.store].private:
        return False
    archived = replace(fact, store=ARCHIVE)
    return audience_of(archived, settings).is_within(audience_of(fact, settings))


def holds_instructions(spec: StoreSpec) -> bool:
    """Return whether the store is a file of instructions, such as AGENTS.md, and not of notes."""
    return spec.role == "instructions"


def is_native(spec: StoreSpec) -> bool:
    """Return whether an agent reads the store's files itself, so that Lucid's labels miss it."""
    return bool(spec.readers) or spec.format not in ("delimited", "age")


def _has_own_readers(spec: StoreSpec) -> bool:
    return spec.private or spec.location is not None or spec.own_audience
