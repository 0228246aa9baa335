"""A conversation's latest turns, within a budget of characters."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lucid.prompt.parts import SECTION_GAP, Section

Message = dict[str, Any]  # as the OpenAI chat API has them

# Turns leave in batches: each departure changes the prefix that providers cache.
_SHARE_AFTER_TRIMMING = 0.75


def cut_down(text: str, limit: int) -> str:
    """Return the start and the end of a long text, which say what it is and how it went."""
    if len(text) <= limit:
        return text
    gap = f"\n[… cut from {len(text):,} characters …]\n"
    if (room := limit - len(gap)) <= 0:
        return text[:limit]
    tail = room // 3
    return text[: room - tail] + gap + text[len(text) - tail :]


def size_of_messages(messages: Sequence[Message]) -> int:
    """Return the number of characters in the messages, less their roles."""
    values = (value for message in messages for key, value in message.items() if key != "role")
    return sum(len(v if isinstance(v, str) else json.dumps(v, default=str)) for v in values)


@dataclass
class _Turn:
    messages: list[Message]  # the user's, then all that followed it
    pulled: list[Section] = field(default_factory=list)


class Window:
    """The turns that are sent with each model call. The oldest leave when it is full."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.note = ""  # the last checkpoint's, which outlasts the turns
        self._turns: list[_Turn] = []

    def open_turn(self, text: str, pulled: Sequence[Section]) -> None:
        """Begin a turn with the user's text, and the sections that were recalled for it."""
        self._abandon_calls()
        self._turns.append(_Turn([{"role": "user", "content": text}], list(pulled)))

    def add(self, message: Message) -> None:
        """Add the assistant's message or a tool's result to the latest turn."""
        if message["role"] != "tool":
            self._abandon_calls()
        if not self._turns:
            self._turns.append(_Turn([]))
        self._turns[-1].messages.append(message)

    def unanswered_call(self) -> str | None:
        """Return the id of the assistant's first tool call that has no result yet."""
        messages = self._turns[-1].messages if self._turns else []
        answered = set()
        for message in reversed(messages):
            if message["role"] != "tool":
                calls = (call["id"] for call in message.get("tool_calls") or ())
                return next((call for call in calls if call not in answered), None)
            answered.add(message["tool_call_id"])
        return None

    def _abandon_calls(self) -> None:
        """Answer each open call, as endpoints refuse a conversation that moves on from one."""
        while call_id := self.unanswered_call():
            self.add({"role": "tool", "tool_call_id": call_id, "content": "[no result]"})

    def pulled(self) -> list[Section]:
        return [section for turn in self._turns for section in turn.pulled]

    def withdraw(self, gone: set[str]) -> None:
        """Take out what was recalled, where it holds one of these facts or skills."""
        for turn in self._turns:
            turn.pulled = [s for s in turn.pulled if gone.isdisjoint((*s.facts, *s.skills))]

    def messages(self) -> list[Message]:
        """Return the turns that fit. The user's latest is whole, and a call keeps its results."""
        if self._excess() > 0:
            while len(self._turns) > 1 and self._excess(_SHARE_AFTER_TRIMMING) > 0:
                del self._turns[0]
            if self._turns and self._excess() > 0:
                self._shrink(self._turns[0])
        return list(self._rendered())

    def _excess(self, share: float = 1) -> int:
        return size_of_messages(list(self._rendered())) - int(self.budget * share)

    def _shrink(self, turn: _Turn) -> None:
        """Fit a turn that is too large: its early steps go, then its recall, then its results."""
        messages = turn.messages
        first = int(messages[0]["role"] == "user")
        while self._excess(_SHARE_AFTER_TRIMMING) > 0:
            steps = [at for at in range(first, len(messages)) if messages[at]["role"] != "tool"]
            if len(steps) < 2:
                break
            del messages[first : steps[1]]
        while turn.pulled and self._excess() > 0:
            turn.pulled.pop()
        results = [message for message in messages if message["role"] == "tool"]
        excess = self._excess()
        if results and excess > 0:
            room = sum(len(result["content"]) for result in results) - excess
            for result in results:
                result["content"] = cut_down(result["content"], max(room // len(results), 80))

    def _rendered(self) -> Iterator[Message]:
        """Yield the messages, with what each turn recalled ahead of the user's text.

        It goes there as many chat templates allow only one system message. Each piece is shown
        once, with the first turn that needs it.
        """
        shown: set[str] = set()
        note = [f"# Last checkpoint\n{self.note}"] if self.note else []
        for turn in self._turns:
            messages = [dict(message) for message in turn.messages]
            if messages[0]["role"] == "user":
                pieces = [*note, *(s.text for s in turn.pulled if s.text not in shown)]
                shown.update(pieces)
                note = []
                if pieces:
                    memory = f"<memory>\n{SECTION_GAP.join(pieces)}\n</memory>"
                    messages[0]["content"] = memory + SECTION_GAP + messages[0]["content"]
            yield from messages
