"""Recognising facts that another program added, moved or reworded since an earlier snapshot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lucid.model import Fact, Store, fresh_id
from lucid.storage.formats.base import Entry, format_of, overriding
from lucid.storage.store_reader import Draft


class _Spot(NamedTuple):
    """A text, and all that tells it from an identical one."""

    text: str
    store: str
    heading: str
    above: str  # The nearest other text before it.
    below: str


# Identical texts are paired by as much of their surroundings as has stayed the same.
_SURROUNDINGS = (
    attrgetter("text", "store", "heading", "above", "below"),
    attrgetter("text", "store", "heading", "above"),
    attrgetter("text", "store", "heading", "below"),
    attrgetter("text", "store", "heading"),
    attrgetter("text", "store"),
    attrgetter("text"),
)


def reconcile(drafts: Mapping[str, Draft], earlier: Mapping[str, Store]) -> dict[str, Store]:
    """Return the drafts' stores. An entry gets an earlier fact if one fits, else a new one."""
    plain = [store for store in earlier.values() if not store.spec.private]
    slots = _Slots(drafts)
    slots.fill_by_text(plain)
    for store in plain:
        if store.spec.name in drafts:
            slots.fill_by_likeness(store)
    slots.fill_anew()
    return {name: slots.store(draft.store) for name, draft in drafts.items()}


class _Slots:
    """Each store's entries, and the fact that each is known to be. An id is given out once."""

    def __init__(self, drafts: Mapping[str, Draft]) -> None:
        self._taken: set[str] = set()
        self._facts = {name: _claimed(draft.slots, self._taken) for name, draft in drafts.items()}
        self._entries = {name: draft.all_entries() for name, draft in drafts.items()}

    def _empty(self) -> list[tuple[str, int]]:
        stores = self._facts.items()
        return [(name, at) for name, facts in stores for at, f in enumerate(facts) if f is None]

    def _fill(self, name: str, at: int, was: Fact) -> None:
        entry = self._entries[name][at]
        held = overriding(entry.fields, was.kind)
        self._facts[name][at] = replace(was, store=name, text=entry.text, form=entry.form, **held)
        self._taken.add(was.id)

    def fill_by_text(self, earlier: Sequence[Store]) -> None:
        """Give entries the earlier facts that have the same text, in any store."""
        wanted = {self._entries[name][at].text for name, at in self._empty()}
        lost = [
            (spot, fact)
            for store in earlier
            if any(fact.text in wanted for fact in store.facts)
            for spot, fact in zip(_spots_of(store), store.facts, strict=True)
            if fact.text in wanted
        ]
        if not lost:
            return
        spots = {name: list(_spots(name, entries)) for name, entries in self._entries.items()}
        for surroundings in _SURROUNDINGS:
            facts: defaultdict[object, list[Fact]] = defaultdict(list)
            for spot, fact in lost:
                if fact.id not in self._taken:
                    facts[surroundings(spot)].append(fact)
            places: defaultdict[object, list[tuple[str, int]]] = defaultdict(list)
            for name, at in self._empty() if facts else ():
                places[surroundings(spots[name][at])].append((name, at))
            for key, free in places.items():
                for (name, at), was in zip(free, _survivors(facts[key], len(free)), strict=False):
                    self._fill(name, at, was)

    def fill_by_likeness(self, earlier: Store) -> None:
        """Give entries the lost facts of their own store that they reword."""
        name = earlier.spec.name
        slots, entries = self._facts[name], self._entries[name]
        new = [at for at, fact in enumerate(slots) if fact is None]
        lost = [at for at, fact in enumerate(earlier.facts) if fact.id not in self._taken]
        if not (new and lost):
            return
        from lucid.text.paraphrases import Wording, rewordings  # Its patterns are slow to compile.

        surviving = {fact.id for fact in slots if fact} & {fact.id for fact in earlier.facts}
        old_places, new_places = _places(earlier.facts, surviving), _places(slots, surviving)
        gone = [earlier.facts[at] for at in lost]
        pairs = rewordings(
            [
                Wording(fact.text, old_places[at], expires=fact.expires is not None)
                for at, fact in zip(lost, gone, strict=True)
            ],
            [Wording(entries[at].text, new_places[at]) for at in new],
            [fact.text for fact in slots if fact],
        )
        for new_index, old_index in pairs.items():
            self._fill(name, new[new_index], gone[old_index].renewed())

    def fill_anew(self) -> None:
        last_ids: dict[str, str] = {}  # A repeat's id is made from the one before it.
        for name, at in self._empty():
            entry = self._entries[name][at]
            text = entry.text
            last_ids[text] = fresh_id(last_ids.get(text, text), self._taken)
            fact = Fact(last_ids[text], name, text, form=entry.form, **entry.fields)
            self._facts[name][at] = fact
            self._taken.add(fact.id)

    def store(self, drafted: Store) -> Store:
        """Return the same object, if nothing in it was filled."""
        facts = tuple(fact for fact in self._facts[drafted.spec.name] if fact is not None)
        return drafted if facts == drafted.facts else drafted._replace(facts=facts)


def _claimed(slots: Iterable[Fact | None], taken: set[str]) -> list[Fact | None]:
    """Return the slots, less any whose id another fact already has."""
    claimed: list[Fact | None] = []
    for fact in slots:
        claimed.append(None if fact is None or fact.id in taken else fact)
        if fact is not None:
            taken.add(fact.id)
    return claimed


def _spots(store: str, entries: Sequence[Entry]) -> Iterator[_Spot]:
    runs = [(text, list(run)) for text, run in groupby(entries, attrgetter("text"))]
    texts = ["", *(text for text, _ in runs), ""]
    for at, (text, run) in enumerate(runs):
        for entry in run:
            yield _Spot(text, store, entry.fields.get("topic", ""), texts[at], texts[at + 2])


def _spots_of(store: Store) -> Iterator[_Spot]:
    has_headings = format_of(store.spec).has_headings
    entries = [
        Entry(f.text, fields={"topic": f.topic} if has_headings else {}) for f in store.facts
    ]
    return _spots(store.spec.name, entries)


def _survivors(identical: list[Fact], count: int) -> list[Fact]:
    """Choose which of several identical facts are left, where nothing in the file tells.

    The text is still wanted, so the ones that protect it stay, and those that expire go first.
    """
    if len(identical) <= count:
        return identical
    ranked = sorted(identical, key=lambda fact: (fact.expires is not None, not fact.protected))
    kept = {fact.id for fact in ranked[:count]}
    return [fact for fact in identical if fact.id in kept]


def _places(facts: Sequence[Fact | None], surviving: set[str]) -> list[str]:
    """Name each position by the id of the next surviving fact, or by "" at the end."""
    places, place = [], ""
    for fact in reversed(facts):
        places.append(place)
        if fact and fact.id in surviving:
            place = fact.id
    return places[::-1]
