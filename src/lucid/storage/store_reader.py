"""Reading stores from a source, and giving each entry its metadata."""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from lucid.model import Fact, LucidError, Store, StoreSpec, digest
from lucid.storage.folder import Source
from lucid.storage.formats.base import STAMPS, Entry, Files, SealedError, format_of, overriding
from lucid.storage.metadata import Record, keep_lines, metadata_path, parse_records, render_records
from lucid.storage.stretches import changed_stretch

_VERSIONS_KEPT = 4


class Draft(NamedTuple):
    """A store in which some entries may have no metadata yet: their slots are None."""

    store: Store
    entries: Sequence[Entry] = ()
    slots: Sequence[Fact | None] = ()
    metadata: bytes = b""
    lines: Sequence[bytes] = ()  # of the metadata, if there is one for each entry, in their order

    @property
    def complete(self) -> bool:
        return len(self.store.facts) == len(self.slots)

    def all_entries(self) -> Sequence[Entry]:
        """Return the entries. A store that was written, and never parsed, has only its facts."""
        return self.entries or [Entry(fact.text, fact.form) for fact in self.store.facts]


def draft_of(spec: StoreSpec, files: Files, metadata: bytes, earlier: Draft | None = None) -> Draft:
    """Return the store in those files. What is as it was in an `earlier` draft is not made anew."""
    store_format = format_of(spec)
    problem, sealed = "", False
    try:
        entries = store_format.parse(spec, files)
    except SealedError as error:
        entries, problem, sealed = error.entries, str(error), True
    except LucidError as error:
        return Draft(Store(spec, (), files, str(error)))
    slots: Sequence[Fact | None]
    lines: Sequence[bytes] = metadata.removesuffix(b"\n").split(b"\n")
    if store_format.holds_metadata:
        slots = [Fact(store=spec.name, text=e.text, form=e.form, **e.fields) for e in entries]
        lines = ()
    elif not (slots := _in_step(spec.name, entries, lines, earlier)):
        slots, lines = _matched(spec.name, entries, parse_records(metadata)), ()
    facts = tuple(filter(None, slots))
    if lines and not store_format.holds_prose:  # Markdown has fields that overrule the lines
        keep_lines(facts, lines)
    return Draft(Store(spec, facts, files, problem, sealed), entries, slots, metadata, lines)


def _in_step(
    store: str, entries: Sequence[Entry], lines: Sequence[bytes], earlier: Draft | None
) -> list[Fact | None]:
    """Return the facts if each line of metadata is its entry's, as after a write. Else none."""
    if len(lines) != len(entries):
        return []
    slots: list[Fact | None] = [None] * len(entries)
    if earlier:
        old_entries = earlier.all_entries()
        was_parsed = bool(earlier.entries)
        old_lines = (
            earlier.lines if was_parsed else render_records(earlier.store.facts).splitlines()
        )
        positions = dict(zip(old_lines, count()))
        for at, was in enumerate(map(positions.get, lines)):
            if was is not None and old_entries[was] == entries[at]:
                slots[at] = earlier.slots[was]
    new = [at for at, fact in enumerate(slots) if fact is None]
    records = parse_records(b"\n".join([lines[at] for at in new]))
    if len(records) != len(new):
        return []
    for at, record in zip(new, records, strict=True):
        if record.pop("hash") != digest(entries[at].text):
            return []
        slots[at] = _fact(store, entries[at], record)
    return slots


def with_metadata(draft: Draft, metadata: bytes) -> Store:
    """Return the draft's store with other metadata. Its files are not parsed again."""
    store = draft.store
    if format_of(store.spec).holds_metadata or not draft.entries:
        return draft_of(store.spec, store.files, metadata).store
    slots = _matched(store.spec.name, draft.entries, parse_records(metadata))
    return store._replace(facts=tuple(fact for fact in slots if fact is not None))


def _matched(store: str, entries: Sequence[Entry], records: list[Record]) -> list[Fact | None]:
    by_hash: dict[str, list[Record]] = {}
    for record in reversed(records):
        by_hash.setdefault(record.pop("hash"), []).append(record)
    # Once one of several identical texts has gone or come, only neighbours tell which is which.
    hashes = [digest(entry.text) for entry in entries]
    for name, times in Counter(hashes).items():
        if len(by_hash.get(name, ())) != times:
            by_hash.pop(name, None)
    return [
        _fact(store, entry, by_hash[name].pop()) if name in by_hash else None
        for entry, name in zip(entries, hashes, strict=True)
    ]


def _fact(store: str, entry: Entry, record: Record) -> Fact:
    if entry.fields:
        record.update(overriding(entry.fields, record.get("kind")))
        record.update(_stamps(entry.fields, record))
    return Fact(store=store, text=entry.text, form=entry.form, **record)


def _stamps(fields: Mapping[str, Any], record: Record) -> Record:
    """Return the dates and session that the file gives, unless the text has changed since it came.

    A record's first date is only when Lucid or git first saw the fact, so the file knows better.
    """
    if record.get("created") != record.get("updated"):
        return {}
    stamps = {name: fields[name] for name in STAMPS if name in fields}
    if "updated" in stamps and record.get("created", "") > stamps["updated"]:
        stamps.setdefault("created", stamps["updated"])
    return stamps


def _without_clashes(drafts: Mapping[str, Draft]) -> dict[str, Draft]:
    """Refuse a store that holds its own ids and repeats one: it cannot get a new one."""
    checked, taken = dict(drafts), set()
    for name, draft in drafts.items():
        store = draft.store
        for fact in store.facts if format_of(store.spec).holds_metadata else ():
            if fact.id in taken:
                problem = f"{store.spec.path} repeats the id {fact.id}: take one of its lines out"
                checked[name] = Draft(Store(store.spec, (), store.files, problem))
            taken.add(fact.id)
    return checked


def _has_same_ids(sound: Draft, draft: Draft) -> bool:
    was, now = sound.store.facts, draft.store.facts
    if sound is draft:
        return True
    in_old, in_new = changed_stretch(was, now)
    return draft.complete and [f.id for f in was[in_old]] == [f.id for f in now[in_new]]


Reconcile = Callable[[Mapping[str, Draft]], Mapping[str, Store]]


class StoreReader:
    """Parses a store only when its bytes are new, so unchanged stores stay the same object."""

    def __init__(self, specs: Mapping[str, StoreSpec]) -> None:
        self._specs = specs
        self._sound: tuple[Draft, ...] = ()  # the last that needed no reconciling
        self._recent: dict[str, deque[Draft]] = {n: deque(maxlen=_VERSIONS_KEPT) for n in specs}

    def read(self, source: Source, reconcile: Reconcile) -> Mapping[str, Store]:
        drafts = {name: self._draft(spec, source) for name, spec in self._specs.items()}
        stores = {name: draft.store for name, draft in drafts.items()}
        if self._sound and all(map(_has_same_ids, self._sound, drafts.values())):
            self._sound = tuple(drafts.values())
            return stores
        ids = [fact.id for store in stores.values() for fact in store.facts]
        if all(draft.complete for draft in drafts.values()) and len(set(ids)) == len(ids):
            self._sound = tuple(drafts.values())
            return stores
        return reconcile(_without_clashes(drafts))

    def keep(self, store: Store, metadata: bytes) -> None:
        """Take a store that was just written, to save parsing it."""
        # The same write may have taken the store out of the settings.
        if not store.sealed and store.spec.name in self._recent:
            self._recent[store.spec.name].appendleft(Draft(store, (), store.facts, metadata))

    def _draft(self, spec: StoreSpec, source: Source) -> Draft:
        try:
            found = {path: source.read(path) for path in format_of(spec).paths(spec, source)}
            metadata = source.read(metadata_path(spec.name)) or b""
        except LucidError as error:
            return Draft(Store(spec, problem=str(error)))
        files = {path: data for path, data in found.items() if data is not None}
        recent = self._recent[spec.name]
        versions = tuple(recent)
        for draft in versions:
            if draft.metadata == metadata and draft.store.files == files:
                return draft
        draft = draft_of(spec, files, metadata, versions[0] if versions else None)
        if not draft.store.problem:
            recent.appendleft(draft)
        return draft
