"""From snapshots to bytes: the files of the working folder, and those of a commit."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from lucid.changes.apply import apply
from lucid.model import MAX_STORE_BYTES, Blob, Change, Fact, LucidError, Snapshot, Store
from lucid.storage.formats.base import Entry, SealedError, format_of, overriding
from lucid.storage.metadata import MARKS_FILE, metadata_path, render_marks, render_records
from lucid.storage.stretches import changed_stretch
from lucid.write.file_ops import FileWrite


def applied(snapshot: Snapshot, change: Change) -> Snapshot:
    """Return the snapshot with the part of the change that fits it, and itself if there is none."""
    return apply(snapshot, change)[0] if change else snapshot


def rendered(result: Snapshot, before: Snapshot) -> Snapshot:
    """Return `result`, with the files of each store that changed made to hold its facts."""
    stores = dict(result.stores)
    for name, store in result.stores.items():
        was = before.stores.get(name, Store(store.spec))
        if store is not was:
            stores[name] = _rendered_in_part(store, was) or _rendered(store)
            if sum(map(len, stores[name].files.values())) > MAX_STORE_BYTES:
                raise LucidError(f"{name} would be over the limit of {MAX_STORE_BYTES >> 20} MB")
    return replace(result, stores=stores)


def rendered_plain(result: Snapshot, before: Snapshot) -> Snapshot:
    """Act as `rendered`, but leave the private stores' files alone, so that no key is used."""
    private = {name: store for name, store in result.stores.items() if store.spec.private}
    return rendered(result, Snapshot({**before.stores, **private}))


def as_if(snapshot: Snapshot, change: Change) -> Snapshot:
    """Return the brain as it would be after the change. Nothing is encrypted."""
    return rendered_plain(apply(snapshot, change, force=True)[0], snapshot)


def _rendered_in_part(store: Store, was: Store) -> Store | None:
    """Render only the facts that changed and their two neighbours, if the format allows that."""
    if store.files is not was.files or not was.facts:
        return None
    in_old, in_new = changed_stretch(was.facts, store.facts)
    start = max(in_old.start - 1, 0)
    parts = format_of(store.spec).cut(was, slice(start, in_old.stop + 1))
    if parts is None:
        return None
    head, middle, tail = parts
    path, stop = store.spec.path, in_new.stop + 1
    part = _rendered(Store(store.spec, store.facts[start:stop], {path: middle}))
    facts = store.facts[:start] + part.facts + store.facts[stop:]
    return store._replace(facts=facts, files={path: b"".join((head, part.files[path], tail))})


def _rendered(store: Store) -> Store:
    spec, store_format = store.spec, format_of(store.spec)
    files = store_format.render(spec, store.files, store.facts)
    try:
        entries = store_format.parse(spec, files)
    except SealedError as error:
        entries = error.entries
    facts = []
    for entry, fact in zip(entries, _in_order_of(entries, store), strict=True):
        form, fields = entry.form, entry.fields
        if form == fact.form and not (fields or fact.context or fact.role):
            facts.append(fact)
            continue
        # The format has the last word on the fields that its files hold.
        held = overriding(fields, fact.kind) if fields or fact.context or fact.role else fields
        if form != fact.form or any(getattr(fact, name) != value for name, value in held.items()):
            fact = replace(fact, form=form, **held)
        facts.append(fact)
    return store._replace(facts=tuple(facts), files=files)


def _in_order_of(entries: Sequence[Entry], store: Store) -> Sequence[Fact]:
    """Return the store's facts in the order of its files. Raise LucidError if the texts differ."""
    read_back, texts = [entry.text for entry in entries], [fact.text for fact in store.facts]
    if read_back == texts:
        return store.facts
    if Counter(read_back) != Counter(texts):
        raise LucidError(
            f"nothing was written: {store.spec.path} would not read back as the same facts"
        )
    waiting: dict[str, list[Fact]] = {}
    for fact in reversed(store.facts):
        waiting.setdefault(fact.text, []).append(fact)
    return [waiting[text].pop() for text in read_back]


def differing(
    files: Mapping[str, bytes | None], read: Callable[[str], bytes | None], store: str = ""
) -> Iterator[FileWrite]:
    """Yield a write for each file whose content differs from what `read` gives."""
    for path, data in files.items():
        if data != (old := read(path)):
            before, after = (None if side is None else Blob.of(side) for side in (old, data))
            yield FileWrite(path, before, after, store)


def content_writes(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> list[FileWrite]:
    """Return the writes for the stores and for `paths`. A store that gains facts comes first."""
    writes: list[FileWrite] = []
    changed = [(before.stores[n], s) for n, s in after.stores.items() if s is not before.stores[n]]
    for old, new in sorted(changed, key=lambda pair: len(pair[0].facts) - len(pair[1].facts)):
        files = dict.fromkeys(old.files) | dict(new.files)
        writes += differing(files, old.files.get, new.spec.name)
    for path in sorted(paths):
        if (was := before.files.get(path)) != (now := after.files.get(path)):
            writes.append(FileWrite(path, was, now))
    return writes


def record_files(snapshot: Snapshot) -> dict[str, bytes | None]:
    """Return the files of `.lucid/` that describe the stores, and the marks."""
    readable = (store for store in snapshot.stores.values() if not store.problem)
    files = {metadata_path(store.spec.name): _records_of(store) or None for store in readable}
    return files | {MARKS_FILE: render_marks(snapshot.marks) or None}


def _records_of(store: Store) -> bytes:
    return b"" if format_of(store.spec).holds_metadata else render_records(store.facts)
