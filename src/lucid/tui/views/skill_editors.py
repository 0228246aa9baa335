"""The editors of a skill's SKILL.md."""

from collections.abc import Sequence

from rich.text import Text

from lucid.model import Blob, FileEdit, LucidError, Skill
from lucid.storage.disk import encode
from lucid.storage.skills import parse_skill
from lucid.tui.dialogs.editor import Editor
from lucid.tui.diffs import change_blocks
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block, notice
from lucid.write.validation import ConflictError
from lucid.write.writer import Outcome


class SkillEditor(Editor):
    enter_saves = False

    def __init__(self, live: LiveBrain, skill: Skill, seen: Blob) -> None:
        super().__init__(live, skill.path, seen.text())
        self._skill, self._seen = skill, seen

    def measure(self, text: str) -> Sequence[Block]:
        return [Text(f"{len(text):,} chars", "muted")]

    def examine(self, text: str) -> Sequence[Block]:
        return list(map(notice, parse_skill(self._skill.path, encode(text)).problems))

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.shelf.save(self._skill, self._seen, text, confirmed)

    def refused(self, error: LucidError) -> Sequence[Block]:
        now = error.conflicts[0].current if isinstance(error, ConflictError) else None
        if not isinstance(now, Blob):
            return super().refused(error)
        was, self._seen = self._seen, now
        warning = notice("Someone changed it meanwhile. Save again to replace theirs.", "bad")
        return [warning, *change_blocks((FileEdit(self._skill.path, was, now),))]


class NewSkillEditor(Editor):
    enter_saves = False

    def __init__(self, live: LiveBrain, name: str, category: str) -> None:
        super().__init__(live, f"New skill: {name}", "")
        self._skill, self._category = name, category

    def measure(self, text: str) -> Sequence[Block]:
        how = "The first line is its description: when should an agent load it? Then the steps."
        return [Text(how, "muted")]

    def store(self, text: str, confirmed: bool) -> Outcome:
        description, _, body = text.strip().partition("\n")
        shelf = self.live.brain.shelf
        return shelf.create(self._skill, description, body.strip(), self._category, confirmed)
