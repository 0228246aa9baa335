"""Whom a fact reaches: the harnesses that may read it, and the file that people and agents load."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from lucid.model import Fact, Settings, StoreSpec

ARCHIVE = "ARCHIVE"
# Whom the files of a scope reach, beyond one person in one project.
REACH = {"user": "your other projects", "project": "the project's team"}
# Whom a project's other stores reach, and its personal files do not.
_WAYS_OUT = "anyone with this project's export, brief or sync"


class Audience(NamedTuple):
    """Facts with equal audiences reach the same harnesses, projects and people."""

    harnesses: frozenset[str]
    # The store's name, if it has readers beyond this brain: a team's instructions, a user's own,
    # a private store. It is empty for the stores that only the brain's harnesses read.
    file: str
    project: str = ""  # the only project that gets it, where the brain serves others too
    stays_here: bool = False  # no export, brief or sync of a project takes it unasked

    def is_within(self, other: "Audience") -> bool:
        """Return whether everyone in this audience is in the other too."""
        has_no_new_reader = self.harnesses <= other.harnesses and self.file in ("", other.file)
        gets_out = other.stays_here and not self.stays_here
        return has_no_new_reader and not gets_out and not self.reaches_beyond(other)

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
    file = spec.name if _has_own_readers(spec) else ""
    return Audience(harnesses, file, spec.project, spec.personal or spec.private)


def readers_gained(old: Fact, new: Fact, settings: Settings) -> list[str]:
    """Return, as people name them, those who get `new` and do not get `old`."""
    was, now = audience_of(old, settings), audience_of(new, settings)
    source, target = settings.stores[old.store], settings.stores[new.store]
    gained = now.harnesses - was.harnesses
    if _is_agents_file(target):
        gained = _receivers(now, target, settings) - _receivers(was, source, settings)
    people = people_gained(source, target)
    if people in REACH.values():  # Their agents go without saying.
        gained -= {"default"}
    readers = reader_names(gained, settings)
    if target.private:
        return readers
    if now.reaches_beyond(was):
        readers.append("other projects")
    if people:
        return [*readers, people]
    if now.file not in ("", was.file):
        place = target.title or target.location or target.path
        readers.append("whoever reads " + ("the brain's folder" if place == "." else place))
    return readers


def reader_names(harnesses: Iterable[str], settings: Settings) -> list[str]:
    """Return the harnesses as people are told of them, less those that are only previews."""
    named = sorted(harnesses)
    in_use = [name for name in named if settings.harnesses[name].in_use]
    return list(map(reader_name, in_use or named))


def reader_name(harness: str) -> str:
    """Return what to call a harness. Nobody named the default one, so its name tells nothing."""
    return "any agent that you connect" if harness == "default" else harness


def people_gained(source: StoreSpec, target: StoreSpec) -> str:
    """Return whom a move out of an agent's file brings a fact to, if its scope widens."""
    if _is_agents_file(source) and _is_agents_file(target) and source.scope != target.scope:
        return REACH.get(target.scope, "")
    return _WAYS_OUT if source.personal and not (target.personal or target.private) else ""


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
