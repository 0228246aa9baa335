"""`Session`, the working memory of one conversation in a chat loop."""

import json
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, Self

from lucid.agent.api import Agent
from lucid.agent.limits import check_size
from lucid.agent.policy import Receipt
from lucid.model import HIDDEN, LucidError, today
from lucid.prompt.parts import SECTION_GAP
from lucid.sessions.extraction import durable_facts
from lucid.sessions.memory_block import MemoryBlock
from lucid.sessions.summary import Extractor, keep_episode, keep_facts, recover_sessions
from lucid.sessions.transcript import EntryRole, SessionLog, TranscriptEntry, TranscriptHeader
from lucid.sessions.window import Message, Window, cut_down, size_of_messages
from lucid.text.secrets import find_secrets, replace_secrets

Summariser = Callable[[str], str]

_RULES_HEADING = (
    "# Constraints from this conversation\nWhere two of these disagree, the later holds."
)


class Session:
    """One conversation. Tell it what was said, and ask it for the messages of each model call.

    Get one from `Brain.session`, which explains its options. All sizes are in characters.

    Attributes:
        id: The name that its commits and facts carry.
        agent: The `Agent` through which it reads and writes.
        rules: The constraints of this conversation alone. You may change the list.
        receipts: What became of each fact that it extracted, and of its episode.
    """

    def __init__(
        self,
        agent: Agent,
        task: str,
        system: str,
        window: int,
        tool_limit: int,
        summarise: Summariser | None,
        extract: Extractor | None,
        parent: "Session | None" = None,
    ) -> None:
        if window < 1 or tool_limit < 1:
            raise LucidError("a session's window and tool_limit are at least 1 character")
        check_size(task, system)
        self.id = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}"
        self.agent = agent.in_session(self.id)
        self.rules: list[str] = []
        self.receipts: list[Receipt] = []
        self._system, self._parent, self._closed = system, parent, False
        self._tool_limit, self._summarise, self._extract = tool_limit, summarise, extract
        if parent is None:
            recover_sessions(agent.writer, agent.source, {agent.name: extract} if extract else {})
        self._block, self._window = MemoryBlock(self.agent, task), Window(window)
        header = TranscriptHeader(agent.name, self.id, extract is not None)
        recoverable = parent is None and agent.harness.writes != "none"
        local = agent.writer.workspace.local
        self._transcript = SessionLog.start(local, header) if recoverable else SessionLog(header)
        if task:
            self._record("task", task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            self.close()
        except LucidError:
            if failure is None:  # otherwise the first error is the one to report
                raise

    def user(self, text: str) -> None:
        """Begin a turn with what the user said, and pull in the facts and skills that fit it.

        Raises:
            LucidError: The session is closed, or the text is over 4 MB.
        """
        self._record("user", text)
        if self._parent is None:
            stated = (fact.text for fact in durable_facts([text]) if fact.kind == "constraint")
            for rule in stated:
                self.rules[:] = [*(r for r in self.rules if r != rule), rule]
        window = self._window
        window.withdraw(self._block.keep_true())
        window.open_turn(text, self._block.pull(text, window.budget // 2, window.pulled()))

    def assistant(self, reply: str | Mapping[str, Any]) -> None:
        """Add the model's reply: its text, or its whole message with any `tool_calls`.

        Raises:
            LucidError: The session is closed, or the text is over 4 MB.
        """
        if not isinstance(reply, str | Mapping):
            raise LucidError(f"a reply is text or a dict, not a {type(reply).__name__}")
        message = {"content": reply} if isinstance(reply, str) else dict(reply)
        content = message.get("content")
        self._record("assistant", content if isinstance(content, str) else "")
        self._window.add({**message, "role": "assistant"})

    def tool(self, result: object, call_id: str | None = None) -> str:
        """Add a tool's result, cut down to the session's `tool_limit`.

        Args:
            result: Text, bytes, or anything else, which is written as JSON.
            call_id: The call that it answers; by default the first that has no result.

        Returns:
            The result as the model will see it.

        Raises:
            LucidError: The session is closed.
        """
        self._check_open()
        text = _as_text(result)
        if len(text) > self._tool_limit and self._summarise:
            text = self._summarise(text) or text
        text = cut_down(text, self._tool_limit)
        call_id = call_id or self._window.unanswered_call()
        if call_id:
            self._window.add({"role": "tool", "tool_call_id": call_id, "content": text})
        else:  # endpoints refuse a tool message that answers no call
            self._window.add({"role": "user", "content": f"<tool_result>\n{text}\n</tool_result>"})
        return text

    def messages(self) -> list[Message]:
        """Return what to send now: the constraints, instructions and memory, then the turns."""
        self._window.withdraw(self._block.keep_true())
        rules = "".join(f"\n- {rule}" for rule in self._all_rules())
        parts = (
            *(section.text for section in self._block.constraints),
            rules and _RULES_HEADING + rules,
            self._system,
            *(section.text for section in self._block.sections),
        )
        system = SECTION_GAP.join(filter(None, parts))
        return [{"role": "system", "content": system}, *self._window.messages()]

    @property
    def size(self) -> int:
        """Return the number of characters in `messages()`."""
        return size_of_messages(self.messages())

    def refresh(self) -> None:
        """Take in new facts and skills now, at the cost of the provider's cache."""
        self._window.withdraw(self._block.keep_true())
        self._block.rebuild()

    def checkpoint(self, note: str = "") -> list[Receipt]:
        """Extract and commit the durable facts so far, and return a receipt for each.

        Args:
            note: The state of the task. It stays in the messages after its turn has left.

        Raises:
            LucidError: The session is closed, or the text is over 4 MB.
        """
        self._check_open()
        receipts = self._keep_facts()
        self._record("checkpoint", note)
        self._window.note = cut_down(note, self._window.budget // 4) or self._window.note
        return receipts

    def child(
        self,
        task: str = "",
        *,
        system: str = "",
        window: int | None = None,
        tool_limit: int | None = None,
        summarise: Summariser | Literal["inherit"] | None = "inherit",
        extract: Extractor | None = None,
    ) -> "Session":
        """Return a session for a subtask, with this one's access and rules and none of its turns.

        Its prompts come from an agent and not from the user, so it leaves no episode, and by
        default extracts nothing. The options are those of `Brain.session`; `window`, `tool_limit`
        and `summarise` are this session's unless they are given.
        """
        return Session(
            self.agent,
            task,
            system,
            self._window.budget if window is None else window,
            self._tool_limit if tool_limit is None else tool_limit,
            self._summarise if summarise == "inherit" else summarise,
            extract,
            parent=self,
        )

    def close(self, episode: str = "") -> None:
        """Extract the durable facts, and write the episode. A second call does nothing.

        Args:
            episode: The text of the episode, in place of the one that Lucid would write.

        Raises:
            LucidError: The brain cannot be written. A later session will finish the work.
        """
        if self._closed:
            return
        self._closed = True
        try:
            self._keep_facts()
            if self._parent is None:
                self.receipts += keep_episode(self.agent, self._transcript.entries, episode)
            self._transcript.discard()
        finally:
            self._transcript.release()

    def _all_rules(self) -> list[str]:
        return [*(self._parent._all_rules() if self._parent else ()), *self.rules]

    def _keep_facts(self) -> list[Receipt]:
        entries, extract = self._transcript.entries, self._extract
        receipts = keep_facts(self.agent, entries, extract) if extract else []
        self.receipts += receipts
        return receipts

    def _check_open(self) -> None:
        if self._closed:
            raise LucidError("the session is closed")

    def _record(self, role: EntryRole, text: str) -> None:
        self._check_open()
        check_size(text)
        text = text.encode("utf-8", "replace").decode()  # half an emoji must not cost the episode
        text = replace_secrets(text, find_secrets(text), HIDDEN)
        specs = self.agent.writer.workspace.settings.stores
        private = self.agent.private_store
        encrypt = bool(private) or any(specs[name].private for name in self._block.harness.reads)
        self._transcript.append(TranscriptEntry(role, text, today(), private), encrypt)


def _as_text(result: object) -> str:
    if isinstance(result, bytes):
        return result.decode(errors="replace")
    if isinstance(result, str):
        return result
    return json.dumps(result, ensure_ascii=False, default=str)
