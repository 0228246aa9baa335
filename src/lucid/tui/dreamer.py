"""Dreaming in the background: starting, following and cancelling the dream process."""

import asyncio
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.worker import Worker

from lucid.model import LucidError, Proposal
from lucid.tui.dream_process import LENGTH_BYTES
from lucid.tui.shell import Shell


class Dreamer:
    def __init__(
        self,
        shell: Shell,
        root: Path,
        found: Callable[[list[Proposal]], None],
        progressed: Callable[[bool], None],
    ) -> None:
        self.progress: tuple[str, float] | None = None  # None while it is not dreaming
        self._shell, self._root = shell, root
        self._found, self._progressed = found, progressed
        self._process: Process | None = None
        self._asked = self._length = 0
        self._worker: Worker[None] | None = None

    def start(self, delay: float = 0) -> None:
        """Dream of the brain as it is after `delay`. What an earlier dream finds is dropped."""
        self._tell(("", 0))
        self._worker = self._shell.jobs.newest("dream", partial(self._dream, delay))

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._kill()
        self._tell(None)

    async def close(self) -> None:
        process = self._process
        self.cancel()
        if process:
            await process.communicate()

    def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
        self._process = None

    def _tell(self, progress: tuple[str, float] | None) -> None:
        was, self.progress = self.progress, progress
        self._progressed(bool(was) != bool(progress))

    async def _dream(self, delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            proposals = await self._ask()
        except (LucidError, OSError) as error:
            self._kill()
            self._tell(None)
            self._shell.show_error(LucidError(f"the dream failed: {error}"))
        else:
            self._found(proposals)
            self._tell(None)

    async def _ask(self) -> list[Proposal]:
        if self._process is None:
            command = (sys.executable, "-P", "-m", "lucid.tui.dream_process", str(self._root))
            # A group, and not a session, of its own: Linux ignores niceness between sessions.
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0
            )
            self._asked, self._length = 0, 0
        process = self._process
        assert process.stdin and process.stdout
        process.stdin.write(b".")
        self._asked += 1
        while True:
            try:
                # The length is kept, as a newer dream may take over between the two reads.
                if not self._length:
                    self._length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                data, self._length = await process.stdout.readexactly(self._length), 0
            except asyncio.IncompleteReadError:
                raise LucidError("its process ended") from None
            asked, kind, value = pickle.loads(data)
            if asked == self._asked and kind == "progress":
                self._tell(value)
            elif asked == self._asked and kind == "failure":
                raise LucidError(value)
            elif asked == self._asked:
                return list(value)
