"""A person's search of all that agents are told: facts, passages and topic files' paragraphs."""

from typing import NamedTuple

from lucid.model import Fact, today
from lucid.search.engine import SearchEngine
from lucid.search.notes import tell
from lucid.search.query import DATE_KEYS, FIELDS, split_filters
from lucid.storage.passages import is_passage
from lucid.workspace.contents import Contents

# Embedding a year of daily notes would take minutes, so of many passages only those that share
# words with the query are ranked with the facts.
_MOST_PASSAGES_BY_MEANING = 100
_PASSAGES_BY_WORDS = 30


class Hit(NamedTuple):
    entry: Fact
    paragraph: Fact | None = None  # the one that fits best, where the entry is a whole file


def search_everything(
    engine: SearchEngine, contents: Contents, query: str, limit: int
) -> list[Hit]:
    """Return the entries that fit the query, best first."""
    by_words = SearchEngine(engine.root, by_meaning=False)
    by_file = [contents.entries(file) for file in contents.documents.values()]
    searched = [entry for entries in by_file for entry in contents.searchable(entries)]
    passages = list(filter(is_passage, searched))
    if len(passages) > _MOST_PASSAGES_BY_MEANING:
        near = by_words.facts(query, passages, today(), max(limit, _PASSAGES_BY_WORDS))
        searched = [*(entry for entry in searched if not is_passage(entry)), *near]
        tell(f"{len(passages):,} passages of notes were searched by their words, not by meaning.")
    found = engine.search(query, contents.snapshot, searched, None, today(), limit)
    words = split_filters(query, (*FIELDS, *DATE_KEYS)).text
    hits = []
    for entry in (contents.snapshot.by_id.get(each.id, each) for each in found):
        best = by_words.facts(words, list(contents.paragraphs(entry)), today(), 1) if words else []
        hits.append(Hit(entry, *best))
    return hits
