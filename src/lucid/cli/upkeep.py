"""`lucid watch`, which looks after a brain unattended, and `lucid index`."""

import sys
from datetime import datetime

import click

from lucid.cli.common import json_option, open_brain
from lucid.cli.output import print_json, say
from lucid.cli.progress import watched_search
from lucid.text.visible import counted
from lucid.upkeep.watch import Pace, Watch

_NOT_NEGATIVE = click.FloatRange(min=0)


@click.command()
@click.option("--once", is_flag=True, help="Do what is due and end, as a cron job would.")
@click.option(
    "--settle", default=Pace().settle, type=_NOT_NEGATIVE, help="Quiet seconds before a commit."
)
@click.option(
    "--idle", default=Pace().idle, type=_NOT_NEGATIVE, help="Quiet seconds before a dream."
)
@click.option("--sync", "minutes", type=_NOT_NEGATIVE, metavar="MINUTES", help="Sync this often.")
def watch(once: bool, settle: float, idle: float, minutes: float | None) -> None:
    """Commit outside edits, recover dead sessions, dream each night, and sync if told to."""
    watcher = Watch(
        open_brain().workspace,
        Pace(settle, idle, minutes),
        lambda line: say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {line}"),
    )
    if once:
        sys.exit(not watcher.once())
    watcher.run()


@click.command()
@click.option("--rebuild", is_flag=True, help="Empty the shared index first, and fill it from git.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Embed every fact now, and update the shared index if lucid.toml names one."""
    brain = open_brain()
    with watched_search():
        done = brain.index(rebuild)
    if as_json:
        print_json(done._asdict())
    holder = f"The shared index is at {done.rev[:8]}, and has" if done.rev else "This machine has"
    say(f"{holder} {counted(done.facts, 'fact')}, {done.added:,} of them new")
    if done.withheld:
        say(
            f"Not sent: {counted(done.withheld, 'fact')} with a credential, or too long, or no text"
        )
