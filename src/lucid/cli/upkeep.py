"""`lucid watch`, which looks after a brain unattended."""

import sys
from datetime import datetime

import click

from lucid.cli.common import open_brain
from lucid.cli.output import say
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
