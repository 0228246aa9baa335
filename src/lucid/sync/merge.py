"""Merges another line of history into this one, for branches and for sync alike."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from lucid.changes.apply import apply
from lucid.changes.diff import file_edits
from lucid.erase.messages import file_label
from lucid.erase.target import is_record
from lucid.git import refs
from lucid.git.commits import Commit, commit_stream
from lucid.git.discovery import is_store_file, store_patterns
from lucid.git.repository import CommitBatch, Repository
from lucid.model import (
    Change,
    Fact,
    LucidError,
    MarkEdit,
    Proposal,
    Reshape,
    Snapshot,
    Store,
    tombstone_mark,
)
from lucid.review.queue import enqueue_or_notice
from lucid.storage.folder import SETTINGS_FILE, WAITING_FOLDER, is_brain_file
from lucid.storage.formats.base import format_of
from lucid.storage.formats.line_merge import union_lines
from lucid.storage.keys import key_path
from lucid.storage.metadata import metadata_path
from lucid.sync.fact_merge import FactMerge, PrivateMove, keep_private, moves_to_private
from lucid.sync.file_merge import merge_files
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import check_usable, declared, layout_of, load_side
from lucid.write.external_edits import working_state
from lucid.write.policy import MERGE, Intent
from lucid.write.validation import SecretError
from lucid.write.writer import Outcome, Writer


@dataclass(frozen=True)
class OtherBranch:
    """The local or remote branch that is merged in."""

    rev: str
    name: str
    our_name: str
    source: str  # what the proposals for its conflicts give as their source


def merge(
    writer: Writer, side: OtherBranch, intent: Intent, spared: Collection[str] = ()
) -> Outcome:
    """Write one commit with both parents. `spared` facts stay although that side removed them."""
    workspace = writer.workspace
    with writer.exclusive() as repository:
        shared = refs.merge_base(repository.git, workspace.head(), side.rev)
        check_withheld(workspace, shared, side.rev, side.name)
        base, theirs = load_side(workspace, shared), load_side(workspace, side.rev)
        untouched = _untouched_closed_stores(workspace, base)
        _carry_other_files(repository, shared, side.rev, theirs, untouched)
        base, theirs = _without(base, untouched), _without(theirs, untouched)
        intent = replace(intent, policy=MERGE, merges=side.rev)

        def plan(ours: Snapshot) -> Change:
            moves = [
                *moves_to_private(workspace, shared, workspace.head(), base, ours, theirs),
                *moves_to_private(workspace, shared, side.rev, base, theirs, ours),
            ]
            return _merged(base, ours, theirs, side, spared, moves)

        try:
            outcome = writer.write(plan, intent)
        except SecretError as error:
            raise SecretError(f"cannot take in {side.name}: {error}") from None
    return with_review_note(outcome)


def _untouched_closed_stores(workspace: Workspace, base: Snapshot) -> list[str]:
    """Return the closed stores whose other version can be taken into git as it is."""
    ours = workspace.load(workspace.head())
    return [name for name in workspace.closed if ours.stores[name].files == base.stores[name].files]


def _without(snapshot: Snapshot, names: Collection[str]) -> Snapshot:
    return replace(snapshot, stores={n: s for n, s in snapshot.stores.items() if n not in names})


def with_review_note(outcome: Outcome) -> Outcome:
    """Return the outcome with a note of how many proposals it has left to review."""
    edits = file_edits(outcome.change)
    count = sum(edit.path.startswith(WAITING_FOLDER) and not edit.before for edit in edits)
    if count:
        note = f"{counted(count, 'proposal')} to review: see `lucid dream`"
        return outcome._replace(notes=(*outcome.notes, note))
    return outcome


def _merged(
    base: Snapshot,
    ours: Snapshot,
    theirs: Snapshot,
    side: OtherBranch,
    spared: Collection[str],
    moves: Iterable[PrivateMove],
) -> Change:
    """Return the change that puts their side on ours, and stores a proposal for each conflict."""
    base, theirs = comparable(base, ours, theirs, side.name)
    names = (side.our_name, side.name)
    facts = FactMerge(base, ours, theirs, names, spared)
    found = [
        *facts.edits,
        *facts.conflicts,
        *keep_private(moves, apply(ours, tuple(facts.edits))[0]),
        *merge_files(base.files, ours.files, theirs.files, names),
    ]
    conflicts = [each for each in found if isinstance(each, Proposal)]
    by_hand = f"Settle it by hand: commit {side.rev[:8]} has the other side."
    change: Change = (
        *_reshapes(base, ours, theirs),
        *(each for each in found if not isinstance(each, Proposal)),
        *_marks(base, ours, theirs),
    )
    result = apply(ours, change)[0]
    # A text that outlived a delete is wanted after all.
    survivors = (f for f in result.facts if f.id not in ours.by_id or f.id not in theirs.by_id)
    tombstones = {tombstone_mark(fact.text) for fact in survivors} & result.marks.keys()
    return (
        *change,
        *(
            MarkEdit(key, None)
            for key in tombstones
            if key not in ours.marks or key not in theirs.marks
        ),
        *(enqueue_or_notice(c._replace(source=side.source), result, by_hand) for c in conflicts),
    )


def comparable(
    base: Snapshot, ours: Snapshot, theirs: Snapshot, name: str
) -> tuple[Snapshot, Snapshot]:
    """Return `base` and `theirs` with our set of stores, as ciphertext where a key is missing.

    Raise LucidError if a store that they changed cannot be compared with ours.
    """
    bases, others = {}, {}
    for store_name, mine in ours.stores.items():
        old, new = (side.stores.get(store_name) or Store(mine.spec) for side in (base, theirs))
        if old.files == new.files and (old.problem or new.problem or mine.problem):
            bases[store_name] = others[store_name] = Store(mine.spec)
            continue
        for store, where in ((mine, ""), (new, f"cannot take in {name}: ")):
            if store.unreadable:
                raise LucidError(where + store.problem)
        if new.sealed and mine.facts and not mine.sealed:
            raise LucidError(
                f"{name} has private facts under another key, and they would lock "
                f"{mine.spec.label} here: add the other machine's key to {key_path()}"
            )
        if mine.sealed or new.sealed:
            old, new = _as_ciphertext(old), _as_ciphertext(new)
        bases[store_name] = Store(mine.spec) if old.unreadable else old
        others[store_name] = new
    return replace(base, stores=bases), replace(theirs, stores=others)


def _as_ciphertext(store: Store) -> Store:
    lines = (Fact(fact.id, fact.store, fact.form, form=fact.form) for fact in store.facts)
    return store._replace(facts=tuple(lines))


def _reshapes(base: Snapshot, ours: Snapshot, theirs: Snapshot) -> Iterator[Reshape]:
    """Yield their changes to the text between the facts. The facts are then rendered over it."""
    for name, mine in ours.stores.items():
        old, new, store_format = base.stores[name], theirs.stores[name], format_of(mine.spec)
        if old.files == new.files or new.spec.path != mine.spec.path or mine.spec.private:
            continue
        if old.files == mine.files:
            yield Reshape(name, mine.files, new.files)
        elif store_format.holds_prose:
            prose = [store_format.render(mine.spec, store.files, []) for store in (old, new)]
            if prose[0] != prose[1]:
                sides = (old.files, mine.files, new.files)
                both = {p: union_lines(*(s.get(p, b"") for s in sides)) for p in prose[1]}
                yield Reshape(name, mine.files, {**mine.files, **both})


def _marks(base: Snapshot, ours: Snapshot, theirs: Snapshot) -> Iterator[MarkEdit]:
    for key in sorted({key for key, _ in base.marks.items() ^ theirs.marks.items()}):
        if ours.marks.get(key) in (base.marks.get(key), None):
            yield MarkEdit(key, theirs.marks.get(key))


def _carry_other_files(
    repository: Repository, shared: str, rev: str, theirs: Snapshot, closed: Collection[str]
) -> None:
    """Commit the `closed` stores, and what someone committed by hand, without writing them here."""
    patterns = store_patterns(store.spec for store in _without(theirs, closed).stores.values())
    records = set(map(metadata_path, closed))
    head = repository.head() or ""
    old, ours, new = (repository.at(side or None) for side in (shared, head, rev))
    files = {
        path: new.blob(path)
        for path in refs.changed_paths(repository.git, shared, rev)
        if not (is_brain_file(path) or is_store_file(path, patterns))
        and (path in records or not is_record(path))
        and ours.blob(path) == old.blob(path) != new.blob(path)
    }
    if files:
        name, email = repository.identity
        commit = Commit("Carry over files that this machine does not use", name, parents=(head,))
        branch = repository.writable_branch()
        repository.land(
            CommitBatch(head, branch, commit_stream(branch, email, [(commit, files)]), ())
        )
        repository.settle(files)


def check_withheld(workspace: Workspace, base: str, rev: str, name: str) -> None:
    """Refuse if `rev` has changed, since `base`, something whose version here git may not hold.

    A merge could commit neither version, so every other machine would lose the one from `rev`.
    """
    seen = working_state(workspace)
    facts, paths = seen.withheld_facts, seen.withheld_files
    if not (facts or paths):
        return
    old, new = load_side(workspace, base), load_side(workspace, rev)
    clashes = [
        file_label(workspace, path)
        for path in paths
        if new.files.get(path) not in (old.files.get(path), seen.work.files[path])
    ]
    for fact in facts:
        theirs = new.by_id.get(fact.id)
        if theirs != old.by_id.get(fact.id) and not (theirs and theirs.text == fact.text):
            clashes.append(f"fact {fact.id}")
    if clashes:
        raise LucidError(
            f"{clashes[0]} holds a credential, which keeps it out of git, and {name} has another "
            "version: settle the credential in Review (`lucid dream`), then try again"
        )


def writer_for(writer: Writer, rev: str, name: str, base: str) -> Writer:
    """Return a writer that also knows the stores that only `rev` declares.

    It takes Lucid's lock for itself, so ask for it before holding that.
    """
    workspace = writer.workspace
    check_usable(workspace, rev, name)
    ours = workspace.settings.stores
    theirs, shared = declared(workspace, rev), declared(workspace, base)
    for store, spec in theirs.items():
        known = [layout_of(specs[store]) for specs in (ours, shared) if store in specs]
        rivals = [s for s in ours.values() if s.path == spec.path and store not in ours]
        if rivals or (store in ours and layout_of(spec) not in known):
            raise LucidError(
                f"{name} keeps the store {store} at {spec.path}, as {spec.format}: "
                f"make the same change to {SETTINGS_FILE} and to the files here first"
            )
    if extra := {store: spec for store, spec in theirs.items() if store not in ours}:
        return Writer(workspace.with_stores(extra))
    return writer
