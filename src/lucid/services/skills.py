"""What a person does to skills. Each change is one commit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lucid.harnesses.registry import has_flat_archive
from lucid.model import (
    Blob,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    Settings,
    Skill,
    Snapshot,
)
from lucid.prompt.access import takes_category
from lucid.storage import skills
from lucid.storage.audience import audience_of
from lucid.storage.disk import decode, encoded_like, newline_of, unix_newlines
from lucid.storage.lookup import find_skill
from lucid.storage.skill_archive import SkillArchive
from lucid.write.policy import Intent
from lucid.write.writer import Outcome, Writer

_NOTES_HEADING = "## Notes from memory"
_INLINE_COMMAND = re.compile(r"!`|```!")  # some agents run it when they load the skill


@dataclass(frozen=True)
class SkillMove:
    """The change that moves facts into a skill."""

    change: Change
    warning: str  # who would get them that does not now; empty if nobody


class SkillService:
    """Finds, edits and archives skills. A write returns its `Outcome`, or raises LucidError."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def find(self, name: str) -> Skill:
        """Return the skill with this name. Raise LucidError if there is none."""
        return find_skill(self._workspace.skills(), name)

    def read(self, skill: Skill) -> Blob:
        """Return its SKILL.md. Pass that to `save`, so that it spares a later edit."""
        if (blob := self._workspace.folder.blob(skill.path)) is None:
            raise LucidError(f"{skill.path}: {''.join(skill.problems[:1]) or 'it is gone'}")
        return blob

    def create(
        self,
        name: str,
        description: str,
        body: str = "",
        category: str = "",
        confirmed: bool = False,
    ) -> Outcome:
        """Add a skill. Raise LucidError if one that is not archived has the name."""
        if any(skill.name == name and not skill.archived for skill in self._workspace.skills()):
            raise LucidError(f"there is a skill named {name} already")
        return self._writer.write(
            plan_creation(name, description, body, category), Intent("create", confirmed=confirmed)
        )

    def save(self, skill: Skill, seen: Blob, text: str, confirmed: bool = False) -> Outcome:
        """Replace a skill's text. Raise ConflictError if its file is no longer `seen`."""
        return self._writer.write(
            plan_rewrite(skill, seen, text), Intent("edit", confirmed=confirmed)
        )

    def archive(self, skill: Skill) -> Outcome:
        """Move a skill's folder to the archive."""
        return self._move(skill, "archive")

    def restore(self, skill: Skill) -> Outcome:
        """Bring a skill back from the archive."""
        return self._move(skill, "restore")

    def _move(self, skill: Skill, action: str) -> Outcome:
        if skill.archived == (action == "archive"):
            raise LucidError(f"{skill.name} is {'already' if skill.archived else 'not'} archived")
        self.read(skill)

        def moving(snapshot: Snapshot) -> Change:
            archive = SkillArchive(snapshot, flat=has_flat_archive(self._workspace.settings))
            return archive.restore(skill) if skill.archived else archive.archive(skill)

        return self._writer.write(moving, Intent(action))


def plan_creation(name: str, description: str, body: str, category: str = "") -> Change:
    """Return the change that adds a skill."""
    path = skills.skill_path(name, category.strip("/"))
    if not description.strip():
        raise LucidError("a skill needs a description: it is how an agent knows when to load it")
    data = skills.skill_file(name, description, body or f"# {name}")
    return (FileEdit(path, None, Blob.of(data)),)


def plan_skill_move(
    facts: Sequence[Fact], skill: Skill, seen: Blob, settings: Settings
) -> SkillMove:
    """Return the move of facts to a list at the skill's end. Raise LucidError if it is unsafe."""
    if skill.archived:
        raise LucidError(f"{skill.name} is archived, so no agent would get the fact: restore it")
    for fact in facts:
        if _INLINE_COMMAND.search(fact.statement):
            raise LucidError(f"fact {fact.id} holds !`…`, which an agent would run from a skill")
    text = unix_newlines(decode(seen.read(), skill.path)).rstrip("\n")
    if re.findall(r"(?m)^#+ .*", text)[-1:] != [_NOTES_HEADING]:
        text += f"\n\n{_NOTES_HEADING}\n"
    items = "".join("- " + fact.statement.replace("\n", "\n  ") + "\n" for fact in facts)
    removals = (FactEdit(fact, None) for fact in facts)
    change = (*removals, *plan_rewrite(skill, seen, f"{text}\n{items}"))
    readers = ", ".join(_new_readers(facts, skill, settings))
    warning = f"in {skill.name}, {readers} would get the text too" if readers else ""
    return SkillMove(change, warning)


def _new_readers(facts: Sequence[Fact], skill: Skill, settings: Settings) -> list[str]:
    """Return who would get any of the facts from the skill, and does not get it now."""
    harnesses = settings.harnesses.values()
    of_skill = {harness.name for harness in harnesses if takes_category(harness, skill.category)}
    readers: set[str] = set()
    for fact in facts:
        audience, store = audience_of(fact, settings), settings.stores[fact.store]
        readers |= of_skill - audience.harnesses
        if audience.project:
            readers.add("other projects")
        if store.private:
            readers.add("whoever reads its unencrypted file or git")
        elif audience.file or skill.outside or store.scope == "local":
            readers.add("whoever reads its file")
    return sorted(readers)


def plan_rewrite(skill: Skill, seen: Blob, text: str) -> Change:
    """Return the change that gives a skill new text. Its BOM and line ends are kept."""
    if not text.strip():
        raise LucidError("a skill cannot be empty: archive it instead")
    old, text = seen.read(), unix_newlines(text).removeprefix("\ufeff")
    if text == unix_newlines(was := decode(old, skill.path)):
        return ()
    data = encoded_like(old, text.replace("\n", newline_of(was)))
    return (FileEdit(skill.path, seen, Blob.of(data, seen.executable)),)
