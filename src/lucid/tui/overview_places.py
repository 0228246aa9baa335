"""Takes the person from a line of the Overview to the place that it tells of."""

from functools import partial
from typing import TYPE_CHECKING, cast

from lucid.brain import Brain
from lucid.harnesses.base import Finding
from lucid.storage.checkouts import real_path
from lucid.tui.paint import short_path
from lucid.tui.views.overview import OverviewView
from lucid.upkeep.story import StoryLine
from lucid.workspace.inventory import ListedFile, all_files

if TYPE_CHECKING:
    from lucid.tui.views.facts import FactsView
    from lucid.tui.views.history import HistoryView
    from lucid.tui.views.review import ReviewView
    from lucid.tui.workbench import Workbench


def go(bench: "Workbench") -> None:
    """Follow the line under the Overview's cursor."""
    line = cast(OverviewView, bench.view).destination()
    if line is None:
        return
    goal, name = line.place
    if goal == "fact":
        cast("FactsView", bench.show("Facts")).reveal(name)
    elif goal == "proposal":
        cast("ReviewView", bench.show("Review")).reveal(name)
    elif goal == "history":
        cast("HistoryView", bench.show("History")).trace(line.edit and line.edit.fact)
    elif goal == "skills":
        _filter(bench, "Skills", name)
    elif goal == "prompt":
        bench.live.chosen_harness = name or bench.live.chosen_harness
        bench.show("Prompt").catch_up()
    elif goal == "room":
        _make_room(bench, name)
    elif goal == "memory":
        bench.shell.say("Opening…", style="muted")
        bench.shell.jobs.write(partial(Brain.open, name, quick=True), partial(_use, bench))
    else:
        _go_to_file(bench, line)


def _filter(bench: "Workbench", title: str, words: str) -> None:
    view = bench.show(title)
    view.field.value = words
    view.set_typing(False)
    view.typed()


def _make_room(bench: "Workbench", path: str) -> None:
    from lucid.tui.dialogs.room import TargetPicker

    stores = bench.live.settings.stores
    store = next((name for name, spec in stores.items() if spec.path == path), "")
    bench.shell.open(TargetPicker(bench.live, store))


def _use(bench: "Workbench", brain: Brain) -> None:
    bench.use(brain)
    bench.shell.say(f"Opened {short_path(brain.workspace.home)}")


def _go_to_file(bench: "Workbench", line: StoryLine) -> None:
    """Go to a finding's fact, skill or line. Of a file that no view lists, show the finding."""
    finding, live, overview = line.subject, bench.live, bench.view
    if not isinstance(finding, Finding) or finding.file is None:
        overview.do_zoom()
        return
    if facts := [subject for subject in finding.subjects if subject in live.snapshot.by_id]:
        cast("FactsView", bench.show("Facts")).reveal(facts[0])
        return
    place = real_path(finding.file)

    def arrive(files: list[ListedFile]) -> None:
        if bench.view is not overview:
            return
        file = next((file for file in files if real_path(file.path) == place), None)
        skills = (file for file in files if file.kind == "skill")
        skill = next((s for s in skills if place.is_relative_to(real_path(s.path.parent))), None)
        if skill:
            _filter(bench, "Skills", skill.path.parent.name)
        elif file and file.path.suffix.startswith(".md"):
            cast("FactsView", bench.show("Facts")).reveal_line(files, file, finding.line or 1)
        else:
            overview.do_zoom()
            return
        bench.shell.say(finding.message, *filter(None, [finding.fix]), style="warning")

    find = partial(all_files, live.brain.workspace, live.snapshot, live.settings)
    bench.shell.jobs.read("place", find, arrive, holds_keys=True)
