"""Who would newly see a fact after a change. Private text leaves its store only by consent."""

from collections.abc import Iterator
from dataclasses import replace

from lucid.changes.diff import fact_edits, file_edits
from lucid.model import Author, Change, Fact, Settings, Snapshot
from lucid.storage.audience import audience_of, people_gained, readers_gained
from lucid.text.credentials import secrets_in_fact
from lucid.text.words import fold, words

# A shorter private text, such as "Vegetarian", turns up inside other texts by chance.
_SHORTEST_QUOTE = 16


def private_leak(
    happened: Change, before: Snapshot, settings: Settings, author: Author
) -> str | None:
    """Return a sentence that says which private fact the change would put in the clear, if any.

    An agent is judged only by the stores that it reads, or else a refusal would confirm its guess
    at a private fact.
    """
    private = [
        fact
        for store in before.stores.values()
        if store.spec.private and not store.problem
        for fact in store.facts
    ]
    if author.agent and author.name in settings.harnesses:
        reads = settings.harnesses[author.name].reads
        touched = {edit.fact.id for edit in fact_edits(happened)}
        private = [fact for fact in private if fact.store in reads or fact.id in touched]
    for fact, place in _exposed(private, happened, before) if private else ():
        return f"private fact {fact.id} would be written to {place} in the clear"
    return None


def project_leak(happened: Change, settings: Settings) -> str | None:
    """Return a sentence that says which fact the change would show to other projects or a team."""
    for edit in fact_edits(happened):
        old, new = edit.before, edit.after
        if not (old and new and old.store in settings.stores) or settings.stores[new.store].private:
            continue
        source, target = settings.stores[old.store], settings.stores[new.store]
        if audience_of(new, settings).reaches_beyond(audience_of(old, settings)):
            return (
                f"fact {old.id} is one project's, and in {target.label} other projects would get it"
            )
        if people := people_gained(source, target):
            if not target.location:  # Lucid itself serves such a store.
                people = " and ".join(readers_gained(old, new, settings))
            return (
                f"fact {old.id} is in {source.label}, and in {target.label} {people} would get it"
            )
    return None


def not_replayed(happened: Change, replayed: Change, before: Snapshot) -> Change:
    """Return what happened, less the text that an undo or a merge found in the clear already."""
    plain = {
        edit.after.text
        for edit in fact_edits(replayed)
        if edit.after and not before.is_private(edit.after)
    }
    return tuple(e for e in fact_edits(happened) if e.after and e.after.text not in plain)


def new_readers(fact: Fact, store: str, settings: Settings) -> list[str]:
    """Return who would get the fact in `store` and does not get it now."""
    return readers_gained(fact, replace(fact, store=store), settings)


def audience_notes(happened: Change, before: Snapshot, settings: Settings) -> Iterator[str]:
    """Yield a note for each move between stores that shows facts to more readers."""
    gained: dict[tuple[str, str], set[str]] = {}
    edits = fact_edits(happened)
    # A fact that enters or leaves a private store takes a new id, so it is known by its text.
    removed = {edit.fact.text: edit.fact for edit in edits if edit.after is None}
    for edit in edits:
        earlier, new = edit.before, edit.after
        old = earlier or (new and removed.get(new.text))
        if old and new and old.store != new.store:
            readers = new_readers(old, new.store, settings)
            gained.setdefault((old.store, new.store), set()).update(readers)
    for (source, target), names in gained.items():
        moved = (
            f"What moved from {settings.stores[source].label} to {settings.stores[target].label}"
        )
        if source not in before.plain_stores and target in before.plain_stores:
            yield f"{moved} is no longer encrypted."
        if names:
            yield f"{moved} is now shown to {', '.join(sorted(names))} too."


def erasure_notes(happened: Change, committed: Snapshot) -> Iterator[str]:
    """Yield a note for each credential that the change takes away and that git still holds."""
    edits = fact_edits(happened)
    private = {e.after.text: e.after for e in edits if e.after and committed.is_private(e.after)}
    for edit in edits:
        old, new = edit.before, edit.after
        in_git = old and committed.by_id.get(old.id)
        if not in_git or committed.is_private(in_git) or (new and new.text == in_git.text):
            continue
        if secrets_in_fact(in_git, committed.marks):
            kept = private.get(in_git.text)
            command = f"lucid forget {kept.id} --plain" if kept else f"lucid forget {in_git.id}"
            yield f"History still holds the credential: change it, and run `{command}`."


def _exposed(private: list[Fact], change: Change, before: Snapshot) -> Iterator[tuple[Fact, str]]:
    """Yield each private fact whose text the change lets out, with the store or file it reaches."""
    by_id = {fact.id: fact for fact in private}
    written = []
    cut = []
    for edit in fact_edits(change):
        old, new = edit.before, edit.after
        if new and not before.is_private(new):
            if old and old.id in by_id:
                yield old, new.store
            written.append((new.store, _flat(old.text if old else ""), _flat(new.text)))
            # A topic goes into the metadata and the commit message.
            written.append((new.store, _flat(old.topic if old else ""), _flat(new.topic)))
        elif old and old.id in by_id and (new is None or new.text != old.text):
            cut.append(old)
    moved = {edit.before for edit in file_edits(change)}
    for file_edit in file_edits(change):
        was, now = file_edit.before, file_edit.after
        if now and now not in moved:
            written.append((file_edit.path, _flat(was.text() if was else ""), _flat(now.text())))

    quotes = [(fact, _flat(fact.text)) for fact in private]
    for place, old_text, new_text in written:
        for fact, quote in quotes:
            if _quotes(new_text, quote) and not _quotes(old_text, quote):
                yield fact, place
        # A merge or a split rewords what it takes, so there any word that crosses over counts.
        for fact in cut:
            if set(words(fact.text)) & (set(words(new_text)) - set(words(old_text))):
                yield fact, place


def _flat(text: str) -> str:
    return " ".join(fold(text).split()).rstrip(".!。")


def _quotes(text: str, quote: str) -> bool:
    return quote in text if len(quote) >= _SHORTEST_QUOTE else bool(quote) and quote == text
