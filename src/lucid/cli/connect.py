"""Commands that connect a harness: Claude Code's hook, and each harness's settings."""

import json
import sys

import click

from lucid.cli.common import brain_option, harness_names, has_terminal, open_brain
from lucid.servers.hook import answer, failure


class _NeverBlocking(click.Command):
    """Exit 2, which is wrong usage elsewhere, would make Claude Code throw away the prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _reply(failure(_event(), error.format_message()))
            ctx.exit(0)


def _event() -> bytes:
    if sys.stdin.isatty():
        raise click.ClickException("hook reads an event from Claude Code: see `lucid connect`")
    return sys.stdin.buffer.read()


def _reply(reply: dict[str, object]) -> None:
    if reply:
        click.echo(json.dumps(reply))
    if notice := reply.get("systemMessage"):
        click.echo(notice, err=True)


@click.command(cls=_NeverBlocking)
@click.option("--harness", shell_complete=harness_names, help="Else the working folder picks it.")
@click.option("--extract", is_flag=True, help="At a session's end, send lasting facts to Review.")
def hook(harness: str | None, extract: bool) -> None:
    """Answer the Claude Code hook event on standard input."""
    _reply(answer(_event(), brain_option(), harness, extract))


@click.command()
@click.argument("client", type=click.Choice(["claude-code", "hermes", "other"]))
@click.option("--harness", shell_complete=harness_names, help="The harness that it reads as.")
@click.option("--extract", is_flag=True, help="Claude Code: send lasting facts to Review.")
@click.option("--undo", is_flag=True, help="Take Lucid out of its settings again.")
@click.option("--yes", is_flag=True, help="Apply the change without asking.")
def connect(client: str, harness: str | None, extract: bool, undo: bool, yes: bool) -> None:
    """Show the change that connects a harness, and apply it. `other` prints an MCP snippet."""
    from lucid.cli.output import fail, say
    from lucid.upkeep import connect

    if extract and client != "claude-code":
        raise click.UsageError("--extract is for claude-code")
    if undo and client == "other":
        raise click.UsageError("Lucid changed no settings for `other`, so there is nothing to undo")
    if harness:
        open_brain().context.harness(harness)
    if not (undo or client == "hermes" or connect.has_mcp()):
        say(connect.NEEDS_MCP)
    if client == "other":
        server = connect.mcp_server(open_brain(), harness or "default")
        click.echo(json.dumps({"mcpServers": {"lucid": server}}, indent=2, ensure_ascii=False))
        return
    if client == "hermes":
        connection = connect.hermes_connection(open_brain(), harness, undo)
    elif undo:
        connection = connect.claude_code_disconnection()
    else:
        connection = connect.claude_code_connection(open_brain(), harness, extract)
    edits = [edit for edit in connection.edits if edit.changes]
    for edit in edits:
        click.echo(edit.diff())
    if edits and not yes:
        if not has_terminal():
            fail("nothing was written: pass --yes to apply this change")
        click.confirm("Apply this change?", abort=True, err=True)
    way_back = "" if undo else f" `lucid connect {client} --undo` takes it back."
    if untried := connection.apply():
        say(f"The settings of {client} are {'written' if edits else 'already in place'}. {untried}")
    elif edits:
        say(f"{'Disconnected' if undo else 'Connected'} {client}, from its next start.{way_back}")
    else:
        say(f"{client} is {'not' if undo else 'already'} connected: nothing to change")
