"""The Skills view shows skills in a tree of categories, and edits their SKILL.md."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rich.text import Text

from lucid.changes.display import shown
from lucid.model import Blob, FileEdit, LucidError, Skill
from lucid.prompt.parts import estimate_tokens
from lucid.search.usage import Usage
from lucid.storage.disk import encode
from lucid.storage.editor import edit_text
from lucid.storage.formats.base import format_of
from lucid.storage.skills import parse_skill, skill_body, skill_path
from lucid.text.visible import counted
from lucid.tui.dialogs.editor import Editor
from lucid.tui.dialogs.picker import Ask
from lucid.tui.diffs import change_blocks
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import (
    BLANK,
    Block,
    Blocks,
    advice,
    ago,
    field,
    matching,
    notice,
    rule,
    safe,
    safe_line,
    sentence,
    spread,
)
from lucid.tui.views.view import View
from lucid.write.validation import ConflictError
from lucid.write.writer import Outcome

_ARCHIVED = "(archived)"
_LONGEST_RENDERED = 200_000


@dataclass(frozen=True)
class Category:
    place: tuple[str, ...]
    skills: int


def _place(skill: Skill) -> tuple[str, ...]:
    categories = tuple(filter(None, skill.category.split("/")))
    return (_ARCHIVED, *categories) if skill.archived else categories


def _within(skill: Skill) -> Iterator[tuple[str, ...]]:
    place = _place(skill)
    return (place[:depth] for depth in range(1, len(place) + 1))


def _words(skill: Skill) -> str:
    faults = ("faulty", *skill.problems) if skill.problems else ()
    return " ".join((skill.name, *_place(skill), skill.description, *faults))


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


class SkillsView(View[Skill | Category]):
    title, row_noun = "Skills", "skill"
    list_share, widest_list = 0.38, 44
    follows = (Update.REPO_STATUS,)
    placeholder = "Filter by name, category or description, or type faulty"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._folded: set[tuple[str, ...]] = {(_ARCHIVED,)}
        self._awaited = ""  # the path of a skill that was just written

    @property
    def _skills(self) -> Sequence[Skill]:
        return self.live.repo_status.skills if self.live.repo_status else ()

    def catch_up(self) -> None:
        self.relist()
        if self._awaited and self.list.find(self._awaited) is not None:
            self.list.select(self._awaited)
            self._awaited = ""

    def rows(self) -> Sequence[Skill | Category]:
        skills = sorted(self._skills, key=lambda s: (s.archived, _place(s), s.name))
        if self.wanted:
            skills = [skills[at] for at in matching(self.wanted, list(map(_words, skills)))]
        counts = Counter(place for skill in skills for place in _within(skill))
        rows: list[Skill | Category] = []
        for skill in skills:
            for place in _within(skill):
                if count := counts.pop(place, 0):
                    rows.append(Category(place, count))
                if place in self._folded and not self.wanted:
                    break
            else:
                rows.append(skill)
        faulty = sum(bool(skill.problems) and not skill.archived for skill in skills)
        note = (f"{faulty:,} faulty · ", "warning") if faulty else ""
        self.list.label(Text("Skills"), Text.assemble(note, (f"{len(skills):,}", "muted")))
        return rows

    def identify(self, row: Skill | Category) -> object:
        return row.path if isinstance(row, Skill) else row.place

    def draw(self, row: Skill | Category, width: int) -> Text:
        if isinstance(row, Category):
            arrow = "▸" if row.place in self._folded and not self.wanted else "▾"
            name = safe_line(f"{'  ' * (len(row.place) - 1)}{arrow} {row.place[-1]}", "title")
            return Text.assemble(name, (f" {row.skills:,}", "muted"))
        name = safe_line("  " * len(_place(row)) + row.name, "muted" if row.archived else "")
        size = Text.assemble(
            ("! " if row.problems else "", "warning"), (f"{row.size:>6,}", "muted")
        )
        return spread(name, size, width)

    def describe(self, row: Skill | Category) -> Blocks:
        if isinstance(row, Category):
            self.pane.label(
                safe_line("/".join(row.place)), Text(counted(row.skills, "skill"), "muted")
            )
            return partial(self._index, row)
        self.pane.label(safe_line(row.name), Text(f"{row.size:,} chars", "muted"))
        return self.later(row, partial(self._body, row), partial(_header, row), delay=0.01)

    def _index(self, category: Category) -> Iterator[Block]:
        for skill in self._skills:
            if category.place in _within(skill):
                yield from (safe_line(skill.name, "bold"), field("", skill.description, 2), BLANK)

    def _body(self, skill: Skill) -> list[Block]:
        from rich.markdown import Markdown

        text = self.brain.shelf.read(skill).text()
        body = shown(skill_body(text))
        figures = [f"about {estimate_tokens(text):,} tokens"]
        if usage := Usage(self.brain.root).skills().get(skill.name):
            figures.append(f"used {counted(usage.uses, 'time')}")
            figures += [f"last {ago(usage.last_used)}"] if usage.last_used else []
        heading = rule(", ".join(figures))
        if len(body) > _LONGEST_RENDERED:
            return [heading, *map(Text, body.split("\n"))]
        code = "ansi_dark" if self.shell.palette.dark else "ansi_light"
        return [heading, Markdown(body, code_theme=code, hyperlinks=False)]

    def empty(self) -> Iterable[Block]:
        if self.wanted:
            return self.no_match()
        if self.live.repo_status is None:
            return advice("Reading the skills…")
        if why := self._refusal():
            return advice(f"{why}.", ("O", "Open another brain"))
        headline = "No skills yet. A skill is a workflow that an agent loads when a task needs it."
        return advice(headline, ("n", "Write the first one"))

    def _refusal(self) -> str | None:
        """Return why this brain can hold no skill, if that is so."""
        path, specs = skill_path("any", ""), self.live.settings.stores.values()
        return next(filter(None, (format_of(s).file_refusal(s, path) for s in specs)), None)

    @property
    def _skill(self) -> Skill:
        row = self.row
        if isinstance(row, Category):
            raise LucidError("the cursor is on a category, and not on a skill")
        return row

    def do_open(self) -> None:
        row = self.row
        if isinstance(row, Category):
            self._folded ^= {row.place}
            self.relist()
        else:
            self.do_zoom()

    def do_new(self) -> None:
        def named(answer: str) -> None:
            category, _, name = answer.rpartition("/")
            self._awaited = skill_path(name, category)
            if any(skill.name == name and not skill.archived for skill in self._skills):
                raise LucidError(f"there is a skill named {name} already")
            self.shell.open(NewSkillEditor(self.live, name, category))

        if why := self._refusal():
            raise LucidError(why)
        row = self.list.current
        place = _place(row) if isinstance(row, Skill) else row.place if row else ()
        start = "".join(f"{part}/" for part in place if part != _ARCHIVED)
        how = "category/name, or a name alone: lowercase letters, digits and hyphens."
        self.shell.open(Ask("New skill", how, named, start, select=False))

    def _editor(self) -> SkillEditor:
        return SkillEditor(self.live, self._skill, self.brain.shelf.read(self._skill))

    def do_edit(self) -> None:
        self.shell.open(self._editor())

    def do_edit_outside(self) -> None:
        editor = self._editor()
        editor.save_from_outside(self.shell.hand_over(partial(edit_text, editor.text)))

    def do_archive(self) -> None:
        shelf, skill = self.brain.shelf, self._skill
        self.live.write(partial(shelf.restore if skill.archived else shelf.archive, skill))

    def do_copy(self) -> None:
        self.shell.copy(self.brain.shelf.read(self._skill).text(), "the skill")


def _header(skill: Skill) -> Iterator[Block]:
    yield from (notice(sentence(problem)) for problem in skill.problems)
    yield safe(skill.description)
    yield safe(
        f"{skill.path} (a link to outside the brain)" if skill.outside else skill.path, "muted"
    )
    yield BLANK
