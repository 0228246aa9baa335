"""Gemini CLI, and layouts that cover its load rules."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scripts.previews.comparison import PROJECT, Agent, Layout, Link, in_project
from tests.model_api import ModelApi

SETTINGS = ".gemini/settings.json"
_BLOCK = re.compile(r"--- Context from: .*?--- End of Context from: [^\n]* ---", re.DOTALL)
_IMPORTS = {
    "GEMINI.md": "@./docs/a.md @docs/b.md, `@docs/b.md`\n@gone.md @docs @../out.md @~/x.md @ada",
    "docs/a.md": "A\r\n@../GEMINI.md\n",
    "docs/b.md": "B",
    "src/GEMINI.md": "\ufeffIn src @./1.md",
    **{f"src/{depth}.md": f"Depth {depth} @./{depth + 1}.md" for depth in range(1, 8)},
    "src/below/GEMINI.md": "Below the session",
    "AGENTS.md": "Another agent's",
}


class Gemini(Agent):
    harness = "gemini"
    command = ("gemini", "--model", "mock", "--prompt", "Hello")
    layouts = (
        Layout(
            "every scope, with imports",
            {
                ".gemini/GEMINI.md": "The user's @./more.md",
                ".gemini/more.md": "More",
                ".gemini/projects.json": {"projects": {f"$HOME/{PROJECT}/src": "src"}},
                ".gemini/tmp/src/.project_root": f"$HOME/{PROJECT}/src",
                ".gemini/tmp/src/memory/MEMORY.md": "- A private note",
                "work/GEMINI.md": "Above the root",
                "work/out.md": "Outside",
                **in_project(_IMPORTS),
            },
            f"{PROJECT}/src",
        ),
        Layout(
            "other file names, and a link",
            in_project(
                {
                    SETTINGS: {"context": {"fileName": ["TEAM.md", "AGENTS.md"]}},
                    "TEAM.md": "The team's",
                    "AGENTS.md": "Shared",
                    "GEMINI.md": Link("AGENTS.md"),
                }
            ),
        ),
    )

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / SETTINGS).parent.mkdir(exist_ok=True)
        (home / SETTINGS).write_text(json.dumps(settings))
        variables = {"GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return {"GOOGLE_GEMINI_BASE_URL": api.origin, **variables}

    def sent(self, requests: list[dict[str, Any]]) -> str:
        messages = [requests[0]["systemInstruction"], *requests[0]["contents"]]
        text = "\n".join(part.get("text", "") for message in messages for part in message["parts"])
        return "\n\n".join(_BLOCK.findall(text))
