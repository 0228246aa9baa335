"""`lucid watch`: the always-on process.

It looks at file times instead of waiting for events, which a network share does not deliver. Each
round of work runs in a child process, so that git, numpy and the model take no memory in between.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from lucid.model import LucidError
from lucid.storage.folder import SINGLE_FILES, signature
from lucid.storage.formats.registry import format_of
from lucid.storage.locks import locked
from lucid.text.visible import counted
from lucid.upkeep import nightly
from lucid.workspace.loader import Workspace

Say = Callable[[str], None]

_RETRY_SECONDS = 300
_SESSIONS_SECONDS = 600
_SHARE_OF_A_CORE = 0.003


class Pace(NamedTuple):
    settle: float = 5  # seconds without a write before outside edits are committed
    idle: float = 600  # and before a dream starts
    sync_minutes: float | None = None  # instead of the setting


class _StoppedError(LucidError):
    pass


class Watch:
    def __init__(self, workspace: Workspace, pace: Pace, say: Say) -> None:
        self._workspace, self._pace, self._say = workspace, pace, say
        self._stopping = threading.Event()
        self._child: int | None = None
        self._not_before = dict.fromkeys(("commit", "sessions", "dream", "sync"), 0.0)
        self._committed: int | None = None
        self._trouble = ""

    def once(self) -> bool:
        """Do all that is due, without waiting for the brain to be quiet. False if any failed."""
        return self._work(self._due(state=0, quiet=float("inf")))

    def run(self) -> None:
        """Until SIGTERM or SIGINT. A write that is under way is finished first."""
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
        """Look, and do what is due. Returns how long to rest."""
        started = time.process_time()
        try:
            state, last_write = self._look()
            chores = self._due(state, time.time() - last_write)
            self._trouble = ""
        except (LucidError, OSError) as error:  # such as a lucid.toml in the middle of an edit
            if str(error) != self._trouble:
                self._say(str(error))
            state, chores, self._trouble = 0, [], str(error)
        rest = (time.process_time() - started) / _SHARE_OF_A_CORE
        for chore in chores:
            if not self._stopping.is_set():
                self._rest_from(chore, state, self._in_child(chore))
        return min(max(rest, min(self._pace.settle / 2, 2), 0.05), 60)

    def _look(self) -> tuple[int, float]:
        """A number that changes with any of the brain's files, and when one was last written."""
        specs, folder = self._workspace.settings.stores.values(), self._workspace.folder
        paths = [path for spec in specs for path in format_of(spec).paths(spec, folder)]
        paths += [*SINGLE_FILES, *(path for path, _ in folder.skill_files())]
        states, last_write = [], 0.0
        for path in paths:
            with suppress(OSError):
                status = folder.locate(path).stat()
                states.append(path + signature(status))
                last_write = max(last_write, status.st_ctime)
        return hash(tuple(states)), last_write

    def _sync_seconds(self) -> float:
        return 60 * (self._pace.sync_minutes or self._workspace.settings.sync_minutes or 0)

    def _due(self, state: int, quiet: float) -> list[str]:
        workspace, quiet = self._workspace, abs(quiet)  # a share's clock may be ahead of ours
        hour = workspace.settings.dreaming.hour
        wanted = {
            "commit": state != self._committed and quiet >= self._pace.settle,
            "sessions": True,
            "dream": quiet >= self._pace.idle
            and nightly.is_due(workspace.local, hour, datetime.now()),
            "sync": self._sync_seconds() > 0 and quiet >= self._pace.settle,
        }
        now = time.monotonic()
        return [chore for chore, due in wanted.items() if due and now >= self._not_before[chore]]

    def _rest_from(self, chore: str, state: int, succeeded: bool) -> None:
        if chore == "commit" and succeeded:
            self._committed = state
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
                self._say(f"Could not {'recover ' * (chore == 'sessions')}{chore}: {error}")
                succeeded = False
        return succeeded

    def _do(self, chore: str) -> Iterator[str]:
        from lucid.context.builder import Context
        from lucid.services.history import HistoryService
        from lucid.sessions.summary import recover_sessions
        from lucid.sync.remote import Remote
        from lucid.write.validation import ConsentError
        from lucid.write.writer import Writer

        writer = Writer(self._workspace)
        if chore == "commit" and (outcome := HistoryService(writer).commit()).rev:
            yield outcome.summary
        if chore == "sessions" and (count := recover_sessions(writer, Context(self._workspace))):
            yield f"Recovered {counted(count, 'session')}"
        if chore == "dream":
            yield from (done.summary for done in nightly.dream_tonight(writer, self._check_stop))
            report = nightly.last_report(self._workspace.local)
            yield f"Dreamt: {counted(sum(report.found.values()) if report else 0, 'proposal')}"
        if chore == "sync":
            try:
                synced = Remote(writer, self._check_stop).sync()
            except ConsentError as error:
                raise LucidError(f"{error}: run `lucid sync --yes`") from None
            if synced.rev:
                yield from (synced.summary, *synced.notes)

    def _check_stop(self, *_: object) -> None:
        if self._stopping.is_set():
            raise _StoppedError
