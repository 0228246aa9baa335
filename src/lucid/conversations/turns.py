"""A turn of a conversation as the index gives it, and the words in which it is shown."""

from datetime import datetime
from typing import Any, NamedTuple

from lucid.conversations.index import readable
from lucid.harnesses.registry import all_adapters

SPEAKERS = {
    "user": "user",
    "agent": "agent",
    "write": "wrote",
    "skill": "skill",
    "prompt": "program",
}


class Message(NamedTuple):
    """A turn of a conversation, with its credentials masked."""

    role: str  # "user", "agent", "write", "skill", or "prompt" where a program began the turn
    text: str
    harness: str
    platform: str | None
    session: str
    date: str | None
    time: str | None  # ISO, with the offset from UTC; None where only the session's day is known
    transcript: str  # the file's path
    file: str | None  # the one that a write changed
    id: int  # of this message in the index


def message_of(row: Any) -> Message:
    """Return the message in a row of the index."""
    when = row["time"] or row["started"]
    moment = datetime.fromtimestamp(when).astimezone() if when else None
    text = row["text"]
    if row["kind"] == "write":
        is_piece = row["how"] == "entry" and row["old"]
        sides = (("-", f"…{row['old']}…" if is_piece else row["old"]), ("+", row["new"]))
        lines = (f"{sign} {line}" for sign, side in sides for line in side.splitlines() if line)
        text = readable("\n".join(lines))
    return Message(
        role=row["kind"],
        text=text,
        harness=row["harness"],
        platform=row["platform"] or None,
        session=row["session"],
        date=moment.date().isoformat() if moment else None,
        time=moment.isoformat(timespec="seconds") if moment and row["time"] else None,
        transcript=row["path"],
        file=row["file"] or None,
        id=row["id"],
    )


def heading(message: Message) -> str:
    """Return when and where it was said, as in "2027-01-02 15:30 · Toy · telegram"."""
    when = message.time[:16].replace("T", " ") if message.time else message.date
    title = next((a.title for a in all_adapters() if a.name == message.harness), message.harness)
    return " · ".join(filter(None, (when, title, message.platform)))


def excerpt(text: str, query: str, length: int) -> str:
    """Return about `length` characters of the text on one line, around the query's first word."""
    text = " ".join(text.split())
    found = max(text.lower().find(sought) for sought in (query.lower(), *query.lower().split()[:1]))
    start = max(0, min(found - length // 4, len(text) - length))
    return "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))
