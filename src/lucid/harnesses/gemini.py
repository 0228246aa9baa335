"""The adapter for Gemini CLI, which loads GEMINI.md files and expands their `@` imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lucid.harnesses.base import AgentFile, ContextFile, Finding
from lucid.harnesses.deliveries import Delivery, ProjectAdapter, broken_settings
from lucid.harnesses.session_files import SessionFiles
from lucid.harnesses.teammate import own_settings
from lucid.model import Scope
from lucid.storage.checkouts import checkout_of, real_path
from lucid.storage.disk import line_at
from lucid.storage.folder import SKILL_FILE
from lucid.storage.json5 import read_settings, table

if TYPE_CHECKING:
    from lucid.git.project import Project

_FILE = "GEMINI.md"
_DEEPEST_IMPORT = 5
_MOST_IMPORTS = 200  # a file is expanded each time it is named, so a few can make millions
_CODE_OR_IMPORT = re.compile(r"(`+).*?\1|(?<![^ \t\r\n])@(?P<path>[A-Za-z./~][^ \t\r\n]*)", re.S)
_PLAIN_PATH = re.compile(r"[\w.][\w./ -]*")
_PUNCTUATION = ".,;:!?)"


class Gemini(ProjectAdapter):
    title = "Gemini CLI"
    rank = 40
    files = (AgentFile(_FILE, "GEMINI", "project", "instructions"),)
    caveat = (
        "Not shown: Gemini CLI's list of skills, and what its extensions add. In a folder that "
        "you have not trusted, it loads none of the project's files."
    )

    def personal_folders(self) -> list[Path]:
        return [_home()]

    def import_line(self, path: str) -> str:
        return f"@./{path}"

    def settings_findings(self, project: "Project") -> Iterator[Finding]:
        return broken_settings(_settings_files(project.folder), is_json5=True)

    def deliveries(self, project: "Project", sources: SessionFiles) -> Iterator[Delivery]:
        names = _file_names(project.folder)
        files = [ContextFile(_home() / name, "user") for name in names if name.endswith(".md")]
        slug = table(read_settings(_home() / "projects.json"), "projects").get(str(project.folder))
        if isinstance(slug, str):
            index = _home() / "tmp" / slug / "memory" / "MEMORY.md"
            files.append(ContextFile(index, "agent", kind="notes"))
        upward = (project.folder, *project.folder.parents)
        above = [folder for folder in upward if folder.is_relative_to(project.top)]
        at_start = sorted((folder / name for folder in above for name in names), key=str)
        files += [ContextFile(path, "project") for path in at_start]
        for path in project.named(*names):
            why = f"for work in {path.parent.relative_to(project.top)}"
            files.append(ContextFile(path, "project", "on demand", why))
        seen = set()
        for file in files:
            if sources.is_file(file.path) and real_path(file.path) not in seen:
                seen.add(real_path(file.path))
                yield from _Expansion(file, sources).deliveries(sources.text(file.path))
        if seen or (project.folder / ".gemini").is_dir() or _home().is_dir():
            yield from _skills(project.folder, sources)


def _skills(folder: Path, sources: SessionFiles) -> Iterator[Delivery]:
    """Yield the user's skills and the folder's. Gemini CLI does not look into categories."""
    from lucid.storage.skills import read_header

    places: dict[Path, Scope] = {folder: "project", _home().parent: "user"}
    for place, scope in places.items():
        for skills in (place / ".gemini/skills", place / ".agents/skills"):
            for path in sorted(skills.glob(f"*/{SKILL_FILE}")):
                file = ContextFile(path, scope, "on demand", kind="skill")
                header, _ = read_header(sources.text(path))
                if header.get("name") and "description" in header:
                    yield Delivery(file)
                else:
                    why = "Gemini CLI needs a name and a description in its front matter"
                    yield Delivery(file._replace(when="never", why=why))


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def _settings_files(folder: Path) -> list[Path]:
    return [*own_settings(_home() / "settings.json"), folder / ".gemini/settings.json"]


def _file_names(folder: Path) -> list[str]:
    """Return the names of instruction files. `context.fileName` adds to the usual one."""
    named: Any = []
    for file in _settings_files(folder):
        named = table(read_settings(file), "context").get("fileName", named)
    listed = named if isinstance(named, list) else [named]
    # A project's settings must not lead Lucid to files elsewhere.
    names = [name for name in map(str, listed) if _PLAIN_PATH.fullmatch(name) and ".." not in name]
    return list(dict.fromkeys([*names, _FILE]))


class _Expansion:
    """One file with its imports put in their places."""

    def __init__(self, file: ContextFile, sources: SessionFiles) -> None:
        self._file, self._sources = file, sources
        self._boundary = real_path(checkout_of(file.path.parent) or file.path.parent)
        self._imported: list[Delivery] = []
        self._findings: list[Finding] = []

    def deliveries(self, text: str) -> list[Delivery]:
        path = self._file.path
        text = self._expanded(text, (path,)).strip()
        block = f"--- Context from: {path} ---\n{text}\n--- End of Context from: {path} ---"
        is_sent = text and self._file.when == "always"
        imported = {delivery.file.path: delivery for delivery in self._imported}
        listed = [d for path, d in imported.items() if path.suffix == ".md"]
        return [Delivery(self._file, block if is_sent else "", self._findings), *listed]

    def _expanded(self, text: str, chain: tuple[Path, ...]) -> str:
        return _CODE_OR_IMPORT.sub(lambda found: self._replacement(found, chain), text)

    def _replacement(self, found: re.Match[str], chain: tuple[Path, ...]) -> str:
        written, importer = found["path"], chain[-1]
        if not written or len(self._imported) > _MOST_IMPORTS:
            return found[0]
        path = Path(os.path.normpath(importer.parent / written.replace("\0", "")))
        if written.startswith("~"):
            self._report(found, importer, "Gemini CLI does not expand ~", "Copy the text here.")
            return found[0]
        if len(chain) > _DEEPEST_IMPORT:
            why = f"Gemini CLI follows imports only {_DEEPEST_IMPORT} deep"
            self._report(found, importer, why, f"Import it from {self._file.path.name}.")
            return found[0]
        if not real_path(path).is_relative_to(self._boundary):
            why = f"it is outside {self._boundary.name}"
            self._report(found, importer, why, f"Move the file into {self._boundary.name}.")
            return f"<!-- Import failed: {written} - Path traversal attempt -->"
        if path in chain[1:]:
            return f"<!-- File already processed: {written} -->"
        if not self._sources.is_file(path):
            return f"<!-- Import failed: {written} - {self._failure(found, importer, path)} -->"
        why = f"imported by {importer.name}"
        self._imported.append(Delivery(self._file._replace(path=path, why=why)))
        text = self._expanded(self._sources.text(path), (*chain, path))
        return f"<!-- Imported from: {written} -->\n{text}\n<!-- End of import from: {written} -->"

    def _failure(self, found: re.Match[str], importer: Path, path: Path) -> str:
        """Report an import of what is no file, and return the error that Gemini CLI shows."""
        if os.path.isdir(path):
            self._report(found, importer, "it is a folder", "Import each file by its name.")
            return f"EISDIR: illegal operation on a directory, read '{path}'"
        if os.path.isfile(str(path).rstrip(_PUNCTUATION)):
            why = f"Gemini CLI takes the `{found[0][-1]}` for a part of the name"
            self._report(found, importer, why, "Put a space after the file's name.")
        else:
            fix = "Correct the path, or put it in backticks if it is not meant as an import."
            self._report(found, importer, "there is no such file", fix)
        return f"ENOENT: no such file or directory, access '{path}'"

    def _report(self, found: re.Match[str], importer: Path, why: str, fix: str) -> None:
        if not found["path"].rstrip(_PUNCTUATION).endswith(".md") and found["path"][0] != ".":
            return  # a person's handle or a package's name
        line = line_at(found.string, found.start())
        # Another agent's file may import for that agent, and only GEMINI.md is surely for this one.
        harms = self._file.scope == "project" and self._file.path.name == _FILE
        message = f"{found[0]} in {importer.name} loads nothing in Gemini CLI: {why}"
        self._findings.append(Finding("import", message, harms, (), importer, line, fix))
