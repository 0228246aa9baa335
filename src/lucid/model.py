"""The values that every layer shares. Dates are ISO strings, and None where they are unknown."""

import hashlib
import os
import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, lru_cache
from io import BytesIO, TextIOWrapper
from typing import Literal, NamedTuple

KINDS = ("constraint", "identity", "preference", "lesson", "project", "fact", "episode")
PROPOSAL_KINDS = (
    "merge",
    "overlap",
    "contradiction",
    "stale",
    "dead",
    "drift",
    "scope",
    "secret",
    "topic",
    "constraint",
    "budget",
    "repair",
    "skill",
    "write",
    "rewrite",
    "lost",
)

HIDDEN = "[credential withheld]"  # what a harness is shown in its place

MAX_FACT_CHARS = 100_000
MAX_TOPIC_CHARS = 60
MAX_SKILL_BYTES = 2 * 2**20
MAX_STORE_BYTES = 64 * 2**20
MAX_REQUEST_BYTES = 4 * 2**20


class LucidError(Exception):
    """A refusal or a failure. Its message is one line that names the cause."""


def today() -> str:
    fixed = os.environ.get("LUCID_TODAY")
    return as_day(fixed, "LUCID_TODAY") if fixed else date.today().isoformat()


def as_day(written: str, what: str) -> str:
    try:
        return date.fromisoformat(written.strip()).isoformat()
    except ValueError:
        raise LucidError(f"{what} must be a date such as 2027-01-31, not {written!r}") from None


def digest(text: str) -> str:
    """Name a text without holding it."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def fresh_id(text: str, taken: Container[str]) -> str:
    """Return a new fact's id, which is the same for every reader and differs for a repeat."""
    candidate = digest(text)
    while candidate in taken:
        candidate = digest(candidate)
    return candidate


# Code is matched so that it is passed over: a comment in an example is part of what a fact says.
_CODE_OR_ANNOTATION = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*+`)"
    r"|[ \t]?<!--(?:(?!<!--).)*?-->"
    r"|[ \t]\[\w[\w.-]*+=[^\s\[\]]*+(?:[ ,;]++\w[\w.-]*+=[^\s\[\]]*+)++\](?=\s*+(?:<!--|\Z))",
    re.DOTALL,
)


def without_annotations(text: str) -> str:
    """Return the text less its HTML comments, and less a tail such as `[score=0.9 hits=4]`."""
    if "<!--" not in text and "=" not in text:
        return text
    return _stripped(text)


@lru_cache(maxsize=1 << 12)  # `Fact.words` is read again and again
def _stripped(text: str) -> str:
    return _CODE_OR_ANNOTATION.sub(lambda found: found["code"] or "", text).strip() or text


def labelled(labels: Sequence[str], text: str) -> str:
    """Return the text after its headings and lead-ins, as in "Git / Do not: Push to main"."""
    names = [name for label in labels if (name := label.rstrip(":： "))]
    while names and not text.startswith(f"{' / '.join(names)}:"):
        if not text.startswith(f"{names[-1]}:"):
            return f"{' / '.join(names)}: {text}"
        names.pop()  # the text says that one itself
    return text


# "lead-in": other facts, a code block or a table depend on it. "step": an item of an ordered list.
# "generated": a program rewrites the block that it is in. "pointer": it only names another note.
Role = Literal["", "lead-in", "step", "generated", "pointer"]


@dataclass(frozen=True, slots=True)
class Fact:
    id: str  # empty for a fact that a change is about to add
    store: str
    text: str
    kind: str = "fact"
    topic: str = ""
    created: str | None = None
    updated: str | None = None
    confirmed: str | None = None  # when a person last said that it is still true
    source: str = ""  # the harness or person that last wrote the text
    session: str = ""
    expires: str | None = None  # the last day on which it holds
    pinned: bool = False
    supersedes: tuple[str, ...] = ()
    # The store format's own note of how the fact is written, such as its file and header.
    form: str = field(default="", compare=False, repr=False)
    # The next four come from the file around the fact on each read, and are never stored.
    # The headings (outermost first), bold title and lead-in above it, as plain text. The file's own
    # title is left out, and a status such as "superseded" from its comment comes last.
    context: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # The lead-in or bold title that governs it, as it is written.
    lead_in: str = field(default="", compare=False, repr=False)
    role: Role = field(default="", compare=False, repr=False)
    # The comments on lines of their own that belong to it.
    comments: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def statement(self) -> str:
        """Return the text after its context, so that it can be read away from its file."""
        return labelled(self.context, self.text) if self.context else self.text

    @property
    def words(self) -> str:
        """Return the text less the comments and machine tails that programs add to it."""
        return without_annotations(self.text)

    @property
    def oversized(self) -> bool:
        """Return whether another program has made it longer than Lucid serves or compares."""
        return len(self.text) > MAX_FACT_CHARS

    @property
    def protected(self) -> bool:
        return self.pinned or self.kind == "constraint"

    def expired(self, today: str) -> bool:
        return self.expires is not None and self.expires < today

    def renewed(self) -> "Fact":
        """Return the fact as said anew, without an expiry that has passed."""
        return replace(self, expires=None) if self.expired(today()) else self


# Whom a store is for: "user" is one person in all projects, "project" is the team, "local" is one
# person in one project, and "agent" is what an agent wrote for itself.
Scope = Literal["user", "project", "local", "agent"]
StoreRole = Literal["notes", "instructions"]
When = Literal["always", "on demand", "never"]


class Load(NamedTuple):
    """How one agent loads a file, in a session that starts in the folder that was opened."""

    agent: str
    when: When
    why: str = ""  # what makes it load, or keeps it from loading
    chars: int = 0  # what it adds to every prompt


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


class Store(NamedTuple):
    """A store's facts in priority order, and the bytes that they were read from."""

    spec: StoreSpec
    facts: tuple[Fact, ...] = ()
    files: Mapping[str, bytes] = {}
    problem: str = ""  # why it cannot be read
    sealed: bool = False  # encrypted, and no key here: its facts are opaque, but they still merge

    @property
    def unreadable(self) -> bool:
        """Return whether it is unknown which facts the store holds."""
        return bool(self.problem) and not self.sealed


@dataclass(frozen=True, slots=True)
class Blob:
    """A file's content, named as git names it, and read only when it is needed."""

    id: str
    read: Callable[[], bytes] = field(compare=False, repr=False)
    executable: bool = False

    @classmethod
    def of(cls, data: bytes, executable: bool = False) -> "Blob":
        name = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
        return cls(name.hexdigest(), lambda: data, executable)

    def text(self) -> str:
        """Return the content for reading only: a byte that is not UTF-8 is replaced."""
        return TextIOWrapper(BytesIO(self.read()), "utf-8-sig", "replace").read()


@dataclass(frozen=True)
class Snapshot:
    """A whole brain at one moment: the working folder, or a revision."""

    stores: Mapping[str, Store]
    files: Mapping[str, Blob] = field(default_factory=dict)  # all else: skills, settings, SOUL.md
    marks: Mapping[str, str] = field(default_factory=dict)  # see the *_mark functions

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Return every readable fact, in file order."""
        return tuple(f for store in self.stores.values() if not store.problem for f in store.facts)

    @property
    def plain_stores(self) -> set[str]:
        """Return the names of the stores that are not encrypted."""
        return {name for name, store in self.stores.items() if not store.spec.private}

    def line_of(self, fact: Fact) -> int | None:
        """Return the first line of a fact whose store has not been parsed. Here all have been."""
        return None

    def has(self, fact_id: str) -> bool:
        return fact_id in self.by_id

    def is_private(self, fact: Fact) -> bool:
        return fact.store in self.stores and self.stores[fact.store].spec.private

    @cached_property
    def by_id(self) -> Mapping[str, Fact]:
        return {fact.id: fact for store in self.stores.values() for fact in store.facts}


def rejection_mark(*parts: str) -> str:
    """Return the mark of a rejected finding. It is built from its texts, and lapses with them."""
    return "rejected:" + ".".join(map(digest, parts))  # part by part, so that erasure finds it


NOT_SECRET = "not-secret:"


def not_secret_mark(value: str) -> str:
    """Return the mark of a value that looks like a credential and is none."""
    return NOT_SECRET + digest(value)


def tombstone_mark(text: str) -> str:
    """Return the mark of a text that a person deleted or corrected. Its value is the date."""
    return "gone:" + digest(text)


def breach_mark(fact_id: str) -> str:
    """Return the mark of a protected fact that another changed. Its value names the old version."""
    return "breach:" + fact_id


def breached_ids(marks: Mapping[str, str]) -> list[str]:
    prefix = breach_mark("")
    return [key.removeprefix(prefix) for key in marks if key.startswith(prefix)]


class Skill(NamedTuple):
    name: str
    category: str  # its folders below skills/, joined by "/"; may be empty
    path: str  # of its SKILL.md, as a key of Snapshot.files
    description: str = ""
    size: int = 0  # characters
    problems: tuple[str, ...] = ()
    archived: bool = False
    outside: bool = False  # a link to somewhere beyond skills/
    tags: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    manual: bool = False  # only a person may start it, so no model is offered it
    scope: Scope = "agent"
    readers: tuple[str, ...] = ()  # the agents that find it in or around a project
    enabled: bool = True  # false if it is disabled in a brain that no agent reads by itself
    location: str = ""  # its real folder, if that is not below the brain's skills/

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class Place(NamedTuple):
    """Where a fact goes: after `previous`, else before `following`, else at the end."""

    previous: str | None = None  # an id, or "" for the top of the store
    following: str | None = None


class FactEdit(NamedTuple):
    """Adds, changes, moves or removes a fact. With equal sides it only expects the fact."""

    before: Fact | None
    after: Fact | None
    place: Place | None = None  # None leaves it where it is, or appends it to a new store

    @property
    def fact(self) -> Fact:
        fact = self.after or self.before
        assert fact is not None
        return fact


class FileEdit(NamedTuple):
    path: str
    before: Blob | None
    after: Blob | None


class MarkEdit(NamedTuple):
    key: str
    value: str | None  # None clears the mark


class Reshape(NamedTuple):
    """Swaps the bytes around a store's facts, as far as that still fits. Facts do not change."""

    store: str
    before: Mapping[str, bytes]
    after: Mapping[str, bytes]
    is_whole: bool = False  # `after` has the edits to facts too, so it is shown in their place


Operation = FactEdit | FileEdit | MarkEdit | Reshape
Change = tuple[Operation, ...]


def replacing(fact: Fact, texts: Sequence[str]) -> Change:
    """Return a change that puts `texts` in a fact's place. The first keeps its id."""
    first = replace(fact, text=texts[0]) if texts else None
    rest = (replace(fact, id="", text=text, form="") for text in texts[1:])
    return (FactEdit(fact, first), *(FactEdit(None, part, Place(fact.id)) for part in rest))


class Choice(NamedTuple):
    label: str
    change: Change


class Loss(NamedTuple):
    """What a choice would take from the harnesses' memory."""

    terms: tuple[str, ...] = ()  # the values, names and negations that it would leave nowhere
    readers: tuple[str, ...] = ()  # the harnesses that would no longer get some of the text
    new_readers: tuple[str, ...] = ()  # those that would get a text that is closed to them now


class Proposal(NamedTuple):
    """A reason, and changes to choose from. Accepting checks that `entries` are unchanged."""

    id: str
    kind: str
    sure: bool
    title: str  # a few words for a list
    reason: str
    entries: tuple[Fact, ...]
    choices: tuple[Choice, ...]
    suggested: int | None = 0  # an index into choices
    skills: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()  # phrases of the entries to mark in the diff
    separable: bool = False  # each entry's edits can be taken without the others'
    rejection: Change = ()  # what rejecting it writes, so that it is not proposed again
    source: str = "dream"  # or the harness, person or command that submitted it
    probability: float | None = None  # that the finding is real, where a judge has estimated it
    losses: tuple[Loss, ...] = ()  # one for each choice, worked out by the gate
    parts: "tuple[Proposal, ...]" = ()  # of a group whose members can each be decided alone

    @property
    def sureness(self) -> str:
        """The word for how certain the finding is. Nine in ten of the likely ones are real."""
        return "sure" if self.sure else "likely" if (self.probability or 0) >= 0.85 else "maybe"


class Author(NamedTuple):
    name: str
    session: str = ""
    agent: bool = False  # a harness or another program, and not the person
