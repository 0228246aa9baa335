"""The adapter for Cursor. It follows Cursor's documentation, and was not run against Cursor."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lucid.harnesses.base import ContextFile
from lucid.harnesses.deliveries import (
    Delivery,
    ProjectAdapter,
    files_below,
    folder_instructions,
    undelivered,
)
from lucid.harnesses.session_files import SessionFiles

if TYPE_CHECKING:
    from lucid.git.project import Project

_OLD_FILE = ".cursorrules"
_RULE = re.compile(r"(?P<folder>(?:.*/)?)\.cursor/(?:rules/.*\.mdc?|(?P<astray>[^/]*\.mdc))")
_NOT_RULES = ("readme.md", "rule.md")  # some versions read a rule's folder by its RULE.md


class Cursor(ProjectAdapter):
    title = "Cursor"
    rank = 60
    caveat = (
        "This follows Cursor's documentation, and was not compared with its requests. Not shown: "
        "user and team rules, which Cursor keeps in its settings, and skills."
    )

    def deliveries(self, project: "Project", sources: SessionFiles) -> Iterator[Delivery]:
        own = [path.relative_to(project.top) for path in files_below(project.top / ".cursor")]
        paths = sorted({*map(str, own), *(path for path in project.paths if ".cursor/" in path)})
        old_rules = sources.text(project.top / _OLD_FILE)
        if not paths and not old_rules:
            return
        if old_rules:
            yield Delivery(ContextFile(project.top / _OLD_FILE, "project"), old_rules.strip())
        for place in filter(None, map(_RULE.fullmatch, paths)):
            path = project.top / place[0]
            text = sources.text(path)
            if text and path.name.lower() not in _NOT_RULES:
                yield _rule(ContextFile(path, "project"), text, place)
        yield from folder_instructions(project, sources, "AGENTS.md")


def _rule(file: ContextFile, text: str, place: re.Match[str]) -> Delivery:
    from lucid.storage.skills import read_header, skill_body

    if place["astray"]:
        why = "Cursor looks for rules only in .cursor/rules"
        return undelivered(file, why, "Move it to .cursor/rules.")
    if file.path.suffix == ".md":
        why = "Cursor reads only .mdc files in .cursor/rules"
        fix = (
            f"Rename it to {file.path.stem}.mdc, with `alwaysApply: true`, `globs` or a "
            "`description` in its front matter."
        )
        return undelivered(file, why, fix)
    header, _ = read_header(text)
    globs = header.get("globs")
    if str(header.get("alwaysApply")).strip().lower() == "true":
        if not place["folder"]:
            return Delivery(file, skill_body(text))
        why = f"for work in {place['folder']}"
    elif globs:
        patterns = ", ".join(map(str, globs)) if isinstance(globs, list) else globs
        why = f"for files that match {patterns}"
    elif header.get("description"):
        why = "when the model finds its description relevant"
    elif "alwaysApply" in header:  # this is how Cursor itself saves a manual rule
        why = f"when you mention @{file.path.stem}"
    else:
        why = "it has no front matter that tells Cursor when to apply it"
        fix = "Begin it with front matter that has `alwaysApply: true`, `globs` or a `description`."
        return undelivered(file, why, fix)
    return Delivery(file._replace(when="on demand", why=why))
