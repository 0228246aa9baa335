"""`lucid check`, for a person, a script or a code host."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

from lucid.brain import Brain
from lucid.cli.common import brain_option, json_option, open_brain
from lucid.cli.output import fail, print_json, say
from lucid.harnesses.base import Finding
from lucid.harnesses.registry import all_adapters
from lucid.storage.checkouts import checkout_of, real_path
from lucid.text.visible import counted, one_line
from lucid.upkeep.project_check import check_paths
from lucid.workspace.discovery import find_folder, is_brain, memory_around


@click.command()
@click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, path_type=Path)
)
@json_option
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0.")
def check(paths: tuple[Path, ...], as_json: bool, sarif: bool) -> None:
    """Report what is wrong with the brain, or in any folder. Fails on what would hurt an agent."""
    if as_json and sarif:
        raise click.UsageError("--json and --sarif cannot go together")
    folder, findings = _check_paths(paths) if paths else _check_opened()
    if as_json:
        print_json([_finding_json(finding, folder) for finding in findings])
    elif sarif:
        from lucid.upkeep.sarif import sarif_log

        print_json(sarif_log(findings, checkout_of(folder) or folder))
    else:
        for finding in findings:
            _print_finding(finding)
    harms = sum(finding.harms for finding in findings)
    if harms:
        fail(f"{counted(harms, 'problem')} would hurt an agent")
    say(f"Nothing here {'is certain to' if findings else 'would'} hurt an agent.")


def _check_opened() -> tuple[Path, list[Finding]]:
    """Return the folder that files are named from, and the findings on what `lucid` would open."""
    opened = find_folder(brain_option())
    # With no history and no agent's notes, only its files can be wrong, which is quicker to tell.
    if opened.folder and not is_brain(opened.root) and not _has_notes(opened.folder):
        return opened.folder, check_paths([opened.folder])
    brain = open_brain()
    return opened.folder or brain.root, brain.check()


def _has_notes(project: Path) -> bool:
    folders = (adapter.memory_folder(project) for adapter in all_adapters())
    return any(folder and folder.is_dir() for folder in folders)


def _check_paths(paths: Sequence[Path]) -> tuple[Path, list[Finding]]:
    """Return the folder that files are named from, and the findings on the paths."""
    paths = [real_path(path) for path in paths]
    by_memory = defaultdict(list)
    for path in paths:
        by_memory[memory_around(path if path.is_dir() else path.parent)].append(path)
    findings = check_paths(by_memory.pop(None, []))
    for root, asked in by_memory.items():
        for finding in Brain.open(root).check():
            file = real_path(finding.file or "")
            if root in asked or any(map(file.is_relative_to, asked)):
                findings.append(finding)
    folder = paths[0] if len(paths) == 1 and paths[0].is_dir() else Path.cwd()
    return folder, findings


def _name_from(folder: Path, file: Path | None) -> str | None:
    if file is None:
        return None
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()


def _finding_json(finding: Finding, folder: Path) -> dict[str, object]:
    keys = ("line", "code", "message", "harms", "subjects", "fix")
    return {"file": _name_from(folder, finding.file)} | {key: getattr(finding, key) for key in keys}


def _print_finding(finding: Finding) -> None:
    name = _name_from(Path.cwd(), finding.file)
    place = f"{name}:{finding.line or 1}: " if name else ""
    facts = [name for name in finding.subjects if name not in finding.message]
    cut = f": {', '.join(facts)}" if finding.code == "cut" and facts else ""
    verdict = "FAIL" if finding.harms else "note"
    message = finding.message.removeprefix(f"{name} ") if name else finding.message
    click.echo(one_line(f"{verdict}  {place}{message}{cut} [{finding.code}]"))
    if finding.fix:
        click.echo(f"      {one_line(finding.fix)}")
