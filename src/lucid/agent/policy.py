"""Decides whether an agent's change is written, waits in Review, or is refused."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits, file_edits, stores_of
from lucid.git.discovery import outer_repository
from lucid.git.runner import Git, GitError
from lucid.model import (
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Harness,
    LucidError,
    MarkEdit,
    Proposal,
    Settings,
    Snapshot,
    digest,
    rejection_mark,
)
from lucid.review.queue import ABOUT_PAIRS, enqueue
from lucid.storage.audience import ARCHIVE, can_archive
from lucid.storage.formats.base import format_of, size_of
from lucid.text.credentials import holds_secret
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import is_guest
from lucid.write import validation

if TYPE_CHECKING:
    from lucid.dreaming.evidence import Evidence

_LONGEST_QUOTE = 300
_LONG_SENTENCE = 80  # characters
_SHORT_SENTENCE = 40
# What parts the lines, sentences, clauses and list items of a text.
_SEPARATOR = re.compile(r"(?:\n|[.,;!?]\s|[。，、；！？])\s*+(?=\S)")

WriteStatus = Literal["saved", "known", "replaced", "conflict", "removed", "waiting", "refused"]


class Refusal(LucidError):
    """The write is not allowed, and trying it again will not help."""


@dataclass(frozen=True)
class Receipt:
    """What an agent is told of its write. It names nothing that the agent may not read.

    `status` says what happened, `message` says it in sentences, and `rev` is the commit, if any.
    """

    status: WriteStatus
    message: str
    id: str = ""  # the fact's, where there is one
    other: str = ""  # the nearest fact that it may repeat or conflict with
    rev: str | None = None


@dataclass(frozen=True)
class Decision:
    """The change to write for a request, and what the agent is told of it."""

    receipt: Receipt
    change: Change = ()


@dataclass(frozen=True)
class AgentRequest:
    """Who is writing, and the brain as it is under the lock."""

    snapshot: Snapshot
    settings: Settings
    harness: Harness
    today: str
    waiting: Callable[[], Iterable[Proposal]]
    referenced: Callable[[], Mapping[str, str]]
    # Given a change, it names a file of it that a project's own git tracks, or returns "".
    project_file: Callable[[Change], str]

    def evidence(self) -> "Evidence":
        from lucid.dreaming.evidence import Evidence

        return Evidence(self.snapshot, self.settings, self.today, referenced=self.referenced())


def quoted(fact: Fact) -> str:
    """Return the start of the fact in quotes, with the heading or lead-in that it stands under."""
    ellipsis = "…" if len(fact.text) > _LONGEST_QUOTE else ""
    place = f" (under “{mask(fact.context[-1])[:_LONGEST_QUOTE]}”)" if fact.context else ""
    return f"“{fact.text[:_LONGEST_QUOTE]}{ellipsis}”{place}"


def settle(request: AgentRequest, done: Decision, title: str, why_wait: str = "") -> Decision:
    """Return `done` if its change needs no person, or else a decision that puts it in Review.

    It waits there once, however often it is asked for. Raise Refusal if it cannot wait: it is
    private, the person has turned it down, or no room can be made for it.
    """
    snapshot, harness, change = request.snapshot, request.harness, done.change
    full = _overfills(request, change)
    why_wait = why_wait or ("its writes wait for review" if harness.writes == "review" else "")
    if not why_wait:
        shared = request.project_file(change)
        why_wait = f"the project's git tracks {shared}" if shared else ""
    shrinks = _shrinks(change)
    why_wait = "; ".join(filter(None, (why_wait, shrinks, full and f"{full} is full")))
    if not why_wait:
        return replace(done, change=(*change, *_settled(request, change)))
    edits = fact_edits(change)
    touched = [fact for edit in edits for fact in (edit.before, edit.after) if fact]
    if any(map(snapshot.is_private, touched)):
        raise Refusal(f"nothing was written: {why_wait}, and a private fact cannot wait for review")
    rejected = rejection_mark("write", harness.name, *_gist(change))
    if rejected in snapshot.marks:
        raise Refusal("nothing was written: the person has already turned this down")
    proposal = Proposal(
        digest(rejected),
        "write",
        False,
        f"{harness.name} {title}",
        f"The harness {harness.name} {title}, and {why_wait}.",
        tuple(edit.before for edit in edits if edit.before),
        tuple(_choices(request, change, full)),
        suggested=None if shrinks else 0,
        skills=tuple(edit.path.split("/")[-2] for edit in file_edits(change)),
        rejection=(MarkEdit(rejected, request.today),),
        source=harness.name,
    )
    if not proposal.choices:
        raise Refusal(f"nothing was written: {full} is full, and no room can be made for this")
    stored = enqueue(proposal, snapshot)
    receipt = Receipt("waiting", f"Not applied yet: it waits for the person, as {why_wait}.")
    return Decision(receipt, () if stored.before else (stored,))


def check(request: AgentRequest, change: Change) -> Snapshot:
    """Return the brain after the change. Raise Refusal if that holds what may not be stored."""
    after = apply(request.snapshot, change)[0]
    try:
        validation.check_content(change, request.snapshot, after)
    except LucidError as error:
        raise Refusal(str(error)) from error
    return after


def _settled(request: AgentRequest, change: Change) -> Iterator[FileEdit | MarkEdit]:
    """Take a pair of facts out of Review, and out of its order, when the write changes one."""
    changed = {edit.before.id for edit in fact_edits(change) if edit.before}
    for proposal in request.waiting() if changed else ():
        if proposal.kind in ABOUT_PAIRS and any(fact.id in changed for fact in proposal.entries):
            yield from file_edits(proposal.rejection)
            marks = (edit for edit in proposal.rejection if isinstance(edit, MarkEdit))
            yield from (edit for edit in marks if edit.value is None)


def _shrinks(change: Change) -> str:
    """Return why the change must wait if it would drop much of a fact or a skill, or else ""."""
    pairs = [(e.before.text, e.after.text) for e in fact_edits(change) if e.before and e.after]
    losing = [(old, new) for old, new in pairs if _drops_most(old, new) or _drops_parts(old, new)]
    pairs = [(e.before.text(), e.after.text()) for e in file_edits(change) if e.before and e.after]
    losing += [(old, new) for old, new in pairs if _drops_most(old, new)]
    if not losing:
        return ""
    old, new = losing[0]
    return (
        f"it would replace the whole text, {len(old):,} characters, with {len(new):,} "
        "(to keep the rest, send that too)"
    )


def _drops_most(old: str, new: str) -> bool:
    """Return whether most of a text would go, or its paragraphs would give way to one."""
    dropped = len(old) - len(new)
    loses_half = dropped >= max(len(new), _LONG_SENTENCE)
    loses_two_thirds = dropped >= max(2 * len(new), _SHORT_SENTENCE)
    # One paragraph in place of several is most often meant for only one of them.
    is_flattened = dropped > 0 and "\n\n" in old and "\n\n" not in new
    return loses_half or loses_two_thirds or is_flattened


def _drops_parts(old: str, new: str) -> bool:
    """Return whether a fact of several lines, clauses or items, however short, would lose most."""
    old_parts, new_parts = len(_SEPARATOR.split(old)), len(_SEPARATOR.split(new))
    is_halved = len(old) >= 2 * len(new)
    return old_parts > 2 * new_parts or (old_parts > new_parts and is_halved)


def _overfills(request: AgentRequest, change: Change) -> str:
    """Return the name of the store that has no room for the change, or else ""."""
    after = check(request, change)
    try:
        # Constraints first: a full store must not hide a rule that no budget could hold.
        roomy = {n: s._replace(spec=s.spec._replace(limit=None)) for n, s in after.stores.items()}
        for result in (replace(after, stores=roomy), after):
            validation.check_room(change, request.snapshot, result, request.settings)
    except validation.StoreFullError as error:
        return error.store
    except LucidError as error:
        raise Refusal(str(error)) from error
    return ""


def _gist(change: Change) -> Iterator[str]:
    """Yield what a change asks for, less who asked and when."""
    for edit in fact_edits(change):
        for fact in (edit.before, edit.after):
            # A text is a part of its own, where erasure can find it.
            yield from (f"{fact.store} {fact.kind}", fact.text) if fact else ("",)
    for file in file_edits(change):
        yield from (file.path, file.after.id if file.after else "")


def _choices(request: AgentRequest, change: Change, full: str) -> Iterator[Choice]:
    """Yield the ways in which a person can accept the change. `full` names a full store."""
    edits, stores = fact_edits(change), request.snapshot.stores
    adds = len(edits) == 1 and edits[0].before is None
    verb = "add it" if adds else "apply it"
    if not full:
        yield Choice(verb.capitalize(), change)
    if stores[ARCHIVE].problem:
        return
    room = _room(request, change, full) if full else ()
    if room:
        yield Choice(f"Move {len(room)} to {ARCHIVE} to make room, and {verb}", (*room, *change))
    # Offered wherever there is a limit, as the store may fill up while this waits.
    arriving = [edit.after for edit in edits if edit.after and edit.after.store != ARCHIVE]
    if any(stores[fact.store].spec.limit is not None and not fact.protected for fact in arriving):
        shelved = tuple(
            FactEdit(edit.before, edit.after and replace(edit.after, store=ARCHIVE))
            for edit in edits
        )
        hidden = all(can_archive(fact, request.settings) for fact in arriving)
        effect = "to be recalled by search" if hidden else "which more harnesses can read"
        if not _overfills(request, shelved):
            yield Choice(f"Put it in {ARCHIVE}, {effect}", shelved)


def _room(request: AgentRequest, change: Change, name: str) -> Change:
    """Return the moves that make room in a store: the facts that a dream would archive first.

    Each waiting write frees its own size, with its own facts while there are enough, so that
    several can be accepted in any order.
    """
    from lucid.dreaming import budget

    snapshot = request.snapshot
    store, grown = snapshot.stores[name], apply(snapshot, change)[0]
    evidence = replace(request.evidence(), snapshot=grown)
    named = {edit.fact.id for edit in fact_edits(change)}
    choices = (choice for proposal in request.waiting() for choice in proposal.choices)
    promised = {edit.fact.id for choice in choices for edit in fact_edits(choice.change)}
    free = [f for f in store.facts if not (f.id in named or holds_secret(f, snapshot.marks))]
    for movable in ([fact for fact in free if fact.id not in promised], free):
        excess = size_of(grown.stores[name]) - min(size_of(store), store.spec.limit or 0)
        offered = (
            e for p in budget.room(evidence, movable) for e in fact_edits(p.choices[0].change)
        )
        moves: Change = ()
        for edit in offered:
            if excess > 0 and edit.after and edit.after.store == ARCHIVE != name:
                excess -= format_of(store.spec).size([edit.after.text, ""])
                moves += (edit,)
        if moves and not _overfills(request, (*moves, *change)):
            return moves
    return ()


def tracked_file(workspace: Workspace, change: Change) -> str:
    """Return the name of a file that the change writes and a project's git tracks, or else ""."""
    for path in _shared_paths(workspace, change):
        if _is_tracked(workspace, workspace.folder.locate(path).resolve()):
            return path.rpartition("/")[2]
    return ""


def _shared_paths(workspace: Workspace, change: Change) -> Iterator[str]:
    """Yield the paths that people may have written. An agent's own memory is not among them, even
    where a repository keeps a backup of it."""
    settings = workspace.settings
    is_agents_home = any(
        spec.format == "markdown" and spec.is_agents_own for spec in settings.stores.values()
    )
    for name in sorted(stores_of(change)):
        spec = settings.stores[name]
        if spec.format == "markdown" and not spec.is_agents_own:
            yield spec.path
    if not is_agents_home and is_guest(workspace.root, settings.stores.values()):
        yield from (edit.path for edit in file_edits(change))


def _is_tracked(workspace: Workspace, file: Path) -> bool:
    outer, own = outer_repository(file.parent), workspace.repository
    if outer is None or (own and own.git.git_dir.resolve() == outer.git.git_dir.resolve()):
        return False
    name = file.relative_to(outer.git.work_tree).as_posix()
    with suppress(GitError):
        # A worktree's `.git` is a file, which names the folder that holds its index.
        git_dir = Path(outer.git.text("rev-parse", "--absolute-git-dir"))
        return bool(Git(outer.git.work_tree, git_dir).text("ls-files", "--", name))
    return True  # the repository cannot be asked, and waiting loses nothing
