"""Commands that serve the brain to MCP clients."""

from collections.abc import Sequence
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path

import click

from lucid.brain import Brain
from lucid.cli.common import harness_names, open_served_brain
from lucid.cli.output import say
from lucid.harnesses.registry import hook_adapter
from lucid.model import LucidError
from lucid.servers.tokens import Tokens
from lucid.workspace.projects import is_in_a_project

_HOST, _PORT = "127.0.0.1", 8765


@click.command()
@click.option("--harness", shell_complete=harness_names, help="Whose access applies.")
@click.option(
    "--by-folder",
    is_flag=True,
    help="Let the working directory pick the harness.",
)
@click.option("--tools", metavar="NAME,…", help="Serve only these tools, such as recall.")
@click.option("--http", is_flag=True, help="Listen on HTTP, where a token picks the harness.")
@click.option("--host", help=f"With --http: the address.  [default: {_HOST}]")
@click.option("--port", type=click.IntRange(0, 65535), help=f"With --http.  [default: {_PORT}]")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="With --http: a further name that clients reach it by.",
)
def serve(
    harness: str | None,
    by_folder: bool,
    tools: str | None,
    http: bool,
    host: str | None,
    port: int | None,
    allow_host: tuple[str, ...],
) -> None:
    """Serve the brain over MCP, on standard input and output or on HTTP."""
    if by_folder and http:
        raise click.UsageError("--by-folder does not go with --http")
    if not http and (host or port is not None or allow_host):
        raise click.UsageError("--host, --port and --allow-host need --http")
    if find_spec("mcp") is None:
        raise LucidError("serving needs the MCP SDK: install lucid-brain[mcp]")
    brain = open_served_brain()
    brain.context.harness(harness)  # an unknown name is refused before anything is served
    from lucid.servers.mcp_tools import TOOLS

    names = TOOLS if tools is None else tuple(name.strip() for name in tools.split(","))
    if http:
        port = _PORT if port is None else port
        _serve_http(brain, harness, host or _HOST, port, allow_host, names)
        return
    _serve_stdio(brain, harness, by_folder, names)


def _serve_stdio(brain: Brain, harness: str | None, by_folder: bool, tools: Sequence[str]) -> None:
    from lucid.context.working_folder import harness_at, serves
    from lucid.servers.mcp_tools import make_server

    # An agent starts the same server in every project.
    project = hook_adapter().started_in() or Path.cwd()
    name = brain.context.harness(harness).name
    if by_folder and not harness:
        name = harness_at(brain.settings, Path.cwd(), project).name
        brain.context.project, brain.context.agent = project, hook_adapter().name
    elif name == "default" and is_in_a_project(project):
        brain.context.project = project  # nobody chose this harness for other projects' files

    def harness_of(_call: object) -> str:
        if not serves(brain.workspace, project, named_harness=bool(harness) or not by_folder):
            raise LucidError("this memory is another project's, so it cannot be used here")
        return name

    make_server(brain, harness_of, tools).run("stdio")


def _serve_http(
    brain: Brain,
    harness: str | None,
    host: str,
    port: int,
    allowed: Sequence[str],
    tools: Sequence[str],
) -> None:
    holders = Tokens(brain.workspace.local).harnesses()
    if not (harness in holders if harness else holders):
        raise LucidError(f"HTTP needs a token: make one with `lucid token {harness or 'HARNESS'}`")
    from lucid.servers.mcp_http import PATH, http_app, listen, serve_http

    app = http_app(brain, host, harness, allowed, tools)
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        say(f"Serving http://{f'[{host}]' if ':' in host else host}:{port}{PATH}")
        if not ip_address(address).is_loopback:
            say("Other machines can reach this, and it is not encrypted: put TLS in front of it.")
        serve_http(app, listener)


@click.command()
@click.argument("harness", required=False, shell_complete=harness_names)
@click.option("--revoke", is_flag=True, help="End the harness's token, and make no new one.")
def token(harness: str | None, revoke: bool) -> None:
    """Make a harness's token for `serve --http`. With no harness, list those that have one."""
    if revoke and not harness:
        raise click.UsageError("--revoke needs a harness")
    brain = open_served_brain()
    tokens = Tokens(brain.workspace.local)
    if not harness:
        click.echo("".join(f"{name}\n" for name in tokens.harnesses()), nl=False)
    elif revoke:
        tokens.revoke(harness)
        say(f"Revoked the token of {harness}.")
    else:
        replaced = harness in tokens.harnesses()
        click.echo(tokens.issue(brain.context.harness(harness).name))
        say("It is shown only once." + (" The earlier one no longer works." if replaced else ""))
