"""Dreams for the app in a second process, so that no dream ever slows a key.

`Dreamer` is the app's end, and `serve` the process's. The app sends the number of each dream that
it wants, which ends any that is under way. Each answer comes back with its dream's number. The
process stays between dreams, with its model and caches loaded.
"""

import asyncio
import copyreg
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.brain import Brain
from lucid.model import Blob, LucidError, Proposal
from lucid.tui.jobs import explained, python_command

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from subprocess import Popen

    from lucid.tui.shell import Shell


@dataclass(frozen=True)
class DreamProgress:
    stage: str = ""
    share: float = 0


Answer = DreamProgress | list[Proposal] | LucidError


def folders_of(brain: Brain) -> list[Path]:
    """Return the arguments with which `Brain` opens the same brain again."""
    return list(filter(None, (brain.root, brain.workspace.opened)))


class Dreamer:
    def __init__(
        self,
        shell: "Shell",
        brain: Brain,
        found: Callable[[list[Proposal]], None],
        progressed: Callable[[bool], None],
    ) -> None:
        """`progressed` is told whether a dream has just begun or ended, or else only moved on."""
        self.progress: DreamProgress | None = None  # None while it is not dreaming
        self._shell, self._folders = shell, folders_of(brain)
        self._found, self._progressed = found, progressed
        self._process: Popen[bytes] | None = None
        self._wanted = 0  # the number of the one dream whose answers count

    def start(self, delay: float = 0) -> None:
        """Dream of the brain as it is after `delay`. What an earlier dream finds is dropped."""
        self._wanted += 1
        self._report(DreamProgress())
        asyncio.get_running_loop().call_later(delay, self._request, self._wanted)

    def cancel(self) -> None:
        """End the dream, and its process."""
        self._wanted += 1
        if self._process:
            self._process.kill()
            self._process = None
        self._report(None)

    def _report(self, progress: DreamProgress | None) -> None:
        began_or_ended = (self.progress is None) != (progress is None)
        self.progress = progress
        self._progressed(began_or_ended)

    def _request(self, number: int) -> None:
        if number == self._wanted:
            try:
                if self._process is None:
                    self._launch()
                self._connection.send(number)
            except OSError as error:
                self._receive(number, explained(error))

    def _launch(self) -> None:
        from multiprocessing.connection import Pipe
        from subprocess import DEVNULL, Popen

        self._connection, theirs = Pipe()
        command = python_command(serve, *self._folders)
        with theirs:
            # A group, and not a session, of its own: Linux ignores niceness between sessions.
            self._process = Popen(
                command, stdin=theirs.fileno(), stdout=DEVNULL, stderr=DEVNULL, process_group=0
            )
        ends = (self._process, self._connection)
        threading.Thread(target=self._listen, args=ends, daemon=True).start()

    def _listen(self, process: "Popen[bytes]", connection: "Connection") -> None:
        with suppress(EOFError, OSError):
            while True:
                self._shell.call_later(self._receive, *connection.recv())
        process.wait()
        if process is self._process:
            self._shell.call_later(self._receive, self._wanted, LucidError("its process ended"))

    def _receive(self, number: int, answer: Answer) -> None:
        if number != self._wanted or self.progress is None:
            return
        if isinstance(answer, DreamProgress):
            self._report(answer)
        elif isinstance(answer, LucidError):
            self.cancel()
            self._shell.show_error(LucidError(f"the dream failed: {answer}"))
        else:
            self._found(answer)
            self._report(None)


class _SupersededError(Exception):
    """A newer dream has been asked for."""


def serve() -> None:
    """Dream of the brain that `sys.argv` names whenever the app asks, until it has gone."""
    from multiprocessing.connection import Connection

    os.nice(10)
    # A blob may read from git lazily, which does not survive pickling.
    copyreg.pickle(Blob, lambda blob: (Blob.of, (blob.read(), blob.executable)))
    app = Connection(sys.stdin.fileno())
    brain = Brain(*map(Path, sys.argv[1:]))
    told = DreamProgress()

    def progress(stage: str, share: float) -> None:
        nonlocal told
        if app.poll():  # the end of the app counts too
            raise _SupersededError
        now = DreamProgress(stage, round(share, 2))
        if now != told:
            app.send((number, now))
            told = now

    while True:
        number = app.recv()  # its EOFError ends the process
        try:
            if not app.poll():
                brain.workspace.list_project()
                app.send((number, brain.review.dream(progress)))
        except _SupersededError:
            continue
        except Exception as error:
            app.send((number, LucidError(str(explained(error)))))
