"""What the detectors share that rewrite a project's instruction files as text."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.changes.diff import diff
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import propose
from lucid.model import (
    Change,
    Choice,
    Fact,
    Loss,
    Proposal,
    Reshape,
    Snapshot,
    Store,
    rejection_mark,
)
from lucid.storage.disk import encoded_like
from lucid.storage.passages import fact_positions, passages_of
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import Draft, draft_of
from lucid.text.credentials import secrets_in


class FileChoice(NamedTuple):
    """A choice, with those whom it would tell something new."""

    label: str
    change: Change
    gains: Sequence[str]


def offer(
    evidence: Evidence,
    kind: str,
    title: str,
    reason: str,
    entries: Sequence[Fact],
    options: Sequence[FileChoice],
    about: Sequence[str] = (),
) -> Iterator[Proposal]:
    """Yield the proposal unless it was rejected: by what it is `about`, or else by its title."""
    choices = [Choice(option.label, option.change) for option in options]
    losses = tuple(Loss(new_readers=tuple(option.gains)) for option in options)
    marks = [rejection_mark(kind, *(about or [title]))]
    if choices and marks[0] not in evidence.snapshot.marks:
        proposal = propose(evidence, kind, title, reason, entries, choices, marks)
        yield proposal._replace(suggested=None, losses=losses)


def store_at(evidence: Evidence, file: Path) -> Store | None:
    """Return the file's store, unless it holds a credential: a change carries the whole file."""
    store = evidence.snapshot.stores.get(evidence.project.stores.get(file, ""))
    if store is None or store.problem or secrets_in(content_of(store), evidence.snapshot.marks):
        return None
    return store


def content_of(store: Store) -> str:
    return store.files.get(store.spec.path, b"").decode("utf-8-sig", "replace")


def entries_by_line(store: Store) -> dict[int, Fact]:
    """Return the store's facts and passages, by the line on which each starts."""
    positions = fact_positions(store)
    passages = {position.line: passage for passage, position in passages_of(store).items()}
    return passages | {positions[fact.id].line: fact for fact in store.facts}


def rewritten(snapshot: Snapshot, contents: Mapping[str, str], as_lines: bool = True) -> Change:
    """Return the change that gives each named store's file that text. Facts keep their ids.

    With `as_lines` it is shown as the files' lines, imports and code blocks among them.
    """
    earlier = {name: snapshot.stores[name] for name in contents}
    # The other stores take part only so that their ids are not given out again.
    drafts = {name: Draft(store, slots=store.facts) for name, store in snapshot.stores.items()}
    for name, store in earlier.items():
        path = store.spec.path
        files = {path: encoded_like(store.files.get(path, b""), contents[name])}
        drafts[name] = draft_of(store.spec, files, b"")
    stores = reconcile(drafts, earlier)
    change = diff(Snapshot(earlier), Snapshot({name: stores[name] for name in contents}))
    return tuple(op._replace(is_whole=as_lines) if isinstance(op, Reshape) else op for op in change)
