"""Decides what git may hold. A fact or file with a credential in it is withheld from commits.

Git keeps such a fact or file as it last had it. History therefore cannot restore it, nor say where
it stood among the other facts, which is noted on this machine instead.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lucid.changes.diff import fact_edits, file_edits
from lucid.model import (
    HIDDEN,
    Blob,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    Place,
    Snapshot,
    Store,
    not_secret_mark,
)
from lucid.storage.folder import is_skill_file
from lucid.storage.formats.base import format_of
from lucid.storage.local import Local
from lucid.storage.scan_cache import secrets_by_file
from lucid.storage.stretches import changed_stretch
from lucid.text.credentials import holds_secret, redacted_file, secrets_in, secrets_in_fact
from lucid.write.render import applied

_ORDER_CACHE = "withheld-order"
_MOST_COMMITS = 200


def publishable(
    local: Local,
    snapshot: Snapshot,
    committed: Snapshot,
    paths: Iterable[str],
    restored: Change = (),
) -> Snapshot:
    """Return `snapshot` as it may be committed after `committed`. Only `paths` are scanned.

    What `restored` brings comes out of git, so a credential in it is there already.
    """
    in_git = dict.fromkeys(map(not_secret_mark, _values_brought(restored)), "")
    marks = {**snapshot.marks, **in_git} if in_git else snapshot.marks
    stores = {
        name: publishable_store(store, committed, marks) for name, store in snapshot.stores.items()
    }
    if any(store is not snapshot.stores[name] for name, store in stores.items()):
        snapshot = replace(snapshot, stores=stores)
    paths = list(paths)
    in_git_already = {committed.files.get(path) for path in paths}  # such a file may move
    blobs = {path: snapshot.files.get(path) for path in paths}
    new = {path: blob for path, blob in blobs.items() if blob and blob not in in_git_already}
    held_back = tuple(
        FileEdit(path, new[path], committed.files.get(path))
        for path in secrets_by_file(new, marks, local)
    )
    return applied(snapshot, held_back)


def publishable_store(store: Store, committed: Snapshot, marks: Mapping[str, str]) -> Store:
    """Return the store as it may be committed after `committed`."""
    spec = store.spec
    was = committed.stores.get(spec.name) or Store(spec)
    if store.unreadable:
        return was
    if spec.private or store is was:
        return store
    in_old, in_new = changed_stretch(was.facts, store.facts)
    new = _unknown(store.facts[in_new], was.facts[in_old])
    suspects = [fact for fact in new if holds_secret(fact, marks)]
    withheld = set(_unknown(suspects, was.facts)) if suspects else set()
    facts = []
    for fact in store.facts if withheld else ():
        if fact not in withheld:
            facts.append(fact)
        elif earlier := committed.by_id.get(fact.id):
            facts.append(replace(earlier, store=spec.name))
    if withheld:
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


def _unknown(facts: Sequence[Fact], earlier: Sequence[Fact]) -> list[Fact]:
    """Return the facts that are not written as any of the earlier ones is."""
    known = {(fact.text, fact.form) for fact in earlier}
    return [fact for fact in facts if (fact.text, fact.form) not in known]


def _rendered_over(store: Store, files: Mapping[str, bytes]) -> Store:
    return store._replace(files=format_of(store.spec).render(store.spec, files, store.facts))


def _values_brought(change: Change) -> set[str]:
    facts = [edit.after for edit in fact_edits(change) if edit.after]
    brought: list[str | Blob] = [text for f in facts for text in (f.form, f.topic)]
    moved = {edit.before for edit in file_edits(change)}  # these may be the working folder's own
    brought += [edit.after for edit in file_edits(change) if edit.after and edit.after not in moved]
    values = {secret.value for content in brought for secret in secrets_in(content, {})}
    return values | {secret.value for fact in facts for secret in secrets_in_fact(fact, {})}


def _masked(store: Store, marks: Mapping[str, str]) -> Mapping[str, bytes]:
    return {path: redacted_file(data, marks, HIDDEN) for path, data in store.files.items()}


def _values(store: Store, marks: Mapping[str, str]) -> set[str]:
    return {s.value for data in store.files.values() for s in secrets_in(Blob.of(data), marks)}


@dataclass(frozen=True)
class Unrecoverable:
    """A fact or file that a change touches, and that git could not give back."""

    name: str
    is_deleted: bool  # Otherwise it is only edited or moved.


def unrecoverable(change: Change, before: Snapshot, committed: Snapshot) -> list[Unrecoverable]:
    """Return what the change touches that holds a credential, and so has no copy in git."""
    brought = {edit.after.text for edit in fact_edits(change) if edit.after}
    brought_files = {edit.after for edit in file_edits(change)}
    lost = []
    for edit in fact_edits(change):
        old, new = edit.before, edit.after
        if old and not before.is_private(old) and holds_secret(old, before.marks):
            in_git = old.id in committed.by_id and committed.by_id[old.id].text == old.text
            if not in_git and not (new and new.text == old.text):
                lost.append(
                    Unrecoverable(f"fact {old.id}", new is None and old.text not in brought)
                )
    for file_edit in file_edits(change):
        path, blob = file_edit.path, file_edit.after
        was = before.files.get(path)
        if was and was != committed.files.get(path) and secrets_in(was, before.marks):
            if was not in brought_files:
                lost.append(Unrecoverable(path, blob is None))
            elif is_skill_file(path):  # only by this does a commit show a skill's move
                lost.append(Unrecoverable(path, False))
    return lost


def note_order(
    local: Local, rev: str, change: Change, work: Snapshot, in_git: Container[str]
) -> None:
    """Note how many withheld facts stood right before each fact that the commit `rev` touched."""
    touched = {edit.before.id: edit.before.store for edit in fact_edits(change) if edit.before}
    counts = {}
    for name in set(touched.values()):
        run = 0
        for fact in work.stores[name].facts:
            if run and fact.id in touched and fact.id in in_git:
                counts[fact.id] = run
            run = 0 if fact.id in in_git else run + 1
    if counts:
        notes = {**(local.cached(_ORDER_CACHE) or {}), rev: counts}
        local.cache(_ORDER_CACHE, dict(list(notes.items())[-_MOST_COMMITS:]))


def past_withheld(
    local: Local, rev: str, change: Change, today: Snapshot, in_git: Container[str]
) -> Change:
    """Return the change that takes `rev` back, with each fact after those that it followed."""
    counts = (local.cached(_ORDER_CACHE) or {}).get(rev, {})
    anchors: dict[tuple[str, str], str] = {}  # by store and place: where the last fact was put
    result = []
    for operation in change if counts else ():
        if (
            isinstance(operation, FactEdit)
            and operation.place
            and operation.place.previous is not None
        ):
            fact = operation.fact
            place = fact.store, operation.place.previous
            anchor = anchors.get(place, operation.place.previous)
            order = [
                "",
                *(other.id for other in today.stores[fact.store].facts if other.id != fact.id),
            ]
            start = order.index(anchor) + 1 if anchor in order else len(order)
            for following in order[start : start + counts.get(fact.id, 0)]:
                if following in in_git:
                    break
                anchor = following
            anchors[place] = anchor
            operation = operation._replace(place=Place(anchor))
        result.append(operation)
    return tuple(result) or change
