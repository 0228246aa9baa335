"""Whom a fact reaches: the harnesses that may read it, and the file that people and agents load."""

from dataclasses import replace
from typing import NamedTuple

from lucid.model import Fact, Settings, StoreSpec
from lucid.storage.settings import reader_of

ARCHIVE = "ARCHIVE"


class Audience(NamedTuple):
    """Facts with equal audiences reach the same harnesses, projects and people."""

    harnesses: frozenset[str]
    # The store's name, if it has readers beyond this brain: a team's AGENTS.md, a user's own
    # CLAUDE.md, a private store. It is empty for the stores that only the brain's harnesses read.
    file: str

    def is_within(self, other: "Audience") -> bool:
        """Return whether everyone in this audience is in the other too."""
        return self.harnesses <= other.harnesses and self.file in ("", other.file)


def audience_of(fact: Fact, settings: Settings) -> Audience:
    """Return who may read the fact."""
    topic = fact.topic.casefold() if fact.kind != "constraint" else ""
    harnesses = frozenset(
        harness.name
        for harness in settings.harnesses.values()
        if fact.store in harness.reads
        and (not topic or harness.topics is None or topic in map(str.casefold, harness.topics))
    )
    spec = settings.stores[fact.store]
    return Audience(harnesses, spec.name if _has_own_readers(spec) else "")


def can_archive(fact: Fact, settings: Settings) -> bool:
    """Return whether the archive can take the fact without showing it to anyone new."""
    if fact.store == ARCHIVE or settings.stores[fact.store].private:
        return False
    archived = replace(fact, store=ARCHIVE)
    return audience_of(archived, settings).is_within(audience_of(fact, settings))


def holds_instructions(spec: StoreSpec) -> bool:
    """Return whether the store is a file of instructions, such as AGENTS.md, and not of notes."""
    return spec.format == "markdown" and reader_of(spec) is not None


def is_native(spec: StoreSpec, settings: Settings) -> bool:
    """Return whether an agent reads the store's files itself, so that Lucid's labels miss it."""
    return settings.hermes or spec.format not in ("delimited", "age")


def _has_own_readers(spec: StoreSpec) -> bool:
    return spec.private or spec.location is not None or reader_of(spec) is not None
