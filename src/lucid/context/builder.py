"""Gathers what a harness's prompt is built from: the brain, and what fits the task."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.context.redaction import Redactor, redacted_text
from lucid.harnesses.prompts import build_prompt
from lucid.harnesses.registry import adapter_named, entry_points
from lucid.model import Fact, Harness, Skill, Snapshot, breached_ids, today
from lucid.prompt.access import readable_facts, readable_skills
from lucid.prompt.parts import Prompt, Request
from lucid.search.notes import search_notes
from lucid.storage.folder import WorkingFiles
from lucid.storage.metadata import metadata_path, recorded_constraints
from lucid.storage.skill_catalog import skills_among
from lucid.storage.toml import unknown
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:
    from lucid.search.engine import SearchEngine, SkillHit
    from lucid.shared_index.engine import SharedEngine

_SKILLS_FOR_A_TASK = 2
_FACTS_FOR_A_TASK = 5
_NEAREST_SKILLS = 8
_ALWAYS_SHOWN = 3  # of those, however far they are from the task


class Context:
    """Builds prompts and runs searches on a live brain, under a harness's access."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._redactor = Redactor(workspace.local)
        self.project: Path | None = None  # the folder that picked the harness, if one did
        self.agent = ""  # the adapter of the agent that is being served, where that is known

    @property
    def engine(self) -> "SearchEngine":
        """Return the search engine, which uses the shared index if the settings name one."""
        return self._shared_engine if self._workspace.settings.shared_index else self._local_engine

    @cached_property
    def _local_engine(self) -> "SearchEngine":
        from lucid.search.engine import SearchEngine

        return SearchEngine(self._workspace.root)

    @cached_property
    def _shared_engine(self) -> "SharedEngine":
        from lucid.shared_index.engine import SharedEngine

        return SharedEngine(self._workspace)

    def searchable(self) -> Snapshot:
        """Return the working folder, for a search or a prompt.

        With a shared index, a large store that is only recalled is not parsed: it seems empty,
        and only a search finds its facts.
        """
        if self._workspace.settings.shared_index:
            return self._shared_engine.packs.snapshot()
        return self._workspace.load()

    def harness(self, name: str | None) -> Harness:
        """Return the harness, or `default` for None. Raise LucidError if there is none such."""
        harnesses = self._workspace.settings.harnesses
        if (harness := harnesses.get(name or "default")) is None:
            raise unknown("harness", name or "", harnesses)
        if own := [store for store, agents in harness.withheld.items() if self.agent in agents]:
            harness = harness._replace(reads=(*harness.reads, *own))
        if self.project:
            from lucid.context.working_folder import for_project

            return for_project(self._workspace, harness, self.project)
        return harness

    def _previewed(self, name: str | None) -> Harness:
        """Return the harness. In a project any agent has one, even if no store is for it."""
        is_undeclared = name not in self._workspace.settings.harnesses
        if name and is_undeclared and self._workspace.project and name in entry_points():
            return Harness(name, (), layout=name)
        return self.harness(name)

    def search(self, text: str, limit: int, harness: str | None = None) -> list[Fact]:
        """Search all facts for the person, or only those that a harness may read."""
        snapshot, reader = self.searchable(), self.harness(harness) if harness else None
        if reader:
            snapshot = self.served(snapshot)
        facts = readable_facts(snapshot, reader, today()) if reader else snapshot.facts
        return self.engine.search(text, snapshot, facts, reader, today(), limit)

    def served(self, snapshot: Snapshot | None = None) -> Snapshot:
        """Return the brain as harnesses may see it, before their own access applies."""
        return self._redactor.redacted(snapshot or self._workspace.load())[0]

    def match_skills(
        self, text: str, limit: int, harness: str | None = None, near_misses: bool = False
    ) -> "list[SkillHit]":
        """Return the skills that a model may load and that fit the text, best first."""
        skills = self._workspace.skills()
        if harness:
            skills = readable_skills(skills, self.harness(harness))
        live = tuple(skill for skill in skills if not (skill.archived or skill.manual))
        return self.engine.skills(text, live, limit, near_misses)

    def prompt(
        self,
        name: str | Harness | None,
        task: str = "",
        snapshot: Snapshot | None = None,
        asides: bool = False,
    ) -> Prompt:
        """Return today's prompt, or the one that another snapshot would give."""
        harness = name if isinstance(name, Harness) else self._previewed(name)
        if harness.native:
            project = self._workspace.project
            request = self.native_request(harness, snapshot, project.folder if project else None)
            if asides and project:
                request = request._replace(paths=self._found_paths(project.top))
            return adapter_named(harness.layout).preview(request, self._workspace.root, asides)
        skills = self._skills(snapshot)
        request = Request(snapshot or self.searchable(), harness, today(), skills)
        redacted, hidden = self._redactor.redacted(request.snapshot)
        request = request._replace(snapshot=redacted)
        unseen: list[str] = []
        if task.strip():
            with search_notes() if asides else nullcontext(unseen) as unseen:
                request = self.for_task(request, task, readable_skills(skills, harness))
        built = build_prompt(request)
        served = (fact_id for section in built.sections for fact_id in section.facts)
        notes = [f"A credential in fact {i} is withheld." for i in served if i in hidden]
        lost = self.lost_constraints(harness, redacted) if snapshot is None else []
        return built._replace(notes=[*built.notes, *notes, *lost, *unseen])

    def prompt_without_credentials(self, name: str, task: str, snapshot: Snapshot | None) -> Prompt:
        """Return an agent's whole prompt, but for the credentials that it would read."""
        built = self.prompt(name, task, self.served(snapshot), asides=True)
        shown = self._redactor.redacted_sections([*built.sections, *built.asides])
        count = len(built.sections)
        return built._replace(sections=shown[:count], asides=shown[count:])

    def native_request(
        self, harness: Harness, snapshot: Snapshot | None, folder: Path | None
    ) -> Request:
        """Return the request for what an agent loads by itself in a session in `folder`."""
        snapshot = snapshot or self._workspace.load()
        locate = self._workspace.folder.locate
        places = {name: locate(store.spec.path) for name, store in snapshot.stores.items()}
        return Request(snapshot, harness, today(), folder=folder, places=places)

    def _found_paths(self, top: Path) -> tuple[str, ...]:
        """Return the paths of the project's files that any agent may load."""
        found = self._workspace.files.found() if self._workspace.files else ()
        inside = (file.path for file in found if file.path.is_relative_to(top))
        return tuple(path.relative_to(top).as_posix() for path in inside)

    def lost_constraints(self, harness: Harness, snapshot: Snapshot) -> list[str]:
        """Return a note if another program took away a rule, and the person has not decided."""
        read, ids = self._workspace.folder.read, breached_ids(snapshot.marks)
        for name in harness.reads:
            ids += recorded_constraints(read(metadata_path(name)) or b"")
        missing = [fact_id for fact_id in ids if not snapshot.has(fact_id)]
        if not missing:
            return []
        from lucid.workspace.project_versions import left_with_project

        if left_with_project(self._workspace, missing):
            return []
        return [
            "Another program removed a constraint or pinned fact: `lucid dream` offers it back."
        ]

    def _skills(self, snapshot: Snapshot | None) -> tuple[Skill, ...]:
        if snapshot is None or isinstance(snapshot.files, WorkingFiles):
            return self._workspace.skills()
        return skills_among(snapshot.files)

    def for_task(self, request: Request, task: str, skills: tuple[Skill, ...]) -> Request:
        """Add the skills and the recalled facts that fit a task."""
        from lucid.storage.skills import skill_body

        snapshot = request.snapshot
        hits = self.engine.skills(task, skills, _SKILLS_FOR_A_TASK, asked=False) if skills else []
        files = ((hit.skill, snapshot.files.get(hit.skill.path)) for hit in hits)
        recallable = readable_facts(snapshot, request.harness, request.today, always=False)
        return request._replace(
            matched=[
                (skill, skill_body(redacted_text(blob, snapshot.marks)))
                for skill, blob in files
                if blob
            ],
            recalled=self.engine.search(
                task,
                snapshot,
                recallable,
                request.harness,
                request.today,
                _FACTS_FOR_A_TASK,
                asked=False,
            ),
        )


def skill_verdicts(context: Context, prompt: Prompt, task: str) -> Iterator[tuple[str, bool, str]]:
    """Yield the skills nearest to the task, whether each was loaded, and why."""
    loaded = {name for section in prompt.sections for name in section.skills}
    omitted = {o.subject.name: o.why for o in prompt.left_out if not isinstance(o.subject, Fact)}
    match = partial(context.match_skills, task, _NEAREST_SKILLS, near_misses=True)
    hits = {hit.name: hit for hit in (*match(), *match(harness=prompt.harness.name))}
    ranked = sorted(hits.values(), key=lambda hit: (hit.name not in loaded, -hit.score))
    for hit in (h for at, h in enumerate(ranked) if at < _ALWAYS_SHOWN or h.fits or h.words):
        words = f"shares {', '.join(hit.words)}" if hit.words else "shares no word"
        if hit.name in loaded:
            why = "loaded"
        elif hit.name in omitted:
            why = omitted[hit.name]
        elif prompt.harness.native:  # it chooses for itself
            why = "a likely pick" if hit.fits else "an unlikely pick"
        elif hit.fits:
            why = "others fit better"
        else:
            why = "its name and description are too far from the task"
        yield hit.name, hit.name in loaded, f"{why} (score {hit.score:.2f}; {words})"
