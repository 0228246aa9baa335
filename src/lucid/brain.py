"""`Brain`, where the library starts. It only delegates, and imports each part on first use."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lucid.context.builder import Context
from lucid.model import Fact, Proposal, Settings, Skill, Snapshot
from lucid.workspace.discovery import find_folder, named_folder
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:
    from datetime import date

    from lucid.agent.api import Agent
    from lucid.conversations.service import Conversations, Found, Origin
    from lucid.erase.forget import Eraser
    from lucid.exchange.service import Exchange
    from lucid.prompt.parts import Prompt
    from lucid.review.ask import Inquiry
    from lucid.review.destinations import Destination
    from lucid.review.plans import Submission
    from lucid.review.service import Review
    from lucid.search.engine import Indexed, SkillHit
    from lucid.services.facts import FactService
    from lucid.services.history import HistoryService
    from lucid.services.scopes import ScopeService
    from lucid.services.skill_table import SkillRow
    from lucid.services.skills import SkillService
    from lucid.sessions.session import Session, Summariser
    from lucid.sessions.summary import Extractor
    from lucid.sync.branches import Branches
    from lucid.sync.remote import Remote
    from lucid.upkeep.health import Finding
    from lucid.upkeep.overview import Overview
    from lucid.upkeep.profiles import Memories
    from lucid.upkeep.skill_report import CatalogueEntry
    from lucid.upkeep.status import Status
    from lucid.workspace.locations import Location, Locator
    from lucid.write.writer import Outcome, Writer

Folder = str | os.PathLike[str] | None


class Brain:
    """A brain on disk. Each call sees its files as they are by then, and acts as the person.

    Get one from `open`, `init` or `demo`. Give each thread its own; any number of processes may
    share the files. Every refusal is a `LucidError`, whose message names the cause.

    Attributes:
        root: The brain's folder. A project's is in the user's data folder.
    """

    def __init__(self, root: Path, opened: Path | None = None) -> None:
        self.root = root
        self.workspace = Workspace(root, opened=opened)
        self.context = Context(self.workspace)

    @classmethod
    def open(cls, path: Folder = None, *, quick: bool = False) -> Brain:
        """Open a brain, a project or an agent's memory, and change nothing in it.

        Args:
            path: Any folder. Without one, take LUCID_BRAIN, else the brain, project or memory that
                holds the working directory, else the brain last opened.
            quick: Whether to skip the search of a project for nested instruction files.

        Raises:
            NoBrainError: There is no such folder.
            LucidError: Its settings are broken, or its format is newer than this Lucid.
        """
        brain = cls(*find_folder(path))
        if not quick:
            brain.workspace.list_project()
        _ = brain.settings  # a newer format or a broken lucid.toml is refused here
        return brain

    @classmethod
    def init(cls, path: Folder = None) -> Brain:
        """Adopt an agent's memory where it is, or make a new brain, and return it.

        Args:
            path: The folder. Without one, take LUCID_BRAIN, else the working directory.

        Raises:
            LucidError: The folder cannot be made a brain.
        """
        brain, _ = cls.adopt(path)
        return brain

    @classmethod
    def adopt(
        cls, path: Folder = None, progress: Callable[[str], object] = lambda step: None
    ) -> tuple[Brain, Outcome]:
        """Do as `init`, and return the brain with an account of what was done and found.

        `progress` is called with the name of each step as it begins.
        """
        from lucid.review.documents import look_at_documents
        from lucid.services.init import adopt

        root = named_folder(path) or Path.cwd()
        outcome = adopt(root, progress=progress)
        brain = cls.open(root)
        look_at_documents(brain.workspace)  # Git does not hold them all, and a loss must show.
        return brain, outcome

    @classmethod
    def demo(cls, reset: bool = False) -> Brain:
        """Return a private copy of the sample brain. With `reset`, make the copy anew."""
        from lucid.services.demo import demo_brain

        return cls.open(demo_brain(reset))

    def start(self) -> Outcome:
        """Start the history now, as the first write would, and let hooks find this brain."""
        from lucid.services.init import start

        return start(self.writer)

    def eject(self, confirmed: bool = False) -> list[Path]:
        """Delete the history and all of Lucid's own files, and return their places.

        The agents' files stay as they are. Open the folder anew to go on using it.

        Raises:
            ConsentError: `confirmed` is false. Its message names all that would be deleted.
        """
        from lucid.services.eject import eject

        return eject(self.workspace, confirmed)

    @property
    def settings(self) -> Settings:
        """Return the stores, harnesses and other settings. Raise LucidError if they are broken."""
        return self.workspace.settings

    def allow(self, *stores: str) -> list[str]:
        """Let the brain reach the outside files that came in its settings, and return them.

        With no `stores`, allow those of every store, and the links that git brought.
        """
        from lucid.services.allow import allow

        return allow(self.workspace, stores)

    def snapshot(self, rev: str | None = None) -> Snapshot:
        """Return the whole brain at one moment.

        Args:
            rev: A commit or a branch. Without one, read the working folder.

        Raises:
            LucidError: There is no such commit or branch.
        """
        return self.workspace.load(self.history.find(rev).rev if rev else None)

    @property
    def facts(self) -> list[Fact]:
        """Return every fact that can be read, in file order."""
        return list(self.snapshot().facts)

    @property
    def skills(self) -> tuple[Skill, ...]:
        """Return every skill, the archived ones too."""
        return self.workspace.skills()

    def skill_table(self, update: bool = True) -> list[SkillRow]:
        """Return every skill with its uses, origin, cost and state, those of other folders too.

        With `update`, first read the agents' conversations that are new since the last call.
        """
        from lucid.upkeep.skill_report import skill_table

        return skill_table(self.workspace, update)

    def skill_catalogue(self) -> list[CatalogueEntry]:
        """Return each skill that is not archived, with its use, cross-references and dead links."""
        from lucid.upkeep.skill_report import catalogue

        return catalogue(self.workspace)

    def fact(self, fact_id: str) -> Fact:
        """Return the fact whose id is `fact_id`, or starts with it.

        Raises:
            LucidError: No fact has such an id, several have, or its store cannot be read.
        """
        from lucid.storage.lookup import find_fact

        return find_fact(self.snapshot(), fact_id)

    def locate(self, fact: Fact | str) -> Location:
        """Return the file, the first line and the scope of a fact, which may be given by its id."""
        return self.locator().locate(self.fact(fact) if isinstance(fact, str) else fact)

    def locator(self, snapshot: Snapshot | None = None) -> Locator:
        """Return an object whose `locate` places many facts, with one reading of each file."""
        from lucid.workspace.locations import Locator

        return Locator(self.workspace, snapshot or self.snapshot())

    def add(
        self,
        text: str,
        store: str = "MEMORY",
        *,
        kind: str | None = None,
        topic: str | None = None,
        pinned: bool | None = None,
        expires: str | date | None = None,
        not_a_secret: bool = False,
        confirmed: bool = False,
    ) -> Fact:
        """Append a fact to a store, and commit it as the person's.

        Args:
            text: The fact, which is kept word for word.
            store: The name of the store.
            kind: "constraint", "identity", "preference", "lesson", "project", "episode" or, by
                default, "fact".
            topic: What it is about.
            pinned: Whether to guard it from agents and from ageing.
            expires: The last day on which it holds, such as "2027-01-31".
            not_a_secret: Whether what looks like a credential in it is none.
            confirmed: Whether to go ahead where ConsentError would be raised.

        Returns:
            The new fact or, if the store has that text already, the old one with these labels.

        Raises:
            SecretError: The text holds a credential, and the store is not private.
            StoreFullError: The store has no room for it.
            ConsentError: The text would let a private fact out.
            LucidError: The text, a label or the store's name is not valid.
        """
        fact, _ = self.edits.add(
            text,
            store,
            kind=kind,
            topic=topic,
            pinned=pinned,
            expires=expires,
            not_a_secret=not_a_secret,
            confirmed=confirmed,
        )
        return fact

    def search(self, text: str, limit: int = 10, harness: str | None = None) -> list[Fact]:
        """Return the facts that fit a query, best first. They do not count as used.

        Args:
            text: Plain words, with any of topic:, kind:, source:, store:, since: and until:.
            limit: The most facts to return.
            harness: Search only what this harness may read.

        Raises:
            LucidError: There is no such harness, or a filter is not valid.
        """
        return self.context.search(text, limit, harness)

    def index(self, rebuild: bool = False) -> Indexed:
        """Embed every fact now, and update the shared index if the settings name one.

        Args:
            rebuild: Empty the shared index first, and fill it from git.

        Raises:
            LucidError: The model is missing, or the server fails.
        """
        from lucid.upkeep.recall_index import update_index

        return update_index(self.workspace, rebuild)

    def why(self, fact_id: str) -> Origin:
        """Return the conversation that taught a fact. What is not known of it is None.

        Raises:
            LucidError: No fact has such an id, or several have.
        """
        fact = self.fact(fact_id)
        return self._conversations().why(fact)

    def search_conversations(self, text: str, limit: int = 10) -> Found:
        """Return up to `limit` messages that hold every word of the text, the newest first."""
        return self._conversations().search(text, limit)

    def _conversations(self) -> Conversations:
        from lucid.conversations.service import Conversations

        conversations = Conversations(self.workspace)
        conversations.update()
        return conversations

    def match_skills(self, text: str, limit: int = 3, harness: str | None = None) -> list[SkillHit]:
        """Return the skills that fit a task, best first, each with its score.

        Args:
            text: The task, in plain words.
            limit: The most skills to return.
            harness: Match only what this harness may load.

        Raises:
            LucidError: There is no such harness.
        """
        return self.context.match_skills(text, limit, harness)

    def prompt(self, harness: str | None = None, task: str | None = None) -> str:
        """Return the text that a harness gets from the brain.

        Args:
            harness: The name of a harness in the settings; "default" if it is not given.
            task: Add the skills and the recalled facts that fit this.

        Raises:
            LucidError: There is no such harness.
        """
        return self.context.prompt(harness, task or "").text

    def preview(
        self, harness: str | None = None, task: str | None = None, snapshot: Snapshot | None = None
    ) -> Prompt:
        """Return a harness's prompt by section, with all that was left out and why.

        Args:
            harness: The name of a harness in the settings; "default" if it is not given.
            task: Add the skills and the recalled facts that fit this.
            snapshot: Build it from this, and not from the working folder.

        Raises:
            LucidError: There is no such harness.
        """
        return self.context.prompt(harness, task or "", snapshot, asides=True)

    def dream(self) -> list[Proposal]:
        """Return every open proposal, and change nothing. `review` accepts or rejects them."""
        return self.review.dream()

    def ask(
        self,
        to: str | None = None,
        *,
        target: int | None = None,
        model: str | None = None,
        confirmed: bool = False,
        timeout: float = 600,
        progress: Callable[[str, float], object] = lambda stage, share: None,
    ) -> list[Submission]:
        """Ask the user's own agent or model for a plan, and put what passes in Review.

        Args:
            to: A harness, or the URL of an OpenAI-compatible API. Without one, ask the agent whose
                memory this is.
            target: The percentage of its limit that each store should be brought down to.
            model: The model's name. Without one, take the agent's own, or the last one for the URL.
            confirmed: Whether the person agrees, which is needed the first time for a destination.
            timeout: The seconds to wait for each answer.
            progress: It is told the stage and the share that is done, and may raise to cancel.

        Raises:
            ConsentError: It is the first time, and `confirmed` is false.
            LucidError: The program is missing, the request failed or took too long, or the answer
                was no plan. Nothing has changed.
        """
        return self.inquiry(to, target=target, model=model).send(progress, confirmed, timeout)

    def inquiry(
        self, to: str | None = None, *, target: int | None = None, model: str | None = None
    ) -> Inquiry:
        """Return what `ask` would send and where, and send nothing."""
        from lucid.review.ask import Inquiry

        return Inquiry(self.workspace, self.review, to, target, model)

    def destinations(self) -> list[Destination]:
        """Return the installed agents that `ask` can use here, and the URLs that it used before."""
        from lucid.review.destinations import destinations

        return destinations(self.root, self.settings, self.snapshot())

    def status(self) -> Status:
        """Return the branch, the edits made outside Lucid, and how many proposals wait."""
        from lucid.upkeep.status import status_of

        return status_of(self.workspace)

    def overview(self, since: str | None = None) -> Overview:
        """Return the news, the findings and what each prompt costs. This counts as no visit.

        Args:
            since: A commit, a date or an age such as "7d". Without one, take the last visit.

        Raises:
            LucidError: `since` is none of those.
        """
        from lucid.upkeep.overview import overview

        return overview(self.writer, self.context, since)

    def check(self) -> list[Finding]:
        """Return all that is wrong with the brain, and change nothing."""
        from lucid.upkeep.health import check

        return check(self.writer, self.context)

    def agent(self, harness: str | None = None, session: str = "") -> Agent:
        """Return the brain as one harness may read and write it.

        Args:
            harness: The name of a harness in the settings; "default" if it is not given.
            session: The name of a conversation, which its commits and facts will carry.

        Raises:
            LucidError: There is no such harness.
        """
        from lucid.agent.api import Agent

        return Agent(self.writer, self.context, harness or "default", session)

    def session(
        self,
        harness: str | None = None,
        *,
        task: str = "",
        system: str = "",
        window: int = 24_000,
        tool_limit: int = 2_000,
        summarise: Summariser | None = None,
        extract: Extractor | Literal["rules"] | None = "rules",
    ) -> Session:
        """Start one conversation's working memory, and return it for a `with` block.

        Args:
            harness: The name of a harness in the settings; "default" if it is not given.
            task: What fits this is in the system message throughout.
            system: Your instructions, which are placed after the constraints.
            window: The characters for all that follows the system message.
            tool_limit: The characters for one tool result.
            summarise: A function that is tried first on a result over that limit.
            extract: A function from messages to the facts worth keeping. "rules" uses Lucid's own,
                and None keeps none.

        Raises:
            LucidError: There is no such harness, or a size is below 1.
        """
        from lucid.sessions.session import Session
        from lucid.sessions.summary import by_rules

        extractor = by_rules if extract == "rules" else extract
        return Session(self.agent(harness), task, system, window, tool_limit, summarise, extractor)

    @cached_property
    def writer(self) -> Writer:
        """Return the one place where changes are written. It is for Lucid's own use."""
        from lucid.write.writer import Writer

        return Writer(self.workspace)

    @cached_property
    def edits(self) -> FactService:
        """Return the service that edits, labels, moves, splits and removes facts."""
        from lucid.services.facts import FactService

        return FactService(self.writer)

    @cached_property
    def scopes(self) -> ScopeService:
        """Return the service that moves facts between the user's, the project's and local files."""
        from lucid.services.scopes import ScopeService

        return ScopeService(self.writer)

    @cached_property
    def shelf(self) -> SkillService:
        """Return the service that reads, creates, saves, archives and restores skills."""
        from lucid.services.skills import SkillService

        return SkillService(self.writer)

    @cached_property
    def review(self) -> Review:
        """Return the service that lists, accepts and rejects proposals."""
        from lucid.review.service import Review

        return Review(self.writer)

    @cached_property
    def history(self) -> HistoryService:
        """Return the service for the log, outside edits, revert, undo and redo."""
        from lucid.services.history import HistoryService

        return HistoryService(self.writer)

    @cached_property
    def branches(self) -> Branches:
        """Return the service that creates, compares, merges and drops branches."""
        from lucid.sync.branches import Branches

        return Branches(self.writer)

    @cached_property
    def remote(self) -> Remote:
        """Return the service that syncs with other machines."""
        from lucid.sync.remote import Remote

        return Remote(self.writer)

    @cached_property
    def eraser(self) -> Eraser:
        """Return the service that removes every version of a fact for good."""
        from lucid.erase.forget import Eraser

        return Eraser(self.writer)

    @cached_property
    def memories(self) -> Memories:
        """Return the service that lists, compares and fixes the memories on this machine."""
        from lucid.upkeep.profiles import Memories

        return Memories(self.writer)

    @cached_property
    def exchange(self) -> Exchange:
        """Return the service that imports and exports."""
        from lucid.exchange.service import Exchange

        return Exchange(self.writer)
