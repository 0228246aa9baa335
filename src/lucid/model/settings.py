"""A brain's settings: its stores, its harnesses and its dreams."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Literal, NamedTuple

from lucid.model.facts import Fact

# Whom a store is for: "user" is one person in all projects, "project" is the team, "local" is one
# person in one project, and "agent" is what an agent wrote for itself.
Scope = Literal["user", "project", "local", "agent"]
StoreRole = Literal["notes", "instructions"]
When = Literal["always", "on demand", "never"]
SOONEST_FIRST: tuple[When, ...] = ("always", "on demand", "never")


class Load(NamedTuple):
    """How one agent loads a file, in a session that starts in the folder that was opened."""

    agent: str
    when: When
    why: str = ""  # what makes it load, or keeps it from loading
    chars: int = 0  # what it adds to every prompt


def soonest(loads: Iterable[Load]) -> When:
    """Return the soonest that any agent loads a file."""
    return min((load.when for load in loads), key=SOONEST_FIRST.index, default="never")


def readers_of(loads: Iterable[Load]) -> tuple[str, ...]:
    """Return the agents that load a file at some time."""
    return tuple(dict.fromkeys(load.agent for load in loads if load.when != "never"))


class StoreSpec(NamedTuple):
    """A store as `lucid.toml` declares it, and as the agents' adapters describe it."""

    name: str
    path: str  # inside the brain and its repository
    format: str = "delimited"
    always: bool = True  # in every prompt; otherwise only recalled by search
    limit: int | None = None
    keep_days: int | None = None
    location: str | None = None  # where it really is, for a store outside the brain's folder
    scope: Scope = "user"
    role: StoreRole = "notes"
    readers: tuple[str, ...] = ()  # the agents that load its files by themselves
    own_audience: bool = False  # its file has readers that the brain's other stores lack
    project: str = ""  # the folder of the only project that gets it, if the brain serves others
    title: str = ""  # its file as people name it, such as "~/.claude/CLAUDE.md"
    when: When = "always"  # the soonest that any of its readers loads it
    found: bool = False  # an adapter found it for the project, and `lucid.toml` does not name it
    personal: bool = False  # it is part of a project's view, and the project's team lacks it

    @property
    def label(self) -> str:
        """Return the name to show to people."""
        return self.title or self.name

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_agents_own(self) -> bool:
        """Return whether an agent keeps its own notes in the store."""
        return bool(self.readers) and self.role == "notes" and self.scope in ("agent", "user")

    @property
    def private(self) -> bool:
        return self.format == "age"

    def lapsed(self, fact: Fact, today: str) -> bool:
        """Return whether the fact has expired, by its own date or by the store's `keep_days`."""
        if self.keep_days is None or fact.protected or not (since := fact.updated or fact.created):
            return fact.expired(today)
        age = date.fromisoformat(today) - date.fromisoformat(since)
        return age.days > self.keep_days or fact.expired(today)


OWN_LAYOUT = "lucid"  # the prompt that Lucid builds; every other layout is an adapter's name


class Harness(NamedTuple):
    """An agent surface that uses the brain: what it reads and writes, and how its prompt looks."""

    name: str
    reads: tuple[str, ...]
    store: str = "MEMORY"  # the one that it writes
    topics: tuple[str, ...] | None = None  # None is all of them
    skills: tuple[str, ...] | None = None  # categories; None is all of them
    budget: int | None = None
    layout: str = OWN_LAYOUT
    writes: Literal["direct", "review", "none"] = "direct"
    folders: tuple[str, ...] = ()  # working directories that pick this harness
    limits: Mapping[str, int] = {}  # by store: the sizes that the harness itself applies
    in_use: bool = True  # false for a mere preview of an agent that does not load this brain
    capped: bool = False  # the agent drops what is past caps of its own
    preloaded: tuple[str, ...] = ()  # the stores that the agent has already, with its skills
    other_projects: tuple[str, ...] = ()  # the harnesses whose episodes it does not get
    # The personal files that it does not read for want of a `reads`, each with its own agents.
    withheld: Mapping[str, tuple[str, ...]] = {}

    @property
    def native(self) -> bool:
        """Return whether the agent reads the files itself, so that Lucid only previews it."""
        return self.layout != OWN_LAYOUT

    def may_read(self, fact: Fact) -> bool:
        """Return whether it reads the fact's store, and the fact is no other project's episode."""
        is_anothers = fact.store == "EPISODES" and fact.source in self.other_projects
        return fact.store in self.reads and not is_anothers


class DreamSettings(NamedTuple):
    equivalents: tuple[tuple[str, ...], ...] = ()  # groups of phrases that mean the same
    stale_days: int = 90
    unused_days: int = 42
    hour: int = 3
    auto: tuple[str, ...] = ()  # what `lucid watch` may apply: "duplicates", "expired"
    auto_archive: tuple[str, ...] = ()  # regular expressions of facts that it may archive


class IndexSettings(NamedTuple):
    """The PostgreSQL database that several machines share as their recall index."""

    postgres: str  # a libpq connection string, with no password
    name: str  # the brain's, which keeps it apart from others in that database

    @property
    def schema(self) -> str:
        return f"lucid_{self.name}"

    @property
    def place(self) -> str:
        """Return what the person allows before any fact is sent."""
        return f"the shared index {self.name} at {self.postgres}"


class Settings(NamedTuple):
    stores: Mapping[str, StoreSpec]
    harnesses: Mapping[str, Harness]
    dreaming: DreamSettings = DreamSettings()
    sync_minutes: int | None = None
    agents: tuple[str, ...] = ()  # the adapters of the agents that load the brain's files
    loads: Mapping[str, tuple[Load, ...]] = {}  # in a project, by store name or skill path
    shared_index: IndexSettings | None = None
