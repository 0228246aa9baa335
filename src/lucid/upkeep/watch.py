"""Runs `lucid watch`, the always-on process that commits outside edits, dreams and syncs.

Each chore runs in a child process that ends with it, so that git, numpy and the model take no
memory in between. That is why it does not use the app's dream process, which stays warm.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from lucid.model import LucidError
from lucid.storage.locks import locked
from lucid.text.visible import counted
from lucid.upkeep import nightly
from lucid.workspace.loader import Workspace
from lucid.workspace.watcher import FileWatcher, skill_paths, store_paths

Say = Callable[[str], None]

_RETRY_SECONDS = 300
_SESSIONS_SECONDS = 600
_SHARE_OF_A_CORE = 0.003
_SHORTEST_REST, _USUAL_REST, _LONGEST_REST = 0.05, 2, 60  # seconds between polls


@dataclass(frozen=True)
class Pace:
    settle: float = 5  # seconds without a write before outside edits are committed
    idle: float = 600  # and before a dream starts
    sync_minutes: float | None = None  # instead of the setting


class _StoppedError(LucidError):
    pass


def _update_index(workspace: Workspace) -> Iterator[str]:
    """Send the commits that the shared index has missed, as while it was down."""
    from lucid.shared_index.background import is_due

    if is_due(workspace):
        from lucid.shared_index.update import update

        yield f"The shared index has {counted(update(workspace).facts, 'fact')}"


class Watch:
    def __init__(self, workspace: Workspace, pace: Pace, say: Say) -> None:
        self._workspace, self._pace, self._say = workspace, pace, say
        self._stopping = threading.Event()
        self._child: int | None = None
        self._not_before = dict.fromkeys(("commit", "sessions", "dream", "sync", "index"), 0.0)
        self._files = FileWatcher(workspace, [store_paths, skill_paths], _SHARE_OF_A_CORE)
        self._may_have_edits = True
        self._trouble = ""

    def once(self) -> bool:
        """Do all that is due, without waiting for quiet. Return whether it all succeeded."""
        return self._work(self._due(quiet=float("inf")))

    def run(self) -> None:
        """Work until SIGTERM or SIGINT. A write that is under way is finished first."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        with locked(self._workspace.local.ensure() / "watch.lock", patience=0):
            self._say(f"Watching {self._workspace.root}")
            while not self._stopping.is_set():
                self._stopping.wait(self._round())
        self._say("Stopped")

    def _stop(self, *_: object) -> None:
        threading.Thread(target=self._stopping.set).start()  # the handler may interrupt `wait`
        if self._child:
            with suppress(ProcessLookupError):
                os.kill(self._child, signal.SIGTERM)

    def _round(self) -> float:
        """Poll the files, and do what is due. Return how many seconds to rest."""
        if self._files.poll():
            self._may_have_edits = True
        try:
            # A network share's clock may be ahead of ours.
            chores = self._due(quiet=abs(time.time() - self._files.last_write))
            self._trouble = ""
        except (LucidError, OSError) as error:  # such as a lucid.toml in the middle of an edit
            if str(error) != self._trouble:
                self._say(str(error))
            chores, self._trouble = [], str(error)
        for chore in chores:
            if not self._stopping.is_set():
                self._rest_from(chore, succeeded=self._in_child(chore))
        usual = min(self._pace.settle / 2, _USUAL_REST)
        return min(max(self._files.rest, usual, _SHORTEST_REST), _LONGEST_REST)

    def _sync_seconds(self) -> float:
        return 60 * (self._pace.sync_minutes or self._workspace.settings.sync_minutes or 0)

    def _due(self, quiet: float) -> list[str]:
        """Return the chores that are due after `quiet` seconds without a write."""
        workspace = self._workspace
        hour = workspace.settings.dreaming.hour
        wanted = {
            "commit": self._may_have_edits and quiet >= self._pace.settle,
            "sessions": True,
            "dream": quiet >= self._pace.idle
            and nightly.is_due(workspace.local, hour, datetime.now()),
            "sync": self._sync_seconds() > 0 and quiet >= self._pace.settle,
            "index": workspace.settings.shared_index is not None,
        }
        now = time.monotonic()
        return [chore for chore, due in wanted.items() if due and now >= self._not_before[chore]]

    def _rest_from(self, chore: str, succeeded: bool) -> None:
        if chore == "commit" and succeeded:
            self._may_have_edits = False
        else:
            rests = {"commit": self._pace.settle * 12, "sessions": _SESSIONS_SECONDS}
            with suppress(LucidError):
                rests["sync"] = self._sync_seconds()
            self._not_before[chore] = time.monotonic() + rests.get(chore, _RETRY_SECONDS)

    def _in_child(self, chore: str) -> bool:
        def work() -> None:
            os.setpgrp()  # a Ctrl-C must not reach git in the middle of a commit
            sys.exit(not self._work([chore]))

        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        self._child = child.pid
        child.join()
        self._child = None
        return child.exitcode == 0

    def _work(self, chores: list[str]) -> bool:
        succeeded = True
        for chore in chores:
            try:
                for line in self._do(chore):
                    self._say(line)
            except _StoppedError:
                return False
            except (LucidError, OSError) as error:
                task = "recover sessions" if chore == "sessions" else chore
                self._say(f"Could not {task}: {error}")
                succeeded = False
        return succeeded

    def _do(self, chore: str) -> Iterator[str]:
        """Do one chore, and yield the lines that report it."""
        from lucid.context.builder import Context
        from lucid.services.history import HistoryService
        from lucid.sessions.summary import recover_sessions
        from lucid.sync.remote import Remote
        from lucid.write.validation import ConsentError
        from lucid.write.writer import Writer

        writer = Writer(self._workspace)
        if chore == "index":
            yield from _update_index(self._workspace)
        elif chore == "commit":
            outcome = HistoryService(writer).commit()
            if outcome.rev:
                yield outcome.summary
        elif chore == "sessions":
            count = recover_sessions(writer, Context(self._workspace))
            if count:
                yield f"Recovered {counted(count, 'session')}"
        elif chore == "dream":
            yield from (done.summary for done in nightly.dream_tonight(writer, self._check_stop))
            report = nightly.last_report(self._workspace.local)
            yield f"Dreamt: {counted(sum(report.found.values()) if report else 0, 'proposal')}"
        else:
            try:
                synced = Remote(writer, self._check_stop).sync()
            except ConsentError as error:
                raise LucidError(f"{error}: run `lucid sync --yes`") from None
            if synced.rev:
                yield from (synced.summary, *synced.notes)

    def _check_stop(self, *_: object) -> None:
        if self._stopping.is_set():
            raise _StoppedError
