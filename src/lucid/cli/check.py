"""`lucid check`, for a person, a script or a code host."""

from collections.abc import Sequence
from pathlib import Path

import click

from lucid.brain import Brain
from lucid.cli.common import json_option, open_brain
from lucid.cli.output import fail, print_json, say
from lucid.harnesses.base import Finding
from lucid.storage.checkouts import checkout_of, real_path
from lucid.text.visible import counted, one_line
from lucid.workspace.discovery import root_in
from lucid.workspace.projects import project_of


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
    folder, findings = _check_paths(paths) if paths else _check_brain(open_brain())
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
    say("Nothing here would hurt an agent.")


def _check_brain(brain: Brain) -> tuple[Path, list[Finding]]:
    return project_of(brain.root) or brain.root, brain.check()


def _check_paths(paths: Sequence[Path]) -> tuple[Path, list[Finding]]:
    """Return the folder that files are named from, and the findings on the paths."""
    from lucid.upkeep.project_check import check_paths

    paths = [real_path(path) for path in paths]
    folder = paths[0] if len(paths) == 1 and paths[0].is_dir() else Path.cwd()
    if (root := root_in(folder)) and folder in paths and not project_of(root):
        return _check_brain(Brain.open(root))
    return folder, check_paths(paths)


def _name_from(folder: Path, file: Path | None) -> str | None:
    if file is None:
        return None
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()


def _finding_json(finding: Finding, folder: Path) -> dict[str, object]:
    keys = ("line", "code", "message", "harms", "subjects", "fix")
    return {"file": _name_from(folder, finding.file)} | {key: getattr(finding, key) for key in keys}


def _print_finding(finding: Finding) -> None:
    place = f"{_name_from(Path.cwd(), finding.file)}:{finding.line}"
    facts = [name for name in finding.subjects if name not in finding.message]
    cut = f": {', '.join(facts)}" if finding.code == "cut" and facts else ""
    verdict = "FAIL" if finding.harms else "note"
    click.echo(one_line(f"{verdict}  {place}: {finding.message}{cut} [{finding.code}]"))
    if finding.fix:
        click.echo(f"      {one_line(finding.fix)}")
