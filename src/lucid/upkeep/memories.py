"""All the memories on this machine: agents' homes, profiles, workspaces, projects and brains."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lucid.context.builder import Context
from lucid.harnesses.registry import all_adapters
from lucid.model import LucidError
from lucid.storage.checkouts import real_path
from lucid.storage.disk import describe_failure
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.formats.base import size_of
from lucid.storage.local import only_looking
from lucid.storage.project_roots import home_of, project_roots
from lucid.storage.user import recent_brains
from lucid.workspace.discovery import is_brain
from lucid.workspace.loader import Workspace


class KnownMemory(NamedTuple):
    """A memory on this machine. `Brain.open(memory.folder)` opens it."""

    label: str
    kind: str  # the name of the agent whose own it is, or "project" or "brain"
    root: Path  # as `Brain.root` gives it

    @property
    def folder(self) -> Path:
        return home_of(self.root)

    def workspace(self) -> Workspace:
        """Return it as it is. Unlike `Brain.open`, this moves nothing to a newer place."""
        if not self.folder.is_dir():
            raise LucidError(f"there is no folder {self.folder}")
        return Workspace(self.root, opened=self.folder if self.root.name == OWN_FOLDER else None)


class Glance(NamedTuple):
    """How a memory stands. It holds no fact's text."""

    memory: KnownMemory
    facts: int | None = None  # None if it has not been read
    fill: int | None = None  # the percentage of the fullest store that has a limit
    news: str = ""  # such as "1 lost · 3 learned"
    lost: int = 0
    findings: int = 0
    harms: bool = False  # whether a finding harms an agent
    problem: str = ""  # why it cannot be read


def known_memories(here: Workspace | None = None) -> list[KnownMemory]:
    """Return the agents' memories, then the projects and brains that have a history.

    The one that is open `here` comes first. None of them is read.
    """
    found: dict[Path, KnownMemory] = {}
    for adapter in all_adapters():
        with suppress(LucidError, OSError):  # `lucid check` names an agent's broken settings
            for label, folder in adapter.discover():
                root = real_path(folder)
                found.setdefault(root, KnownMemory(label, adapter.name, root))
    started = filter(is_brain, (*sorted(project_roots()), *recent_brains()))
    for root in (*started, *([here.root] if here else [])):
        kind = "project" if root.name == OWN_FOLDER else "brain"
        label = f"{kind.capitalize()} {home_of(root).name}"
        found.setdefault(home_of(root), KnownMemory(label, kind, root))
    return sorted(found.values(), key=lambda memory: not here or memory.root != here.root)


@contextmanager
def looking_at(memory: KnownMemory) -> Iterator[Workspace]:
    """Open a memory for a `with` block, in which not even a cache is written in it.

    Raises:
        LucidError: It cannot be read.
    """
    try:
        with only_looking():
            workspace = memory.workspace()
            try:
                yield workspace
            finally:
                workspace.reopen()  # this ends its git process
    except OSError as error:
        raise LucidError(describe_failure(error)) from None


def glance(memory: KnownMemory) -> Glance:
    """Return a memory's fill, news and findings, or why it cannot be read. This is no visit."""
    from lucid.review.news import news
    from lucid.upkeep.overview import findings
    from lucid.upkeep.story import tally
    from lucid.write.writer import Writer

    try:
        with looking_at(memory) as workspace:
            workspace.list_project()
            snapshot = workspace.load()
            stores = snapshot.stores.values()
            if unreadable := [store.problem for store in stores if store.unreadable]:
                return Glance(memory, problem=unreadable[0])
            fills = [size_of(s) * 100 // s.spec.limit for s in stores if s.spec.limit]
            latest, found = news(workspace), findings(Writer(workspace), Context(workspace))
    except LucidError as error:
        return Glance(memory, problem=str(error))
    return Glance(
        memory,
        len(snapshot.facts),
        max(fills, default=None),
        tally(latest),
        len(latest.lost),
        len(found),
        any(finding.harms for finding in found),
    )
