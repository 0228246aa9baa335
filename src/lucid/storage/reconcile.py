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
    """The drafts' stores, with a fact for each entry: an earlier one if it fits, else a new one."""
    plain = [store for store in earlier.values() if not store.spec.private]
    slots = _Slots(drafts)
    slots.fill_by_text(fact for store in plain for fact in store.facts)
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
        self._entries = {name: _entries(draft) for name, draft in drafts.items()}

    def _empty(self) -> list[tuple[str, int]]:
        stores = self._facts.items()
        return [(name, at) for name, facts in stores for at, f in enumerate(facts) if f is None]

    def _fill(self, name: str, at: int, was: Fact) -> None:
        text, form, fields = self._entries[name][at]
        held = overriding(fields, was.kind)
        self._facts[name][at] = replace(was, store=name, text=text, form=form, **held)
        self._taken.add(was.id)

    def fill_by_text(self, earlier: Iterable[Fact]) -> None:
        """A fact that stayed in its store comes before one that moved."""
        lost: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in earlier:
            if fact.id not in self._taken:
                lost[fact.text].append(fact)
        for may_move in (False, True) if lost else ():
            for name, at in self._empty():
                for was in lost.get(self._entries[name][at].text, ()):
                    if was.id not in self._taken and (may_move or was.store == name):
                        self._fill(name, at, was)
                        break

    def fill_by_likeness(self, earlier: Store) -> None:
        facts, entries = self._facts[name := earlier.spec.name], self._entries[name]
        if None in facts:
            for at, was in _rewordings(facts, entries, earlier.facts, self._taken):
                self._fill(name, at, was.renewed())

    def fill_anew(self) -> None:
        for name, at in self._empty():
            text, form, fields = self._entries[name][at]
            fact = Fact(fresh_id(text, self._taken), name, text, form=form, **fields)
            self._facts[name][at] = fact
            self._taken.add(fact.id)

    def store(self, drafted: Store) -> Store:
        """The same object, if nothing in it was filled."""
        facts = tuple(fact for fact in self._facts[drafted.spec.name] if fact is not None)
        return drafted if facts == drafted.facts else drafted._replace(facts=facts)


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
