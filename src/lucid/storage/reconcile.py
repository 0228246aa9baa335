"""Recognising facts that another program added, moved or reworded since an earlier snapshot."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lucid.model import Fact, Store, fresh_id
from lucid.storage.formats.base import Entry, overriding
from lucid.storage.reading import Draft
from lucid.text.words import words

# The share of words in common that makes a rewording. An agent's own edit keeps the fact's place
# and fewer than half of its words, so the place counts for much.
_ALIKE_IN_PLACE = 0.15
_ALIKE_AT_END = 0.3  # where a removal and an unrelated addition look the same as an edit
_ALIKE_ANYWHERE = 0.6
_MOST_PAIRS = 250_000


def reconcile(drafts: Mapping[str, Draft], earlier: Mapping[str, Store]) -> dict[str, Store]:
    taken: set[str] = set()
    slots = {name: _claimed(draft.slots, taken) for name, draft in drafts.items()}
    entries = {name: _entries(draft) for name, draft in drafts.items()}

    def fill(name: str, at: int, was: Fact) -> None:
        text, form, fields = entries[name][at]
        slots[name][at] = replace(
            was, store=name, text=text, form=form, **overriding(fields, was.kind)
        )
        taken.add(was.id)

    def empty(name: str) -> list[int]:
        return [at for at, fact in enumerate(slots[name]) if fact is None]

    public = [store for store in earlier.values() if not store.spec.private]
    lost: defaultdict[str, list[Fact]] = defaultdict(list)
    for store in public:
        for fact in store.facts:
            if fact.id not in taken:
                lost[fact.text].append(fact)
    for same_store in (True, False) if lost else ():
        for name in drafts:
            for at in empty(name):
                for was in lost.get(entries[name][at].text, ()):
                    if was.id not in taken and (was.store == name or not same_store):
                        fill(name, at, was)
                        break
    for store in public:
        if (name := store.spec.name) in drafts and None in slots[name]:
            for at, was in _rewordings(slots[name], entries[name], store.facts, taken):
                fill(name, at, was.renewed())
    for name in drafts:
        for at in empty(name):
            text, form, fields = entries[name][at]
            slots[name][at] = fact = Fact(fresh_id(text, taken), name, text, form=form, **fields)
            taken.add(fact.id)

    stores = {}
    for name, draft in drafts.items():
        facts = tuple(fact for fact in slots[name] if fact is not None)
        unchanged = facts == draft.store.facts
        stores[name] = draft.store if unchanged else draft.store._replace(facts=facts)
    return stores


def _entries(draft: Draft) -> Sequence[Entry]:
    return draft.entries or [Entry(fact.text, fact.form) for fact in draft.store.facts]


def _claimed(slots: Iterable[Fact | None], taken: set[str]) -> list[Fact | None]:
    """The slots, less any whose id another fact already has."""
    claimed: list[Fact | None] = []
    for fact in slots:
        claimed.append(None if fact is None or fact.id in taken else fact)
        if fact is not None:
            taken.add(fact.id)
    return claimed


def _rewordings(
    slots: Sequence[Fact | None], entries: Sequence[Entry], earlier: Sequence[Fact], taken: set[str]
) -> list[tuple[int, Fact]]:
    """Pair new entries with lost facts. A place is named by the surviving fact that follows it."""
    surviving = {fact.id for fact in slots if fact is not None} & {fact.id for fact in earlier}
    lost: defaultdict[str, list[tuple[Fact, set[str]]]] = defaultdict(list)
    place = ""
    for fact in reversed(earlier):
        if fact.id in surviving:
            place = fact.id
        elif fact.id not in taken:
            lost[place].append((fact, set(words(fact.text))))
    if not lost:
        return []

    new_count = sum(fact is None for fact in slots)
    everywhere = new_count * sum(map(len, lost.values())) <= _MOST_PAIRS
    scored, place = [], ""
    for at in reversed(range(len(slots))):
        if (known := slots[at]) is not None:
            place = known.id if known.id in surviving else place
            continue
        new_words = set(words(entries[at].text))
        for lost_place in lost if everywhere else [place]:
            in_place = _ALIKE_IN_PLACE if place else _ALIKE_AT_END
            needed = in_place if lost_place == place else _ALIKE_ANYWHERE
            for fact, old_words in lost.get(lost_place, [])[: _MOST_PAIRS // new_count + 1]:
                alike = 2 * len(new_words & old_words) / (len(new_words) + len(old_words) or 1)
                if alike >= needed:
                    scored.append((alike - needed, at, fact))

    pairs: dict[int, Fact] = {}
    used = set()
    for _, at, fact in sorted(scored, key=lambda found: (-found[0], found[1], found[2].id)):
        if at not in pairs and fact.id not in used:
            pairs[at] = fact
            used.add(fact.id)
    return list(pairs.items())
