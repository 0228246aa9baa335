"""What an edit of a note does to the lines that sum it up: its index line and its description."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from lucid.model import Fact, FactEdit
from lucid.storage.formats.base import NOTE_SEPARATOR

if TYPE_CHECKING:
    from lucid.storage.formats.topic import Topic

INDEX_LINE, DESCRIPTION = "index line", "description"


class Summary(NamedTuple):
    """A line that sums a note up, before and after an edit."""

    name: str  # INDEX_LINE or DESCRIPTION
    old: str
    new: str


def _topic(fact: Fact | None) -> "Topic | None":
    if fact is None or NOTE_SEPARATOR not in fact.form:
        return None
    from lucid.storage.formats.topic import Topic  # its patterns are slow to compile

    return Topic.read(fact)


def _topics(edit: FactEdit) -> "tuple[Topic, Topic] | None":
    """Return the note before and after an edit that rewords it where it is."""
    old, new = edit.before, edit.after
    if not old or not new or old.store != new.store or old.text == new.text:
        return None
    was, now = _topic(old), _topic(new)
    return (was, now or was._replace(file=was.file._replace(body=new.text))) if was else None


def file_of(fact: Fact) -> str:
    """Return the name of a note's file, and "" for any other fact."""
    topic = _topic(fact)
    return topic.file.name if topic else ""


def foreseen(edit: FactEdit) -> FactEdit:
    """Return an edit that is yet to be made, with the summaries that the writer will give it."""
    topics = _topics(edit)
    if not topics or not edit.after:
        return edit
    was, now = topics
    return edit._replace(after=replace(edit.after, form=was.edited(now, edit.after.text).form))


def index_size(fact: Fact) -> int:
    """Return the characters that a fact has, or will be given, in the index of a store of notes."""
    from lucid.storage.formats.memory_index import new_row
    from lucid.storage.formats.topic_file import TopicFile

    topic = _topic(fact)
    return len(topic.entry if topic else new_row(TopicFile.new(fact.text, fact.kind, ())))


def changed_summaries(edit: FactEdit) -> Iterator[Summary]:
    """Yield the summaries that differ between the two sides of an edit."""
    if topics := _topics(edit):
        was, now = topics
        summaries = (
            Summary(INDEX_LINE, *(t.entry.strip().removeprefix("- ") for t in topics)),
            Summary(DESCRIPTION, was.file.description, now.file.description),
        )
        yield from (summary for summary in summaries if summary.old != summary.new)


def doubted_summaries(edit: FactEdit) -> Iterator[Summary]:
    """Yield the summaries that stay, in whole or in part, and may no longer be true."""
    topics = _topics(edit)
    if not topics:
        return
    from lucid.storage.formats.memory_index import bare_hook, title_in
    from lucid.storage.formats.summaries import may_be_outdated

    was, now = topics

    def is_doubted(old: str, new: str) -> bool:
        return bool(old) and old == new and may_be_outdated(old, was.file.text, now.file.text)

    if any(is_doubted(part(was.entry), part(now.entry)) for part in (title_in, bare_hook)):
        line = now.entry.strip().removeprefix("- ")
        yield Summary(INDEX_LINE, line, line)
    if is_doubted(was.file.description, now.file.description):
        yield Summary(DESCRIPTION, was.file.description, now.file.description)
