"""Runs reads and writes off the screen's thread. A failure becomes a message, never a crash."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from lucid.model import LucidError
from lucid.storage.disk import describe_failure

if TYPE_CHECKING:  # the dream process uses `explained`, and has no need of Textual
    from textual.app import App

Result = TypeVar("Result")
Failed = Callable[[LucidError], None]
_PATIENCE = 3.0  # seconds for which keys wait behind a write


def explained(error: Exception) -> LucidError:
    """Return any failure as an error with a one-line message."""
    if isinstance(error, LucidError):
        return error
    if isinstance(error, OSError):
        return LucidError(describe_failure(error))
    return LucidError(f"unexpected {type(error).__name__}: {error}")


def python_command(function: Callable[[], None], *arguments: object) -> list[str]:
    """Return the command that runs a function in a new process. It finds these in `sys.argv`."""
    program = f"from {function.__module__} import {function.__name__} as main; main()"
    return [sys.executable, "-P", "-c", program, *map(str, arguments)]


@asynccontextmanager
async def child_process(command: list[str]) -> AsyncIterator[asyncio.subprocess.Process]:
    """Run a command for as long as the block. Its output is piped, and cancelling kills it."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *command, stdin=nowhere, stdout=pipe, stderr=nowhere, process_group=0
    )
    try:
        yield process
    except asyncio.CancelledError:
        if process.returncode is None:
            process.kill()
        raise
    finally:
        await process.wait()


class Jobs:
    def __init__(self, app: "App[Any]", failed: Failed) -> None:
        self._app, self._failed = app, failed
        self._writer = ThreadPoolExecutor(1, "write")
        self._readers = ThreadPoolExecutor(3, "read")
        self._holds: dict[asyncio.Event, float] = {}  # each with the time at which keys go on
        self._writes = 0

    @property
    def writing(self) -> bool:
        return self._writes > 0

    def read(
        self,
        name: str,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
        delay: float = 0,
        holds_keys: bool = False,
    ) -> None:
        """Run `work` in a thread after `delay`, and pass its result to `done`.

        Of the reads with one name, only the newest is delivered. With `holds_keys`, keys wait
        for it as they do for a write.
        """
        finished = self._hold() if holds_keys else asyncio.Event()

        async def run() -> None:
            try:
                await asyncio.sleep(delay)
                deliver = await self._outcome(self._readers, work, done, failed)
                deliver()
            finally:
                finished.set()

        self.newest(name, run)

    def write(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
    ) -> None:
        """Run `work` in a thread, after all earlier writes. Keys wait for it."""
        finished = self._hold()
        self._writes += 1

        async def run() -> None:
            deliver = await self._outcome(self._writer, work, done, failed)
            self._writes -= 1
            deliver()
            finished.set()

        self._app.run_worker(run(), "write", "write")

    def newest(self, name: str, run: Callable[[], Coroutine[None, None, Any]]) -> None:
        """Start a task, and cancel the last one of that name."""
        self._app.run_worker(run, name, name, exclusive=True)

    def _hold(self) -> asyncio.Event:
        finished = asyncio.Event()
        self._holds[finished] = monotonic() + _PATIENCE
        return finished

    async def catch_up(self) -> None:
        """Let a key that is typed ahead meet the result of the last, unless that is stuck."""
        while self._holds:
            finished, deadline = self._holds.popitem()
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), deadline - monotonic())

    async def _outcome(
        self,
        threads: ThreadPoolExecutor,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Failed | None,
    ) -> Callable[[], None]:
        try:
            return partial(done, await asyncio.get_running_loop().run_in_executor(threads, work))
        except Exception as error:
            return partial(failed or self._failed, explained(error))

    def close(self) -> None:
        """Drop the reads that wait. A write that was asked for is still carried out."""
        self._readers.shutdown(wait=False, cancel_futures=True)
        self._writer.shutdown(wait=False)
