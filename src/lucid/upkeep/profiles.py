"""Compares the memories on this machine, and applies one fix to each that holds a fact.

Two facts are the same if their words and their headings are. Private facts take no part.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from lucid.model import Author, Change, Fact, FactEdit, LucidError, Snapshot
from lucid.storage.checkouts import real_path
from lucid.storage.disk import describe_failure
from lucid.storage.lookup import find_fact
from lucid.upkeep.memories import Glance, KnownMemory, glance, known_memories, looking_at
from lucid.write.exposure import private_leak
from lucid.write.policy import Intent
from lucid.write.validation import ConsentError, check_text, clean_text
from lucid.write.writer import Outcome, Writer

_ALIKE = 72  # of 100: the likeness from which two wordings are set side by side

Wording = tuple[tuple[str, ...], str]


class Holding(NamedTuple):
    """A fact, and the memory that holds it."""

    memory: KnownMemory
    fact: Fact


class MemoryComparison(NamedTuple):
    """The facts of several memories. Each inner list has one wording, with all who hold it."""

    memories: list[KnownMemory]
    shared: list[list[Holding]]
    differing: list[tuple[list[Holding], list[Holding]]]  # alike, and in no one memory together
    only: list[Holding]
    unread: dict[KnownMemory, str]  # why each was left out


class Fixed(NamedTuple):
    """What a fix did in one memory: its commit, or why it made none."""

    memory: KnownMemory
    outcome: Outcome | None
    problem: str = ""


class Memories:
    """The memories on this machine, as seen from the open one.

    A memory is named by its folder, its folder's last name, or its label.
    """

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def known(self, names: Sequence[str] = ()) -> list[KnownMemory]:
        """Return the open memory and then all others, or only the named ones. None is read."""
        known = known_memories(self._workspace)
        named = [_named(name, known) for name in names]
        return list(dict.fromkeys([known[0], *named])) if names else known

    def glances(self) -> Iterator[Glance]:
        """Yield each memory's fill, news and findings. Nothing is written in any of them."""
        return map(glance, self.known())

    def compare(self, names: Sequence[str] = ()) -> MemoryComparison:
        """Compare the open memory with the named ones, or else with all others of its kind.

        Raises:
            LucidError: A name fits no memory or several, or there is nothing to compare with.
        """
        known = self.known(names)
        memories = [memory for memory in known if names or memory.kind == known[0].kind]
        if len(memories) < 2:
            raise LucidError("there is no other memory of this kind: name one to compare with")
        groups, unread = _by_wording(memories)
        differing = list(_alike(groups))
        paired = {_wording(side[0].fact) for pair in differing for side in pair}
        rest = [group for wording, group in groups.items() if wording not in paired]
        shared = [group for group in rest if len(holders_of(group)) > 1]
        only = [group[0] for group in rest if len(holders_of(group)) == 1]
        return MemoryComparison(memories, shared, differing, only, unread)

    def holders(self, fact: Fact | str, names: Sequence[str] = ()) -> list[Holding]:
        """Return every copy of a fact, which may be given by its id in the open memory.

        With `names`, look only in those memories and the open one.

        Raises:
            LucidError: The fact is private, or there is none with that id.
        """
        snapshot = self._workspace.load()
        fact = find_fact(snapshot, fact) if isinstance(fact, str) else fact
        if fact.store in snapshot.stores and snapshot.is_private(fact):
            raise LucidError("a private fact is never compared with another memory's")
        groups, _ = _by_wording(self.known(names))
        return groups.get(_wording(fact), [])

    def fix(self, holdings: Sequence[Holding], text: str | None) -> list[Fixed]:
        """Give each copy a new text or, with None, remove it: one commit in each memory.

        A memory that refuses, because it is full or the fact has changed, does not stop the rest.

        Raises:
            LucidError: The text is not valid, or quotes a private fact. Nothing has changed.
        """
        if text is not None:
            check_text(text := clean_text(text))
            self._refuse_private(text, holders_of(holdings))
        fixed = []
        for memory in holders_of(holdings):
            facts = [holding.fact for holding in holdings if holding.memory == memory]
            try:
                fixed.append(Fixed(memory, _rewrite(self._writer_of(memory), facts, text)))
            except ConsentError as error:
                fixed.append(Fixed(memory, None, f"{error}: do it in that memory itself"))
            except LucidError as error:
                fixed.append(Fixed(memory, None, str(error)))
            except OSError as error:
                fixed.append(Fixed(memory, None, describe_failure(error)))
        return fixed

    def _writer_of(self, memory: KnownMemory) -> Writer:
        if memory.root == self._workspace.root:
            return self._writer
        workspace = memory.workspace()
        workspace.list_project()
        return Writer(workspace)

    def _refuse_private(self, text: str, memories: Sequence[KnownMemory]) -> None:
        """Raise LucidError if the text quotes a private fact of any memory that takes part."""
        for memory in dict.fromkeys([self.known()[0], *memories]):
            with looking_at(memory) as workspace:
                change = (FactEdit(None, Fact("", "another memory", text)),)
                leak = private_leak(change, workspace.load(), workspace.settings, Author(""))
            if leak:
                raise LucidError(f"in {memory.label}, {leak}")


def holders_of(holdings: Sequence[Holding]) -> list[KnownMemory]:
    """Return the memories among some holdings, each once."""
    return list(dict.fromkeys(holding.memory for holding in holdings))


def names_of(memories: Sequence[KnownMemory]) -> str:
    """Return the memories' labels, with the words that they all begin with said once."""
    labels = [memory.label.split() for memory in memories]
    columns = zip(*(words[:-1] for words in labels), strict=False)
    common = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    return ", ".join(" ".join(words[common if at else 0 :]) for at, words in enumerate(labels))


def _named(name: str, known: Sequence[KnownMemory]) -> KnownMemory:
    folder = real_path(Path(name).expanduser())
    found = [memory for memory in known if memory.folder == folder]
    found = found or [memory for memory in known if name in (memory.label, memory.folder.name)]
    if len(found) != 1:
        how_many = "several memories are" if found else "no memory is"
        raise LucidError(f"{how_many} named {name}: `lucid memories` lists their folders")
    return found[0]


def _wording(fact: Fact) -> Wording:
    return fact.context, " ".join(fact.text.split())


def _by_wording(
    memories: Sequence[KnownMemory],
) -> tuple[dict[Wording, list[Holding]], dict[KnownMemory, str]]:
    """Return the facts that are not private, and why each unread memory is so.

    A file that several memories hold, as projects do the user's own, counts for the first alone.
    """
    groups: dict[Wording, list[Holding]] = defaultdict(list)
    unread, seen = {}, set()
    for memory in memories:
        try:
            with looking_at(memory) as workspace:
                workspace.list_project()
                stores = workspace.load().stores.values()
                files = [real_path(workspace.folder.locate(store.spec.path)) for store in stores]
        except LucidError as error:
            unread[memory] = str(error)
            continue
        for store, file in zip(stores, files, strict=True):
            if store.unreadable:
                unread[memory] = store.problem
            elif not store.spec.private and file not in seen:
                seen.add(file)
                for fact in store.facts:
                    groups[_wording(fact)].append(Holding(memory, fact))
    return groups, unread


def _alike(groups: dict[Wording, list[Holding]]) -> Iterator[tuple[list[Holding], list[Holding]]]:
    """Pair each wording with the likest that only other memories hold, if it is like enough."""
    from rapidfuzz import fuzz, process

    by_holders: dict[frozenset[KnownMemory], dict[Wording, str]] = defaultdict(dict)
    for wording, group in groups.items():
        by_holders[frozenset(holders_of(group))][wording] = group[0].fact.statement.casefold()
    sets = list(by_holders)
    likenesses = []
    for at, holders in enumerate(sets):
        for others in filter(holders.isdisjoint, sets[at + 1 :]):
            for wording, text in by_holders[holders].items():
                texts = by_holders[others]
                if best := process.extractOne(text, texts, scorer=fuzz.ratio, score_cutoff=_ALIKE):
                    _, score, other = best
                    likenesses.append((score, wording, other))
    paired: set[Wording] = set()
    for _, one, other in sorted(likenesses, reverse=True):
        if paired.isdisjoint((one, other)):
            paired.update((one, other))
            yield groups[one], groups[other]


def _rewrite(writer: Writer, facts: Sequence[Fact], text: str | None) -> Outcome:
    """Edit or remove the copies that were shown, if their stores still have those words."""
    shown = {(fact.store, _wording(fact)) for fact in facts}

    def plan(snapshot: Snapshot) -> Change:
        copies = [fact for fact in snapshot.facts if (fact.store, _wording(fact)) in shown]
        if len(copies) != len(facts):
            raise LucidError("the fact has changed there since it was shown")
        if text is None:
            return tuple(FactEdit(old, None) for old in copies)
        return tuple(FactEdit(old, replace(old.renewed(), text=text)) for old in copies)

    return writer.write(plan, Intent("remove" if text is None else "edit"))
