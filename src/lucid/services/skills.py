"""What a person does to skills. Each change is one commit."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lucid.context.builder import Context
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
from lucid.services.skill_table import SkillRow, is_external, skill_rows
from lucid.storage import skills
from lucid.storage.audience import audience_of, reader_names
from lucid.storage.disk import decode, encoded_like, newline_of, read_if_there, unix_newlines
from lucid.storage.folder import is_within
from lucid.storage.lookup import find_skill
from lucid.storage.skill_archive import SkillArchive
from lucid.storage.skill_switches import switched_by, switching
from lucid.text.visible import counted
from lucid.workspace.usual_harness import usual_harness
from lucid.write.policy import Intent
from lucid.write.skill_records import switch_edits
from lucid.write.writer import Outcome, Plan, Writer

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
        try:
            return find_skill(self._workspace.skills(), name)
        except LucidError:
            return find_skill((row.skill for row in self._rows()), name)

    def read(self, skill: Skill) -> Blob:
        """Return its SKILL.md. Pass that to `save`, so that it spares a later edit."""
        if is_external(skill):
            return Blob.of(read_if_there(Path(skill.path)) or b"")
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

    def archive(self, *chosen: Skill) -> Outcome:
        """Move the skills' folders to the archive, as one change."""
        return self._move(chosen, "archive")

    def restore(self, *chosen: Skill) -> Outcome:
        """Bring skills back from the archive, as one change."""
        return self._move(chosen, "restore")

    def disable(self, *chosen: Skill) -> Outcome:
        """Take skills out of the prompts by each agent's own setting, and leave their files."""
        return self._switch(chosen, enabled=False)

    def enable(self, *chosen: Skill) -> Outcome:
        """Put disabled skills back in the prompts."""
        return self._switch(chosen, enabled=True)

    def _move(self, chosen: Sequence[Skill], action: str) -> Outcome:
        for skill in chosen:
            if skill.archived == (action == "archive"):
                state = "already" if skill.archived else "not"
                raise LucidError(f"{skill.name} is {state} archived")
            if skill.location:
                raise LucidError(f"{skill.name} is in a folder with no archive: disable it instead")
            self.read(skill)
        folders = {skill.folder + "/" for skill in chosen}
        # A skill inside another's folder goes along with that.
        outer = [skill for skill in dict.fromkeys(chosen) if not is_within(skill.folder, folders)]

        def moving(snapshot: Snapshot) -> Change:
            archive = SkillArchive(snapshot, flat=has_flat_archive(self._workspace.settings))
            move = archive.archive if action == "archive" else archive.restore
            return tuple(operation for skill in outer for operation in move(skill))

        return self._write_with_saving(moving, Intent(action))

    def _switch(self, chosen: Sequence[Skill], enabled: bool) -> Outcome:
        action, paths = "enable" if enabled else "disable", {skill.path for skill in chosen}
        if archived := [skill.name for skill in chosen if skill.archived]:
            raise LucidError(f"{archived[0]} is archived: restore it instead")
        rows = self._rows()
        changing = [row for row in rows if row.skill.path in paths and row.enabled != enabled]
        names = list(dict.fromkeys(row.skill.name for row in changing))
        switch_edits(self._workspace, dict.fromkeys(names, enabled))  # it may refuse
        what = f"skill {names[0]}" if len(names) == 1 else counted(len(names), "skill")
        intent = Intent(action, summary=f"{action.capitalize()}: {what}")
        return self._write_with_saving(lambda now: switching(names, enabled, now.marks), intent)

    def _rows(self) -> list[SkillRow]:
        return skill_rows(self._workspace, {})

    def _index_size(self) -> int:
        """Return the size of the list of skills in the usual prompt, or 0 if it has none."""
        with suppress(LucidError):  # an unreadable store is no reason to refuse a change of skills
            return Context(self._workspace).prompt(usual_harness(self._workspace)).skills_size
        return 0

    def _write_with_saving(self, plan: Plan, intent: Intent) -> Outcome:
        was = self._index_size()
        outcome = self._writer.write(plan, intent)
        after, switched = self._rows(), switched_by(outcome.change)
        now = self._index_size()
        notes = []
        if was != now:
            notes.append(f"The skills index goes from {was:,} to {now:,} characters.")
        live = (row for row in after if not row.skill.archived)
        if stuck := [r for r in live if switched.get(r.skill.name, r.enabled) != r.enabled]:
            which = counted(len(stuck), "skill") if stuck[1:] else stuck[0].skill.name
            notes.append(f"Another of the agent's settings still decides for {which}.")
        return outcome._replace(notes=(*notes, *outcome.notes))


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
        readers.update(reader_names(of_skill - audience.harnesses, settings))
        if audience.project:
            readers.add("other projects")
        if store.private:
            readers.add("whoever reads its unencrypted file or git")
        elif audience.file or skill.outside or store.scope == "local":
            readers.add("whoever reads its file")
    return sorted(readers)


def plan_rewrite(skill: Skill, seen: Blob, text: str) -> Change:
    """Return the change that gives a skill new text. Its BOM and line ends are kept."""
    if is_external(skill):
        raise LucidError(f"{skill.name} is not in this brain: edit it in {skill.location}")
    if not text.strip():
        raise LucidError("a skill cannot be empty: archive it instead")
    old, text = seen.read(), unix_newlines(text).removeprefix("\ufeff")
    if text == unix_newlines(was := decode(old, skill.path)):
        return ()
    data = encoded_like(old, text.replace("\n", newline_of(was)))
    return (FileEdit(skill.path, seen, Blob.of(data, seen.executable)),)
