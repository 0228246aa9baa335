"""A project's package scripts, make targets and just recipes, read from its files and history."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lucid.git.removals import Version
from lucid.references.paths import Fate, Paths
from lucid.references.records import Kind

_MOST_FILES = 500
_RULE = re.compile(
    r"^(?P<names>[^\s#:=][^#:=\n]*+)::?+(?![=:])(?P<body>.*+(?:\n\t.*+)*+)", re.MULTILINE
)
_RECIPE = re.compile(
    r"^(?:alias +|mod\?? +|@)?(?P<name>[\w-]++)(?P<body>.*+(?:\n[ \t].*+)*+)", re.MULTILINE
)
_INCLUDE = re.compile(r"^[-s]?include\s|^import\b|^set fallback", re.MULTILINE)
_OPEN = "*"  # stands among a file's tasks if it may have more than can be read from it


def _scripts(content: str) -> dict[str, str]:
    try:
        return {name: str(body) for name, body in json.loads(content).get("scripts", {}).items()}
    except (ValueError, AttributeError, RecursionError):
        return {_OPEN: ""}


def _targets(content: str) -> dict[str, str]:
    rules = _RULE.finditer(content.replace("\\\n", " "))
    found = {name: rule["body"].strip() for rule in rules for name in rule["names"].split()}
    is_computed = any("$" in name or name in ("%", ".DEFAULT") for name in found)
    return found | ({_OPEN: ""} if is_computed or _INCLUDE.search(content) else {})


def _recipes(content: str) -> dict[str, str]:
    found = {recipe["name"]: recipe["body"].strip() for recipe in _RECIPE.finditer(content)}
    return found | ({_OPEN: ""} if _INCLUDE.search(content) else {})


class _Runner(NamedTuple):
    files: tuple[str, ...]  # the names of the files that define its tasks
    ending: str  # of the files that those may include
    parse: Callable[[str], dict[str, str]]  # gives what each task does, by its name


RUNNERS: Mapping[Kind, _Runner] = {
    "script": _Runner(("package.json",), "/package.json", _scripts),
    "target": _Runner(("Makefile", "makefile", "GNUmakefile"), ".mk", _targets),
    "recipe": _Runner(("justfile", "Justfile", ".justfile"), ".just", _recipes),
}


class Tasks:
    """The tasks of one kind. One that any file of the project defines counts as there."""

    def __init__(self, paths: Paths, kind: Kind) -> None:
        self._paths, self._runner = paths, RUNNERS[kind]
        endings = (self._runner.ending, *(f"/{name}" for name in self._runner.files))
        self._files = [path for path in paths.files if f"/{path}".endswith(endings)]
        self._parse = cache(self._tasks_in)
        self._versions: list[Version] | None = None
        self._defined: set[str] = set()
        for path in sorted(self._files, key=len)[:_MOST_FILES]:
            with suppress(OSError):
                if (file := paths.watch(path)).is_file():
                    self._defined.update(self._parse(file.read_bytes()))
        patterns = [re.escape(name).replace("%", ".+") for name in self._defined if "%" in name]
        self._patterns = re.compile("|".join(pattern for pattern in patterns if pattern != ".+"))

    def _tasks_in(self, data: bytes) -> dict[str, str]:
        content = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return self._runner.parse(content) if content else {}

    def has(self, name: str) -> bool:
        """Return whether the project has the task, or has too many files to tell."""
        is_defined = name in self._defined or bool(self._patterns.fullmatch(name))
        return is_defined or len(self._files) > _MOST_FILES

    @property
    def is_complete(self) -> bool:
        """Return whether the project has such tasks, and all of them could be read."""
        return bool(self._defined) and _OPEN not in self._defined

    def absence(self) -> str:
        """Return the evidence against a task of which git knows nothing."""
        if len(self._files) == 1:
            return f"is not in {self._files[0]}"
        return f"is in no {posixpath.basename(min(self._files, key=len))} of the project"

    def fate(self, name: str) -> Fate | None:
        """Return when the task was removed, and its name today if only that changed."""
        if self._versions is None:
            removals = self._paths.removals
            files = sorted({*sorted(self._files, key=len)[:20], *self._runner.files})
            self._versions = removals.versions(files) if removals else []
        first, current = None, name
        for version in reversed(self._versions):
            if current.encode() not in version.before:
                continue
            before, after = self._parse(version.before), self._parse(version.after)
            if current in before and current not in after:
                first = version if current == name else first
                body = before[current]
                heirs = [new for new in after.keys() - before.keys() if body and after[new] == body]
                current = heirs[0] if len(heirs) == 1 else current
        if first is None:
            return None
        if current != name and self.has(current):
            return Fate(f"was renamed to {current} in {first.path} {first.revision}", current)
        return Fate(f"was removed from {first.path} {first.revision}")
