"""What memory and skills add to each agent's every prompt, and how memory has grown."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import chain
from typing import NamedTuple

from lucid.context.builder import Context
from lucid.git.project import Project
from lucid.git.runner import Git
from lucid.model import LucidError, today
from lucid.prompt.parts import estimate_tokens
from lucid.storage.checkouts import real_path
from lucid.storage.formats.base import format_of
from lucid.workspace.loader import Workspace

_POINTS = 20
_MOST_DAYS = 180
_MOST_COMMITS = 2000


class Cost(NamedTuple):
    """The characters that one harness gets at the start of every session."""

    harness: str
    memory: int  # facts, instruction files and the persona
    skills: int  # the list of skills
    tokens: int  # an estimate, of both

    @property
    def total(self) -> int:
        return self.memory + self.skills


class Point(NamedTuple):
    """The characters in the files of the always loaded stores, at the end of a day."""

    day: str
    size: int


class Spending(NamedTuple):
    """What each prompt costs, its trend, and how much of it goes on skills that are never used."""

    costs: list[Cost]
    trend: list[Point]
    skills: int  # those that are not archived
    unused_skills: int
    unused_chars: int
    is_rough: bool = False  # there are conversations, which may show more uses, and none is read


def costs(workspace: Workspace, context: Context) -> list[Cost]:
    """Return the cost of each harness that is in use, the dearest first."""
    settings = workspace.settings
    loads = chain.from_iterable(settings.loads.values())
    loading = {load.agent for load in loads if load.chars}
    used = [h for h in settings.harnesses.values() if h.in_use or h.name in loading]
    if any(harness.native for harness in used):  # every brain has a default, used or not
        used = [harness for harness in used if harness.name != "default"]
    found = []
    for harness in used:
        with suppress(LucidError):  # an unreadable store has its own finding
            prompt = context.prompt(harness.name, asides=True)
            skills = prompt.skills_size
            memory = len(prompt.text) - skills
            found.append(Cost(harness.name, memory, skills, estimate_tokens(prompt.text)))
    return sorted(found, key=lambda cost: -cost.total)


def trend(workspace: Workspace) -> list[Point]:
    """Return evenly spaced points up to today, or none if no commit is older than today.

    They come from the folder's own git or from Lucid's, whichever goes further back.
    """
    specs = [s for s in workspace.settings.stores.values() if s.always and not s.private]
    paths = [format_of(spec).main_path(spec) for spec in specs]
    files = {path: real_path(workspace.folder.locate(path)) for path in paths}
    now = {path: _size(workspace.folder.read(path)) for path in paths}
    histories: list[list[Point]] = [[]]
    project = workspace.project or Project(workspace.home)
    if project.git and (workspace.project or not workspace.repository):
        inside = {
            file.relative_to(project.top).as_posix(): now[path]
            for path, file in files.items()
            if file.is_relative_to(project.top)
        }
        with suppress(LucidError):  # someone else's repository may be empty or damaged
            histories.append(_points(project.git, inside))
    # Of two that are as long the project's wins: Lucid's gains the user's own files only when it
    # finds them, which would pass for growth.
    if workspace.repository:
        histories.append(_points(workspace.repository.git, now))
    return min(histories, key=lambda points: points[0].day if points else today())


def _points(git: Git, sizes_now: dict[str, int]) -> list[Point]:
    """Return the size of some files over time. One that git never held is left out."""
    if not sizes_now or git.object("HEAD") is None:
        return []
    options = (f"-n{_MOST_COMMITS}", "--first-parent", "--format=%cs %H")
    log = git.text("log", *options, "HEAD", "--", *sizes_now).splitlines()
    last_of_day = dict(line.split() for line in reversed(log))
    days = sorted(day for day in last_of_day if day < today())
    if not days:
        return []
    held = [path for path in sizes_now if git.object(f"HEAD:{path}")]
    sampled = _spaced(days[0])
    revs = [last_of_day[days[bisect_right(days, day) - 1]] for day in sampled]
    sizes = {rev: _size_at(git, rev, held) for rev in set(revs)}
    points = [Point(day, sizes[rev]) for day, rev in zip(sampled, revs, strict=True)]
    return [*points, Point(today(), sum(sizes_now[path] for path in held))]


def _spaced(first_day: str) -> list[str]:
    """Return evenly spaced days from the first, or from half a year ago, to before today."""
    last = date.fromisoformat(today()).toordinal()
    span = min(last - date.fromisoformat(first_day).toordinal(), _MOST_DAYS)
    steps = min(span, _POINTS - 1)
    return [date.fromordinal(last - span + span * n // steps).isoformat() for n in range(steps)]


def _size_at(git: Git, rev: str, paths: Sequence[str]) -> int:
    blobs = filter(None, (git.object(f"{rev}:{path}") for path in paths))
    return sum(_size(data) for _, data in blobs)


def _size(data: bytes | None) -> int:
    return len((data or b"").decode("utf-8-sig", "replace"))
