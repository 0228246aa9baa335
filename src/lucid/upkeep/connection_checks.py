"""Proving that a connection works, by starting what a harness's settings would start."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TextIO

from lucid.harnesses.hermes.home_folder import CONFIG_FILE
from lucid.model import LucidError

_PATIENCE_SECONDS = 60
_LONGEST_CAUSE = 300
_NOT_LOADED = (
    "were not loaded: "  # the hook always exits with 0, and tells of a failure in these words
)

# Runs in Hermes's Python, and prints how many tools its own client finds.
_HERMES_QUESTION = """
import importlib.util
from tools import mcp_tool
if importlib.util.find_spec("mcp") is None:
    print("no client")
else:
    found = mcp_tool.discover_mcp_tools()
    mcp_tool.shutdown_mcp_servers()
    print(f"\\n{len(found)}")
"""


def check_hook(command: str, folder: Path) -> None:
    """Send the hook a session's start. Raise LucidError unless it loads the memory."""
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)})
    reply = _run("the hook", ["/bin/sh", "-c", command], folder, feed=event)
    try:
        notice = str(dict(json.loads(reply.strip() or "{}")).get("systemMessage", ""))
    except (ValueError, TypeError):
        raise LucidError(f"the hook does not answer in JSON: {_last_line(reply)}") from None
    if _NOT_LOADED in notice:
        raise LucidError(f"the hook fails: {notice.partition(_NOT_LOADED)[2]}")


def check_server(server: Mapping[str, Any], folder: Path) -> None:
    """Start the MCP server and list its tools. Raise LucidError if it gives none."""
    import anyio

    with TemporaryFile("w+", errors="replace") as log:
        try:
            if anyio.run(_count_tools, server, folder, log):
                return
            cause = "it offers no tools"
        except Exception as error:  # the SDK wraps whatever went wrong in groups of its own
            log.seek(0)
            cause = _last_line(log.read()) or str(error) or "it took too long"
    raise LucidError(f"the MCP server does not answer: {cause}")


async def _count_tools(server: Mapping[str, Any], folder: Path, log: TextIO) -> int:
    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    added = {str(name): str(value) for name, value in dict(server.get("env") or {}).items()}
    parameters = StdioServerParameters(
        command=server["command"], args=server["args"], env={**os.environ, **added}, cwd=folder
    )
    with anyio.fail_after(_PATIENCE_SECONDS):
        async with stdio_client(parameters, log) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return len((await session.list_tools()).tools)


def check_hermes(python: str, server: Mapping[str, Any], folder: Path) -> None:
    """Have Hermes's own client start the server. Raise LucidError if it gets no tools.

    Hermes runs in a scratch home that names only this server, so that no other is started.
    """
    with TemporaryDirectory(prefix="lucid-connect-") as scratch:
        config = json.dumps({"mcp_servers": {"lucid": server}}, default=str, ensure_ascii=False)
        Path(scratch, CONFIG_FILE).write_text(config, encoding="utf-8")
        command = [python, "-B", "-E", "-c", _HERMES_QUESTION]
        answer = _last_line(_run("Hermes", command, Path(scratch), {"HERMES_HOME": scratch}))
    if answer == "no client":
        raise LucidError(f"Hermes has no MCP client: install hermes-agent[mcp] for {python}")
    if not (answer.isdigit() and int(answer)):
        check_server(server, folder)
        raise LucidError(
            "the MCP server answers, but Hermes takes no tools from it: "
            f"look for `enabled` or `tools` under mcp_servers.lucid in its {CONFIG_FILE}"
        )


def _run(
    what: str, command: Sequence[str], folder: Path, env: Mapping[str, str] = {}, feed: str = ""
) -> str:
    """Return what the command prints. Raise LucidError if it fails or takes too long."""
    try:
        done = subprocess.run(
            command,
            input=feed,
            capture_output=True,
            errors="replace",
            cwd=folder,
            env={**os.environ, **env},
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LucidError(f"{what} did not answer in {_PATIENCE_SECONDS} s") from None
    except OSError as error:
        raise LucidError(f"{what} does not start: {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise LucidError(f"{what} fails: {_last_line(done.stderr) or f'exit {done.returncode}'}")
    return done.stdout


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:_LONGEST_CAUSE]
