"""Codex, and layouts that cover its load rules."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scripts.previews.comparison import PROJECT, Agent, Layout, Link, in_project, skill, texts_of
from tests.model_api import ModelApi

CONFIG = ".codex/config.toml"
_DEEP = f"{PROJECT}/a/b/c"
_MANUAL = "policy:\n  allow_implicit_invocation: false\n"
_PARTS = (
    r"MEMORY_SUMMARY BEGINS =+\n(.*)\n=+ MEMORY_SUMMARY ENDS",
    r"\A<skills_instructions>.*### Available skills\n(.*)\n</skills_instructions>",
    r"\A# AGENTS\.md instructions[^\n]*\n\n<INSTRUCTIONS>\n(.*)\n</INSTRUCTIONS>",
)


def _trust(level: str) -> str:
    return f'[projects."$HOME/{PROJECT}"]\ntrust_level = "{level}"\n'


_EVERY_SCOPE = {
    ".codex/AGENTS.md": " The user's \n\n",
    ".codex/AGENTS.override.md": " \n",
    ".codex/memories/memory_summary.md": "v1\nThe summary\n",
    ".codex/memories/MEMORY.md": "Only searched",
    "work/AGENTS.md": "Above the root",
    **in_project(
        {
            "AGENTS.md": "\ufeff---\na: b\n---\nThe root's\r\n<!-- stays --> @more.md\n\n",
            "more.md": "No import",
            "CLAUDE.md": "Another agent's",
            "a/AGENTS.override.md": "",
            "a/AGENTS.md": "Shadowed by an empty file",
            "a/b/TEAM.md": "\nA fallback\n",
            "a/b/c/AGENTS.override.md": "An override of é and €",
            "a/b/c/AGENTS.md": "Shadowed",
            "a/b/c/d/AGENTS.md": "Below the session",
            "sibling/AGENTS.md": "Beside the session",
        }
    ),
}
_SKILLS = {
    ".codex/skills/category/mine/SKILL.md": skill("mine"),
    ".codex/skills/off-by-path/SKILL.md": skill("off-by-path"),
    ".agents/skills/off-by-name/SKILL.md": skill("off-by-name"),
    ".agents/skills/shared/SKILL.md": skill("shared", "|\n  One\n  two"),
    "elsewhere/SKILL.md": skill("linked-folder"),
    "elsewhere.md": skill("linked-file"),
    **in_project(
        {
            **{
                f".agents/skills/{folder}/SKILL.md": content
                for folder, content in {
                    "folder": skill("Other name"),
                    "folder/inner": skill("inner"),
                    "colon": skill("colon", "Use when: it rains"),
                    "broken": skill("broken", "One\n  two: three"),
                    "crlf": skill("crlf").replace("\n", "\r\n"),
                    "bom": "\ufeff" + skill("bom"),
                    "no-header": "# A title",
                    "no-name": "---\ndescription: It has one\n---\n",
                    "no-description": "---\nname: x\n---\n",
                    "long-name": skill("n" * 65),
                    "manual": skill("manual"),
                    ".hidden": skill("hidden"),
                    "1/2/3/4/5/6": skill("six-deep"),
                    "1/2/3/4/5/6/7": skill("seven-deep"),
                }.items()
            },
            ".agents/skills/manual/agents/openai.yaml": _MANUAL,
            ".agents/skills/linked-folder": Link("$HOME/elsewhere"),
            ".agents/skills/linked-file/SKILL.md": Link("$HOME/elsewhere.md"),
            ".codex/skills/own/SKILL.md": skill("own"),
            "a/.codex/skills/own/SKILL.md": skill("nearer"),
            "a/.agents/skills/mine/SKILL.md": skill("mine"),
            "sibling/.agents/skills/beside/SKILL.md": skill("beside"),
        }
    ),
}
_SETTINGS = """\
project_doc_fallback_filenames = ["TEAM.md"]
features.memories = true
skills.config = [
  {path = "$HOME/.codex/skills/off-by-path/SKILL.md", enabled = false},
  {name = "off-by-name", enabled = false},
]
"""
_ALL = _EVERY_SCOPE | _SKILLS
_OWN_CAPS = in_project(
    {CONFIG: "project_doc_max_bytes = 3", f"a/{CONFIG}": "project_doc_max_bytes = 72"}
)
_LONG = "".join(f"- Shelf {n} holds the box é{n}\n" for n in range(800))
_LAYOUTS = [
    Layout("every scope", _ALL | {CONFIG: _SETTINGS}, _DEEP, in_ci=True),
    Layout("the usual settings", _ALL),
    Layout("a project's cap", _ALL | _OWN_CAPS | {CONFIG: _trust("trusted")}, _DEEP, in_ci=True),
    Layout("a cap that is not trusted", _ALL | _OWN_CAPS, _DEEP),
    Layout("an untrusted project", _ALL | {CONFIG: _trust("untrusted")}, _DEEP),
    Layout("no repository", _ALL, _DEEP, repositories=()),
    Layout("no root markers", _ALL | {CONFIG: "project_root_markers = []"}, _DEEP),
    Layout("another marker", _ALL | {CONFIG: 'project_root_markers = [".hg"]', "work/.hg/a": ""}),
    Layout("no room at all", _ALL | {CONFIG: "project_doc_max_bytes = 0"}),
    Layout("no skills", _ALL | {CONFIG: "skills.include_instructions = false"}),
    Layout("the user's override", _ALL | {".codex/AGENTS.override.md": "The override"}),
    Layout(
        "the shared cap",
        in_project({f"{folder}/AGENTS.md": _LONG for folder in (".", "a", "a/b", "sibling")}),
        _DEEP,
    ),
    Layout("a long summary", {CONFIG: _SETTINGS, ".codex/memories/memory_summary.md": _LONG}),
    Layout(
        "more skills than fit",
        in_project({f".agents/skills/s{n:03}/SKILL.md": skill(f"s{n:03}") for n in range(620)}),
    ),
]


class Codex(Agent):
    harness = "codex"
    command = ("codex", "exec", "--skip-git-repo-check", "Hello")
    layouts = _LAYOUTS

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        file = home / CONFIG
        file.parent.mkdir(exist_ok=True)
        file.write_text(
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            f'model_providers.mock = {{name = "mock", base_url = "{api.url}"}}\n'
            "analytics.enabled = false\n" + (file.read_text() if file.exists() else "")
        )
        return {}

    def sent(self, requests: list[dict[str, Any]]) -> str:
        # With memories on, a second session in the background tidies them.
        request = next(one for one in requests if "Memory Writing Agent" not in json.dumps(one))
        texts = texts_of(request["input"])
        found = (re.search(part, text, re.DOTALL) for text in texts for part in _PARTS)
        return "\n\n".join(part[1] for part in found if part)
