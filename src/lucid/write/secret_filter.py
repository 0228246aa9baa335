"""What git may hold. A fact or file with a credential in it stays as git last had it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import is_

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits, file_edits
from lucid.model import HIDDEN, Blob, Change, FileEdit, Snapshot, Store, not_secret_mark
from lucid.storage.formats.registry import format_of
from lucid.text.credentials import holds_secret, redacted_file, secrets_in, secrets_in_fact


def publishable(
    snapshot: Snapshot, committed: Snapshot, paths: Iterable[str], restored: Change = ()
) -> Snapshot:
    """`snapshot` as it may be committed after `committed`. Of the files, `paths` are looked at.

    What `restored` brings comes out of git, so a credential in it is there already.
    """
    in_git = dict.fromkeys(map(not_secret_mark, _values_brought(restored)), "")
    marks = {**snapshot.marks, **in_git} if in_git else snapshot.marks
    stores = {
        name: publishable_store(store, committed, marks) for name, store in snapshot.stores.items()
    }
    held_back = []
    paths = list(paths)
    in_git_already = {committed.files.get(path) for path in paths}  # such a file may move
    for path in paths:
        blob, was = snapshot.files.get(path), committed.files.get(path)
        if blob and blob not in in_git_already and secrets_in(blob, marks):
            held_back.append(FileEdit(path, blob, was))
    return apply(replace(snapshot, stores=stores), tuple(held_back))[0]


def publishable_store(store: Store, committed: Snapshot, marks: Mapping[str, str]) -> Store:
    spec = store.spec
    was = committed.stores.get(spec.name) or Store(spec)
    if store.unreadable:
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
    if len(facts) != len(store.facts) or not all(map(is_, facts, store.facts)):
        store = _rendered_over(store._replace(facts=tuple(facts)), store.files)
    if format_of(spec).holds_prose and _values(store, marks):
        # One in a table or a code block is masked. Failing that, such text stays as git had it.
        for files in (_masked(store, marks), was.files):
            if _values(store, marks) - _values(was, marks):
                store = _rendered_over(store, files)
        # What is left is a fact that shows as a credential only beside its neighbours.
        if left := _values(store, marks) - _values(was, marks):
            safe = (fact for fact in store.facts if not any(v in fact.text for v in left))
            store = _rendered_over(store._replace(facts=tuple(safe)), was.files)
    return store


def _rendered_over(store: Store, files: Mapping[str, bytes]) -> Store:
    return store._replace(files=format_of(store.spec).render(store.spec, files, store.facts))


def _values_brought(change: Change) -> set[str]:
    facts = [edit.after for edit in fact_edits(change) if edit.after]
    brought: list[str | Blob] = [text for f in facts for text in (f.form, f.topic)]
    moved = {edit.before for edit in file_edits(change)}  # these may be the working folder's own
    brought += [blob for _, _, blob in file_edits(change) if blob and blob not in moved]
    values = {secret.value for content in brought for secret in secrets_in(content, {})}
    return values | {secret.value for fact in facts for secret in secrets_in_fact(fact, {})}


def _masked(store: Store, marks: Mapping[str, str]) -> Mapping[str, bytes]:
    return {path: redacted_file(data, marks, HIDDEN) for path, data in store.files.items()}


def _values(store: Store, marks: Mapping[str, str]) -> set[str]:
    return {s.value for data in store.files.values() for s in secrets_in(Blob.of(data), marks)}
