"""The settings that decide what Claude Code loads in a session that starts in a given folder."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lucid.harnesses.claude_code import home_folder
from lucid.harnesses.teammate import own_settings
from lucid.storage.checkouts import checkout_of, real_path
from lucid.storage.json5 import last_setting, read_json_settings, table

_Value = TypeVar("_Value")
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_GLOB_PART = re.compile(r"\*\*/|/\*\*\Z|\*+|\?|\[[^]/]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "?": "[^/]"}


class SkillUse(NamedTuple):
    times: int
    last: float  # in seconds since 1970


class ClaudeSettings:
    """The user's, the project's and the organisation's settings. A later one wins."""

    def __init__(self, folder: Path) -> None:
        self.folder = real_path(folder)
        self.top = checkout_of(self.folder) or self.folder
        self.root = home_folder.project_root(self.folder)
        self.home = home_folder.claude_home()
        managed = home_folder.managed_folder()
        user = own_settings(self.home / "settings.json")
        # From a subfolder, the repository's local settings count, but its shared ones do not.
        local = (place / ".claude/settings.local.json" for place in (self.root, self.folder))
        project = [self.folder / ".claude/settings.json", *own_settings(*local)]
        parts = sorted(managed.glob("managed-settings.d/*.json"))
        policy = own_settings(managed / "managed-settings.json", *parts)
        self.files = [*user, *project, *policy]
        self._user, self._project, self._managed = (
            list(map(read_json_settings, files)) for files in (user, project, policy)
        )
        self._layers = [*self._user, *self._project, *self._managed]

    def get(self, default: _Value, *keys: str) -> _Value:
        """Return the value below the keys, if it is of the same type as the default."""
        return last_setting(self._layers, default, *keys)

    def table(self, key: str) -> dict[str, Any]:
        """Return the entries of a table from all the settings together."""
        return {name: value for layer in self._layers for name, value in table(layer, key).items()}

    def variable(self, name: str) -> str:
        """Return an environment variable in lower case. The settings' `env` wins."""
        return self.get(os.environ.get(name, ""), "env", name).strip().lower()

    def is_set(self, name: str) -> bool:
        """Return whether an environment variable is switched on."""
        return self.variable(name) in _YES

    @cached_property
    def state(self) -> dict[str, Any]:
        """Return what Claude Code has recorded of the user's answers, and of the use of skills."""
        return next(map(read_json_settings, own_settings(home_folder.state_file())), {})

    @cached_property
    def skill_uses(self) -> dict[str, SkillUse]:
        """Return, by name, how often each skill was used in any project, and when last."""
        uses = {}
        for name, record in table(self.state, "skillUsage").items():
            match record:
                case {"usageCount": int(times), "lastUsedAt": int(last)} if 0 <= last < 1e13:
                    uses[name] = SkillUse(times, last / 1000)
        return uses

    @property
    def allows_outside_imports(self) -> bool:
        key = "hasClaudeMdExternalIncludesApproved"
        return last_setting([self.state], False, "projects", str(self.root), key)

    @property
    def instruction_files(self) -> str:
        """Return the option that chooses between CLAUDE.md and AGENTS.md. No project can set it."""
        mode = "claude-md-or-agents-md"
        for plugin in ("agents-md@builtin", "cc-plugin-agents-md@builtin"):
            keys = ("pluginConfigs", plugin, "options", "instructionFiles")
            mode = last_setting([*self._user, *self._managed], mode, *keys)
        return mode

    @property
    def has_auto_memory(self) -> bool:
        switch = self.variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
        return switch in _NO or (switch not in _YES and self.get(True, "autoMemoryEnabled"))

    @property
    def memory_folder(self) -> Path:
        """Return the folder of the auto-memory. Only a project that is trusted can move it."""
        key = "autoMemoryDirectory"
        moved = self.get("", key)
        if last_setting(self._project, "", key) and not self._is_trusted():
            moved = last_setting([*self._user, *self._managed], "", key)
        moved = os.path.expanduser(moved) if "\0" not in moved else ""
        return Path(moved) if os.path.isabs(moved) else home_folder.memory_folder(self.folder)

    def _is_trusted(self) -> bool:
        folders = (self.root, self.folder, *self.folder.parents)
        key = "hasTrustDialogAccepted"
        return any(
            last_setting([self.state], False, "projects", str(path), key) for path in folders
        )

    def excludes(self, file: Path) -> bool:
        """Return whether `claudeMdExcludes` matches the file, by its name or by its target."""
        names = (str(file), os.path.realpath(file)) if self._exclusions else ()
        return any(pattern.fullmatch(name) for pattern in self._exclusions for name in names)

    @cached_property
    def _exclusions(self) -> list[re.Pattern[str]]:
        patterns = []
        for layer in self._layers:
            for glob in last_setting([layer], list[Any](), "claudeMdExcludes"):
                with suppress(re.error, TypeError):
                    patterns.append(re.compile(_glob_pattern(glob)))
        return patterns


def _glob_pattern(glob: str) -> str:
    def translate(found: re.Match[str]) -> str:
        part = found[0]
        if part in _WILDCARDS:
            return _WILDCARDS[part]
        if part.startswith("*"):
            return "[^/]*"
        if len(part) == 1:
            return re.escape(part)
        if part.startswith("{"):
            return f"(?:{'|'.join(map(_glob_pattern, part[1:-1].split(',')))})"
        return part.replace("[!", "[^", 1)

    return _GLOB_PART.sub(translate, glob)
