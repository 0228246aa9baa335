"""The Overview's lines, in the words that the app and `lucid status` share.

This module is light, since the app's first frame needs it. All text in a `StoryLine` is masked.
"""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from lucid.model import FactEdit
from lucid.text.credentials import masked_text
from lucid.text.secrets import mask
from lucid.text.visible import ago, counted

if TYPE_CHECKING:
    from lucid.harnesses.base import Finding
    from lucid.review.file_news import FileItem
    from lucid.review.news import Item, News
    from lucid.upkeep.memories import Glance
    from lucid.upkeep.prompt_cost import Cost, Point, Spending

Tone = Literal["bad", "warning", "good", "accent", "muted"]
Goal = Literal["fact", "proposal", "history", "file", "skills", "room", "prompt", "memory"]
ATTENTION, COSTS = "What needs attention", "What each prompt costs"
_BLOCKS = "▁▂▃▄▅▆▇█"
_BAR_WIDTH = 12
_FLATTEST = 0.1  # of its top: the least range that the chart's height stands for
_WORTH_TRIMMING = 0.1  # of the prompt, spent on skills that are never used
_FULL = ("nearly-full", "overfull")
_DEEP_PATH = re.compile(r"^(?:[^\s/]*/){2,}(?=[^\s/]+/[^\s/]+ )")
_LABELS = {
    "nearly-full": "full",
    "overfull": "full",
    "not-loaded": "unread",
    "skill-not-loaded": "unread",
    "shadowed": "unread",
    "unreadable": "broken",
    "oversized": "too long",
}
_FILE_TONES: dict[str, Tone] = {"learned": "good", "changed": "accent", "removed": "muted"}
_COMMANDS: dict[Goal, str] = {
    "proposal": "lucid dream",
    "skills": "lucid skills list",
    "prompt": "lucid prompt",
}


class Link(NamedTuple):
    """Where a line leads."""

    goal: Goal
    name: str = ""  # an id, a path, a harness or a filter

    @property
    def command(self) -> str:
        """Return the command that leads there."""
        if self.goal == "room":
            return f"lucid room {shlex.quote(self.name)}"
        return _COMMANDS.get(self.goal, "lucid check")


class StoryLine(NamedTuple):
    """One thing that the Overview says."""

    label: str
    tone: Tone
    text: str
    place: Link
    note: str = ""  # at the right
    lead: str = ""  # before the text: the words that were lost, or a chart
    subject: Item | Finding | Cost | Spending | Glance | None = None
    edit: FactEdit | None = None  # of a line of news: what a conversation may have done


class StorySection(NamedTuple):
    """A heading, with a few words that sum up its lines."""

    title: str
    summary: str
    lines: Sequence[StoryLine]
    unlisted: int = 0  # how many more there are


def tally(news: News) -> str:
    """Return the counts of the news, such as "1 lost · 3 learned"."""
    counts = {name: len(getattr(news, name)) for name in ("lost", "changed", "removed", "learned")}
    for file in news.files:
        counts[file.what] += 1
    return " · ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def news_section(news: News, most: int | None = None) -> StorySection:
    """Return the losses, rules first, and then the rest by date. Up to `most` get a line."""
    others = [*news.learned, *news.changed, *news.removed]
    others.sort(key=lambda item: (not item.by_person, item.date), reverse=True)
    items = [*news.lost, *others]
    lines = [*map(_news_line, items[:most]), *map(_file_line, news.files)][:most]
    unlisted = len(items) + len(news.files) - len(lines)
    if not lines:
        calm = "Nothing was learned, changed or lost."
        lines = [StoryLine("quiet", "good", calm, Link("history"))]
    when = f"your last visit, {ago(news.since)}" if news.is_last_visit else news.since[:10]
    if news.known_from:
        when = f"its record began, {ago(news.known_from)}"
    return StorySection(f"Since {when}", tally(news), lines, unlisted)


def _file_line(file: FileItem) -> StoryLine:
    text = mask(f"The skill {file.skill}" if file.skill else file.path)
    is_listed = file.skill and file.what != "removed"
    place = Link("skills", file.skill) if is_listed else Link("history")
    return StoryLine(file.what, _FILE_TONES[file.what], text, place, ago(file.date))


def _news_line(item: Item) -> StoryLine:
    return _in_words(item)._replace(subject=item, edit=FactEdit(item.before, item.after))


def _in_words(item: Item) -> StoryLine:
    before, after = item.before, item.after
    who = "you, " if item.by_person else "git, " if item.author == "project" else ""
    note = who + ago(item.date)
    if before and item.proposal:
        label = ("weakened" if item.is_rule else "cut") if after else "lost"
        text = masked_text(before)
        # A credential's value may be among the words, where its label no longer gives it away.
        words = mask(", ".join(item.lost)) if after and text == before.text else ""
        return StoryLine(label, "bad", text, Link("proposal", item.proposal), note, words)
    if after is None:
        assert before
        place = Link("history", before.id)
        return StoryLine("removed", "muted", masked_text(before), place, note)
    text, place = masked_text(after), Link("fact", after.id)
    if before is None:
        return StoryLine("learned", "good", text, place, note)
    if before.text == after.text:
        return StoryLine("moved", "accent", text, place, f"to {after.store}, {note}")
    return StoryLine("changed", "accent", text, place, note)


def findings_section(findings: Sequence[Finding]) -> StorySection:
    """Return what harms an agent first, then what is full. Faulty skills share one line."""
    skills = list({f.file: f for f in reversed(findings) if f.code == "skill"}.values())
    others = [finding for finding in findings if finding.code != "skill"]
    others.sort(key=lambda f: (not f.harms, f.code not in _FULL, _LABELS.get(f.code) != "unread"))
    seen = Counter[str]()
    turns = []  # so that many of one kind do not hide the other kinds
    for finding in others:
        seen[finding.code] += 1
        turns.append(seen[finding.code])
    lines = [_finding_line(others[at]) for at in sorted(range(len(others)), key=turns.__getitem__)]
    lines = _each_once(lines)
    if len(skills) == 1:
        lines.append(_finding_line(skills[0]))
    elif skills:
        faulty = f"{len(skills):,} skills have a fault in their SKILL.md"
        lines.append(StoryLine("skills", "warning", faulty, Link("skills", "faulty")))
    if not lines:
        lines = [StoryLine("sound", "good", "Nothing is full, cut or left unread.", Link("prompt"))]
    return StorySection(ATTENTION, counted(len(findings), "finding") if findings else "", lines)


def _each_once(lines: Sequence[StoryLine]) -> list[StoryLine]:
    """Return the first of the lines that read the same, with their number as its note."""
    alike: dict[str, list[StoryLine]] = {}
    for line in lines:
        alike.setdefault(line.text, []).append(line)
    return [
        first._replace(note=f"{len(rest) + 1:,} places") if rest else first
        for first, *rest in alike.values()
    ]


def _finding_line(finding: Finding) -> StoryLine:
    subject = finding.subjects[0] if finding.subjects else ""
    if finding.code in _FULL:
        place = Link("room", subject)
    elif finding.code == "skill":
        place = Link("skills", "faulty")
    elif finding.code == "breach":
        place = Link("proposal")
    else:
        place = Link("file", str(finding.file or ""))
    label = _LABELS.get(finding.code, finding.code)
    tone: Tone = "bad" if finding.harms else "warning"
    return StoryLine(
        label, tone, _DEEP_PATH.sub("…/", mask(finding.message)), place, subject=finding
    )


def cost_section(spending: Spending) -> StorySection:
    """Return each harness's prompt, the trend, and the skills that are never used."""
    lines = [_cost_line(cost, spending.costs[0].total) for cost in spending.costs]
    lines.append(_trend_line(spending))
    if spending.unused_skills:
        lines.append(_unused_line(spending))
    return StorySection(COSTS, "characters", lines)


def _unused_line(spending: Spending) -> StoryLine:
    text = f"{spending.unused_skills:,} of {counted(spending.skills, 'skill')} never used"
    if spending.is_rough:
        text = f"at most {text}: the conversations have not been read yet"
    note = f"{spending.unused_chars:,} chars"
    return StoryLine("unused", "warning", text, Link("skills", "unused"), note, subject=spending)


def _cost_line(cost: Cost, dearest: int) -> StoryLine:
    memory, skills = (
        max(round(_BAR_WIDTH * size / dearest), 1) if size else 0
        for size in (cost.memory, cost.skills)
    )
    bar = ("█" * memory + "▒" * skills).ljust(_BAR_WIDTH + 1)
    text = f"memory {cost.memory:,}" + (f" + skills {cost.skills:,}" if cost.skills else "")
    note = f"~{cost.tokens:,} tokens"
    return StoryLine(cost.harness, "accent", text, Link("prompt", cost.harness), note, bar, cost)


def _trend_line(spending: Spending) -> StoryLine:
    points, place = spending.trend, Link("history")
    if not points:
        text = "None yet: it needs a day of history."
        return StoryLine("trend", "muted", text, place, subject=spending)
    growth = points[-1].size - points[0].size
    text = f"memory {f'{growth:+,}' if growth else 'unchanged'} since {points[0].day}"
    return StoryLine("trend", "accent", text, place, lead=chart(points), subject=spending)


def chart(points: Sequence[Point]) -> str:
    """Return a block for each point, from the lowest to the highest."""
    sizes = [point.size for point in points]
    span = max(max(sizes) - min(sizes), max(sizes) * _FLATTEST, 1)
    steps = len(_BLOCKS) - 1
    return "".join(_BLOCKS[round((size - min(sizes)) / span * steps)] for size in sizes)


def next_step(
    news: News | None,
    findings: Sequence[Finding] | None,
    spending: Spending | None,
    waiting: int,
    proposals: int | None = None,
) -> StoryLine | None:
    """Return the one thing that is most worth doing, or None if that hangs on an unread part.

    `waiting` counts the writes that wait for approval, and `proposals` those of a dream, if any.
    """
    if news is None:
        return None
    if news.lost and news.lost[0].is_rule:
        what = "weakened" if news.lost[0].after else "dropped"
        return _step(f"A rule was {what}: restore it, or let it go", _news_line(news.lost[0]))
    if findings is None:
        return None
    if harmful := [_finding_line(finding) for finding in findings if finding.harms]:
        verb = "Make room" if harmful[0].place.goal == "room" else "Mend this"
        return _step(f"{verb}: {harmful[0].text}", harmful[0])
    if news.lost:
        return _step("Something was lost: restore it, or let it go", _news_line(news.lost[0]))
    if waiting:
        return _step(f"Decide on {counted(waiting, 'waiting write')}", Link("proposal"))
    return spending and next(_tidying(news, findings, spending, proposals))


def _tidying(
    news: News, findings: Sequence[Finding], spending: Spending, proposals: int | None
) -> Iterator[StoryLine]:
    """Yield what is worth doing when nothing is amiss, the best first."""
    dearest = spending.costs[0].total if spending.costs else 0
    if dearest and spending.unused_chars >= dearest * _WORTH_TRIMMING:
        idle = counted(spending.unused_skills, "unused skill")
        saving = f"{spending.unused_chars:,} characters a prompt"
        yield _step(f"Disable {idle}, and save {saving}", _unused_line(spending))
    for line in (_finding_line(finding) for finding in findings if finding.code in _FULL):
        yield _step(f"Make room: {line.text}", line)
    if news.lost_earlier:
        earlier = counted(news.lost_earlier, "earlier change")
        yield _step(f"Look at {earlier} that lost something", Link("proposal"))
    if proposals:
        yield _step(f"Review {counted(proposals, 'proposal')}", Link("proposal"))
    for line in map(_finding_line, findings):
        yield _step(f"Look at this: {line.text}", line)
    if proposals is None:
        yield _step("Look for repeats, stale notes and dead references", Link("proposal"))
    yield _step("Nothing is urgent. Read what the agent is told", Link("prompt"))


def _step(text: str, about: StoryLine | Link) -> StoryLine:
    if isinstance(about, Link):
        return StoryLine("next", "accent", text, about)
    return StoryLine("next", "accent", text, about.place, subject=about.subject, edit=about.edit)


def memory_line(glance: Glance) -> StoryLine:
    """Return another memory's name, with its fill as the lead, and its news and findings."""
    place = Link("memory", str(glance.memory.folder))
    if glance.problem:
        return StoryLine(glance.memory.label, "bad", mask(glance.problem), place, subject=glance)
    if glance.facts is None:
        return StoryLine(glance.memory.label, "muted", "…", place, subject=glance)
    fill = counted(glance.facts, "fact") if glance.fill is None else f"{glance.fill}% full"
    found = counted(glance.findings, "finding") if glance.findings else ""
    text = " · ".join(filter(None, (glance.news, found))) or "quiet"
    tone: Tone = "warning" if glance.lost or glance.harms else "muted"
    return StoryLine(glance.memory.label, tone, text, place, lead=fill, subject=glance)
