"""The public API. It only delegates, and imports each part when it is first used."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lucid.context.builder import Context
from lucid.model import Fact, Proposal, Settings, Skill, Snapshot
from lucid.storage.checkouts import in_main_checkout
from lucid.workspace.discovery import find_brain, is_brain, named_folder
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:
    from lucid.agent.api import Agent
    from lucid.erase.forget import Eraser
    from lucid.exchange.service import Exchange
    from lucid.prompt.parts import Prompt
    from lucid.review.service import Review
    from lucid.search.engine import SkillHit
    from lucid.services.facts import FactService
    from lucid.services.history import HistoryService
    from lucid.services.skills import SkillService
    from lucid.sessions.session import Session
    from lucid.sync.branches import Branches
    from lucid.sync.remote import Remote
    from lucid.upkeep.health import Finding
    from lucid.upkeep.status import Status
    from lucid.write.writer import Outcome, Writer

Folder = str | os.PathLike[str] | None


class Brain:
    """A brain on disk. Each call sees it as it is by then. Refusals raise `LucidError`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.workspace = Workspace(root)
        self.context = Context(self.workspace)

    @classmethod
    def open(cls, path: Folder = None) -> Brain:
        """Open the brain at `path`; else LUCID_BRAIN's, the nearest, or the one last opened.

        Inside one project it never falls back on another project's brain.
        """
        brain = cls(find_brain(path))
        _ = brain.settings  # a newer format or a broken lucid.toml is refused here
        return brain

    @classmethod
    def init(cls, path: Folder = None) -> Brain:
        """Adopt an agent's memory in place, or make a new brain, and open it."""
        return cls.adopt(path)[0]

    @classmethod
    def adopt(cls, path: Folder = None) -> tuple[Brain, Outcome]:
        """`init`, with what it did and what it found."""
        from lucid.services.init import adopt

        root = named_folder(path) or Path.cwd()
        if not is_brain(root) and is_brain(in_main_checkout(root)):
            root = in_main_checkout(root)  # a worktree shares its project's brain
        outcome = adopt(root)
        return cls.open(root), outcome

    @classmethod
    def demo(cls, reset: bool = False) -> Brain:
        """A private copy of the sample brain."""
        from lucid.services.demo import demo_brain

        return cls.open(demo_brain(reset))

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    def allow(self, *stores: str) -> list[str]:
        """Let the brain reach the outside files that came in its settings, and return them.

        With no `stores`, allow those of every store, and the links that git brought.
        """
        from lucid.services.allow import allow

        return allow(self.root, stores)

    def snapshot(self, rev: str | None = None) -> Snapshot:
        """The working folder, or a commit or branch."""
        return self.workspace.load(self.history.find(rev).rev if rev else None)

    @property
    def facts(self) -> list[Fact]:
        """Every fact that can be read, in file order."""
        return list(self.snapshot().facts)

    @property
    def skills(self) -> tuple[Skill, ...]:
        """Every skill, archived ones too."""
        return self.workspace.skills()

    def fact(self, fact_id: str) -> Fact:
        from lucid.storage.lookup import find_fact

        return find_fact(self.snapshot(), fact_id)

    def add(self, text: str, store: str = "MEMORY", **labels: Any) -> Fact:
        """Append a fact, with any of `kind`, `topic`, `pinned` and `expires`."""
        return self.edits.add(text, store, **labels)[0]

    def search(self, text: str, limit: int = 10, harness: str | None = None) -> list[Fact]:
        return self.context.search(text, limit, harness)

    def match_skills(self, text: str, limit: int = 3, harness: str | None = None) -> list[SkillHit]:
        return self.context.match_skills(text, limit, harness)

    def prompt(self, harness: str | None = None, task: str | None = None) -> str:
        return self.context.prompt(harness, task or "").text

    def preview(
        self, harness: str | None = None, task: str | None = None, snapshot: Snapshot | None = None
    ) -> Prompt:
        """The prompt by section, with all that was left out and why."""
        return self.context.prompt(harness, task or "", snapshot, asides=True)

    def dream(self) -> list[Proposal]:
        return self.review.dream()

    def status(self) -> Status:
        from lucid.upkeep.status import status_of

        return status_of(self.workspace)

    def check(self) -> list[Finding]:
        """All that is wrong with the brain."""
        from lucid.upkeep.health import check

        return check(self.writer, self.context)

    def agent(self, harness: str | None = None, session: str = "") -> Agent:
        """The brain as one harness may read and write it."""
        from lucid.agent.api import Agent

        return Agent(self.writer, self.context, harness or "default", session)

    def session(self, harness: str | None = None, **options: Any) -> Session:
        """One conversation's working memory, for a `with` block."""
        from lucid.sessions.session import Session

        return Session(self.agent(harness), **options)

    @cached_property
    def writer(self) -> Writer:
        from lucid.write.writer import Writer

        return Writer(self.workspace)

    @cached_property
    def edits(self) -> FactService:
        """Edit, label, move, split and remove facts."""
        from lucid.services.facts import FactService

        return FactService(self.writer)

    @cached_property
    def shelf(self) -> SkillService:
        """Read, create, save, archive and restore skills."""
        from lucid.services.skills import SkillService

        return SkillService(self.writer)

    @cached_property
    def review(self) -> Review:
        """Accept and reject proposals."""
        from lucid.review.service import Review

        return Review(self.writer)

    @cached_property
    def history(self) -> HistoryService:
        """The log, outside edits, revert, undo and redo."""
        from lucid.services.history import HistoryService

        return HistoryService(self.writer)

    @cached_property
    def branches(self) -> Branches:
        """Try knowledge on a branch, then merge or drop it."""
        from lucid.sync.branches import Branches

        return Branches(self.writer)

    @cached_property
    def remote(self) -> Remote:
        """Sync with other machines."""
        from lucid.sync.remote import Remote

        return Remote(self.writer)

    @cached_property
    def eraser(self) -> Eraser:
        """Remove every version of a fact for good."""
        from lucid.erase.forget import Eraser

        return Eraser(self.writer)

    @cached_property
    def exchange(self) -> Exchange:
        """Import and export."""
        from lucid.exchange.service import Exchange

        return Exchange(self.writer)
