"""Keeps the index of conversations current for the app, and draws where a row's facts came from."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from lucid.brain import Brain
from lucid.model import FactEdit, LucidError
from lucid.tui.dreamer import folders_of
from lucid.tui.jobs import python_command
from lucid.tui.paint import BLANK, Block, hint, rule, safe

if TYPE_CHECKING:
    from subprocess import Popen

    from lucid.conversations.service import Conversations, Origin
    from lucid.tui.shell import Shell

_SECONDS_BETWEEN_LOOKS = 15  # an agent saves its turn some time after it has written its memory
_LINGER = 0.05  # before a row is traced, so that a held key does not wait for it
_MOST_EDITS = 8
_LONGEST_QUOTE = 240


class Traced(NamedTuple):
    """An edit of a fact, and the conversation that made it."""

    edit: FactEdit
    origin: "Origin"

    @property
    def deed(self) -> str:
        before, after, _ = self.edit
        return "Taught" if before is None else "Changed" if after else "Removed"


class Origins:
    """Transcripts are read in a second process, so that a gigabyte of them slows no key."""

    def __init__(self, shell: "Shell", brain: Brain, changed: Callable[[], None]) -> None:
        """`changed` is called when `blocks` or the index has something new."""
        self._shell, self._brain, self._changed = shell, brain, changed
        self.is_reading = True  # until the first look has ended, and while the process runs
        self.problem = ""  # why the last look failed
        self._subject: object = None
        self._edits: Callable[[], Sequence[FactEdit]] = tuple
        self.traced: list[Traced] = []  # of the row under the cursor
        self._wanted = threading.Event()
        self._is_closed = self._has_any = False
        self._process: Popen[bytes] | None = None

    @cached_property
    def conversations(self) -> "Conversations":
        from lucid.conversations.service import Conversations

        return Conversations(self._brain.workspace)

    def start(self) -> None:
        threading.Thread(target=self._keep_current, daemon=True).start()

    def look_again(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._is_closed = True
        self._wanted.set()
        if self._process:
            self._process.kill()

    def _keep_current(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        command = python_command(update_index, *folders_of(self._brain))
        while not self._is_closed:
            self._wanted.clear()
            with suppress(LucidError, OSError):  # a brain that cannot be read says so elsewhere
                if not self._has_any and self.conversations.count():  # what an earlier run read
                    self._has_any = True
                    self._shell.call_later(self._indexed)
                if self.conversations.is_behind() and not self._is_closed:
                    self.is_reading = True
                    self._process = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE)
                    complaint = self._process.communicate()[1].decode(errors="replace")
                    self.problem = complaint.strip().rpartition("\n")[2]
                self._has_any = self.conversations.count() > 0
            if self.is_reading and not self._is_closed:
                self.is_reading = False
                self._shell.call_later(self._indexed)
            self._wanted.wait(_SECONDS_BETWEEN_LOOKS)

    def _indexed(self) -> None:
        if not self._is_closed:
            self.follow(self._subject, self._edits)
            for dialog in self._shell.dialogs:
                if dialog.follows_conversations:
                    dialog.catch_up()

    def follow(self, subject: object, edits: Callable[[], Sequence[FactEdit]]) -> None:
        """Trace the edits of the row under the cursor. `edits` is called in a worker."""

        def deliver(traced: list[Traced]) -> None:
            if self._subject == subject and traced != self.traced:
                self.traced = traced
                self._changed()

        if subject != self._subject:
            self.traced = []
        self._subject, self._edits = subject, edits
        if self._has_any:
            jobs = self._shell.jobs
            jobs.read("origins", self.trace, deliver, lambda _: deliver([]), _LINGER)

    def trace(self) -> list[Traced]:
        """Return the edits of the row under the cursor that a conversation accounts for."""
        edits = self._edits()[:_MOST_EDITS]
        origins = ((edit, self.conversations.trace(edit.before, edit.after)) for edit in edits)
        return [Traced(edit, origin) for edit, origin in origins if origin]

    def blocks(self) -> Iterator[Block]:
        """Yield when, where and after which words each traced edit was made, once for each turn."""
        if not self.traced:
            return
        from lucid.conversations.turns import excerpt, heading

        for each in {(t.origin.session, t.origin.said): t for t in self.traced}.values():
            origin = each.origin
            assert origin.write
            yield from (BLANK, rule(f"{each.deed} in a conversation"))
            if len(self.traced) > 1:
                yield safe(excerpt(each.edit.fact.text, "", _LONGEST_QUOTE // 4), "muted")
            yield safe(heading(origin.write))
            yield safe(origin.write.session, "muted")
            if origin.said:
                yield safe(f"“{excerpt(origin.said, '', _LONGEST_QUOTE)}”", "accent")
            else:
                yield Text("No words of yours came before it.", "muted")
        yield hint("w", "read the conversation")


def update_index() -> None:
    """Index the conversations of the brain that `sys.argv` names. This is the second process."""
    from lucid.conversations.service import Conversations

    os.nice(10)
    try:
        Conversations(Brain(*map(Path, sys.argv[1:])).workspace).update()
    except (LucidError, OSError) as error:
        sys.exit(str(error))
