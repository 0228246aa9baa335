"""Finishing a write that crashed, over whatever the files hold by now."""

from lucid.changes import journal, steps
from lucid.changes.apply import apply, by_text
from lucid.changes.carrying import stores_locked
from lucid.changes.diff import fact_edits, halves_in
from lucid.changes.journal import Journal
from lucid.changes.rendering import content_writes, rendered
from lucid.history.repository import Repository
from lucid.history.workspace import Workspace


def recover(workspace: Workspace, repository: Repository) -> None:
    root, local = workspace.root, workspace.local
    if (crashed := journal.unfinished(local)) is None:
        return
    repository.writable_branch(after_crash=True, begun=local.path(journal.JOURNAL).stat().st_mtime)
    with stores_locked(workspace, {step.store for step in crashed.steps}):
        overtaken = set()
        for step in (step for step in crashed.steps if not steps.is_done(root, step)):
            if not steps.is_overtaken(root, step):
                steps.take(root, step)
            elif step.store:  # any other file stays as the other program left it
                overtaken.add(step.store)
        if overtaken:
            _write_fact_by_fact(workspace, crashed, overtaken)
    repository.land(crashed.landing)
    repository.settle(crashed.landing.paths)
    journal.close(local)
    steps.sweep((root / step.target).parent for step in crashed.steps)


def _write_fact_by_fact(workspace: Workspace, crashed: Journal, stores: set[str]) -> None:
    """Put the crashed write's edits on stores that another program has written since."""
    work = workspace.load()
    there = {(fact.store, fact.text) for fact in work.facts}
    edits = tuple(
        edit
        for edit in fact_edits(by_text(halves_in(crashed.edits, stores), work))
        if edit.before or (edit.fact.store, edit.fact.text) not in there
    )
    result = rendered(apply(work, edits)[0], work)
    prepared = steps.prepare(workspace.folder, content_writes(work, result, ()), {})
    journal.save(workspace.local, crashed._replace(steps=prepared))
    for step in prepared:
        steps.take(workspace.root, step)
