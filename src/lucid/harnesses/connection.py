"""What adapters share for `lucid connect`: the commands to write, and checks that they work."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from lucid.harnesses.config_edit import SettingsEdit
from lucid.model import LucidError

_PATIENCE_SECONDS = 60
_LONGEST_CAUSE = 300
SERVER = "lucid"
SKILL = "lucid-tidy"
NEEDS_MCP = "the MCP server needs the extra `mcp`: install lucid-brain[mcp]"


@dataclass(frozen=True)
class ConnectRequest:
    """What `lucid connect` was asked for."""

    root: Path  # the brain's folder
    in_use: bool = False  # the agent loads this brain's files by itself
    harness: str | None = None  # the harness that the agent is to read as, if one was named
    extract: bool = False  # send lasting facts to Review when a session ends
    recall_only: bool = False  # serve only the tool that searches, which costs the least prompt
    skill: bool = True  # install the skill for tidying, if its tools are served
    project: Path | None = None  # the top folder of the one project to connect; None is all
    is_projects_brain: bool = False  # the brain is that project's own

    @property
    def wants_skill(self) -> bool:
        """Return whether the skill for tidying is asked for, and its tools are served."""
        return self.skill and not self.recall_only


@dataclass(frozen=True)
class Connection:
    """The edits that connect or disconnect an agent, and the check that they would work.

    The check raises LucidError if they would not. It returns what it could not try, if any.
    """

    edits: list[SettingsEdit]
    check: Callable[[], str | None] | None = None
    caution: str = ""  # what the person should know before they agree

    def apply(self) -> str:
        """Check, and only then write. Return what could not be tried, or ""."""
        try:
            untried = self.check() if self.check else ""
        except LucidError as error:
            raise LucidError(f"not connected, and nothing was written: {error}") from None
        for edit in self.edits:
            edit.apply()
        return untried or ""


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def require_mcp() -> None:
    """Raise LucidError unless the MCP server can run."""
    if not has_mcp():
        raise LucidError(NEEDS_MCP)


def lucid_command(root: Path, *arguments: str) -> list[str]:
    """Return a command that runs Lucid by its full path, as an agent's PATH is not the user's."""
    script = Path(sys.executable).with_name("lucid")
    # -P keeps the project's folder off sys.path.
    program = [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "lucid"]
    return [*program, "--brain", str(root), *arguments]


def mcp_server(
    root: Path, harness: str | None, by_folder: bool = False, recall_only: bool = False
) -> dict[str, Any]:
    """Return how a client starts Lucid's server. `by_folder` is for one that works in projects."""
    options = ["--harness", harness] if harness else []
    if by_folder:
        options.append("--by-folder")
    if recall_only:
        options += ["--tools", "recall"]
    program, *arguments = lucid_command(root, "serve", *options)
    return {"command": program, "args": arguments}


def updated_server(old: object, server: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """Return the server's entry with the settings that the user added to the old one, or None."""
    added = old if isinstance(old, dict) and "command" in old else {}
    return {**added, **server} if server else None


def skill_edits(skills: Path, wanted: bool) -> list[SettingsEdit]:
    """Return the edit that puts the skill for tidying in a folder of skills, or takes it out.

    There is none if a file of that name has other text, since that text is the user's.
    """
    text = files("lucid.harnesses").joinpath(f"{SKILL}.md").read_text(encoding="utf-8")
    edit = SettingsEdit.of(skills / SKILL / "SKILL.md", lambda _: text)
    if edit.before is not None and edit.changes:
        return []
    edit = edit._replace(after=edit.after if wanted else None, may_hold_keys=False)
    return [edit] if edit.changes else []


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
            cause = last_line(log.read()) or str(error) or "it took too long"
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


def run_check(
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
        raise LucidError(f"{what} fails: {last_line(done.stderr) or f'exit {done.returncode}'}")
    return done.stdout


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:_LONGEST_CAUSE]
