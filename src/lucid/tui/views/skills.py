"""The Skills view is a table of what each skill costs and how much it is used."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rich.text import Text

from lucid.changes.display import shown
from lucid.model import LucidError, Skill
from lucid.prompt.parts import estimate_tokens
from lucid.services.skill_table import ORDERS, SkillRow, in_order, index_size, is_external, unused
from lucid.storage.editor import edit_text
from lucid.storage.formats.base import format_of
from lucid.storage.skills import skill_body, skill_path
from lucid.text.visible import ago, counted
from lucid.tui.dialogs.picker import Ask
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import (
    BLANK,
    Block,
    Blocks,
    advice,
    field,
    matching,
    notice,
    rule,
    safe,
    safe_line,
    sentence,
    short_path,
    spread,
)
from lucid.tui.views.skill_editors import NewSkillEditor, SkillEditor
from lucid.tui.views.view import View
from lucid.tui.widgets.rows import Heading
from lucid.write.writer import Outcome

_ARCHIVED, _EXTERNAL = "(archived)", "(other folders)"
_RARELY_USED = re.compile(r"unused|uses<(?P<below>\d{0,9})")
_LONGEST_RENDERED = 200_000
_ROOM_FOR_WORDS = 70  # in a narrower list, the origin and the state are cut short
_SHORT = {"installed": "inst.", "agent-made": "agent", "external": "ext."}
_SHORT |= {"disabled": "off", "archived": "arch", "unlisted": "none", "active": ""}
_SHORT |= {"pinned": "pin", "scheduled": "job"}


@dataclass(frozen=True)
class Category:
    place: tuple[str, ...]
    skills: int
    index_chars: int


def _place(skill: Skill) -> tuple[str, ...]:
    categories = tuple(filter(None, skill.category.split("/")))
    if is_external(skill):
        return (_EXTERNAL,)
    return (_ARCHIVED, *categories) if skill.archived else categories


def _within(skill: Skill) -> Iterator[tuple[str, ...]]:
    place = _place(skill)
    return (place[:depth] for depth in range(1, len(place) + 1))


def _columns(uses: str, last: str, origin: str, state: str, cost: str, width: int) -> str:
    if width < _ROOM_FOR_WORDS:
        origin, state = _SHORT.get(origin, origin), _SHORT.get(state, state)
        return f"{uses:>4} {last:>4} {origin:<6} {state:<5}{cost:>5}"
    return f"{uses:>4} {last:>5}  {origin:<10} {state:<9}{cost:>6}"


def _column_names(order: Text, _: Text, width: int) -> Text:
    names = _columns("uses", "last", "origin", "state", "cost", width)
    return spread(order, Text(names, "muted"), width)


def _age(day: str | None) -> str:
    """Return how long ago the day was, such as "3d" or "5mo"."""
    words = ago(day).split() if day else ["–"]
    if len(words) == 1:
        return {"today": "0d", "yesterday": "1d"}.get(words[0], words[0])
    return words[0] + ("mo" if words[1] == "months" else words[1][0])


class SkillsView(View[SkillRow | Category]):
    title, row_noun = "Skills", "skill"
    list_share, widest_list = 0.66, 82
    follows = (Update.REPO_STATUS, Update.STORES, Update.ORIGINS)
    placeholder = "Filter by words, origin or state, or type unused, uses<3 or faulty"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._table: Sequence[SkillRow] | None = None
        self._matching: Sequence[SkillRow] = ()
        self._order = ORDERS[0]
        self._marked: set[str] = set()  # paths
        self._folded: set[tuple[str, ...]] = {(_ARCHIVED,)}
        self._awaited = ""  # the path of a skill that was just written

    def catch_up(self) -> None:
        self.relist()
        read = partial(self.brain.skill_table, update=False)
        self.shell.jobs.read("skills", read, self._take, self.shell.show_error, holds_keys=True)

    def _take(self, table: Sequence[SkillRow]) -> None:
        self._table = table
        self._marked &= {row.skill.path for row in table}
        self.relist()
        if self._awaited and self.list.find(self._awaited) is not None:
            self.list.select(self._awaited)
            self._awaited = ""

    def _filtered(self) -> list[SkillRow]:
        rows, words = in_order(self._table or (), self._order), self.wanted.casefold().split()
        # These words name a column's value. Any description may hold them too.
        for word in set(words):
            if rare := _RARELY_USED.fullmatch(word):
                idle = set(unused(self._table or (), int(rare["below"] or 1)))
                rows = [row for row in rows if row in idle]
            elif word == "faulty":
                rows = [row for row in rows if row.skill.problems]
            elif any(word in (row.origin, row.state) for row in self._table or ()):
                rows = [row for row in rows if word in (row.origin, row.state)]
            else:
                rows = matching(word, rows, _words)
        return rows

    def rows(self) -> Sequence[SkillRow | Category | Heading]:
        self._matching = found = self._filtered()
        self._label(found)
        heading = Heading(Text(f"by {self._order.replace('-', ' ')}", "muted"), draw=_column_names)
        rows = self._tree(found) if self._order == "category" else found
        return [heading, *rows] if rows else []

    def on_resize(self) -> None:
        self.call_after_refresh(self.relist)  # the title's words follow the width

    def _label(self, found: Sequence[SkillRow]) -> None:
        whole = index_size(self._table or ())
        if self._marked:
            cost = index_size(self._chosen)
            note = Text(f"{len(self._marked):,} marked: {cost:,} of {whole:,} chars", "title")
        else:
            live = [row for row in found if not row.skill.archived]
            faulty = sum(bool(row.skill.problems) for row in live)
            count, cost = len(live or found), index_size(found)
            size = f"{count:,}, whose lines add {cost:,} chars to a prompt"
            if self.list.text_width < _ROOM_FOR_WORDS:
                size = f"{count:,} · lines: {cost:,} chars"
            note = Text.assemble(
                (f"{faulty:,} faulty · " if faulty else "", "warning"), (size, "muted")
            )
        self.list.label(Text("Skills"), note)

    def _tree(self, found: Sequence[SkillRow]) -> list[SkillRow | Category]:
        counts = Counter(place for row in found for place in _within(row.skill))
        costs = Counter[tuple[str, ...]]()
        for row in found:
            costs.update(dict.fromkeys(_within(row.skill), row.index_chars))
        rows: list[SkillRow | Category] = []
        for row in found:
            for place in _within(row.skill):
                if count := counts.pop(place, 0):
                    rows.append(Category(place, count, costs[place]))
                if place in self._folded and not self.wanted:
                    break
            else:
                rows.append(row)
        return rows

    def identify(self, row: SkillRow | Category) -> object:
        return row.skill.path if isinstance(row, SkillRow) else row.place

    def draw(self, row: SkillRow | Category, width: int) -> Text:
        if isinstance(row, Category):
            arrow = "▸" if row.place in self._folded and not self.wanted else "▾"
            name = safe_line(f"{'  ' * (len(row.place) - 1)}{arrow} {row.place[-1]}", "title")
            cost = Text(f"{row.index_chars:,}", "muted")
            return spread(Text.assemble(name, (f" {row.skills:,}", "muted")), cost, width)
        skill = row.skill
        depth = len(_place(skill)) if self._order == "category" else 1
        mark = ("● ", "primary") if skill.path in self._marked else "  " if depth else ""
        name = Text.assemble(
            "  " * max(depth - 1, 0),
            mark,
            safe_line(skill.name, "" if row.enabled else "muted"),
            (" !" if skill.problems else "", "warning"),
        )
        uses, cost_of = f"{row.uses:,}" if row.uses else "–", f"{row.index_chars:,}"
        columns = _columns(uses, _age(row.last_used), row.origin, row.state, cost_of, width)
        return spread(name, Text(columns, "" if row.uses and row.enabled else "muted"), width)

    def describe(self, row: SkillRow | Category) -> Blocks:
        if isinstance(row, Category):
            self.pane.label(
                safe_line("/".join(row.place)), Text(counted(row.skills, "skill"), "muted")
            )
            return partial(self._index, row)
        self.pane.label(safe_line(row.skill.name))
        return self.later(row, partial(self._body, row.skill), partial(_header, row), delay=0.01)

    def _members(self, category: Category) -> list[SkillRow]:
        return [row for row in self._matching if category.place in _within(row.skill)]

    def _index(self, category: Category) -> Iterator[Block]:
        for row in self._members(category):
            skill = row.skill
            yield from (safe_line(skill.name, "bold"), field("", skill.description, 2), BLANK)

    def _body(self, skill: Skill) -> list[Block]:
        from rich.markdown import Markdown

        text = self.brain.shelf.read(skill).text()
        body = shown(skill_body(text))
        heading = rule(f"about {estimate_tokens(text):,} tokens")
        if len(body) > _LONGEST_RENDERED:
            return [heading, *map(Text, body.split("\n"))]
        code = "ansi_dark" if self.shell.palette.dark else "ansi_light"
        return [heading, Markdown(body, code_theme=code, hyperlinks=False)]

    def empty(self) -> Iterable[Block]:
        if self._table is None:
            return advice("Reading the skills…")
        if "unused" in self.wanted and not any(row.uses for row in self._table):
            why = "No use of any skill is on record here, so Lucid cannot tell which are unused."
            return advice(why, ("escape", "Clear the filter"))
        if self.wanted:
            return self.no_match()
        if refusal := self._refusal():
            return advice(f"{refusal}.", ("O", "Open another brain"))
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
        return row.skill

    @property
    def _chosen(self) -> list[SkillRow]:
        """Return the marked skills, or else the one under the cursor."""
        paths = self._marked or {self._skill.path}
        return [row for row in self._table or () if row.skill.path in paths]

    def _toggle(self, rows: Iterable[SkillRow]) -> None:
        paths = {row.skill.path for row in rows}
        self._marked = self._marked - paths if paths <= self._marked else self._marked | paths
        self.relist()

    def do_mark(self) -> None:
        row = self.row
        self._toggle(self._members(row) if isinstance(row, Category) else [row])
        self.list.step(1)

    def do_mark_all(self) -> None:
        live = [row for row in self._matching if not row.skill.archived]
        self._toggle(live or self._matching)

    def do_order(self) -> None:
        self._order = ORDERS[(ORDERS.index(self._order) + 1) % len(ORDERS)]
        self.relist(from_top=True)

    def do_back(self) -> None:
        if self._marked:
            self._marked = set()
            self.relist()
        else:
            super().do_back()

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
            if any(r.skill.name == name and not r.skill.archived for r in self._table or ()):
                raise LucidError(f"there is a skill named {name} already")
            self.shell.open(NewSkillEditor(self.live, name, category))

        if why := self._refusal():
            raise LucidError(why)
        row = self.list.current
        place = _place(row.skill) if isinstance(row, SkillRow) else row.place if row else ()
        start = "".join(f"{part}/" for part in place if part not in (_ARCHIVED, _EXTERNAL))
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
        shelf, skills = self.brain.shelf, [row.skill for row in self._chosen]
        live = [skill for skill in skills if not skill.archived]
        self._act(shelf.archive if live else shelf.restore, live or skills)

    def do_disable(self) -> None:
        shelf, rows = self.brain.shelf, self._chosen
        enabled = [row.skill for row in rows if row.enabled]
        self._act(shelf.disable if enabled else shelf.enable, enabled or [r.skill for r in rows])

    def _act(self, action: Callable[..., Outcome], skills: Sequence[Skill]) -> None:
        def done(_: Outcome) -> None:
            self._marked = set()
            self.catch_up()

        self.live.write(partial(action, *skills), done)

    def relabel(self, action: str, label: str) -> str:
        row = self.list.current
        if self._marked or not isinstance(row, SkillRow):
            return label
        if row.skill.archived:
            return {"archive": "restore", "disable": ""}.get(action, label)
        return "enable" if action == "disable" and not row.enabled else label

    def do_copy(self) -> None:
        self.shell.copy(self.brain.shelf.read(self._skill).text(), "the skill")


def _words(row: SkillRow) -> str:
    skill = row.skill
    return " ".join((skill.name, *_place(skill), skill.description, *skill.problems))


def _header(row: SkillRow) -> Iterator[Block]:
    skill = row.skill
    yield from (notice(sentence(problem)) for problem in skill.problems)
    if row.state == "unlisted":
        yield notice(f"It is not offered: {row.unlisted}.")
    yield safe(skill.description)
    if row.last_used:
        yield Text(f"Used {counted(row.uses, 'time')}, last {ago(row.last_used)}.", "muted")
    place = short_path(row.file) if skill.location else skill.path
    is_link = skill.outside and not skill.location
    yield safe(f"{place} (a link to outside the brain)" if is_link else place, "muted")
    yield BLANK
