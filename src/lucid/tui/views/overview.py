"""The Overview: what is new, what is wrong, what it costs, and the other memories here.

The first frame has only its headings. Each part is then read in a worker, the news first.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from lucid.model import FactEdit, LucidError
from lucid.text.visible import counted
from lucid.tui.live import LiveBrain, Update
from lucid.tui.other_memories import OtherMemories
from lucid.tui.paint import (
    BLANK,
    Block,
    Blocks,
    advice,
    fitted,
    matching,
    ruled_line,
    safe_line,
    spread,
)
from lucid.tui.views.view import View
from lucid.tui.widgets.rows import Heading
from lucid.tui.widgets.wrapped_rows import Wrapped, WrappedList
from lucid.upkeep import story
from lucid.upkeep.story import Link, StoryLine, StorySection

if TYPE_CHECKING:
    from lucid.harnesses.base import Finding
    from lucid.review.news import News
    from lucid.upkeep.prompt_cost import Spending

_ROOM_FOR_PANE = 110  # columns
_ROOM_FOR_GAPS = 26  # rows
_LABEL_WIDTH, _WIDEST_LABEL, _FILL_WIDTH = 8, 30, 12
_FEWEST_LINES = 3
_NEXT_LINES = 2
_MOST_NEWS = 1000
_POLL_SECONDS = 2.0
_TITLES = {"news": "What is new", "findings": story.ATTENTION, "spending": story.COSTS}
_UNREAD = StorySection("", "", ())
# It is ASCII, since masking any other text first compiles the words of every script (10 ms).
_UNDECIDED = StoryLine("next", "muted", "Reading the brain", Link("prompt"))


@dataclass(frozen=True)
class More:
    """Stands for the lines of a part that do not fit on the first screen."""

    part: str
    count: int


class OverviewView(View[StoryLine | More]):
    title, row_noun = "Overview", "line"
    list_share, widest_list = 0.62, 110
    follows = (Update.STORES, Update.REPO_STATUS, Update.PROPOSALS)

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._wraps_findings = False
        self.others = OtherMemories(live, self.relist)
        self._news: News | None = None
        self._findings: list[Finding] | None = None
        self._spending: Spending | None = None
        self._sections: dict[str, StorySection] = {}
        self._failures: dict[str, str] = {}
        self._unfolded: set[str] = set()
        self._read_for: object = None  # the state of the brain that was last asked about
        self._unread: list[str] = []
        self._is_reading = False
        self._name_width = self._harness_width = _LABEL_WIDTH

    def new_list(self) -> WrappedList[StoryLine | More]:
        return WrappedList(self._draw_row, self.identify, self.follow)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._read_if_behind)

    def on_resize(self) -> None:
        self.set_class(self.app.size.width < _ROOM_FOR_PANE, "narrow")
        self.call_after_refresh(self.relist)  # how many lines a part gets follows the height

    def reopen(self) -> None:
        self._read_for, self._unread = None, []

    def catch_up(self) -> None:
        self.relist()
        self._read_if_behind()

    def _read_if_behind(self) -> None:
        """Read the next part that is out of date. One at a time leaves workers free for keys."""
        live = self.live
        if self._is_reading or not (self.display and live.repo_status):
            return
        # Skills' uses come from the conversations too, so it counts when those have been read.
        state = (live.stores, live.repo_status, live.origins.is_reading)
        if state != self._read_for:
            self._read_for = state
            self._unread += [part for part in _TITLES if part not in self._unread]
        if not self._unread:
            return
        part = self._unread.pop(0)

        def take(result: StorySection | LucidError) -> None:
            self._is_reading = False
            self._sections.pop(part, None)
            self._failures.pop(part, None)
            if isinstance(result, StorySection):
                self._sections[part] = result
            else:
                self._failures[part] = str(result)
            if part == "spending":
                self.others.refresh()
            self.catch_up()

        self._is_reading = True
        self.shell.jobs.read("overview", partial(self._section, part), take, take)

    def _section(self, part: str) -> StorySection:
        """Read one part, in a worker, and return it in words."""
        if part == "news":
            self._news = self.brain.review.news()
            return story.news_section(self._news, _MOST_NEWS)
        from lucid.upkeep.overview import findings, spending

        if part == "findings":
            self._findings = findings(self.brain.writer, self.brain.context)
            return story.findings_section(self._findings)
        self._spending = spending(self.brain.workspace, self.brain.context)
        return story.cost_section(self._spending)

    def rows(self) -> Sequence[StoryLine | More | Heading]:
        memories = list(map(story.memory_line, self.others.glances))
        self._name_width = _widest(memories)
        self._harness_width = _widest(self._sections.get("spending", _UNREAD).lines)
        facts = len(self.live.snapshot.facts)
        self.list.label(Text("Overview"), Text(counted(facts, "fact"), "muted"))
        rows: list[StoryLine | More | Heading] = [self._next_step()]
        shares = self._shares(len(memories))
        for part, title in _TITLES.items():
            if section := self._sections.get(part):
                rows += self._rows_of(part, section, shares.get(part, 0))
            else:
                why = self._failures.get(part)
                rows += self._heading(title, "")
                rows.append(Heading(safe_line(why, "bad") if why else Text("…", "muted")))
        if memories:
            rows += self._heading("Other memories on this machine", f"{len(memories):,}")
            rows += memories
        findings = len(self._sections.get("findings", _UNREAD).lines)
        self._wraps_findings = len(rows) + 1 + findings <= self.list.rows_in_sight
        if self.wanted:
            lines = [row for row in rows if isinstance(row, StoryLine)]
            return matching(self.wanted, lines, lambda row: f"{row.label} {row.lead} {row.text}")
        return rows

    def _next_step(self) -> StoryLine:
        if problems := [*self.live.problems, *self._failures.values()]:
            return StoryLine("next", "bad", f"Mend this: {problems[0]}", Link("file"))
        waiting = self.live.status.waiting if self.live.status else 0
        proposals = len(self.live.open_proposals)
        step = story.next_step(self._news, self._findings, self._spending, waiting, proposals)
        return step or _UNDECIDED

    def _heading(self, title: str, summary: str) -> Iterator[Heading]:
        if self.list.rows_in_sight >= _ROOM_FOR_GAPS:
            yield Heading(BLANK)
        yield Heading(Text(title, "title"), Text(summary, "muted"), ruled_line)

    def _shares(self, memories: int) -> dict[str, int]:
        """Return the lines that the news and the findings get, so that all parts are in sight."""
        height = self.list.rows_in_sight
        wanted = {part: len(self._sections.get(part, _UNREAD).lines) or 1 for part in _TITLES}
        headings = (len(_TITLES) + bool(memories)) * (2 if height >= _ROOM_FOR_GAPS else 1)
        room = height - _NEXT_LINES - headings - wanted["spending"] - min(memories, height // 8)
        findings = min(wanted["findings"], max(room // 3, room - wanted["news"], _FEWEST_LINES))
        return {"news": max(room - findings, _FEWEST_LINES), "findings": findings}

    def _rows_of(
        self, part: str, section: StorySection, most: int
    ) -> Iterator[StoryLine | More | Heading]:
        lines = section.lines
        yield from self._heading(section.title, section.summary)
        if most and len(lines) > most and part not in self._unfolded and not self.wanted:
            shown = max(most - 1, self._cursor_depth(lines))
            yield from lines[:shown]
            if left := len(lines) - shown + section.unlisted:
                yield More(part, left)
        else:
            yield from lines
            if section.unlisted:
                yield Heading(Text(f"History has {section.unlisted:,} more.", "muted"))

    def _cursor_depth(self, lines: Sequence[StoryLine]) -> int:
        """Return how many lines must stay listed, for the cursor to keep the one that it is on."""
        row = self.list.current
        key = row and self.identify(row)
        return next((at for at, line in enumerate(lines, 1) if self.identify(line) == key), 0)

    def identify(self, row: StoryLine | More) -> object:
        if isinstance(row, More):
            return row.part
        if row.label == "next":
            return row.label
        return row.label, row.place, row.text if row.place.goal == "file" else ""

    def _draw_row(self, row: StoryLine | More, width: int) -> Wrapped:
        """Give the next step a second line, and the findings too if all parts stay in sight."""
        findings = self._sections.get("findings", _UNREAD).lines
        if isinstance(row, StoryLine) and not row.note:
            label = safe_line(f"{row.label:<{_LABEL_WIDTH}} ", row.tone)
            if row.label == "next":
                label.style = "key"
                return Wrapped(label, safe_line(row.text, "bold"), _NEXT_LINES)
            if self._wraps_findings and row in findings:
                return Wrapped(label, safe_line(row.text), 2)
        return Wrapped(BLANK, self.draw(row, width), 1)

    def draw(self, row: StoryLine | More, width: int) -> Text:
        if isinstance(row, More):
            return Text(f"{'':{_LABEL_WIDTH}} and {row.count:,} more", "muted")
        if row.place.goal == "memory":
            name = fitted(safe_line(row.label), self._name_width)
            fill = (f"  {row.lead:>{_FILL_WIDTH}}  " if row.lead else "  ", "muted")
            return Text.assemble(name, fill, safe_line(row.text, row.tone))
        is_cost = "spending" in self._sections and row in self._sections["spending"].lines
        label = safe_line(row.label, row.tone)
        label.align("left", max(self._harness_width if is_cost else _LABEL_WIDTH, label.cell_len))
        lead = safe_line(row.lead, "primary" if is_cost else "removed.word")
        if is_cost:
            lead.highlight_regex("▒+", "warning")
        else:
            lead.truncate(width // 2 - _LABEL_WIDTH, overflow="ellipsis")
        joint = (" " if is_cost else " from ", "muted") if row.lead else ""
        words = Text.assemble(label, " ", lead, joint, safe_line(row.text))
        return spread(words, safe_line(row.note, "muted"), width)

    def describe(self, row: StoryLine | More) -> Blocks:
        if isinstance(row, More):
            self.pane.label(Text("More"))
            return partial(advice, f"{counted(row.count, 'more line')}.", ("enter", "List them"))
        if row is _UNDECIDED:
            self.pane.label(Text("Next"))
            return tuple
        from lucid.tui.views.overview_pane import line_blocks, pane_title

        self.pane.label(pane_title(row))
        return partial(line_blocks, row, self.live)

    def edits_of(self, row: StoryLine | More) -> list[FactEdit]:
        return [row.edit] if isinstance(row, StoryLine) and row.edit else []

    def empty(self) -> Iterable[Block]:
        return self.no_match()

    def relabel(self, action: str, label: str) -> str:
        row = self.list.current
        if action == "compare":
            return label if self.others.glances else ""
        if action == "go" and isinstance(row, StoryLine):
            return "open" if row.place.goal == "memory" else label
        if action == "pane" and self.has_class("narrow"):
            return "back" if self.pane.active else "details"
        return "list" if action == "go" else label

    def do_pane(self) -> None:
        if self.has_class("narrow"):
            self.do_zoom()
        else:
            super().do_pane()

    def destination(self) -> StoryLine | None:
        """Return the line that enter should follow. On "more", list the rest instead."""
        row, at = self.row, self.list.cursor
        if isinstance(row, More):
            self._unfolded.add(row.part)
            self.relist()
            self.list.go_to(at)
            return None
        return None if row is _UNDECIDED else row

    def do_compare(self) -> None:
        from lucid.tui.dialogs.profiles import compare_memories

        row = self.list.current
        names = (
            [row.place.name] if isinstance(row, StoryLine) and row.place.goal == "memory" else []
        )
        compare_memories(self.live, names, partial(self.others.refresh, at_once=True))


def _widest(lines: Sequence[StoryLine]) -> int:
    widths = (Text(line.label).cell_len for line in lines)
    return min(max((_LABEL_WIDTH, *widths)), _WIDEST_LABEL)
