"""The skills that Codex finds, and the list of them that its model gets."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lucid.harnesses.codex.settings import SYSTEM_FOLDER, CodexSettings, codex_home
from lucid.harnesses.session_files import SessionFiles
from lucid.model import Scope, When
from lucid.storage.checkouts import real_path

Flaw = Literal["", "header", "link", "budget", "off"]

_DEEPEST = 6  # folders below a folder of skills
_MOST_FOLDERS = 2_000  # a link may lead to a whole disk
_LONGEST_NAME = 64
_USUAL_TOKENS = 5_440  # 2% of the default model's context
_BYTES_A_TOKEN = 4
_HEADER = re.compile(r"---[^\S\n]*+\n(.*?)^---[^\S\n]*+$", re.DOTALL | re.MULTILINE)


class CodexSkill(NamedTuple):
    path: Path
    root: Path  # the folder of skills that it was found in
    scope: Scope
    name: str = ""
    when: When = "on demand"
    why: str = "listed at the start, and read when a task calls for it"
    is_listed: bool = True
    line: str = ""  # in the list
    flaw: Flaw = ""

    @property
    def is_built_in(self) -> bool:
        return self.root.name == ".system"

    def unlisted(self, when: When, why: str, flaw: Flaw = "") -> "CodexSkill":
        return self._replace(when=when, why=why, is_listed=False, line="", flaw=flaw)


def skills_at_start(settings: CodexSettings) -> list[CodexSkill]:
    """Return the skills in the order of the list, and within its budget."""
    roots = _roots(settings)
    by_target: dict[Path, CodexSkill] = {}
    for root, scope in roots.items():
        for skill in _skills_in(root, scope):
            by_target.setdefault(real_path(skill.path), _under_settings(skill, settings))
    skills = sorted(by_target.values(), key=_sort_key)
    used = [root for root in roots if any(s.is_listed and s.root == root for s in skills)]
    room = settings.get(_USUAL_TOKENS, "skills", "max_context_tokens")
    for at, skill in enumerate(skills):
        if skill.is_listed:
            place = f"r{used.index(skill.root)}/{skill.path.relative_to(skill.root)}"
            line = f"- {skill.name}: (file: {place})"
            room -= _tokens(line)
            full = skill.unlisted("on demand", "the list of skills is full", "budget")
            skills[at] = skill._replace(line=line) if room >= 0 else full
    return skills


def skills_in_other_folders(settings: CodexSettings, paths: Iterable[str]) -> Iterator[CodexSkill]:
    """Yield the skills that only a session in another folder of the project gets."""
    names = {path.partition("/.agents/skills/")[0] for path in paths if "/.agents/skills/" in path}
    for name in sorted(names):
        if settings.top / name not in settings.chain:
            for skill in _skills_in(settings.top / name / ".agents/skills", "project"):
                why = f"listed in a session that starts in {name}/"
                yield skill.unlisted("on demand", why) if skill.is_listed else skill


def _roots(settings: CodexSettings) -> dict[Path, Scope]:
    """Return the folders of skills, in the order in which the list numbers them."""
    own = [codex_home() / "skills", Path.home() / ".agents/skills"]
    own += [codex_home() / "skills/.system", SYSTEM_FOLDER / "skills"]
    roots = [folder / ".codex/skills" for folder in reversed(settings.chain)]
    roots += [*own, *(folder / ".agents/skills" for folder in settings.chain)]
    return {root: "user" if root in own else "project" for root in roots}


def _sort_key(skill: CodexSkill) -> tuple[bool, bool, str, str]:
    return not skill.is_built_in, skill.scope == "user", skill.name, str(skill.path)


def _tokens(line: str) -> int:
    return -(-(len(os.fsencode(line)) + 1) // _BYTES_A_TOKEN)


def _skills_in(root: Path, scope: Scope) -> Iterator[CodexSkill]:
    folders, seen = [(root, 0)], set()
    for folder, depth in islice(folders, _MOST_FOLDERS):  # it grows, so the shallowest come first
        with suppress(OSError):
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            for entry in entries:
                if entry.name == "SKILL.md" and entry.is_file():
                    yield _read(CodexSkill(Path(entry), root, scope, folder.name))
                elif entry.is_dir() and depth < _DEEPEST and not entry.name.startswith("."):
                    target = os.path.realpath(entry)
                    folders += [] if target in seen else [(Path(entry), depth + 1)]
                    seen.add(target)


def _read(skill: CodexSkill) -> CodexSkill:
    if skill.path.is_symlink():
        return skill.unlisted("never", "Codex follows links to folders, but not to files", "link")
    content = (SessionFiles().read(skill.path) or b"").decode(errors="replace")
    header = _HEADER.match(content)
    fields = _fields(header[1]) if header else None
    name = " ".join(str((fields or {}).get("name") or "").split()) or skill.name
    description = (fields or {}).get("description")
    if content.startswith("\ufeff"):
        problem = "a byte order mark stands before its header"
    elif fields is None:
        problem = "its header is not valid YAML" if header else "it has no header"
    elif not (isinstance(description, str) and description.strip()):
        problem = "its header has no description"
    elif len(name) > _LONGEST_NAME:
        problem = f"its name is over {_LONGEST_NAME} characters"
    else:
        return _under_policy(skill._replace(name=name))
    return skill.unlisted("never", problem, "header")


def _under_policy(skill: CodexSkill) -> CodexSkill:
    text = SessionFiles().text(skill.path.parent / "agents/openai.yaml")
    match _fields(text) if "allow_implicit_invocation" in text else None:
        case {"policy": {"allow_implicit_invocation": "false" | "False" | "FALSE"}}:
            return skill.unlisted("on demand", f"only when you type ${skill.name}")
    return skill


@lru_cache(maxsize=1_024)
def _fields(text: str) -> dict[str, Any] | None:
    """Return a header's fields. Codex puts a value in quotes if YAML refuses it without."""
    import yaml

    from lucid.storage.formats.front_matter import mended
    from lucid.storage.yaml_text import load_yaml

    try:
        fields = load_yaml(text, typed=False)
    except yaml.YAMLError:
        quoted = mended(f"---\n{text}---")
        fields = load_yaml(quoted[3:-3], typed=False) if quoted else None
    return fields if isinstance(fields, dict) else None


def _under_settings(skill: CodexSkill, settings: CodexSettings) -> CodexSkill:
    is_enabled = True
    for rule in settings.get(list[Any](), "skills", "config"):
        match rule:
            case {"name": str(name), "enabled": bool(enabled)} if name == skill.name:
                is_enabled = enabled
            case {"path": str(path), "enabled": bool(enabled)}:
                named = codex_home() / os.path.expanduser(path)
                is_enabled = enabled if real_path(named) == real_path(skill.path) else is_enabled
    if not is_enabled:
        return skill.unlisted("never", "it is switched off in Codex's settings", "off")
    if skill.is_listed and not settings.get(True, "skills", "include_instructions"):
        return skill.unlisted("on demand", "the setting skills.include_instructions is off")
    return skill
