"""Reads the other memories on this machine in a second process, so that thirty slow no key."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from lucid.tui.jobs import child_process, explained, python_command

if TYPE_CHECKING:
    from lucid.tui.live import LiveBrain
    from lucid.upkeep.memories import Glance

_FRESH_SECONDS = 120


class OtherMemories:
    def __init__(self, live: LiveBrain, changed: Callable[[], None]) -> None:
        """`changed` is called when the list is known, and as each memory has been read."""
        self._live, self._changed = live, changed
        self.glances: list[Glance] = []
        self._fresh_until = 0.0

    def refresh(self, at_once: bool = False) -> None:
        """List and read the memories again, unless that was done a moment ago."""
        if at_once or monotonic() > self._fresh_until:
            self._fresh_until = monotonic() + _FRESH_SECONDS
            self._live.shell.jobs.read("memories", self._listed, self._take)

    def _listed(self) -> list[Glance]:
        from lucid.upkeep.memories import Glance, known_memories

        read = {glance.memory: glance for glance in self.glances}
        _, *others = known_memories(self._live.brain.workspace)
        return [read.get(memory, Glance(memory)) for memory in others]

    def _take(self, glances: list[Glance]) -> None:
        self.glances = glances
        self._changed()
        if glances:
            self._live.shell.jobs.newest("glances", self._read_each)

    async def _read_each(self) -> None:
        glances, read = self.glances, 0
        roots = (glance.memory.root for glance in glances)
        async with child_process(python_command(serve, *roots)) as process:
            assert process.stdout
            async for line in process.stdout:
                glances[read] = glances[read]._replace(**json.loads(line))
                read += 1
                self._changed()
        if unread := glances[read:]:
            glances[read:] = (each._replace(problem="its reading was cut short") for each in unread)
            self._changed()


def serve() -> None:
    """Print a line of JSON for each memory that `sys.argv` names. This is the second process."""
    from lucid.upkeep.memories import Glance, KnownMemory, glance

    os.nice(5)
    for root in sys.argv[1:]:
        memory = KnownMemory("", "", Path(root))
        try:
            fields = glance(memory)._asdict()
        except Exception as error:  # one memory must not hide the rest
            fields = Glance(memory, problem=str(explained(error)))._asdict()
        del fields["memory"]
        print(json.dumps(fields), flush=True)
