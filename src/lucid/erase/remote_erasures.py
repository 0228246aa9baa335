"""Detects an erasure that another machine made, from the history that it left.

An erasure publishes nothing about the text: only a random name, on each commit that it changed.
A clone that still has those commits as they were sets them side by side, and sees what is gone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from lucid.erase.target import MARKER, NAME, Target, erased_pieces, is_record
from lucid.erase.versions import HistoryReader, Versions
from lucid.git.objects import Commits, RawCommit, trailers
from lucid.git.revision import Objects
from lucid.model import Store
from lucid.storage.folder import is_brain_file
from lucid.storage.formats.base import format_of
from lucid.storage.metadata import MARKS_FILE, parse_marks
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of


@dataclass(frozen=True)
class RewrittenCommits:
    """The commits that one erasure has not reached."""

    after: Mapping[str, str]  # each, with what that erasure made of it elsewhere
    behind: Collection[str]  # those and their descendants
    grafts: Mapping[str, str]  # those whose rewritten copy can replace them: it lacks no erasure


def descendants(commits: Commits, revs: Iterable[str]) -> set[str]:
    """Return those commits, and all that come after them."""
    found = set(revs) & commits.keys()
    for rev, commit in commits.items():
        if not found.isdisjoint(commit.parents):
            found.add(rev)
    return found


def find_missed_erasure(commits: Commits) -> RewrittenCommits | None:
    """Return the commits that some erasure has yet to reach, or None if there are none."""
    had: dict[str, frozenset[str]] = {}
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for rev, commit in commits.items():
        had[rev] = commit.erasures.union(*(had.get(parent, ()) for parent in commit.parents))
        groups[commit.identity].append(rev)
    pairs = [
        (old, new)
        for group in groups.values()
        for old in group
        for new in group
        if had[new] - had[old] and _is_rewrite(commits[old], commits[new], len(group))
    ]
    missed = {name for old, new in pairs for name in commits[new].erasures - had[old]}
    if not missed:
        return None
    after = {old: new for old, new in pairs if min(missed) in had[new] - had[old]}
    behind = descendants(commits, after)
    grafts = {old: new for old, new in after.items() if had[old] < had[new] and new not in behind}
    return RewrittenCommits(after, behind, grafts)


def _is_rewrite(old: RawCommit, new: RawCommit, alike: int) -> bool:
    """Return whether `new` is an erasure's copy of `old`, one of `alike` commits that look alike.

    Plain git gives a commit no nonce, so two that were made in one second may only seem the same.
    """
    if trailers(old.message, "Nonce"):
        return True
    was, now = (commit.message.partition("Lucid-Erased: ")[0].strip() for commit in (old, new))
    return alike == 2 and (was == now or erased_pieces(was, now) is not None)


def erased_between(
    workspace: Workspace, commits: Commits, rewritten: RewrittenCommits, live: bool
) -> Target:
    """Return what the erasure took, with the later versions that only the commits behind have."""
    git = repository_of(workspace).git
    objects, before, after = Objects(git), HistoryReader(workspace), HistoryReader(workspace)
    gone: set[tuple[str, str]] = set()
    pieces: set[str] = set()
    paths: set[str] = set()
    marks: set[str] = set()
    survivors: set[str] = set()
    for old, new in rewritten.after.items():
        left = after.stores(new)
        survivors.update(fact.text for store in left.values() for fact in store.facts)
        if not commits[new].erasures - commits[old].erasures:
            continue
        for name, store in before.stores(old, commits[old].parent).items():
            if name in left and left[name].files != store.files:
                _compare(store, left[name], gone, pieces)
        stores = (store for store in left.values() if not format_of(store.spec).holds_prose)
        only_facts = {path for store in stores for path in store.files}
        for path, blob in objects.changed_files(commits[new].tree, commits[old].tree).items():
            was = repository_of(workspace).at(old).blob(path)
            if blob is None and is_brain_file(path):
                paths.add(path)
            elif was and path == MARKS_FILE:
                marks |= parse_marks(was.read()).keys() - parse_marks(blob.read() if blob else b"")
            elif was and blob and not is_record(path) and path not in only_facts:
                survivors.add(blob.text())
                pieces.update(erased_pieces(was.text(), blob.text()) or ())
    behind = {rev: commit for rev, commit in commits.items() if rev in rewritten.behind}
    versions = Versions(before, behind, workspace.load() if live else None)
    texts = {text for fact_id, text in gone if fact_id not in versions.private}
    ids = {fact_id for fact_id, _ in gone if fact_id in versions.private}

    def spares(fact_id: str, wordings: set[str]) -> bool:
        kept = map(Target(frozenset(wordings), frozenset()).scrubbed, versions.texts[fact_id])
        return fact_id in versions.private or not survivors.isdisjoint(set(kept) - {MARKER})

    # Where a text was cut twice from one place, a piece is certain only if nothing kept holds it.
    sure = {piece for piece in pieces if not any(piece in text for text in survivors)}
    target = versions.target(ids, texts | sure, spares, phrases=sure - texts)
    dropped = {mark for mark in marks if target.renamed.keys().isdisjoint(NAME.findall(mark))}
    return replace(target, paths=frozenset(paths), marks=target.marks | dropped)


def _compare(old: Store, new: Store, gone: set[tuple[str, str]], pieces: set[str]) -> None:
    """Add the facts that went from `old` to `gone`, and the texts that were cut to `pieces`."""
    if old.unreadable or new.unreadable:
        return
    if old.spec.private:
        ids = {fact.id for fact in new.facts}
        gone.update((fact.id, fact.text) for fact in old.facts if fact.id not in ids)
        return
    was, now = ({fact.text for fact in store.facts} for store in (old, new))
    scrubbed = sorted(now - was)
    for fact in old.facts:
        if fact.text not in now:
            tried = (erased_pieces(fact.text, text) for text in scrubbed)
            cuts = [cut for cut in tried if cut is not None]
            if cuts:
                pieces.update(min(cuts, key=lambda cut: sum(map(len, cut))))
            elif not (scrubbed and MARKER in fact.text):  # else two erasures cut it differently
                gone.add((fact.id, fact.text))
