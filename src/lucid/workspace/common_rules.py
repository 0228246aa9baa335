"""Finds the rules of a project that stand in several more of the user's projects."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.base import Adapter
from lucid.harnesses.detection import text_of
from lucid.harnesses.registry import all_adapters, project_files
from lucid.model import Load, digest
from lucid.storage.checkouts import checkout_of, in_main_checkout, real_path
from lucid.storage.project_roots import home_of, project_roots
from lucid.storage.user import recent_brains
from lucid.workspace.instructions import Instructions
from lucid.workspace.loader import Workspace
from lucid.workspace.project_files import FoundFile
from lucid.workspace.projects import is_personal
from lucid.workspace.rules import Rule, key_of, names_an_agent, rules_of

_OTHER_PROJECTS = 2
_COPIED_CHARS = 1000  # two folders with equal instructions of this length are one project
_ORIGIN = re.compile(r'\[remote "origin"\][^\[]*?url\s*=\s*(?:\w+://)?(?:[^@\s]*@)?(\S+)')
# It would mean something else in another project.
_ABOUT_ITS_PROJECT = re.compile(r"(?i)\bthis (?:file|repo|project|codebase|package)|\]\((?!http)|@")


class CommonRule(NamedTuple):
    """A rule of this project that others have too."""

    file: Path
    rule: Rule
    projects: tuple[str, ...]  # the names of the others that have it
    targets: tuple[tuple[str, Path], ...]  # each agent that reads it, with the user's file for it


def common_rules(instructions: Instructions) -> Iterator[CommonRule]:
    """Yield each rule that two more projects have, and that the user's own files lack."""
    top = instructions.project.top
    others = _other_projects(top)
    if len(others) < _OTHER_PROJECTS:
        return
    words = {project: " ".join(map(key_of, texts)) for project, texts in others.items()}
    offered: dict[object, set[tuple[str, Path]]] = defaultdict(set)
    for path, listed in instructions.files.items():
        is_own = listed.scope in ("project", "local") and top in path.parents
        if not is_own or (listed.kind, listed.when) != ("instructions", "always"):
            continue
        for rule in rules_of(instructions.text(path)):
            if not rule.is_prose or names_an_agent(rule) or _ABOUT_ITS_PROJECT.search(rule.text):
                continue
            likely = (project for project in others if rule.key in words[project])
            having = [project.name for project in likely if _has(others[project], rule)]
            if len(having) < _OTHER_PROJECTS:
                continue
            done = offered[rule.key, rule.sense]
            targets = tuple(t for t in _lacking(instructions, path, rule) if t not in done)
            done.update(targets)
            if targets:
                yield CommonRule(path, rule, tuple(having), targets)


def expect_user_files(workspace: Workspace) -> None:
    """Give the workspace a store for each agent's file of the user's that is not there yet."""
    for adapter in all_adapters():
        path = user_file(adapter)
        if workspace.files and path and path.parent.is_dir() and not os.path.lexists(path):
            workspace.files.want(FoundFile(path, "user", loads=(Load(adapter.name, "always"),)))


def user_file(adapter: Adapter) -> Path | None:
    """Return the agent's file of instructions for all of the user's projects, if it has one."""
    names = [posixpath.basename(file.path) for file in adapter.files if file.in_project]
    folders = list(adapter.personal_folders())
    return folders[0] / names[0] if names and folders else None


def _has(texts: list[str], rule: Rule) -> bool:
    return any(other.says(rule) for text in texts for other in rules_of(text))


def _lacking(instructions: Instructions, file: Path, rule: Rule) -> tuple[tuple[str, Path], ...]:
    """Return the agents that read the file and do not get the rule from the user's own."""
    lacking = []
    for adapter in all_adapters():
        target = user_file(adapter)
        if target is None or adapter not in instructions.readers[file]:
            continue
        texts = [
            instructions.text(path)
            for path, listed in instructions.files.items()
            if (listed.scope, listed.kind) == ("user", "instructions")
            and adapter in instructions.readers[path]
        ]
        if not _has(texts, rule):
            lacking.append((adapter.title, real_path(target)))
    return tuple(lacking)


def _other_projects(top: Path) -> dict[Path, list[str]]:
    """Return the texts of each other project's main files. Copies of one project count once."""
    known = [*map(home_of, (*project_roots(), *recent_brains()))]
    known += (folder for adapter in all_adapters() for folder in adapter.known_projects())
    there = (real_path(folder) for folder in known if os.path.isdir(folder))
    tops = sorted({in_main_checkout(checkout_of(folder) or folder) for folder in there})
    projects, taken = {}, set[str]()
    for project in (in_main_checkout(top), *tops):
        texts = list(filter(None, (text_of(project / file.path) for file in project_files())))
        origin = _ORIGIN.search(text_of(project / ".git/config"))
        names = {str(project)}
        if origin:
            names.add(origin[1].removesuffix(".git").replace(":", "/"))
        elif sum(map(len, texts)) > _COPIED_CHARS:
            names.add(digest("".join(texts)))
        if taken and taken.isdisjoint(names) and texts and not is_personal(project):
            projects[project] = texts
        taken |= names
    return projects
