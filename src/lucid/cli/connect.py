"""The commands that connect an agent: `hook`, and `connect`, which edits its settings."""

import json
import sys
from pathlib import Path

import click

from lucid.cli.common import brain_option, harness_names, open_brain
from lucid.harnesses.base import HookAdapter
from lucid.harnesses.registry import adapter_named, connectable_adapters, hook_adapter
from lucid.servers.hook import HookReply, answer, failure


class _NeverBlocking(click.Command):
    """Exit 2, which is wrong usage elsewhere, would make the agent throw away the prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _reply(failure(_event(), error.format_message()))
            ctx.exit(0)


def _event() -> bytes:
    if sys.stdin.isatty():
        agent = hook_adapter().title
        raise click.ClickException(f"hook reads an event from {agent}: see `lucid connect`")
    return sys.stdin.buffer.read()


def _reply(reply: HookReply) -> None:
    if reply.fields:
        click.echo(json.dumps(reply.fields))
    if reply.notice:
        click.echo(reply.notice, err=True)


@click.command(cls=_NeverBlocking)
@click.option("--harness", shell_complete=harness_names, help="Else the working folder picks it.")
@click.option("--extract", is_flag=True, help="At a session's end, send lasting facts to Review.")
def hook(harness: str | None, extract: bool) -> None:
    """Answer the agent's hook event on standard input."""
    _reply(answer(_event(), brain_option(), harness, extract))


@click.command()
@click.argument("client", type=click.Choice([*(a.name for a in connectable_adapters()), "other"]))
@click.option("--harness", shell_complete=harness_names, help="The harness that it reads as.")
@click.option("--extract", is_flag=True, help="With a hook: send lasting facts to Review.")
@click.option("--recall-only", is_flag=True, help="Serve only the tool that searches.")
@click.option("--no-skill", is_flag=True, help="Leave out the skill for tidying.")
@click.option("--project", is_flag=True, help="Only in the project that you are in.")
@click.option("--undo", is_flag=True, help="Take Lucid out of its settings again.")
@click.option("--yes", is_flag=True, help="Apply the change without asking.")
def connect(
    client: str,
    harness: str | None,
    extract: bool,
    recall_only: bool,
    no_skill: bool,
    project: bool,
    undo: bool,
    yes: bool,
) -> None:
    """Show the change that connects a harness, and apply it. `other` prints an MCP snippet."""
    from lucid.cli.output import confirm, say
    from lucid.harnesses.connection import NEEDS_MCP, ConnectRequest, has_mcp, mcp_server
    from lucid.harnesses.project_settings import project_top

    adapter = None if client == "other" else adapter_named(client)
    has_hook = isinstance(adapter, HookAdapter)
    if extract and not has_hook:
        raise click.UsageError(f"--extract is for {hook_adapter().name}")
    if undo and adapter is None:
        raise click.UsageError("Lucid changed no settings for `other`, so there is nothing to undo")
    if project and not (adapter and adapter.connects_projects):
        names = " and ".join(a.name for a in connectable_adapters() if a.connects_projects)
        raise click.UsageError(f"--project is for {names}")
    top = project_top(Path.cwd()) if project else None
    if harness:
        open_brain().context.harness(harness)
    if not (undo or has_mcp()) and (has_hook or adapter is None):
        say(NEEDS_MCP)
    if adapter is None:
        open_brain().start()
        server = mcp_server(open_brain().root, harness or "default", recall_only=recall_only)
        click.echo(json.dumps({"mcpServers": {"lucid": server}}, indent=2, ensure_ascii=False))
        return
    if undo and adapter.connects_projects:  # its settings are outside the brain, which may be gone
        connection = adapter.disconnect_project(top) if top else adapter.disconnect(None)
    else:
        brain = open_brain()
        in_use = client in brain.settings.agents
        if undo:
            connection = adapter.disconnect(brain.root if in_use else None)
        else:
            is_own = top is not None and brain.workspace.home == top
            request = ConnectRequest(
                brain.root, in_use, harness, extract, recall_only, not no_skill, top, is_own
            )
            connection = adapter.connect(request)
    edits = [edit for edit in connection.edits if edit.changes]
    for edit in edits:
        click.echo(edit.diff())
    if edits and connection.caution:
        say(connection.caution)
    if edits and not yes:
        confirm("Apply this change?", "nothing was written: pass --yes to apply this change")
    command = f"lucid connect {client}{' --project' if project else ''}"
    way_back = "" if undo else f" `{command} --undo` takes it back."
    if not undo:
        open_brain().start()  # the agent's settings will name its folder
    if untried := connection.apply():
        say(f"The settings of {client} are {'written' if edits else 'already in place'}. {untried}")
    elif edits:
        say(f"{'Disconnected' if undo else 'Connected'} {client}, from its next start.{way_back}")
    else:
        say(f"{client} is {'not' if undo else 'already'} connected: nothing to change")
