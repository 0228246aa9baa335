"""Runs of facts in a Markdown file. What stands between two lines can set them apart."""

from lucid.model import Snapshot, Store
from lucid.storage.audience import holds_instructions
from lucid.storage.formats.bullets import Written
from lucid.storage.formats.outline import marker_of
from lucid.text.containment import is_same


def runs_of(snapshot: Snapshot) -> dict[str, str]:
    """Return, by id, the paragraph, block or label that opens the run which each fact is in.

    The same line may be needed twice in one section: after each of two commands, or under each of
    two paragraphs. A fact that only follows its heading, or has none, is left out.
    """
    return {key: run for store in snapshot.stores.values() for key, run in _runs_in(store).items()}


def _runs_in(store: Store) -> dict[str, str]:
    runs = {}
    opener, previous, previous_opens = "", None, False
    for fact in store.facts:
        written = Written.read(fact.form)
        if written is None:
            break
        if previous is None or previous.context != fact.context:
            # In a codebase any heading can be a module's name.
            opener = " / ".join(fact.context) if holds_instructions(store.spec) else ""
        elif written.follows:
            opener = written.follows
        elif previous_opens and not is_same(previous.text, fact.text):
            opener = previous.text
        if opener:
            runs[fact.id] = opener
        is_paragraph = not marker_of(written.source.rpartition("-->\n")[2].lstrip("\n"))
        previous, previous_opens = fact, is_paragraph or fact.words.rstrip("*_").endswith(":")
    return runs
