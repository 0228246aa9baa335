"""Commands that bring memories in and take them out."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lucid.cli.common import has_terminal, json_option, open_brain, store_names
from lucid.cli.output import print_change, print_json, report, say
from lucid.text.visible import counted

if TYPE_CHECKING:
    from lucid.exchange.importer import Import
    from lucid.exchange.parcel import LeftOut

_CHANGES_SHOWN = 200
_PLACES_SHOWN = 5


def _account_for(left_out: Sequence["LeftOut"], in_full: bool = False) -> None:
    places: dict[str, list[str]] = {}
    for omitted in left_out:
        places.setdefault(omitted.why, []).append(omitted.where)
    for why, found in places.items():
        shown = found if in_full else found[:_PLACES_SHOWN]
        more = f"; and {len(found) - len(shown):,} more" if len(found) > len(shown) else ""
        say(f"Left out {len(found):,}, as {why} ({'; '.join(shown)}{more})")


@click.command("import")
@click.argument("source", type=click.Path(readable=False))
@click.option("--store", shell_complete=store_names, help="Put the facts in this store.")
@click.option("--user", help="Of several people's memories, take this user's or this bank's.")
@click.option(
    "--from",
    "service",
    type=click.Choice(["hindsight", "zep"], case_sensitive=False),
    help="What runs at the URL. Its key is read from HINDSIGHT_API_KEY or ZEP_API_KEY.",
)
@click.option("--dry-run", is_flag=True, help="Show all that it would do, and do nothing.")
@click.option("--yes", is_flag=True, help="Do not ask after the diff.")
@json_option
def import_(
    source: str,
    store: str | None,
    user: str | None,
    service: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add facts and skills from another agent's memory, mem0, Hindsight, Zep or an export."""

    def approve(plan: "Import") -> bool:
        if not as_json:
            shown = plan.change if dry_run else plan.change[:_CHANGES_SHOWN]
            print_change(shown)
            hidden = len(plan.change) - len(shown)
            if hidden:
                say(f"And {hidden:,} more: `--dry-run` shows them all.")
            _account_for(plan.left_out, in_full=dry_run)
            if plan.archived:
                say(f"ARCHIVE takes {counted(plan.archived, 'fact')} that did not fit.")
        if dry_run or yes or as_json or not (plan.change and has_terminal()):
            return not dry_run
        what = f"{counted(len(plan.facts), 'fact')} and {counted(len(plan.skills), 'skill')}"
        return click.confirm(f"Import {what}?", default=True, err=True)

    plan, outcome = open_brain().exchange.import_from(source, store, approve, user, service)
    report(
        outcome,
        as_json,
        added=len(plan.facts),
        archived=plan.archived,
        skills=plan.skills,
        left_out=[omitted._asdict() for omitted in plan.left_out],
    )


@click.command()
@click.argument("target", metavar="[FILE|FOLDER]", required=False, type=click.Path())
@click.option(
    "--store",
    "stores",
    multiple=True,
    shell_complete=store_names,
    help="Only this store; may be repeated. PRIVATE goes out only when it is named.",
)
@click.option("--skills", metavar="DIR", type=click.Path(), help="Write the skills here, flat.")
@click.option("--force", is_flag=True, help="Write over skills there that differ.")
@json_option
def export(
    target: str | None, stores: tuple[str, ...], skills: str | None, force: bool, as_json: bool
) -> None:
    """Write facts as JSON lines: to stdout, to FILE, or with the skills to FOLDER."""
    from lucid.exchange.sources import EXPORTED_FACTS

    exchange = open_brain().exchange
    file = Path(target) if target and target != "-" else None
    if file and (file.is_dir() or not (file.suffix or file.exists())):
        file, skills = file / EXPORTED_FACTS, skills or str(file / "skills")
    done = {}
    if target or stores or not skills:
        done["fact"] = exchange.export_facts(stores, file)
    if skills:
        done["skill"] = exchange.export_skills(skills, force)
    left_out = [omitted for part in done.values() for omitted in part.left_out]
    if "fact" in done and file is None:
        sys.stdout.writelines(done["fact"].items)
    elif as_json:
        counts = {f"{noun}s": len(part.items) for noun, part in done.items()}
        print_json(counts | {"left_out": [omitted._asdict() for omitted in left_out]})
        return
    say("Exported " + " and ".join(counted(len(part.items), noun) for noun, part in done.items()))
    _account_for(left_out, in_full=True)
