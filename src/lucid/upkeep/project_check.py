"""`lucid check` in a project. It needs no brain, and writes nothing.

Only a finding in a file that the team shares can fail, so that all teammates get one verdict.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from lucid.git.project import Project
from lucid.harnesses import registry
from lucid.harnesses.base import ContextFile, Finding
from lucid.harnesses.teammate import as_teammate
from lucid.model import HIDDEN, Blob, LucidError
from lucid.references.records import DeadReference, SourceText
from lucid.storage.checkouts import checkout_of, real_path
from lucid.storage.disk import line_at
from lucid.text.conflicts import conflict_line
from lucid.text.credentials import Marks, scanned_text, secrets_in
from lucid.text.secrets import Secret, find_secrets, replace_secrets
from lucid.workspace.drift import DRIFT, drifts
from lucid.workspace.instructions import Instructions
from lucid.workspace.rules import Rule
from lucid.workspace.waivers import Waivers

SECRET_FIX = "Say where it is kept instead. If it was ever committed, change it too."
_QUOTED_CHARS = 70


def check_paths(paths: Iterable[Path]) -> list[Finding]:
    """Return the findings that bear on folders and files, given by their real paths."""
    by_start = defaultdict(list)  # by the folder in which an agent would be started
    for path in paths:
        by_start[path if path.is_dir() else _start_for(path)].append(path)
    findings: list[Finding] = []
    for folder, asked in by_start.items():
        findings += findings_at(Project(folder), asked)
    return list(dict.fromkeys(findings))


def _start_for(file: Path) -> Path:
    here = real_path(Path.cwd())
    return checkout_of(file.parent) or (here if file.is_relative_to(here) else file.parent)


def findings_at(
    project: Project, paths: Sequence[Path], marks: Marks | None = None
) -> list[Finding]:
    """Return what is wrong in a project and bears on the paths.

    `marks` are those of a brain with a history. There a person can say that a value is no
    credential, so a likely one fails too.
    """
    with as_teammate() as skipped:
        team = Instructions(project)
        for_team = team.findings
    # The user's own settings may load other files, or cut these elsewhere.
    own = Instructions(project) if skipped else team
    files = dict(chain(_texts(own), _texts(team)))
    with ThreadPoolExecutor(1) as pool:  # git reads the history while the files are compared
        dead = pool.submit(_dead, team, files)
        found = [*for_team, *_credentials(team, files, marks), *_drift(team)]
        found += _conflicts(team, files)
        places = {(f.code, f.file, f.line) for f in for_team}
        found += (
            f._replace(harms=False) for f in own.findings if (f.code, f.file, f.line) not in places
        )
        found += dead.result()
    findings = []
    for finding in sorted(found, key=lambda finding: (str(finding.file), finding.line or 0)):
        if any(_bears_on(finding, path, team) for path in paths):
            file = finding.file and real_path(finding.file)
            is_teams = file in team.files or finding in for_team
            harms = finding.harms and is_teams and bool(file and team.is_shared(file))
            findings.append(finding._replace(harms=harms))
    return reported([*findings, *broken_adapters()], team.waivers)


def broken_adapters() -> Iterator[Finding]:
    for name in registry.entry_points():
        try:
            registry.adapter_named(name)
        except LucidError as error:
            yield Finding("adapter", str(error), fix="Install its package again, or remove it.")


def reported(findings: Iterable[Finding], waivers: Waivers) -> list[Finding]:
    """Return each finding once unless it is waived: the harmful ones first."""
    kept = (f for f in dict.fromkeys(findings) if not waivers.covers(f.code, f.file, f.line))
    return sorted(kept, key=lambda finding: not finding.harms)


def _bears_on(finding: Finding, path: Path, instructions: Instructions) -> bool:
    """Return whether a finding is about a file, or about a session in a folder or below it."""
    if finding.file is None:
        return path.is_dir()
    file, top = real_path(finding.file), instructions.project.top
    if not path.is_dir():
        return path == file or any(path == real_path(top / name) for name in finding.subjects)
    if file.is_relative_to(path) or not file.is_relative_to(top):
        return True
    is_loaded = file in instructions.files and instructions.files[file].when == "always"
    return is_loaded or path.is_relative_to(instructions.folder_of(file))


def _texts(instructions: Instructions) -> Iterator[tuple[Path, ContextFile]]:
    """Yield each file, and each note of a memory folder, with what an adapter says of it."""
    for path, listed in instructions.files.items():
        if listed.kind == "skill" and listed.scope == "user":
            continue  # there may be hundreds, and they are no part of this project
        for file in sorted(path.glob("*.md")) if path.is_dir() else [path]:
            yield file, listed


def _credentials(
    instructions: Instructions, files: Iterable[Path], marks: Marks | None
) -> Iterator[Finding]:
    for file in files:
        blob = Blob.of(instructions.data(file))
        for secret in secrets_in(blob, marks or {}):
            message = f"this line holds {credential_in_words(secret, ' in the clear')}"
            subjects, line = (instructions.name(file),), line_at(scanned_text(blob), secret.start)
            harms = secret.sure or marks is not None
            yield Finding("secret", message, harms, subjects, file, line, SECRET_FIX)


def credential_in_words(secret: Secret, how: str = "") -> str:
    """Return "a credential", with its kind if more than that is known."""
    kind = "" if secret.what == "a credential" else f": what looks like {secret.what}"
    return f"a credential{how}{kind}"


def _conflicts(instructions: Instructions, files: Iterable[Path]) -> Iterator[Finding]:
    for file in files:
        if line := conflict_line(instructions.data(file)):
            message = "a merge conflict starts here, and agents are told both sides"
            subjects, fix = (instructions.name(file),), "Keep one side, and delete the markers."
            yield Finding("conflict", message, True, subjects, file, line, fix)


def _dead(instructions: Instructions, files: Mapping[Path, ContextFile]) -> Iterator[Finding]:
    from lucid.references.dead import dead_references

    top = instructions.project.top
    documents = [
        SourceText(file, instructions.text(file), listed.kind == "skill")
        for file, listed in files.items()
        # The user's own files, and those above the project, speak of other projects too.
        if listed.scope == "agent" or (listed.scope != "user" and top in file.parents)
    ]
    return map(dead_finding, dead_references(instructions.project, documents))


def dead_finding(dead: DeadReference) -> Finding:
    fix = f"Write {dead.new_name} instead." if dead.new_name else "Correct the name, or remove it."
    message = dead.message.removesuffix(".")
    return Finding("dead", message, dead.certain, (dead.name,), dead.file, dead.line, fix)


def _drift(instructions: Instructions) -> Iterator[Finding]:
    for drift in drifts(instructions):
        first, second = drift.first, drift.second
        names = (first.name, second.name)
        for one, two in drift.reworded:
            old, new = _quoted(one, two), _quoted(two, one)
            message = f"{old} is {new} in {second.name}:{two.line}"
            fix = "Word them alike: `lucid dream` offers either wording."
            yield Finding(DRIFT, message, False, names, first.file, one.line, fix)
        for side, other in ((first, second), (second, first)):
            for rule in side.extra:
                message = f"{_quoted(rule)} is not in {other.name}, so not for {other.audience}"
                fix = "Copy it over, or have one file import the other: `lucid dream` offers both."
                yield Finding(DRIFT, message, False, names, side.file, rule.line, fix)


def _quoted(rule: Rule, other: Rule | None = None) -> str:
    """Return a rule on one short line, from a little before where it departs from `other`."""
    words = replace_secrets(rule.text, find_secrets(rule.text), HIDDEN).split()
    pairs = enumerate(zip(words, other.text.split() if other else (), strict=False))
    departs = next((at for at, (ours, theirs) in pairs if ours != theirs), None)
    if departs is None:
        departs = len(other.text.split()) if other else 0
    start = max(0, min(departs, len(words)) - 3) if len(rule.text) > _QUOTED_CHARS else 0
    text = ("…" if start else "") + " ".join(words[start:])
    return f"“{text if len(text) <= _QUOTED_CHARS else text[: _QUOTED_CHARS - 1] + '…'}”"
