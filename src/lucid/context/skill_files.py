"""A skill's files as a harness gets them: none from outside the brain, and no credential."""

from typing import NamedTuple

from lucid.context.redaction import redacted_text
from lucid.model import Blob, LucidError, Skill
from lucid.storage.checkouts import real_path
from lucid.storage.disk import decode
from lucid.storage.folder import SKILL_FILE
from lucid.text.credentials import secrets_in
from lucid.workspace.loader import Workspace


class LoadedSkill(NamedTuple):
    name: str
    text: str
    files: tuple[str, ...]  # its support files, by their path in its folder


def load_skill(workspace: Workspace, skill: Skill, file: str = "") -> LoadedSkill:
    """Return the skill, or one of its files. `file` is looked up, and never used as a path."""
    files = _support_files(workspace, skill)
    if file and file not in (SKILL_FILE, *files):
        raise LucidError(f"{skill.name} has no file {file[:80]!r}")
    blob = _read(workspace, f"{skill.folder}/{file or SKILL_FILE}")
    if file:
        decode(blob.read(), file)  # an image is refused, rather than served as noise
    return LoadedSkill(skill.name, redacted_text(blob, workspace.load().marks), files)


def open_for_editing(workspace: Workspace, skill: Skill) -> Blob:
    """Return the skill's file. Refuse one with a credential, which patches could probe for."""
    blob = _read(workspace, skill.path)
    if secrets_in(blob, workspace.load().marks):
        raise LucidError(f"{skill.name} holds a credential, so only the person can change it")
    return blob


def is_inside(workspace: Workspace, path: str) -> bool:
    """Return whether the path stays in the brain's folder of skills once links are followed."""
    return real_path(workspace.root / "skills") in real_path(workspace.root / path).parents


def check_inside(workspace: Workspace, path: str) -> None:
    """Raise LucidError unless the path `is_inside`."""
    if not is_inside(workspace, path):
        raise LucidError(f"{path} is a link to somewhere outside the brain")


def _read(workspace: Workspace, path: str) -> Blob:
    check_inside(workspace, path)
    if (blob := workspace.folder.blob(path)) is None:
        raise LucidError(f"{path} cannot be read, or is too large")
    return blob


def _support_files(workspace: Workspace, skill: Skill) -> tuple[str, ...]:
    prefix = skill.folder + "/"
    nested = tuple(
        other.folder + "/" for other in workspace.skills() if other.folder.startswith(prefix)
    )
    return tuple(
        path.removeprefix(prefix)
        for path, _ in workspace.folder.skill_files()
        if path.startswith(prefix) and path != skill.path and not path.startswith(nested)
    )
