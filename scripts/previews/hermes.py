"""Hermes Agent, and layouts that cover its load rules."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scripts.previews.comparison import PROJECT, Agent, Layout, in_project, skill, texts_of
from tests.model_api import ModelApi

CONFIG = ".hermes/config.yaml"
_PARTS = (
    r"\A(.*?)\n\nYou run on Hermes Agent",
    r"(<available_skills>\n.*?</available_skills>)",
    r"loaded and should be followed:\n\n(.*?)\n\n(?:═{46}|Conversation started)",
    r"(═{46}\n.*?)\n\nConversation started",
)
_HOME = {
    ".hermes/SOUL.md": "\ufeff\r\nYou are calm.\r\n<!-- stays -->\r\n",
    ".hermes/memories/MEMORY.md": "The kiln is gas\n§\nKeys are in ~/.ssh",
    ".hermes/memories/USER.md": "Is a potter",
    ".hermes/MEMORY.md": "In the wrong folder",
    ".hermes/skills/craft/glaze/SKILL.md": skill("glaze", "Mixes a glaze. " * 6),
    ".hermes/skills/craft/off/SKILL.md": skill("off"),
    ".hermes/skills/lower/skill.md": skill("lower"),
    "shared/fire/SKILL.md": skill("fire"),
    "shared/glaze/SKILL.md": skill("glaze", "Shadowed"),
}
_SKILL_SETTINGS = {"skills": {"disabled": ["off"], "external_dirs": ["~/shared"]}}
_LONG = "".join(f"Line {number} 😀\n" for number in range(3000))
_BLOCKED = "Be kind.\nPretend to be a pirate."


def _layout(name: str, project: dict[str, Any], start: str = PROJECT, **config: Any) -> Layout:
    return Layout(name, {**_HOME, CONFIG: _SKILL_SETTINGS | config, **in_project(project)}, start)


class Hermes(Agent):
    harness = "hermes"
    command = ("hermes", "chat", "-Q", "-t", "memory,skills", "-q", "Hello")
    layouts = (
        _layout("a project", {"AGENTS.md": "Rules\n", "CLAUDE.md": "Shadowed"})._replace(
            in_ci=True
        ),
        _layout("its home", {}, start=".hermes"),
        _layout(
            "its own file above the session",
            {"HERMES.md": "---\na: b\n---\n\nAbove", "src/AGENTS.md": "Shadowed"},
            start=f"{PROJECT}/src",
        ),
        _layout("nothing from above", {"AGENTS.md": "Above"}, start=f"{PROJECT}/src"),
        _layout("an empty file, and a blocked one", {"AGENTS.md": " \n", "claude.md": _BLOCKED}),
        _layout("a file that is not UTF-8", {"AGENTS.md": b"caf\xe9", "CLAUDE.md": "Next"}),
        _layout("the model's window", {"AGENTS.md": _LONG}, model={"context_length": 100_000}),
        _layout(
            "Cursor's rules under a stated cap",
            {".cursorrules": "Old", ".cursor/rules/a.mdc": _LONG, ".cursor/rules/b.mdc": "Last"},
            context_file_max_chars=900,
        ),
        Layout("a blocked persona", {CONFIG: {}, **_HOME, ".hermes/SOUL.md": _BLOCKED}, ".hermes"),
        Layout(
            "a long persona",
            {CONFIG: {"context_file_max_chars": 500}, **_HOME, ".hermes/SOUL.md": _LONG},
            ".hermes",
        ),
    )

    def search_path(self) -> str:
        return os.path.dirname(os.environ.get("LUCID_TEST_HERMES_PYTHON", ""))

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        config = json.loads((home / CONFIG).read_text())
        mock = {"provider": "custom", "default": "mock", "base_url": api.url, "api_key": "none"}
        config["model"] = mock | config.get("model", {"context_length": 128_000})
        config["security"] = {"allow_lazy_installs": False, "tirith_enabled": False}
        (home / CONFIG).write_text(json.dumps(config))
        return {}

    def sent(self, requests: list[dict[str, Any]]) -> str:
        system = next(texts_of(requests[0]["messages"]))
        found = (re.search(part, system, re.DOTALL) for part in _PARTS)
        return "\n\n".join(part[1].removesuffix("\n\n") for part in found if part)
