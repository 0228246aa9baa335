"""Who would newly see a fact after a change. Private text leaves its store only by consent."""

from collections.abc import Iterator

from lucid.changes.diff import fact_edits, file_edits
from lucid.changes.guards import ConsentError
from lucid.model import Author, Change, Fact, LucidError, Settings, Snapshot
from lucid.text.words import fold, words

# A shorter private text, such as "Vegetarian", turns up inside other texts by chance.
_SHORTEST_QUOTE = 16


def check_stays_private(
    happened: Change, before: Snapshot, settings: Settings, author: Author, confirmed: bool
) -> None:
    """Raise ConsentError if the change puts private text in the clear and nobody agreed to it.

    An agent cannot agree. It is judged only by the stores that it reads, or else the refusal would
    confirm its guess at a private fact.
    """
    private = [fact for fact in before.facts if before.is_private(fact)]
    if author.agent and author.name in settings.harnesses:
        reads = settings.harnesses[author.name].reads
        touched = {edit.fact.id for edit in fact_edits(happened)}
        private = [fact for fact in private if fact.store in reads or fact.id in touched]
    if not private or (confirmed and not author.agent):
        return
    for fact, place in _exposed(private, happened, before):
        message = f"private fact {fact.id} would be written to {place} in the clear"
        if author.agent:
            raise LucidError(f"{message}, which only the person can do")
        raise ConsentError(f"{message}, where harnesses read it and git keeps it")


def not_replayed(happened: Change, replayed: Change, before: Snapshot) -> Change:
    """Return what happened, less the text that an undo or a merge found in the clear already."""
    plain = {
        edit.after.text
        for edit in fact_edits(replayed)
        if edit.after and not before.is_private(edit.after)
    }
    return tuple(e for e in fact_edits(happened) if e.after and e.after.text not in plain)


def new_readers(source: str, target: str, settings: Settings) -> list[str]:
    """Return the names of the harnesses that read the store `target` and not `source`."""
    harnesses = settings.harnesses.values()
    return sorted(h.name for h in harnesses if target in h.reads and source not in h.reads)


def audience_notes(happened: Change, before: Snapshot, settings: Settings) -> Iterator[str]:
    """Yield a note for each move between stores that shows facts to more readers."""
    moves = {(old.store, new.store) for old, new, _ in fact_edits(happened) if old and new}
    for source, target in sorted(moves):
        if source not in before.plain_stores and target in before.plain_stores:
            yield f"What moved from {source} to {target} is no longer encrypted."
        if readers := new_readers(source, target, settings):
            yield f"What moved from {source} to {target} is now shown to {', '.join(readers)} too."


def _exposed(private: list[Fact], change: Change, before: Snapshot) -> Iterator[tuple[Fact, str]]:
    """Yield each private fact whose text the change lets out, with the store or file it reaches."""
    by_id = {fact.id: fact for fact in private}
    written = []
    cut = []
    for old, new, _ in fact_edits(change):
        if new and not before.is_private(new):
            if old and old.id in by_id:
                yield old, new.store
            written.append((new.store, _flat(old.text if old else ""), _flat(new.text)))
        elif old and old.id in by_id and (new is None or new.text != old.text):
            cut.append(old)
    moved = {edit.before for edit in file_edits(change)}
    for path, was, now in file_edits(change):
        if now and now not in moved:
            written.append((path, _flat(was.text() if was else ""), _flat(now.text())))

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
