"""Claude Code, and layouts that cover its load rules."""

import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lucid.harnesses.claude_code.home_folder import folder_name
from lucid.harnesses.claude_code.instructions import TEXT_SUFFIXES
from scripts.previews.comparison import PROJECT, Agent, Layout, Link, in_project, skill, texts_of
from tests.model_api import ModelApi

INDEX = ".claude/projects/$PROJECT/memory/MEMORY.md"
SETTINGS = ".claude/settings.json"
WORKTREE = f"{PROJECT}/.claude/worktrees/fix"

_IMPORTS = """\
---
title: The header goes, and so does @no-1.md
---
@1.md#part @2.md. **@3.md** @4\\ 4.md @5.md), [@6.md](x) _@7.md_ `x`@8.md <b>@9.md</b> @./10.md
(@no-2.md) me@no-3.md `@no-4.md` "@no-5.md" @no-6.md's \\@no-7.md ![@no-8.md](x) ~~@no-9.md~~
@~/outside.md @../beside.md @LICENSE @docs @empty.md @1.md @hop-1.md @waits.md @docs/link.md

~~~
@no-10.md
~~~

    @no-11.md

- A list, with @11.md

      @no-12.md
- Its second item
    @12.md
  <!-- This comment stays. -->

> @13.md

# @14.md

<div>
@no-13.md
</div>

<!-- @no-14.md -->


A comment in a line <!-- @no-15.md --> stays.
<!-- This one goes, --> but @15.md does not.

<!-- one --><!-- two -->

  <!-- It spans

paragraphs. -->
The end.
"""


def _rule(paths: str, text: str) -> str:
    return f"---\npaths:{paths}\n---\n{text}\n"


def _mode(name: str) -> dict[str, Any]:
    return {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": name}}}}


_EVERY_SCOPE = {
    ".claude/CLAUDE.md": "The user's, with @~/mine.md",
    ".claude/rules/always.md": "The user's rule",
    ".claude/rules/waits.md": _rule(" src/**", "The user's rule for src"),
    ".claude/rules/shared": Link("$HOME/dotfiles"),
    "dotfiles/linked.md": "The user's linked rule",
    "mine.md": "The user's import",
    "outside.md": "Outside the project",
    "outside-rule.md": "A rule outside the project",
    "work/beside.md": "Beside the project",
    "work/CLAUDE.md": "Above the project, with @beside.md",
    INDEX: "---\na: b\n---\n- [Kiln](kiln.md) — when it is fired\n\n<!-- goes -->\n> > @kiln.md\n",
    INDEX.replace("MEMORY", "kiln"): "The kiln is fired on Fridays.",
    **in_project(
        {
            "CLAUDE.md": _IMPORTS,
            **{f"{n}.md": f"Import {n}" for n in (*range(1, 16), "4 4")},
            **{f"no-{n}.md": f"No import {n}" for n in range(1, 16)},
            **{f"hop-{n}.md": f"Hop {n}: @hop-{n + 1}.md" for n in range(1, 7)},
            "LICENSE": "No extension",
            "empty.md": "<!-- Nothing else -->",
            "waits.md": _rule(" src/**", "Paths count only in rules"),
            "docs/link.md": Link("../src/target.md"),
            "src/target.md": "A link's imports start at its target: @near.md",
            "src/near.md": "Near the target",
            "src/CLAUDE.md": "Nested, with @near.md",
            "AGENTS.md": "Shadowed",
            ".claude/CLAUDE.md": "\ufeffWindows\r\nline ends\r\n",
            "CLAUDE.local.md": "---\nnot YAML\n---\nLocal\r\n\r\n<!-- goes -->\r\nThe end",
            ".claude/rules/a.md": "A rule, with @../../for-rule.md and @../../waits-too.md",
            ".claude/rules/deep/.b.md": "A rule in a folder",
            ".claude/rules/all.md": _rule('\n  - "**"', "For every file"),
            ".claude/rules/none.md": _rule(" []", "For no pattern"),
            ".claude/rules/broken.md": _rule("\n  - **/*.ts", "Its header is not YAML"),
            ".claude/rules/bare.md": _rule(" **/*.ts", "An unquoted pattern"),
            ".claude/rules/src.md": _rule('\n\t- "src/*"', "For src, with @../../for-src.md"),
            ".claude/rules/globs.md": "---\nglobs: src/*\n---\nAnother editor's key",
            ".claude/rules/other.mdc": "Another editor's file",
            ".claude/rules/in.md": Link("../../linked.md"),
            ".claude/rules/out.md": Link("$HOME/outside-rule.md"),
            "linked.md": "A linked rule",
            "for-rule.md": "A rule's import",
            "for-src.md": "The import of a rule that waits",
            "waits-too.md": _rule(" src/**", "An import that waits"),
        }
    ),
}
_SKILLS = {
    ".claude/skills/same/SKILL.md": skill("same", "The user's"),
    ".claude/commands/own.md": skill("own"),
    "work/.claude/skills/above/SKILL.md": skill("above"),
    **in_project(
        {
            **{
                f".claude/skills/{folder}/SKILL.md": content
                for folder, content in {
                    "same": skill("same", "The project's"),
                    "folder": skill("other", more="when_to_use: On Fridays\n"),
                    "no-header": "# A title\n\nText",
                    "no-description": "---\nname: x\n---\n\n## " + "long " * 40,
                    "broken": skill("broken", "One\n  two: three"),
                    "colon": skill("colon", "[Draft] Use when: it rains"),
                    "block": skill("block", ">\n  One  two\n\n  three"),
                    "long": skill("long", "word " * 400),
                    "manual": skill("manual", more="disable-model-invocation: true\n"),
                    "waits": skill("waits", more="paths: src/**\n"),
                    "category/deep": skill("deep"),
                    "empty": "",
                    "second": skill("other", "Under <100 ms & \u200b more"),
                    "spaced": skill("Two words"),
                    "bom": "\ufeff" + skill("bom").replace("\n", "\r\n"),
                    **{name: skill(name) for name in ("Zed", "a_b", "a-b", "a1", "off", "bare")},
                }.items()
            },
            ".claude/skills/loose.md": skill("loose"),
            ".claude/skills/twin": Link("folder"),
            ".claude/commands/git/push.md": "Push the branch",
            ".claude/commands/titled.md": skill("Another name"),
            ".claude/commands/same.md": "A skill has its name",
            ".claude/settings.local.json": {"skillOverrides": {"off": "off", "bare": "name-only"}},
            ".agents/skills/codex/SKILL.md": skill("codex"),
            "src/.claude/skills/nested/SKILL.md": skill("nested"),
        }
    ),
}
_AGENTS = {
    ".claude/CLAUDE.md": "The user's own does not count",
    ".claude/AGENTS.md": "In a folder above the project",
    "work/AGENTS.md": "Above the project",
    INDEX: "- A note",
    **in_project(
        {
            "AGENTS.md": "With @more.md\n\n<!-- goes -->\nThe end",
            "more.md": "An import",
            ".claude/AGENTS.md": "In .claude",
            ".claude/rules/a.md": "A rule",
            "AGENTS.override.md": "Only Codex's",
            "src/AGENTS.md": "Nested",
            "lib/CLAUDE.md": "In another folder",
        }
    ),
}
_LOCAL = in_project({"CLAUDE.local.md": "Local"})
_APPROVED = {"projects": {f"$HOME/{PROJECT}": {"hasClaudeMdExternalIncludesApproved": True}}}
_MANY_SKILLS = {f".claude/skills/s{n:03}/SKILL.md": skill("", "a 語 " * n) for n in range(1, 121)}
_USED = {"skillUsage": {"s119": {"usageCount": 3, "lastUsedAt": int(time.time() * 1000)}}}
_SUFFIXES = [*sorted(TEXT_SUFFIXES), ".MD", ".mdx", ".mdc", ".png", ".pdf", ".jsonl", ".prisma"]
_EXCLUDES = {
    SETTINGS: {"claudeMdExcludes": ["**/{1,2}.md", "CLAUDE.local.md", "$HOME/.claude/rules/*"]},
    **in_project(
        {
            SETTINGS: {"claudeMdExcludes": ["**/deep/**"], "autoMemoryEnabled": False},
            ".claude/settings.local.json": {"claudeMdExcludes": ["**/work/CLAUDE.m?"]},
        }
    ),
}
_IN_WORKTREE = {
    f"{WORKTREE}/CLAUDE.md": "The worktree's",
    f"{WORKTREE}/.git": f"gitdir: $HOME/{PROJECT}/.git/worktrees/fix\n",
    f"{PROJECT}/.git/worktrees/fix/commondir": "../..\n",
    f"{PROJECT}/.git/worktrees/fix/HEAD": "ref: refs/heads/fix\n",
    f"{PROJECT}/.git/worktrees/fix/gitdir": f"$HOME/{WORKTREE}/.git\n",
}
_SRC = f"{PROJECT}/src"
_LAYOUTS = [
    Layout("every scope", _EVERY_SCOPE | _SKILLS, in_ci=True),
    Layout("from a subfolder", _EVERY_SCOPE | _SKILLS | _EXCLUDES, _SRC, in_ci=True),
    Layout("outside imports approved", _EVERY_SCOPE | {".claude.json": _APPROVED}, _SRC),
    Layout("exclusions", _EVERY_SCOPE | _EXCLUDES),
    Layout("no repository", _EVERY_SCOPE | _SKILLS, _SRC, repositories=()),
    Layout("in the home folder", _EVERY_SCOPE | _SKILLS, "."),
    Layout("a worktree", _EVERY_SCOPE | _SKILLS | _IN_WORKTREE, WORKTREE),
    Layout("switched off", _EVERY_SCOPE, environment={"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}),
    Layout(
        "another settings folder",
        _EVERY_SCOPE | {"config/CLAUDE.md": "Moved", "config/skills/s/SKILL.md": skill("s")},
        environment={"CLAUDE_CONFIG_DIR": "$HOME/config"},
    ),
    Layout("only the user's file", {".claude/CLAUDE.md": "The user's"}),
    Layout("AGENTS.md", _AGENTS | in_project({"CLAUDE.md": ""}), _SRC, in_ci=True),
    Layout("AGENTS.md and a local file", _AGENTS | _LOCAL),
    Layout("a link to AGENTS.md", _AGENTS | in_project({"CLAUDE.md": Link("AGENTS.md")})),
    Layout("both kinds", _AGENTS | _LOCAL | {SETTINGS: _mode("claude-md-and-agents-md")}),
    Layout("no fallback", _AGENTS | {SETTINGS: _mode("claude-md")}),
    Layout("managed only", _AGENTS | _LOCAL | {SETTINGS: _mode("managed-only")}),
    Layout(
        "a linked rules folder",
        in_project({".claude/rules": Link("$HOME/rules"), "CLAUDE.md": Link("$HOME/rules/b.md")})
        | {"rules/a.md": "A rule outside", "rules/b.md": "A file outside"},
    ),
    Layout(
        "file types and sizes",
        in_project({f"a{suffix}": "Text" for suffix in _SUFFIXES})
        | in_project({"CLAUDE.md": " ".join(f"@a{suffix}" for suffix in _SUFFIXES)})
        | in_project({"CLAUDE.local.md": "Over four megabytes\n" * 210_000}),
    ),
    Layout("an index of many lines", {INDEX: "".join(f"- Note {n}\n" for n in range(230))}),
    Layout(
        "a moved index of long lines",
        {
            SETTINGS: {"autoMemoryDirectory": "~/notes"},
            "notes/MEMORY.md": "".join(f"- Note {n} {'🔥 word ' * 40}end\n" for n in range(100)),
        },
    ),
    Layout("more skills than fit", in_project(_MANY_SKILLS) | {".claude.json": _USED}),
    Layout(
        "a small budget for skills",
        in_project(_MANY_SKILLS) | {SETTINGS: {"skillListingBudgetFraction": 0.003}},
    ),
]


class ClaudeCode(Agent):
    harness = "claude-code"
    command = ("claude", "--print", "Hello")
    layouts = _LAYOUTS

    def place(self, path: str, home: Path) -> Path:
        return home / path.replace("$PROJECT", folder_name(home / PROJECT))

    def point_at(self, api: ModelApi, home: Path) -> Mapping[str, str]:
        return {"ANTHROPIC_BASE_URL": api.origin, "ANTHROPIC_API_KEY": "none"}

    def sent(self, requests: list[dict[str, Any]]) -> str:
        parts = []
        for text in texts_of(requests[0]["messages"]):
            files = re.match(r"(?s)<system-reminder>\n.*?\n\n(Contents of .*)\n</system-rem", text)
            # Claude Code's own skills follow the user's, and this is the first of them.
            skills = re.search(r"(?s)with the Skill tool:\n(.*?)\n- dataviz:", text)
            parts += [found[1].lstrip("\n") for found in (files, skills) if found and found[1]]
        return "\n\n".join(parts)
