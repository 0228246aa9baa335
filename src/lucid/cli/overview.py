"""Commands that tell how a brain stands, and how the other memories on this machine do."""

import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from lucid.brain import Brain
from lucid.changes.diff import operation_key
from lucid.cli.common import fact_ids, has_terminal, json_option, open_brain, text_argument
from lucid.cli.output import confirm, print_change, print_json, print_styled, say
from lucid.storage.formats.base import size_of
from lucid.text.credentials import masked_text
from lucid.text.secrets import mask
from lucid.text.visible import counted, one_line
from lucid.upkeep import story
from lucid.upkeep.story import StoryLine, StorySection
from lucid.workspace.inventory import loaded_size

if TYPE_CHECKING:
    from lucid.review.news import Item
    from lucid.upkeep.overview import Overview
    from lucid.upkeep.profiles import Holding
    from lucid.upkeep.status import Status

_MOST_LINES = 10
_LABEL_WIDTH = 8
_COLOURS = {"bad": "red", "warning": "yellow", "good": "green", "accent": "cyan", "muted": None}
_in_option = click.option(
    "--in", "names", metavar="MEMORY", multiple=True, help="Only here and in this memory."
)
_yes_option = click.option("--yes", is_flag=True, help="Go ahead without asking.")


@click.command()
@click.option("--since", metavar="WHEN", help="News since 7d, 2w, a date or a commit.")
@json_option
def status(since: str | None, as_json: bool) -> None:
    """Show what was learned and lost, what is full, what each prompt costs, and what is next."""
    brain = open_brain()
    state, overview = brain.status(), brain.overview(since)
    step = story.next_step(*overview, state.waiting)
    assert step
    if as_json:
        print_json(_state_json(brain, state) | _overview_json(overview) | {"next": step.text})
        return
    _print_stores(brain, state)
    news = story.news_section(overview.news, None if since else _MOST_LINES)
    _print_section(news, "`lucid status --since 7d` lists all of a week")
    findings = story.findings_section(overview.findings)
    unlisted = len(findings.lines[_MOST_LINES:])
    findings = findings._replace(lines=findings.lines[:_MOST_LINES], unlisted=unlisted)
    _print_section(findings, "see `lucid check`")
    _print_section(story.cost_section(overview.spending))
    _print_waiting(brain, state)
    click.echo("\n" + one_line(f"Next: {step.text} (`{step.place.command}`)"))
    if has_terminal() and not since:  # a script's look is not the person's
        from lucid.services.visits import record_visit

        record_visit(brain.workspace)


def _withheld(state: "Status") -> list[str]:
    return [*(fact.id for fact in state.withheld_facts), *state.withheld_files]


def _state_json(brain: Brain, state: "Status") -> dict[str, Any]:
    from lucid.changes.display import as_text

    repository = brain.workspace.repository if brain.workspace.is_started else None
    stores = [
        {
            "name": name,
            "title": store.spec.label,
            "scope": store.spec.scope,
            "facts": len(store.facts),
            "size": size_of(store),
            "limit": store.spec.limit,
            "problem": store.problem,
        }
        for name, store in brain.snapshot().stores.items()
    ]
    return {
        "brain": str(brain.root),
        "branch": state.branch,
        "stores": stores,
        "git_dir": str(repository.git.git_dir) if repository else None,
        "uncommitted": [{"id": operation_key(o), "diff": as_text((o,))} for o in state.uncommitted],
        "withheld": _withheld(state),
        "waiting": state.waiting,
    }


def _overview_json(overview: "Overview") -> dict[str, Any]:
    news, findings, spending = overview
    kinds = ("learned", "changed", "removed", "lost")
    items = {kind: list(map(_item_json, getattr(news, kind))) for kind in kinds}
    files = [file._asdict() for file in news.files]
    return {
        "news": {"since": news.since, **items, "lost_earlier": news.lost_earlier, "files": files},
        "findings": [
            {"code": each.code, "message": mask(each.message), "harms": each.harms}
            for each in findings
        ],
        "costs": [cost._asdict() for cost in spending.costs],
        "trend": [point._asdict() for point in spending.trend],
        "unused_skills": {"count": spending.unused_skills, "chars": spending.unused_chars},
    }


def _item_json(item: "Item") -> dict[str, Any]:
    fact = item.after or item.before
    assert fact
    return {
        "id": fact.id,
        "store": fact.store,
        "before": item.before and masked_text(item.before),
        "after": item.after and masked_text(item.after),
        "author": item.author,
        "date": item.date,
        "proposal": item.proposal or None,
    }


def _print_stores(brain: Brain, state: "Status") -> None:
    workspace = brain.workspace
    repository = workspace.repository if workspace.is_started else None
    where = f" on {state.branch or 'no branch'}" if repository else ", with no history yet"
    if repository and repository.git.git_dir.parent != workspace.home:
        # A bare "on main" would be read as the branch of the folder's own git.
        where = "" if state.branch == "main" else f", with Lucid's history{where}"
    click.echo(one_line(f"{workspace.home}{where}"))
    if repository and brain.root != workspace.home:
        click.echo(one_line(f"Lucid's own files are in {brain.root}"))
    for store in brain.snapshot().stores.values():
        size, limit = loaded_size(store), store.spec.limit
        fill = f"{size:,}/{limit:,} ({100 * size // limit}%)" if limit else f"{size:,}"
        if store.files or store.problem:
            about = store.problem or f"{counted(len(store.facts), 'fact')}, {fill} characters"
            click.echo(f"  {one_line(store.spec.label):<8} {one_line(about)}")
    for place_outside in workspace.withheld:
        why = "the project leads to it, but it is no document of the project's own"
        click.echo(one_line(f"Not opened: {place_outside}, as {why}. `lucid allow` opens it."))


def _print_waiting(brain: Brain, state: "Status") -> None:
    if state.uncommitted or state.waiting or _withheld(state):
        click.echo()
    if state.uncommitted:
        click.echo(f"{counted(len(state.uncommitted), 'uncommitted edit')}:")
        print_change(state.uncommitted, brain.snapshot(), indent="  ")
    if withheld := _withheld(state):
        listed = ", ".join(withheld)
        click.echo(one_line(f"Kept out of Lucid's history, for a credential in it: {listed}"))
    if state.waiting:
        click.echo(f"{counted(state.waiting, 'proposal')} waiting for review: see `lucid dream`")


def _print_section(section: StorySection, rest: str = "") -> None:
    summary = f": {section.summary}" if section.summary else ""
    print_styled(f"\n{click.style(section.title, bold=True)}{summary}\n")
    width = max((_LABEL_WIDTH, *(len(line.label) for line in section.lines)))
    for line in section.lines:
        _print_line(line, width)
    if section.unlisted:
        click.echo(f"  and {section.unlisted:,} more: {rest}")


def _print_line(line: StoryLine, label_width: int) -> None:
    """Print the line. On a terminal, a fact's text is cut to its width."""
    lead = f"“{line.lead}” from" if line.edit and line.lead else line.lead
    text = one_line(f"{lead} {line.text}" if lead else line.text)
    note = one_line(f" ({line.note})") if line.note else ""
    room = max(shutil.get_terminal_size().columns - label_width - len(note) - 3, 20)
    if line.edit and sys.stdout.isatty() and len(text) > room:
        text = text[: room - 1] + "…"
    label = click.style(one_line(line.label).ljust(label_width), fg=_COLOURS[line.tone])
    print_styled(f"  {label} {text}{note}\n")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def memories(context: click.Context, as_json: bool) -> None:
    """List the memories on this machine, with their fill, news and findings."""
    if context.invoked_subcommand:
        return
    from lucid.upkeep.memories import glance

    known = open_brain(quick=True).memories.known()
    if as_json:
        print_json([_memory_json(each._asdict()) for each in map(glance, known)])
        return
    for memory in known:
        line = story.memory_line(glance(memory))
        line = line._replace(lead=line.lead and f"{line.lead} ·", note=str(memory.folder))
        _print_line(line, max(len(memory.label) for memory in known))


def _memory_json(fields: dict[str, Any]) -> dict[str, Any]:
    memory = fields.pop("memory")
    place = {"label": memory.label, "kind": memory.kind, "folder": str(memory.folder)}
    return place | fields | {"problem": mask(fields["problem"])}


def _holding_json(holding: "Holding") -> dict[str, str]:
    memory, fact = holding
    place = {"folder": str(memory.folder), "store": fact.store}
    return place | {"id": fact.id, "text": masked_text(fact)}


def _print_holdings(holdings: "Sequence[Holding]", sign: str = " ") -> None:
    from lucid.upkeep.profiles import holders_of, names_of

    fact = holdings[0].fact
    click.echo(
        one_line(f"{sign} {fact.id}  {masked_text(fact)} ({names_of(holders_of(holdings))})")
    )


@memories.command()
@click.argument("names", metavar="[MEMORY]...", nargs=-1)
@json_option
def compare(names: tuple[str, ...], as_json: bool) -> None:
    """Compare this memory with the named ones, or with all others of its kind."""
    comparison = open_brain().memories.compare(names)
    for memory, why in comparison.unread.items():
        say(mask(f"lucid: {memory.label}: {why}"))
    if as_json:
        shared = [list(map(_holding_json, group)) for group in comparison.shared]
        pairs = [[list(map(_holding_json, s)) for s in pair] for pair in comparison.differing]
        only = list(map(_holding_json, comparison.only))
        print_json({"shared": shared, "differing": pairs, "only": only})
        return
    click.echo(f"Worded differently: {len(comparison.differing):,}")
    for one, other in comparison.differing:
        _print_holdings(one, "┌")
        _print_holdings(other, "└")
    click.echo(f"Shared: {len(comparison.shared):,}")
    for group in comparison.shared:
        _print_holdings(group)
    click.echo(f"Only in one: {len(comparison.only):,}")
    for holding in comparison.only:
        _print_holdings([holding])


@memories.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@click.argument("text")
@_in_option
@_yes_option
@json_option
def edit(fact_id: str, text: str, names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Reword a fact in each memory that holds it, with a commit in each."""
    _fix(fact_id, text_argument(text), names, yes, as_json)


@memories.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@_in_option
@_yes_option
@json_option
def rm(fact_id: str, names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Delete a fact from each memory that holds it, with a commit in each."""
    _fix(fact_id, None, names, yes, as_json)


def _fix(fact_id: str, text: str | None, names: Sequence[str], yes: bool, as_json: bool) -> None:
    service = open_brain().memories
    holdings = service.holders(fact_id, names)
    say(masked_text(holdings[0].fact))
    for memory, fact in holdings:
        say(f"  in {memory.label}, {fact.store} ({memory.folder})")
    if not yes:
        question = f"{'Delete' if text is None else 'Reword'} it in each?"
        confirm(question, "nothing has changed: pass --yes to change it in each of these")
    results = service.fix(holdings, text)
    revs = [each.outcome and each.outcome.rev for each in results]
    if as_json:
        print_json(
            [
                {"folder": str(each.memory.folder), "rev": rev, "problem": each.problem}
                for each, rev in zip(results, revs, strict=True)
            ]
        )
    for each, rev in zip(results, revs, strict=True):
        done = f"committed [{rev[:8]}]" if rev else "nothing to change"
        say(f"{each.memory.label}: {each.problem or done}")
    if any(each.problem for each in results):
        sys.exit(1)
