"""The `lucid` command. A command's module is imported only when it runs."""

import atexit
import gc
import sys
from importlib import import_module

import click

from lucid.model import LucidError

# Each command's module in lucid.cli, in the order that --help lists them.
COMMANDS = {
    "start": ("demo", "init", "eject", "allow", "model", "completion"),
    "overview": ("status", "memories"),
    "contents": ("files", "list", "search", "show"),
    "facts": ("add", "edit", "move", "merge", "split", "rm"),
    "conversations": ("why",),
    "review": ("dream", "accept", "reject"),
    "plans": ("brief", "propose", "ask", "room"),
    "history": ("commit", "discard", "log", "revert", "undo", "redo"),
    "prompt": ("prompt",),
    "skills": ("skills",),
    "check": ("check",),
    "upkeep": ("watch", "index"),
    "serve": ("serve", "token"),
    "connect": ("hook", "connect"),
    "sync": ("branch", "sync", "forget"),
    "exchange": ("import", "export"),
}
_MODULES = {name: module for module, names in COMMANDS.items() for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"lucid.cli.{_MODULES[cmd_name]}")).values()
        return next(c for c in found if isinstance(c, click.Command) and c.name == cmd_name)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (LucidError, OSError) as error:
            from lucid.cli.output import fail

            fail(error)


@click.group(
    "lucid",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--brain",
    metavar="DIR",
    type=click.Path(file_okay=False, readable=False),
    help="The brain. Else LUCID_BRAIN, the nearest folder upward, or the one last opened.",
)
@click.version_option(package_name="lucid-brain")
@click.pass_context
def lucid(context: click.Context, brain: str | None) -> None:
    """A workbench for an AI agent's long-term memory. With no command, it opens."""
    if context.invoked_subcommand is None:
        from lucid.cli.start import open_workbench

        open_workbench(brain)


def main() -> None:
    atexit.register(gc.freeze)  # collecting garbage at exit is wasted time
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        lucid(prog_name="lucid")
    except SystemExit as stop:
        if stop.code == 2 and "hook" in sys.argv[1:4]:
            sys.exit(1)  # to a harness, 2 means "block the user's prompt"
        raise
