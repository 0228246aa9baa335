"""OpenClaw, and layouts that cover its load rules."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scripts.previews.comparison import Agent, Layout, Link, skill, texts_of
from tests.model_api import ModelApi

CONFIG = ".openclaw/openclaw.json"
_WORKSPACE = ".openclaw/workspace"
_PARTS = (
    r"(<available_skills>\n.*?</available_skills>)",
    r"\nLoaded project context:\n.*?(## /.*?)\n<!-- /openclaw:attempt:STABLE",
)


def _lines(count: int, form: str) -> str:
    return "".join(form.format(number) + "\n" for number in range(count))


def _layout(name: str, files: dict[str, Any], config: str = "", start: str = _WORKSPACE) -> Layout:
    """Return a layout. A path is from the workspace, unless it starts with `~/`."""
    placed = {p[2:] if p.startswith("~/") else f"{start}/{p}": text for p, text in files.items()}
    return Layout(name, {CONFIG: "{ // mine\n" + config + "\n}", **placed}, start, ())


def _needs(requires: str) -> str:
    return f"metadata:\n  openclaw: {requires}\n"


_FILES = {
    "AGENTS.md": "\ufeff---\ntitle: x\n---\r\nRules  \n\n\n\n<!-- stay --> @more.md\n\n",
    "SOUL.md": "  Calm 😀\n",
    "IDENTITY.md": "",
    "USER.md": "- Is a potter\n",
    "MEMORY.md": "- The kiln is gas\n",
    "BOOTSTRAP.md": "Left over",
    "TOOLS.md": "Retired",
    "HEARTBEAT.md": "Retired",
    "memory/2026-01-05.md": "Only searched",
}
_SKILLS = {
    "skills/Zed/SKILL.md": skill("Zed", "Has <marks> & 'quotes'"),
    "skills/group/deep/a_b/SKILL.md": skill("a_b", ">\n  Folded\n  lines"),
    "skills/a-b/SKILL.md": skill("a-b", "Use when: a colon breaks YAML"),
    "skills/a-b/inner/SKILL.md": skill("inner"),
    "skills/nameless/SKILL.md": "---\ndescription: Named by its folder\n---\n",
    "skills/bare/SKILL.md": "# No header\n",
    "skills/broken/SKILL.md": skill("broken", more="tags: [open\n"),
    "skills/lower/skill.md": skill("lower"),
    "skills/.hidden/SKILL.md": skill("hidden"),
    "skills/huge/SKILL.md": skill("huge") + "x" * 256_000,
    "skills/manual/SKILL.md": skill("manual", more="disable-model-invocation: true\n"),
    "skills/off/SKILL.md": skill("off"),
    "skills/no-program/SKILL.md": skill("no-program", more=_needs("{requires: {bins: [nope]}}")),
    "skills/has-program/SKILL.md": skill("has-program", more=_needs("{requires: {bins: [sh]}}")),
    "skills/no-key/SKILL.md": skill("no-key", more=_needs("{requires: {env: [NOPE]}}")),
    "skills/elsewhere/SKILL.md": skill("elsewhere", more=_needs("{os: [win32]}")),
    "skills/json/SKILL.md": skill("json", more='metadata: {"clawdbot": {"os": ["win32"]}}\n'),
    "skills/yaml/SKILL.md": skill("yaml", more="metadata: {openclaw: {os: [win32]}}\n"),
    "skills/linked": Link("$HOME/outside/linked"),
    "skills/twice/SKILL.md": skill("twice", "The workspace's"),
    ".agents/skills/shared/SKILL.md": skill("shared"),
    "~/outside/linked/SKILL.md": skill("linked"),
    "~/.agents/skills/twice/SKILL.md": skill("twice", "The user's"),
    "~/.agents/skills/personal/SKILL.md": skill("personal"),
    "~/.openclaw/skills/managed/SKILL.md": skill("managed"),
    "~/extra/added/SKILL.md": skill("added"),
}
_LONG = {
    "AGENTS.md": _lines(500, "Prose that leads in, {0}\n- Item {0}\nYou must 😀 {0}\n"),
    "SOUL.md": _lines(3000, "Trait {} 😀"),
    "IDENTITY.md": "Short",
    "USER.md": _lines(400, "- Likes thing {}"),
    "MEMORY.md": _lines(2000, "- Note {} 語"),
}
_MANY = {f"skills/s{n}/SKILL.md": skill(f"s{n}", "Does a thing well. " * 15) for n in range(170)}


class OpenClaw(Agent):
    harness = "openclaw"
    command = ("openclaw", "agent", "--local", "--session-id", "one", "--message", "Hello")
    layouts = (
        _layout(
            "every file and skill",
            _FILES | _SKILLS,
            "skills: {entries: {off: {enabled: false}}, load: {extraDirs: ['~/extra']}},",
        ),
        _layout("past every cap, with many skills", _LONG | _MANY),
        _layout(
            "an agent's own workspace and caps",
            _LONG | dict(list(_MANY.items())[:50]),
            "agents: {defaults: {bootstrapMaxChars: 9000, bootstrapTotalMaxChars: 9100},"
            " entries: {main: {workspace: '~/shop', bootstrapMaxChars: 3e3}}},",
            start="shop",
        ),
        _layout(
            "missing and linked files",
            dict.fromkeys(["MEMORY.md", "SOUL.md"], Link("real.md"))
            | {"real.md": "Linked", "USER.md": "- A", "memory.md": "x"},
            "agents: {defaults: {skipBootstrap: true, skills: []}},",
        ),
        _layout("a new workspace", {}),
    )

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        models = [{"id": "mock", "name": "mock"}]
        mock = {"baseUrl": api.url, "apiKey": "none", "api": "openai-completions", "models": models}
        text = (home / CONFIG).read_text()
        added = f"models: {json.dumps({'providers': {'mock': mock}})},"
        added += "update: {checkOnStart: false},"
        if "defaults: {" not in text:
            added += "agents: {defaults: {}},"
        text = text.replace("{", "{" + added, 1)
        (home / CONFIG).write_text(text.replace("defaults: {", "defaults: {model: 'mock/mock',"))
        return {}

    def sent(self, requests: list[dict[str, Any]]) -> str:
        system = next(texts_of(requests[0]["messages"]))
        found = (re.search(part, system, re.DOTALL) for part in _PARTS)
        # Lucid puts an empty line between two files, where OpenClaw has none.
        return "\n\n".join(part[1].replace("\n## /", "\n\n## /") for part in found if part)
