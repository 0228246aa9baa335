"""Keeps the open brain, as the screen shows it, in step with its files and its dreams."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING

from lucid.brain import Brain
from lucid.harnesses.registry import adapters_of
from lucid.model import Fact, LucidError, Proposal, Settings, Skill, Snapshot, today
from lucid.prompt.parts import Omission, Request
from lucid.storage.formats.base import size_of
from lucid.tui.dreamer import Dreamer
from lucid.tui.jobs import Failed, explained
from lucid.tui.origins import Origins
from lucid.tui.shell import Shell
from lucid.workspace.usual_harness import most_loading
from lucid.workspace.watcher import FileWatcher, skill_paths, state_paths, store_paths

if TYPE_CHECKING:
    from lucid.upkeep.status import Status
    from lucid.write.writer import Outcome

_QUIET_BEFORE_DREAM = 0.3
_UNTIL_WRITTEN = 0.1
_SLOW_WRITE = 0.5
_SHORTEST_REST = 0.15
_BETWEEN_LISTINGS = 3.0
_SHARE_OF_A_CORE = 0.01


class Update(Enum):
    """What has changed in a live brain.

    It reaches the views by a direct call. A Textual message would wait in a queue, and a key that
    was typed ahead could act on the old rows first.
    """

    STORES = auto()
    REPO_STATUS = auto()
    PROPOSALS = auto()
    DREAMING = auto()  # a dream, or a request to an agent, began or ended
    PROGRESS = auto()
    ORIGINS = auto()  # the conversations behind the row under the cursor


@dataclass(frozen=True)
class Stores:
    """One reading of the stores. The first frame needs it, and it is read first after a write."""

    ticket: int  # readings may arrive out of order
    snapshot: Snapshot
    settings: Settings
    sizes: dict[str, int]

    @cached_property
    def cuts(self) -> dict[tuple[str, str], Omission]:
        """Return the facts that an agent's own cap cuts, by the agent's name and the fact's id."""
        from lucid.harnesses.prompts import build_prompt

        cuts = {}
        for harness in (each for each in self.settings.harnesses.values() if each.capped):
            with suppress(LucidError):  # a store that cannot be read says so itself
                for omission in build_prompt(Request(self.snapshot, harness, today())).left_out:
                    if omission.cut and isinstance(omission.subject, Fact):
                        cuts[harness.layout, omission.subject.id] = omission
        return cuts


@dataclass(frozen=True)
class RepoStatus:
    """The part of a brain that is slower to read, because it takes git or a walk of the skills."""

    skills: tuple[Skill, ...] = ()
    head: str = ""
    status: "Status | None" = None
    problem: str = ""
    is_aside: bool = False  # Lucid's git is not the one that `git` finds in the folder


@dataclass
class RunningRequest:
    """A request to the person's agent or model that is under way."""

    stage: str = "Asking"
    seconds: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)


class LiveBrain:
    def __init__(self, shell: Shell, brain: Brain, changed: Callable[[Update], None]) -> None:
        self.shell, self.brain, self.changed = shell, brain, changed
        self.stores = Stores(0, Snapshot({}), Settings({}, {}), {})
        self.repo_status: RepoStatus | None = None
        self.proposals: list[Proposal] | None = None  # None until the first dream ends
        self.problem = ""  # why the brain cannot be read just now
        self.dreamer = Dreamer(shell, brain, self._dreamt, self._progressed)
        self.origins = Origins(shell, brain, lambda: self.changed(Update.ORIGINS))
        self.request: RunningRequest | None = None
        self._tickets = count(1)
        self._closed = threading.Event()
        self._following = False
        self._deciding: set[str] = set()
        self._told: set[str] = set()
        self.chosen_harness = ""

    @property
    def snapshot(self) -> Snapshot:
        return self.stores.snapshot

    @property
    def settings(self) -> Settings:
        return self.stores.settings

    @property
    def status(self) -> "Status | None":
        return self.repo_status.status if self.repo_status else None

    @property
    def open_proposals(self) -> list[Proposal]:
        return list(filter(self.is_open, self.proposals or ()))

    def is_open(self, proposal: Proposal) -> bool:
        """Return false while a decision on the proposal is being written."""
        return proposal.id not in self._deciding

    @property
    def problems(self) -> list[str]:
        """Return what cannot be read. A locked private store is no fault."""
        stores = (store.problem for store in self.snapshot.stores.values() if not store.sealed)
        git = self.repo_status.problem if self.repo_status else ""
        return list(dict.fromkeys(filter(None, (self.problem, git, *stores))))

    @property
    def harness(self) -> str:
        """Return the one chosen in Prompt; at first, the agent that reads these files itself."""
        harnesses = self.settings.harnesses
        if self.chosen_harness in harnesses:
            return self.chosen_harness
        natives = (name for name, h in harnesses.items() if h.native and h.in_use)
        return most_loading(self.settings) or next(natives, "default")

    def follow(self) -> None:
        """Begin all that the first frame did not wait for."""
        self._read_repo_status()
        self._following = True
        self._record_visit()
        self.origins.start()
        # Skills have a watcher of their own, so that many of them do not delay news of a fact.
        for sources in ([store_paths, state_paths], [skill_paths]):
            watcher = FileWatcher(self.brain.workspace, sources, _SHARE_OF_A_CORE)
            threading.Thread(target=self._watch, args=[watcher], daemon=True).start()
        if self.brain.workspace.files:
            threading.Thread(target=self._list_project, daemon=True).start()

    def _list_project(self) -> None:
        """Look for nested files now, and again from time to time. The watchers report new ones."""
        rest = 0.0
        while not self._closed.wait(rest):
            started = time.monotonic()
            self.brain.workspace.list_project()
            rest = max(_BETWEEN_LISTINGS, (time.monotonic() - started) / _SHARE_OF_A_CORE)

    def _watch(self, watcher: FileWatcher) -> None:
        while not self._closed.wait(max(watcher.rest, _SHORTEST_REST)):
            if watcher.poll():
                self.shell.call_later(self.reload)

    def _record_visit(self) -> None:
        from lucid.services.visits import record_visit

        record_visit(self.brain.workspace)

    def close(self) -> None:
        if self._following:
            self._record_visit()
        self._closed.set()
        self.changed = lambda _: None
        if self.request:
            self.request.cancelled.set()
        self.dreamer.cancel()
        self.origins.close()

    def reload(self) -> None:
        """Read the stores again, once no write is under way."""
        if self._closed.is_set():
            return
        if self.shell.jobs.writing:  # half of a write is not worth showing
            self.shell.set_timer(_UNTIL_WRITTEN, self.reload)
        else:
            read, take, first = self._read_stores, self._take_stores, not self._following
            self.shell.jobs.read("stores", read, take, self._unreadable, holds_keys=first)

    def write(
        self,
        work: Callable[[], "Outcome"],
        done: Callable[["Outcome"], None] | None = None,
        failed: Failed | None = None,
        deciding: Proposal | None = None,
    ) -> None:
        """Write, show the result, and say what happened. A proposal that it is `deciding` leaves
        Review at once, and comes back if the write is refused."""

        def write_and_read() -> "tuple[Outcome | LucidError, Stores | None]":
            try:
                result: Outcome | LucidError = work()
            except Exception as error:
                result = explained(error)
            with suppress(LucidError):
                return result, self._read_stores()
            return result, None

        def finished(both: "tuple[Outcome | LucidError, Stores | None]") -> None:
            from lucid.tui.dialogs.confirmations import follow_up

            slow.cancel()
            result, stores = both
            if deciding:
                self._deciding.discard(deciding.id)
                if not isinstance(result, LucidError):
                    self.settle(deciding)
                self.changed(Update.PROPOSALS)
            if stores:
                self._take_stores(stores)
            else:
                self.reload()
            if isinstance(result, LucidError):
                (failed or self.shell.show_error)(result)
                return
            tick, style = ("✓ ", "good") if result.rev else ("", "muted")
            self.shell.say(tick + result.summary, *self._news(result), style=style)
            if done:
                done(result)
            follow_up(self, result)

        if deciding:
            self._deciding.add(deciding.id)
            self.changed(Update.PROPOSALS)
        working = partial(self.shell.say, "Working…", style="muted")
        slow = asyncio.get_running_loop().call_later(_SLOW_WRITE, working)
        self.shell.jobs.write(write_and_read, finished)

    def dream_afresh(self) -> None:
        """Dream in a new process, which finds a model that the last one lacked."""
        if not self._closed.is_set():
            self.dreamer.cancel()
            self.dreamer.start()

    def _news(self, outcome: "Outcome") -> list[str]:
        """Return its notes. One that an agent gets with every write is told only once."""
        notes = [note for note in outcome.notes if note not in self._told]
        self._told |= {adapter.routine_note for adapter in adapters_of(self.settings)} & {*notes}
        return notes

    def settle(self, decided: Proposal) -> None:
        """Take a decided proposal out of Review, and dream again."""
        self.proposals = [
            proposal._replace(parts=tuple(p for p in proposal.parts if p.id != decided.id))
            for proposal in self.proposals or ()
            if proposal.id != decided.id
        ]
        self.changed(Update.PROPOSALS)
        self.dreamer.start(_QUIET_BEFORE_DREAM)

    def _read_stores(self) -> Stores:
        ticket, snapshot = next(self._tickets), self.brain.snapshot()
        sizes = {name: size_of(store) for name, store in snapshot.stores.items()}
        return Stores(ticket, snapshot, self.brain.settings, sizes)

    def _unreadable(self, error: LucidError) -> None:
        self.problem = str(error)
        self.changed(Update.REPO_STATUS)

    def _take_stores(self, now: Stores) -> None:
        was = self.stores
        if now.ticket < was.ticket or self._closed.is_set():
            return
        before = (was.snapshot.stores, was.snapshot.marks, was.settings, self.problem)
        if before != (now.snapshot.stores, now.snapshot.marks, now.settings, ""):
            self.stores, self.problem = now, ""
            if self.proposals:
                self.proposals = _still_open(self.proposals, was.snapshot, now.snapshot)
            self.changed(Update.STORES)
            if self._following:
                self.dreamer.start(_QUIET_BEFORE_DREAM)
        if self._following:
            self._read_repo_status(delay=0.02)  # the screen is painted first

    def _read_repo_status(self, delay: float = 0) -> None:
        def read() -> RepoStatus:
            skills, workspace = self.brain.skills, self.brain.workspace
            try:
                repository = workspace.repository
                is_aside = bool(repository and repository.git.git_dir.parent != workspace.home)
                return RepoStatus(skills, workspace.head(), self.brain.status(), is_aside=is_aside)
            except LucidError as error:
                return RepoStatus(skills, problem=str(error))

        def take(now: RepoStatus) -> None:
            was, self.repo_status = self.repo_status, now
            if (was != now or was.skills is not now.skills) and not self._closed.is_set():
                self.changed(Update.REPO_STATUS)
                self.dreamer.start(_QUIET_BEFORE_DREAM if was else 0)

        self.shell.jobs.read("repo_status", read, take, self._unreadable, delay)

    def _progressed(self, began_or_ended: bool) -> None:
        self.changed(Update.DREAMING if began_or_ended else Update.PROGRESS)

    def _dreamt(self, proposals: list[Proposal]) -> None:
        self.proposals = proposals
        self.changed(Update.PROPOSALS)


def _still_open(proposals: list[Proposal], was: Snapshot, now: Snapshot) -> list[Proposal]:
    """Until the next dream ends, hide the proposals about a fact that has just been rewritten."""

    def rewritten(fact: Fact) -> bool:
        old, new = was.by_id.get(fact.id), now.by_id.get(fact.id)
        return old is not None and (new is None or (old.text, old.store) != (new.text, new.store))

    return [proposal for proposal in proposals if not any(map(rewritten, proposal.entries))]
