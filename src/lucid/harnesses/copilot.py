"""The adapter for GitHub Copilot. It follows GitHub's documentation, and was not run."""

from collections.abc import Iterator
from pathlib import Path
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

_MAIN_FILE = "copilot-instructions.md"
_FOLDER = ".github/instructions"
_ENDING = ".instructions.md"
_ALL_FILES = {"**", "**/*"}


class Copilot(ProjectAdapter):
    title = "Copilot"
    rank = 60
    caveat = (
        "This follows Copilot's documentation, and was not compared with its requests. Not shown: "
        "personal and organisation instructions that GitHub or your editor keeps, and skills."
    )

    def deliveries(self, project: "Project", sources: SessionFiles) -> Iterator[Delivery]:
        found = list(_project_files(project, sources))
        if not found:
            return
        personal = Path.home() / ".copilot" / _MAIN_FILE
        if text := sources.text(personal):
            yield Delivery(ContextFile(personal, "user", why="in Copilot CLI"), text.strip())
        yield from found
        yield from folder_instructions(project, sources, "AGENTS.md")


def _project_files(project: "Project", sources: SessionFiles) -> Iterator[Delivery]:
    main = project.top / ".github" / _MAIN_FILE
    if text := sources.text(main):
        yield Delivery(ContextFile(main, "project"), text.strip())
    for astray in (project.top / _MAIN_FILE, project.top / _FOLDER / _MAIN_FILE):
        if not text and sources.text(astray):
            file, why = ContextFile(astray, "project"), "Copilot looks for it only in .github"
            yield undelivered(file, why, f"Move it to .github/{_MAIN_FILE}.")
    for path in files_below(project.top / _FOLDER):
        is_rule = path.suffix == ".md" and path.name.lower() not in ("readme.md", _MAIN_FILE)
        if is_rule and (rule := sources.text(path)):
            yield _instructions(ContextFile(path, "project"), rule)


def _instructions(file: ContextFile, text: str) -> Delivery:
    from lucid.storage.skills import read_header, skill_body

    if not file.path.name.endswith(_ENDING):
        why = f"Copilot reads only files that end in {_ENDING} there"
        fix = f"Rename it to {file.path.stem.removesuffix('.instruction')}{_ENDING}."
        return undelivered(file, why, fix)
    written = read_header(text)[0].get("applyTo") or ""
    listed = written if isinstance(written, list) else str(written).split(",")
    patterns = [pattern for item in listed if (pattern := str(item).strip(" '\""))]
    if not patterns:
        why = "it has no `applyTo`, so Copilot does not apply it to any file by itself"
        fix = 'Add `applyTo: "**"`, or a narrower pattern, to its front matter.'
        return undelivered(file, why, fix)
    if _ALL_FILES.intersection(patterns):
        return Delivery(file, skill_body(text))
    why = f"for files that match {', '.join(patterns)}"
    return Delivery(file._replace(when="on demand", why=why))
