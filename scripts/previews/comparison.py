"""Lays out a scratch home, runs an agent in it, and compares its request with Lucid's preview."""

import difflib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tests.model_api import ModelApi, Raw

PROJECT = "work/shop"
# The first request is all that is needed, and a refusal ends the session there.
_REFUSAL = Raw(400, '{"error": {"type": "invalid_request_error", "message": "That is all"}}')
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Link(NamedTuple):
    target: str


class Layout(NamedTuple):
    """The files of a home folder. In a path or a text, $HOME stands for that folder."""

    name: str
    files: Mapping[str, str | bytes | dict[str, Any] | Link]  # a dict is written as JSON
    start: str = PROJECT  # the folder where the session starts
    repositories: tuple[str, ...] = (PROJECT,)
    environment: Mapping[str, str] = {}
    in_ci: bool = False


class Agent:
    """How to run one agent, and where its request holds what Lucid previews."""

    harness = ""
    command: tuple[str, ...] = ()
    layouts: Sequence[Layout] = ()

    def search_path(self) -> str:
        """Return the folders that hold its program, as PATH does."""
        return os.environ.get("LUCID_TEST_AGENTS_PATH", "")

    def is_installed(self) -> bool:
        return bool(shutil.which(self.command[0], path=self.search_path()))

    def place(self, path: str, home: Path) -> Path:
        """Return where a layout's file goes."""
        return home / path

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        """Make the agent talk to the mock, and return the variables that this takes."""
        raise NotImplementedError

    def sent(self, requests: list[dict[str, Any]]) -> str:
        """Return all that the model gets from memory, instruction files and skills."""
        raise NotImplementedError

    def previewed(self, preview: dict[str, Any]) -> str:
        """Return the same from the output of `lucid prompt --json`."""
        return str(preview["text"])


class Comparison(NamedTuple):
    sent: str
    previewed: str

    @property
    def difference(self) -> str:
        """Return the lines that differ, which are none if the preview is exact."""
        sides = (self.sent.split("\n"), self.previewed.split("\n"))
        return "\n".join(difflib.unified_diff(*sides, "sent", "previewed", n=1, lineterm=""))


def compare(agent: Agent, layout: Layout, home: Path) -> Comparison:
    """Return what the agent sends and what Lucid previews, with the layout in an empty `home`."""
    _write(agent, layout, home)
    kept = {key: os.environ[key] for key in ("PYTHONPATH",) if key in os.environ}
    folders = f"{agent.search_path()}:{Path(shutil.which('git') or '').parent}:{os.defpath}"
    environment = {"HOME": str(home), "PATH": folders, **_NO_TELEMETRY}
    for name, value in layout.environment.items():
        environment[name] = value.replace("$HOME", str(home))
    with ModelApi(_REFUSAL) as api:
        # Whatever else it would fetch goes to the mock, which refuses it.
        environment |= {"HTTPS_PROXY": api.origin, "HTTP_PROXY": api.origin}
        environment |= {"NO_PROXY": "127.0.0.1", **agent.point_at(api, home)}
        session = _run(agent.command, home / layout.start, environment)
    if not api.requests:
        raise RuntimeError(f"{agent.command[0]} sent no request: {session.stderr[-2000:]}")
    lucid = [sys.executable, "-m", "lucid", "prompt", "--harness", agent.harness, "--json"]
    shown = _run(lucid, home / layout.start, {**environment, **kept, "LUCID_MODEL": "off"})
    previewed = shown.stderr if shown.returncode else agent.previewed(json.loads(shown.stdout))
    return Comparison(agent.sent(api.requests), previewed)


def _write(agent: Agent, layout: Layout, home: Path) -> None:
    for repository in layout.repositories:
        subprocess.run(["git", "init", "--quiet", str(home / repository)], check=True)
    (home / layout.start).mkdir(parents=True, exist_ok=True)
    for name, content in layout.files.items():
        path = agent.place(name, home)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target.replace("$HOME", str(home)))
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            text = content if isinstance(content, str) else json.dumps(content)
            path.write_bytes(text.replace("$HOME", str(home)).encode())


def _run(
    command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, env=environment, input="", capture_output=True, text=True, timeout=180
    )


def texts_of(messages: list[dict[str, Any]]) -> Iterator[str]:
    """Yield each text in a request's messages."""
    for message in messages:
        content = message.get("content") or []
        yield from [content] if isinstance(content, str) else (p.get("text", "") for p in content)


def in_project(files: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{PROJECT}/{name}": content for name, content in files.items()}


def skill(name: str, description: str = "Does one thing", more: str = "") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\nThe steps.\n"
