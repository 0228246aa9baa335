"""The instruction files of a Claude Code session: which load, in what order, and why others do not.

The list of files, the preview, the findings and the hook all rest on this module.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from lucid.harnesses.claude_code import markdown
from lucid.harnesses.claude_code.home_folder import managed_folder
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.session_files import SessionFiles, short_name
from lucid.model import Scope, When
from lucid.storage.checkouts import real_path

Level = Literal["managed", "user", "project", "local"]
Obstacle = Literal["", "missing", "outside", "deep", "type", "large", "shadowed", "setting"]

MOST_HOPS = 4
_MOST_BYTES = 4 << 20
_RULES, _LOCAL = ".claude/rules", "CLAUDE.local.md"
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
# Claude Code imports a file only if it has no extension, or one of these.
_TEXT_TYPES = (
    "adoc asciidoc astro bash bat c cc cfg clj cljc cljs cmake cmd conf config cpp cjs cs css csv "
    "cts cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h "
    "hbs hpp hrl hs htm html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make "
    "makefile md mjs ml mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb "
    "rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh"
)
TEXT_SUFFIXES = frozenset(f".{name}" for name in _TEXT_TYPES.split())
_EXCLUDED = "the setting claudeMdExcludes matches it"
_NEEDS_APPROVAL = "it is outside the session's folder, and you have not approved that"
_DESCRIPTIONS: dict[Level, str] = {
    "managed": "organization-managed policy instructions",
    "user": "user's private global instructions for all projects",
    "project": "project instructions, checked into the codebase",
    "local": "user's private project instructions, not checked in",
}


class Instruction(NamedTuple):
    """A file that Claude Code looks for, and what comes of it."""

    path: Path
    level: Level  # what Claude Code takes it for
    scope: Scope
    when: When = "always"
    why: str = ""
    text: str = ""  # what the model gets of it
    obstacle: Obstacle = ""  # what keeps it from ever loading
    named_by: Path | None = None  # the file that imports it, or the one that shadows it
    mention: markdown.ImportLine | None = None
    hops: int = 0

    def is_foreign(self, top: Path) -> bool:
        """Return whether a project names the file from afar, which any project can do."""
        return self.obstacle == "outside" and not real_path(self.path).is_relative_to(top)

    @property
    def as_sent(self) -> str:
        return f"Contents of {self.path} ({_DESCRIPTIONS[self.level]}):\n\n{self.text}"


class InstructionWalker:
    """Walks the instruction files as Claude Code does, and gathers them in `found`."""

    def __init__(self, files: SessionFiles, settings: ClaudeSettings | None) -> None:
        """Without settings nothing is excluded, and an import may lead anywhere."""
        self.found: list[Instruction] = []
        self._files, self._settings = files, settings
        self._seen: set[Path] = set()
        self._start = settings.folder if settings else Path("/")
        self._top = settings.top if settings else Path("/")

    def at_start(self) -> "InstructionWalker":
        """Gather the files of the organisation, of the user, and of each folder from the top."""
        assert self._settings
        managed, home = managed_folder(), self._settings.home
        self.follow(Instruction(managed / "CLAUDE.md", "managed", "user", why="set by policy"))
        self._rules(Instruction(managed / ".claude/rules", "managed", "user", why="set by policy"))
        for_all = "your own, for all projects"
        self.follow(Instruction(home / "CLAUDE.md", "user", "user", why=for_all))
        self._rules(Instruction(home / "rules", "user", "user", why=for_all))
        shadow = self._claude_file_among(self._chain)
        for folder in self._chain:
            is_above = not folder.is_relative_to(self._top)
            why = "in a folder above the project" if is_above else ""
            self._folder(folder, "always", why, shadow)
        return self

    def in_subfolders(self, paths: Iterable[str]) -> "InstructionWalker":
        """Gather the files of the project's other folders, given the paths of all its files."""
        start = self._start
        for folder in sorted({self._top / name for name in _instruction_folders(paths)}):
            if start.is_relative_to(folder):
                continue
            name = short_name(folder, self._top)
            is_below = folder.is_relative_to(start)
            why = f"when a file in {name}/ is read" if is_below else f"in a session in {name}/"
            self._start = start if is_below else self._top
            shadow = self._claude_file_among([folder, *self._chain])
            self._folder(folder, "on demand", why, shadow)
        self._start = start
        return self

    @cached_property
    def _chain(self) -> list[Path]:
        return [*reversed(self._start.parents[:-1]), self._start]

    def _is_main_checkouts(self, folder: Path) -> bool:
        """Return whether the folder is the main checkout's, around the session's worktree."""
        assert self._settings
        root = self._settings.root
        is_nested = self._top != root and self._top.is_relative_to(root)
        return is_nested and folder.is_relative_to(root) and not folder.is_relative_to(self._top)

    def _names_in(self, folder: Path) -> tuple[str, ...]:
        """Return what Claude Code looks for in a folder, in its order, less AGENTS.md."""
        if self._is_main_checkouts(folder):
            return (_LOCAL,)
        if folder == real_path(Path.home()):  # its .claude is the user's own
            return ("CLAUDE.md", _LOCAL)
        return ("CLAUDE.md", ".claude/CLAUDE.md", _RULES, _LOCAL)

    def _claude_file_among(self, folders: Iterable[Path]) -> Path | None:
        """Return the nearest file that keeps Claude Code from falling back on AGENTS.md."""
        assert self._settings
        for folder in sorted(folders, key=lambda folder: -len(folder.parts)):
            for file in (folder / name for name in self._names_in(folder)):
                has_text = markdown.loaded_text(self._files.text(file))
                if has_text and not self._settings.excludes(file):
                    return file
        return None

    def _folder(self, folder: Path, when: When, why: str, shadow: Path | None) -> None:
        assert self._settings
        scope: Scope = "user" if folder == real_path(Path.home()) else "project"
        shared = Instruction(folder, "project", scope, when, why)
        for name in self._names_in(folder):
            if name == _RULES:
                self._rules(shared._replace(path=folder / name))
            elif name == _LOCAL:
                self.follow(Instruction(folder / name, "local", "local", when, why))
            else:
                self.follow(shared._replace(path=folder / name))
        is_skipped = self._is_main_checkouts(folder)
        mode = self._settings.instruction_files
        for file in () if is_skipped else (folder / name for name in _AGENTS_FILES):
            agents = shared._replace(path=file)
            if mode == "claude-md":
                self._refuse(agents, "setting", "the option instructionFiles is claude-md")
            elif shadow and mode != "claude-md-and-agents-md":
                cause = f"{short_name(shadow, self._top)} takes its place, and does not import it"
                self._refuse(agents._replace(named_by=shadow), "shadowed", cause)
            else:
                self.follow(agents._replace(why=why or ("" if shadow else "there is no CLAUDE.md")))

    def _rules(self, folder: Instruction) -> None:
        """Gather the rules below a folder, in the file system's order as Claude Code does."""
        target = real_path(folder.path)
        if target in self._seen:
            return
        self._seen.add(target)
        for child in self._files.children(folder.path):
            rule = folder._replace(path=real_path(child))
            is_rule = child.suffix == ".md" and self._files.is_file(child)
            if rule.path != child and self._is_outside(rule):
                if is_rule:
                    self._refuse(rule._replace(path=child), "outside", _NEEDS_APPROVAL)
            elif rule.path != child and self._settings and self._settings.excludes(child):
                self._refuse(rule, "setting", _EXCLUDED)
            elif is_rule:
                self.follow(rule, is_rule=True)
            elif child.suffix == ".mdc":
                self._refuse(rule, "type", "a rule's name has to end in .md")
            elif not os.path.isfile(child):
                self._rules(rule)

    def follow(self, file: Instruction, is_rule: bool = False) -> None:
        """Gather a file, and then those that it imports."""
        data = self._files.read(file.path)
        if data is None:
            if file.mention:
                self.found.append(file._replace(when="never", obstacle="missing"))
            return
        target = real_path(file.path)
        if target in self._seen:
            return
        obstacle, cause = self._obstacle(file, len(data))
        if obstacle:
            self._refuse(file, obstacle, cause)
            return
        self._seen.add(target)
        if file.path.name == _LOCAL:  # it is one person's, even where the team's file imports it
            file = file._replace(scope="local")
        content = data.decode("utf-8-sig", "replace")
        loaded = file._replace(text=markdown.loaded_text(content))
        patterns = markdown.path_patterns(markdown.split_header(content)[0]) if is_rule else []
        if patterns:
            why = f"when a file that matches {', '.join(patterns)} is read"
            loaded = loaded._replace(when="on demand", why=why)
        self.found.append(loaded)
        why = f"imported by {short_name(file.path, self._top)}"
        # What a rule imports does not wait for that rule's paths.
        imported = file._replace(why=why, named_by=file.path, hops=file.hops + 1)
        for mention in markdown.imports_in(content):
            written = mention.path
            start = Path.home() if written.startswith("~/") else target.parent
            path = Path(os.path.normpath(start / written.removeprefix("~/")))
            self.follow(imported._replace(path=path, mention=mention), is_rule)

    def _obstacle(self, file: Instruction, size: int) -> tuple[Obstacle, str]:
        settings, suffix = self._settings, file.path.suffix
        if settings and settings.is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            return "setting", "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set"
        if settings and file.level != "managed":
            if settings.instruction_files == "managed-only":
                return "setting", "the option instructionFiles is managed-only"
            if settings.excludes(file.path):
                return "setting", _EXCLUDED
        if file.hops > MOST_HOPS:
            return "deep", f"imports stop after {MOST_HOPS} hops"
        if suffix and suffix.lower() not in TEXT_SUFFIXES:
            return "type", f"Claude Code imports no {suffix} files"
        if file.mention and self._is_outside(file):
            return "outside", _NEEDS_APPROVAL
        if size > _MOST_BYTES:
            return "large", f"it is over {_MOST_BYTES >> 20} MB"
        return "", ""

    def _is_outside(self, file: Instruction) -> bool:
        """Return whether the file needs an approval that the user has not given."""
        if not self._settings or file.level == "user":
            return False
        names = (file.path, real_path(file.path))
        is_inside = all(name.is_relative_to(self._start) for name in names)
        return not is_inside and not self._settings.allows_outside_imports

    def _refuse(self, file: Instruction, obstacle: Obstacle, why: str) -> None:
        if self._files.is_file(file.path):
            self.found.append(file._replace(when="never", obstacle=obstacle, why=why))

    def each_once(self) -> list[Instruction]:
        """Return the files that exist. One that loads in some way is not also listed as refused."""
        listed, once = set(self._seen), []
        for file in self.found:
            if not file.obstacle:
                once.append(file)
            elif file.obstacle != "missing" and real_path(file.path) not in listed:
                listed.add(real_path(file.path))
                once.append(file)
        return once


def looked_for(folder: Path) -> dict[Path, When]:
    """Return when each file loads that a session looks for as it starts, by the file's target."""
    settings = ClaudeSettings(folder)
    files = InstructionWalker(SessionFiles(), settings).at_start().each_once()
    return {real_path(file.path): file.when for file in files if not file.is_foreign(settings.top)}


def _instruction_folders(paths: Iterable[str]) -> Iterable[str]:
    for path in paths:
        if path.endswith(".md"):
            folder, _, name = path.rpartition("/")
            if "/.claude/rules/" in path:
                yield path.partition("/.claude/rules/")[0]
            elif name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
                yield f"/{folder}".removesuffix("/.claude")[1:]
