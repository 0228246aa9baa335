"""What git may hold. A fact or file with a credential in it stays as git last had it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from lucid.changes.apply import apply
from lucid.model import HIDDEN, Blob, FileEdit, Snapshot, Store
from lucid.storage.formats.registry import format_of
from lucid.text.credentials import holds_secret, secrets_in


def publishable(snapshot: Snapshot, committed: Snapshot, paths: Iterable[str]) -> Snapshot:
    """`snapshot` as it may be committed after `committed`. Of the files, `paths` are looked at."""
    stores = {
        name: publishable_store(store, committed, snapshot.marks)
        for name, store in snapshot.stores.items()
    }
    held_back = []
    for path in paths:
        blob, was = snapshot.files.get(path), committed.files.get(path)
        if blob and blob != was and secrets_in(blob, snapshot.marks):
            held_back.append(FileEdit(path, blob, was))
    return apply(replace(snapshot, stores=stores), tuple(held_back))[0]


def publishable_store(store: Store, committed: Snapshot, marks: Mapping[str, str]) -> Store:
    spec = store.spec
    was = committed.stores.get(spec.name) or Store(spec)
    if store.problem and not store.sealed:
        return was
    if spec.private or store is was:
        return store
    known = {(fact.text, fact.form) for fact in was.facts}
    facts = []
    for fact in store.facts:
        if (fact.text, fact.form) in known or not holds_secret(fact, marks):
            facts.append(fact)
        elif earlier := committed.by_id.get(fact.id):
            facts.append(replace(earlier, store=spec.name))
    store_format = format_of(spec)
    if len(facts) != len(store.facts) or any(
        a is not b for a, b in zip(facts, store.facts, strict=True)
    ):
        store = store._replace(
            facts=tuple(facts), files=store_format.render(spec, store.files, facts)
        )
    if store_format.holds_prose and _values(store, marks):
        # One in a table or a code block is masked. Failing that, such text stays as git had it.
        for files in (_masked(store, marks), was.files):
            if _values(store, marks) - _values(was, marks):
                store = store._replace(files=store_format.render(spec, files, facts))
    return store


def _masked(store: Store, marks: Mapping[str, str]) -> Mapping[str, bytes]:
    files = store.files
    for value in sorted(_values(store, marks), key=lambda value: (-len(value), value)):
        files = {p: data.replace(value.encode(), HIDDEN.encode()) for p, data in files.items()}
    return files


def _values(store: Store, marks: Mapping[str, str]) -> set[str]:
    return {s.value for data in store.files.values() for s in secrets_in(Blob.of(data), marks)}
