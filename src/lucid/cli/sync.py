"""Commands for branches, for other machines, and for erasing."""

from difflib import unified_diff
from functools import partial

import click

from lucid.changes.diff import operation_key
from lucid.changes.display import as_text, shown
from lucid.cli.common import (
    completing,
    fact_ids,
    harness_names,
    json_option,
    open_brain,
    yes_option,
)
from lucid.cli.output import confirm, print_change, print_json, report, say, with_consent
from lucid.text.visible import one_line

_branch_names = completing(lambda brain: ((found.name, "") for found in brain.branches.list()))
_name_argument = click.argument("name", shell_complete=_branch_names)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def branch(context: click.Context, as_json: bool) -> None:
    """Try knowledge on a branch, then merge or drop it. Alone, it lists the branches."""
    if context.invoked_subcommand is None:
        context.invoke(list_branches, as_json=as_json)


@branch.command("list")
@json_option
def list_branches(as_json: bool) -> None:
    """List the branches, and how far each is from the one in use."""
    branches = open_brain().branches.list()
    if as_json:
        print_json([found._asdict() for found in branches])
        return
    for found in branches:
        apart = "" if found.current else f"  {found.ahead} ahead, {found.behind} behind"
        sign = "*" if found.current else " "
        click.echo(one_line(f"{sign} {found.name:<20} {found.date[:10]}{apart}"))


@branch.command()
@click.argument("name")
@click.option("--from", "start", metavar="REV", help="Start at this commit or branch.")
@click.option("--stay", is_flag=True, help="Do not switch to it.")
@json_option
def create(name: str, start: str | None, stay: bool, as_json: bool) -> None:
    """Start a branch, and switch to it."""
    report(open_brain().branches.create(name, start, switch=not stay), as_json)


@branch.command()
@_name_argument
@json_option
def switch(name: str, as_json: bool) -> None:
    """Make a branch the one that every harness reads."""
    report(open_brain().branches.switch(name), as_json)


@branch.command("diff")
@_name_argument
@click.argument("other", required=False, shell_complete=_branch_names)
@click.option("--prompt", "prompts", is_flag=True, help="Compare the prompts, and not the facts.")
@click.option("--harness", shell_complete=harness_names, help="Whose prompt; implies --prompt.")
@json_option
def compare(
    name: str, other: str | None, prompts: bool, harness: str | None, as_json: bool
) -> None:
    """Show how NAME differs from OTHER, or from the brain as it is."""
    brain = open_brain()
    if prompts or harness:
        sides = (brain.branches.snapshot(other) if other else None, brain.branches.snapshot(name))
        was, now = (shown(brain.preview(harness, snapshot=s).text).split("\n") for s in sides)
        text = "\n".join(unified_diff(was, now, other or "now", name, lineterm=""))
        if as_json:
            print_json({"diff": text})
        elif text:
            click.echo(text)
    elif as_json:
        edits = brain.branches.compare(name, other)
        lines = ({"id": operation_key(edit), "diff": as_text((edit,))} for edit in edits)
        print_json([line for line in lines if line["diff"]])
    else:
        print_change(brain.branches.compare(name, other))


@branch.command()
@_name_argument
@json_option
def merge(name: str, as_json: bool) -> None:
    """Merge a branch into the one in use, fact by fact. Conflicts go to Review."""
    report(open_brain().branches.merge(name), as_json)


@branch.command()
@_name_argument
@json_option
def drop(name: str, as_json: bool) -> None:
    """Delete a branch. What agents learned on it is offered back in Review."""
    report(open_brain().branches.drop(name), as_json)


@click.command()
@click.argument("remote", metavar="[REMOTE|URL]", required=False)
@click.option("--yes", is_flag=True, help="Rewrite the remote, if an erasure needs that.")
@click.option("--set-upstream", is_flag=True, help="Use this remote from now on.")
@json_option
def sync(remote: str | None, yes: bool, set_upstream: bool, as_json: bool) -> None:
    """Fetch, merge fact by fact, and push. Name the remote the first time."""
    syncing = open_brain().remote
    report(with_consent(lambda sure: syncing.sync(remote, sure, set_upstream), yes), as_json)


@click.command()
@click.argument("fact_id", metavar="[ID|PATH]", required=False, shell_complete=fact_ids)
@click.option("--text", help="Erase this text wherever git holds it, instead of an ID.")
@click.option("--plain", is_flag=True, help="Keep a private fact, and erase its plain history.")
@yes_option
@json_option
def forget(fact_id: str | None, text: str | None, plain: bool, yes: bool, as_json: bool) -> None:
    """Erase a fact, a rejected write, a skill or any text from all history. It cannot be undone."""
    if (fact_id is None) == (text is None) or (plain and text is not None):
        raise click.UsageError("give either an ID or --text; --plain needs an ID")
    eraser = open_brain().eraser
    if text is None:
        subject = fact_id or ""
        plan, erase = eraser.plan(subject, plain), partial(eraser.forget, subject, plain)
    else:
        plan, erase = eraser.plan_text(text), partial(eraser.forget_text, text)
    for line in plan.lines:
        say(line)
    if not yes:
        refusal = "nothing was erased: it cannot be undone, so pass --yes to go ahead"
        confirm("This cannot be undone. Go ahead?", refusal)
    report(erase(), as_json)
