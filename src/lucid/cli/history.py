"""Commands that show history, and take it back."""

from collections.abc import Callable

import click

from lucid.brain import Brain
from lucid.cli.common import fact_ids, has_terminal, json_option, open_brain
from lucid.cli.output import fact_json, fail, print_change, print_json, report, say
from lucid.model import as_day
from lucid.write.validation import ConflictError
from lucid.write.writer import Outcome

_force_option = click.option("--force", is_flag=True, help="Overwrite later edits to its facts.")


@click.command()
@json_option
def commit(as_json: bool) -> None:
    """Commit the edits that were made outside Lucid."""
    report(open_brain().history.commit(), as_json)


@click.command()
@click.argument("subjects", metavar="[ID|PATH]...", nargs=-1, shell_complete=fact_ids)
@json_option
def discard(subjects: tuple[str, ...], as_json: bool) -> None:
    """Take back outside edits: all, or those named. A new file is deleted only if it is named."""
    report(open_brain().history.discard(subjects or None), as_json)


@click.command()
@click.argument("fact_id", metavar="[ID]", required=False, shell_complete=fact_ids)
@click.option("--since", metavar="DATE", help="Only from this day on.")
@click.option("-n", "--limit", type=click.IntRange(0), help="At most this many.")
@click.option("-p", "--diff", "with_diff", is_flag=True, help="Show what each commit changed.")
@json_option
def log(
    fact_id: str | None, since: str | None, limit: int | None, with_diff: bool, as_json: bool
) -> None:
    """List commits, or those of one fact, newest first."""
    from lucid.changes.display import as_text, shown

    brain = open_brain()
    history = brain.history
    first_day = as_day(since, "--since") if since else ""
    commits = history.log(limit) if fact_id is None else history.of_fact(fact_id)
    commits = [entry for entry in commits if entry.date >= first_day][:limit]
    if as_json:
        diffs = ({"diff": as_text(history.change_of(c))} if with_diff else {} for c in commits)
        print_json([c._asdict() | extra for c, extra in zip(commits, diffs, strict=True)])
        return
    for entry in commits:
        when = entry.date[:16].replace("T", " ")
        click.echo(shown(f"{entry.rev[:8]}  {when}  {entry.author:<12} {entry.summary}"))
        if with_diff:
            print_change(history.change_of(entry), brain.snapshot(), indent="    ")


def print_deleted(brain: Brain, text: str, limit: int, as_json: bool) -> None:
    """Print the wordings that are gone, each with when it went and who took it away."""
    from lucid.changes.display import shown, shown_fact

    hits, locator = brain.history.search_deleted(text, limit), brain.locator()
    if as_json:
        print_json(
            [
                fact_json(hit.fact, locator)
                | {"line": None, "deleted": hit.date, "by": hit.author, "commit": hit.rev or None}
                | {"now": hit.now and fact_json(hit.now, locator)}
                for hit in hits
            ]
        )
        return
    for hit in hits:
        deed, store = "reworded" if hit.now else "deleted", brain.settings.stores[hit.fact.store]
        where = f"in {hit.rev[:8]}" if hit.rev else "not committed"
        about = shown(f"{store.label}  {deed} {hit.date[:10]} by {hit.author}, {where}")
        click.echo(f"{hit.fact.id}  {click.style(about, dim=True)}")
        click.echo("  " + shown_fact(hit.fact).replace("\n", "\n  "))
    if not hits:
        say("Nothing that was deleted has all those words")
        if not brain.workspace.is_started and brain.workspace.project_or_home.git:
            say("This folder's own git was not searched. `lucid init` takes its history in.")
    elif any(hit.rev for hit in hits):
        say("`lucid revert COMMIT --fact ID` brings one back")


def _asking_about_conflicts(write: Callable[[bool], Outcome], force: bool) -> Outcome:
    try:
        return write(force)
    except ConflictError as error:
        if not has_terminal():
            fail(f"{error}; --force overwrites that")
        say("Later edits are in the way. Going ahead would do this to them:")
        from lucid.changes.display import conflict_change

        print_change(conflict_change(error.conflicts), indent="  ", err=True)
        click.confirm("Go ahead?", abort=True, err=True)
        return write(True)


@click.command()
@click.argument("rev")
@click.option("--fact", "facts", metavar="ID", multiple=True, help="Only this fact of it.")
@_force_option
@json_option
def revert(rev: str, facts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Take back any one commit. Later edits to other facts stay."""
    history = open_brain().history
    outcome = _asking_about_conflicts(lambda sure: history.revert(rev, facts or None, sure), force)
    report(outcome, as_json)


@click.command()
@click.option(
    "--force", is_flag=True, help="Overwrite later edits, and pass over a change that is final."
)
@json_option
def undo(force: bool, as_json: bool) -> None:
    """Take back the last change made through Lucid here. Again, and it walks back."""
    report(_asking_about_conflicts(open_brain().history.undo, force), as_json)


@click.command()
@_force_option
@json_option
def redo(force: bool, as_json: bool) -> None:
    """Take back the last undo."""
    report(_asking_about_conflicts(open_brain().history.redo, force), as_json)
