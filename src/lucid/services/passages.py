"""Edits the text that is no fact: a code block, a persona, a paragraph of a topic file."""

from collections import Counter

from lucid.model import (
    Author,
    Blob,
    Change,
    Fact,
    FileEdit,
    LucidError,
    Reshape,
    Settings,
    Snapshot,
    Store,
)
from lucid.services.facts import FactService
from lucid.storage.disk import encode, unix_newlines
from lucid.storage.folder import is_brain_file
from lucid.storage.formats.base import format_of
from lucid.storage.passages import (
    PARAGRAPH,
    owner_id,
    passages_in,
    rewriting,
    rewritten_file,
    with_lines_replaced,
)
from lucid.text.credentials import secrets_in
from lucid.workspace.contents import Contents
from lucid.write.exposure import private_leak
from lucid.write.policy import Intent
from lucid.write.validation import ConsentError, secret_in_text
from lucid.write.writer import Outcome, Writer


def has_history(contents: Contents, entry: Fact) -> bool:
    """Return whether the entry's file is in the brain's git, so that Lucid may write it."""
    return entry.store in contents.snapshot.stores or is_brain_file(entry.store)


def with_paragraph(contents: Contents, paragraph: Fact, text: str) -> tuple[Fact, str]:
    """Return the fact that a paragraph is part of, and its whole text with that one rewritten."""
    owner = contents.snapshot.by_id[owner_id(paragraph)]
    line = contents.paragraphs(owner)[paragraph]
    return owner, with_lines_replaced(owner.text, line, paragraph.text, text)


def edit_passage(
    writer: Writer, contents: Contents, passage: Fact, text: str, confirmed: bool = False
) -> Outcome:
    """Give a passage or a paragraph another text, as one commit. An empty text removes it.

    Raise LucidError if it has changed since `contents` was read, or its file has no history.
    """
    text = unix_newlines(text).rstrip().lstrip("\n")
    encode(text)
    if passage.kind == PARAGRAPH:
        owner, whole = with_paragraph(contents, passage, text)
        return FactService(writer).edit(owner, whole, confirmed=confirmed)
    location = contents.locate(passage)
    if not has_history(contents, passage):
        raise LucidError(
            f"{location.file} is not in the brain's history, so Lucid does not write it: "
            "open it in your editor"
        )

    def plan(snapshot: Snapshot) -> Change:
        _check_credentials(passage.text, text, snapshot, confirmed)
        if store := snapshot.stores.get(passage.store):
            change = rewriting(store, passage, text)
            _check_same_facts(store, change)
            if not confirmed:
                _check_stays_private(passage, text, snapshot, writer.workspace.settings)
            return change
        blob = snapshot.files.get(passage.store)
        position = passages_in(passage.store, blob.read()).get(passage) if blob else None
        if blob is None or position is None:
            raise LucidError("someone changed this passage meanwhile")
        data = rewritten_file(blob.read(), position, passage.text, text)
        return (FileEdit(passage.store, blob, Blob.of(data, blob.executable)),)

    summary = f"{'Edit' if text else 'Remove'} a passage in {location.path.name}"
    return writer.write(plan, Intent("edit", confirmed=confirmed, summary=summary))


def _check_credentials(old: str, new: str, snapshot: Snapshot, confirmed: bool) -> None:
    if found := secrets_in(new, snapshot.marks):
        raise secret_in_text(found[0].what)
    if not new and secrets_in(old, snapshot.marks) and not confirmed:
        raise ConsentError(
            "the passage holds a credential, so git has no copy and removing it cannot be undone"
        )


def _check_stays_private(passage: Fact, text: str, snapshot: Snapshot, settings: Settings) -> None:
    """Ask before a private fact is quoted. The writer looks for that only in facts and files."""
    as_file = FileEdit(passage.store, Blob.of(encode(passage.text)), Blob.of(encode(text)))
    if leak := private_leak((as_file,), snapshot, settings, Author("")):
        raise ConsentError(f"{leak}, where harnesses read it and git keeps it")


def _check_same_facts(store: Store, change: Change) -> None:
    """Refuse a text that would make or swallow a fact, as a code block with no end does."""
    (reshape,) = (operation for operation in change if isinstance(operation, Reshape))
    entries = format_of(store.spec).parse(store.spec, reshape.after)
    if Counter(entry.text for entry in entries) != Counter(fact.text for fact in store.facts):
        raise LucidError(
            "nothing was written: that text would change the facts around it; close each code "
            "block, and add a bullet or a paragraph as a fact"
        )
