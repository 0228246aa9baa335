"""`lucid check`: all that is wrong with a brain. It fails on what would hurt an agent."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from lucid.context.builder import Context
from lucid.context.redaction import Redactor
from lucid.git.project import Project
from lucid.harnesses import registry
from lucid.harnesses.base import Finding as Finding
from lucid.model import (
    MAX_FACT_CHARS,
    Blob,
    Change,
    Fact,
    FactEdit,
    LucidError,
    Reshape,
    Snapshot,
    Store,
    today,
)
from lucid.prompt.parts import Prompt
from lucid.review.dead_names import dead_names
from lucid.review.service import Review
from lucid.storage.audience import is_native
from lucid.storage.checkouts import real_path
from lucid.storage.disk import line_at
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.formats.base import format_of, size_of
from lucid.storage.local import JOURNAL
from lucid.storage.passages import fact_positions
from lucid.storage.scan_cache import secrets_by_file
from lucid.text.credentials import scanned_text, secrets_beside_facts, secrets_in, secrets_in_fact
from lucid.text.secrets import Secret
from lucid.text.visible import counted
from lucid.upkeep.project_check import (
    SECRET_FIX,
    broken_adapters,
    credential_in_words,
    dead_finding,
    findings_at,
    reported,
)
from lucid.upkeep.status import status_of
from lucid.workspace.instructions import Instructions
from lucid.workspace.loader import Workspace
from lucid.workspace.locations import Locator
from lucid.workspace.projects import project_of
from lucid.workspace.stock_skills import is_shipped_file, with_own_problems
from lucid.workspace.usual_harness import home_owners
from lucid.workspace.waivers import Waivers
from lucid.write.validation import overage
from lucid.write.writer import Writer

_NEARLY_FULL = 0.9
_IN_GIT = ". Git holds it too: change it where it is used, and then "
_FIXES = {
    "blocked": "Reword it.",
    "breach": "Restore it or accept the edit, in Review.",
    "budget": "Raise the harness's budget in lucid.toml, or shorten the constraints.",
    "cut": "Make room with `lucid room STORE`, or move what matters most to the top.",
    "expired": "Archive or renew it, in Review.",
    "nearly-full": "Make room with `lucid room STORE`.",
    "oddity": "Accept the repair in Review, or mend the line.",
    "overfull": "Make room with `lucid room STORE`.",
    "oversized": "Shorten it, or split it with `lucid split`.",
    "secret": SECRET_FIX,
    "skill": "Mend the header of its SKILL.md.",
    "uncommitted": "Keep them with `lucid commit`, or drop them with `lucid discard`.",
    "waiting": "See them with `lucid dream`.",
}


def check(writer: Writer, context: Context, quick: bool = False) -> list[Finding]:
    """Return all that is wrong with the brain and its project, the harmful findings first.

    `quick` leaves out what means reading every skill: the dead names of an agent's home, and the
    count of what is uncommitted or waits.
    """
    workspace = writer.workspace
    snapshot = workspace.load()
    locator = Locator(workspace, snapshot)
    folder = workspace.opened or project_of(workspace.root)  # a project may hold its brain
    findings = [
        *_stores(snapshot, workspace),
        *_secrets(snapshot, workspace),
        *_prompts(workspace, context),
        *_agents(snapshot, workspace),
        *(() if folder else _home(workspace, quick)),
        *_skills(workspace),
        *_history(writer, quick),
    ]
    findings = [_placed(finding, workspace, snapshot, locator) for finding in findings]
    findings = _each_skill_once(_each_cut_once(findings))
    if folder:
        instructions = Instructions(Project(folder))
        findings = [
            *findings_at(
                instructions.project, [folder], snapshot.marks if workspace.is_started else None
            ),
            *_beyond_the_project(findings, instructions, workspace.root),
        ]
    return reported(findings, instructions.waivers if folder else Waivers(workspace.home))


def _each_cut_once(findings: list[Finding]) -> list[Finding]:
    """Where an adapter reports a file's cut too, keep its words and give it the facts' ids."""
    cuts = [finding for finding in findings if finding.code == "cut"]
    explained = {cut.file for cut in cuts if not cut.subjects}
    general = {cut.file: cut for cut in cuts if cut.subjects and cut.file in explained}
    return [
        f._replace(subjects=general[f.file].subjects) if f in cuts and f.file in general else f
        for f in findings
        if f not in general.values()
    ]


def _each_skill_once(findings: list[Finding]) -> list[Finding]:
    """Keep one finding for each faulty skill. An adapter's comes first, and says what follows."""
    first: dict[Path | None, Finding] = {}
    return [f for f in findings if f.code != "skill" or first.setdefault(f.file, f) is f]


def _beyond_the_project(
    findings: list[Finding], instructions: Instructions, root: Path
) -> Iterator[Finding]:
    """Yield what a check of the project alone does not see. The user's own files do not fail it."""
    for finding in findings:
        file = real_path(finding.file or root)
        is_found = not instructions.files.keys().isdisjoint((file, file.parent))
        if finding.code == "adapter" or (is_found and finding.code in ("secret", "skill")):
            continue
        is_brains = finding.code == "breach" or file.is_relative_to(root)
        yield (
            finding if is_brains or instructions.is_shared(file) else finding._replace(harms=False)
        )


def _home(workspace: Workspace, quick: bool) -> Iterator[Finding]:
    """Yield what never reaches the agents whose own folder the brain is, and its dead names."""
    project = Project(workspace.root)
    for adapter in home_owners(workspace):
        yield from adapter.check_project(project)
    if quick:
        return
    for names in dead_names(workspace).values():
        # An agent's notes speak of any folder, so the doubtful ones are left to Review.
        yield from (dead_finding(dead) for dead in names if dead.certain)


def _placed(
    finding: Finding, workspace: Workspace, snapshot: Snapshot, locator: Locator
) -> Finding:
    """Return the finding with its fix, at its first subject or else at the brain's settings."""
    file, line = finding.file, finding.line
    subject = finding.subjects[0] if finding.subjects else SETTINGS_FILE
    if file is None and subject in snapshot.by_id:
        location = locator.locate(snapshot.by_id[subject])
        file, line = location.path, location.line
    elif file is None:
        is_gone = finding.code == "breach"  # its subject is a fact that no file has now
        file = workspace.folder.locate(SETTINGS_FILE if is_gone else subject)
        if not finding.subjects and not file.exists():  # a folder that has only been looked at
            file = workspace.folder.locate(next(iter(snapshot.stores.values())).spec.path)
    path = (
        snapshot.stores[fact.store].spec.path if (fact := snapshot.by_id.get(subject)) else subject
    )
    store = next((name for name, s in snapshot.stores.items() if s.spec.path == path), "MEMORY")
    fix = finding.fix or _FIXES.get(finding.code, "").replace("STORE", store)
    return finding._replace(file=file, line=line or 1, fix=fix)


def _first_changed(store: Store, repair: Change) -> tuple[str, int | None]:
    """Return the file and the line at which a repair begins."""
    for operation in repair:
        if isinstance(operation, FactEdit) and operation.before:
            position = fact_positions(store)[operation.before.id]
            return position.path, position.line
        if isinstance(operation, Reshape):
            for path, old in operation.before.items():
                lines = zip_longest(old.splitlines(), operation.after.get(path, b"").splitlines())
                for number, (before, after) in enumerate(lines, 1):
                    if before != after:
                        return path, number
    return store.spec.path, None


def _stores(snapshot: Snapshot, workspace: Workspace) -> Iterator[Finding]:
    read = {name for harness in workspace.settings.harnesses.values() for name in harness.reads}
    for name, store in snapshot.stores.items():
        spec = store.spec
        if store.problem:
            yield Finding("unreadable", store.problem, name in read, (spec.path,))
            continue
        if over := overage(store):
            yield Finding("overfull", f"{over}, so an agent can add nothing", True, (spec.path,))
        elif spec.limit and (share := size_of(store) / spec.limit) > _NEARLY_FULL:
            yield Finding("nearly-full", f"{name} is {int(share * 100)}% full", False, (spec.path,))
        # Lucid reads through an oddity; a harness that reads the file itself does not.
        misread = spec.always and is_native(spec)
        for reason, repair in format_of(spec).repairs(store):
            path, line = _first_changed(store, repair)
            file = workspace.folder.locate(path)
            yield Finding("oddity", reason, misread, (spec.path,), file, line)
        if long := tuple(fact.id for fact in store.facts if len(fact.text) > MAX_FACT_CHARS):
            over = f"{counted(len(long), 'fact')} over the limit of {MAX_FACT_CHARS:,} characters"
            yield Finding("oversized", f"{name} holds {over}: shorten {long[0]}", True, long)
        if lapsed := tuple(fact.id for fact in store.facts if spec.lapsed(fact, today())):
            yield Finding(
                "expired", f"{name} holds {counted(len(lapsed), 'expired fact')}", False, lapsed
            )


def _secrets(snapshot: Snapshot, workspace: Workspace) -> Iterator[Finding]:
    marks = snapshot.marks
    by_file = secrets_by_file(snapshot.files, marks, workspace.local)
    plain = {n: s for n, s in snapshot.stores.items() if not (s.spec.private or s.problem)}
    # The redactor has kept its scan, and gives a store back as it is if that found nothing.
    redacted, _ = Redactor(workspace.local).redacted(replace(snapshot, stores=plain))
    for name, store in plain.items():
        if redacted.stores[name] is store:
            continue
        if format_of(store.spec).holds_prose:
            by_file |= secrets_beside_facts(store, marks)
        for fact in store.facts:
            in_label = not format_of(store.spec).has_headings and secrets_in(fact.topic, marks)
            if found := secrets_in_fact(fact, marks) or in_label:
                message = f"fact {fact.id} in {name} holds a credential in the clear"
                if _is_committed(workspace, found, list(store.files)):
                    message += f"{_IN_GIT}`lucid forget {fact.id}` erases it"
                yield Finding("secret", message, True, (fact.id,))
    for path, found in by_file.items():
        # In a stock skill, a value that only has a word like "password" beside it is an example.
        if any(secret.sure for secret in found) or (found and not is_shipped_file(workspace, path)):
            place = path if path in snapshot.files else workspace.folder.locate(path)
            message = f"{place} holds {credential_in_words(found[0])}"
            if _is_committed(workspace, found, [path]):
                message += f"{_IN_GIT}`lucid forget --text` with the value erases it"
            blob = snapshot.files.get(path) or Blob.of(workspace.folder.read(path) or b"")
            line = line_at(scanned_text(blob), found[0].start)
            yield Finding("secret", message, True, (path,), line=line)


def _is_committed(workspace: Workspace, secrets: list[Secret], paths: list[str]) -> bool:
    """Tell whether the last commit has one of the values, as it may from before they were found."""
    with suppress(LucidError):  # a broken repository has its own finding
        if workspace.repository and (head := workspace.head()):
            blobs = filter(None, map(workspace.repository.at(head).blob, paths))
            held = {secret.value for blob in blobs for secret in secrets_in(blob, {})}
            return any(secret.value in held for secret in secrets)
    return False


def _prompts(workspace: Workspace, context: Context) -> Iterator[Finding]:
    for name, harness in workspace.settings.harnesses.items():
        if harness.native and workspace.project:
            continue  # its adapter reports on the project
        try:
            prompt = context.prompt(name)
        except LucidError:
            continue  # an unreadable store, which has its own finding
        yield from _cuts(prompt)


def _cuts(prompt: Prompt) -> Iterator[Finding]:
    name, budget = prompt.harness.name, prompt.harness.budget
    cut = [omission.subject for omission in prompt.left_out if omission.cut]
    if facts := tuple(subject.id for subject in cut if isinstance(subject, Fact)):
        yield Finding(
            "cut", f"harness {name} has no room for {counted(len(facts), 'fact')}", True, facts
        )
    if skills := tuple(subject.path for subject in cut if not isinstance(subject, Fact)):
        message = f"harness {name} has no room to list {counted(len(skills), 'skill')}"
        yield Finding("cut", message, False, skills)
    if budget is not None and not prompt.harness.native and len(prompt.text) > budget:
        yield Finding("budget", f"the constraints alone are over harness {name}'s budget", True)


def _agents(snapshot: Snapshot, workspace: Workspace) -> Iterator[Finding]:
    yield from broken_adapters()
    for adapter in registry.adapters_of(workspace.settings):
        yield from adapter.check(workspace.root, snapshot)


def _skills(workspace: Workspace) -> Iterator[Finding]:
    for skill in workspace.skills():
        if not skill.archived and with_own_problems(workspace, skill).problems:
            message = f"skill {skill.name}: {'; '.join(skill.problems)}"
            yield Finding("skill", message, not skill.size, (skill.path,))


def _history(writer: Writer, quick: bool) -> Iterator[Finding]:
    workspace = writer.workspace
    try:
        if not workspace.is_started:
            return
        if workspace.repository is None:
            yield Finding("git", "the brain has no history yet: run `lucid init`")
        elif not workspace.local.path(JOURNAL).exists():
            workspace.repository.writable_branch()
        else:
            yield Finding(
                "journal", "a write is unfinished: the next one, or `lucid commit`, ends it"
            )
        status = None if quick else status_of(workspace)
        breaches = tuple(fact.id for fact in Review(writer).breaches())
    except LucidError as error:
        yield Finding("git", str(error), True)
        return
    if breaches:
        message = f"another program changed {counted(len(breaches), 'protected fact')}"
        yield Finding("breach", f"{message}: see `lucid dream`", True, breaches)
    if status and status.waiting:
        yield Finding("waiting", f"{counted(status.waiting, 'write')} waiting for review")
    if status and status.uncommitted:
        yield Finding("uncommitted", counted(len(status.uncommitted), "uncommitted edit"))
