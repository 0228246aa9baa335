"""What becomes of each file that an agent might load. Its list, preview and findings follow."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lucid.harnesses.base import Adapter, ContextFile, Finding
from lucid.harnesses.session_files import PromptDraft, SessionFiles, short_name
from lucid.model import LucidError, Skill
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, Unsent
from lucid.storage.folder import SKILL_FILE

if TYPE_CHECKING:
    from lucid.git.project import Project


class Delivery(NamedTuple):
    """One file, and what an agent gets of it at the start of a session."""

    file: ContextFile
    text: str = ""  # as it stands in the prompt; empty if it is not there or is part of another
    findings: Sequence[Finding] = ()
    limit: int | None = None  # the agent's cap on it
    used: int | None = None  # what it counts against that cap
    lost: Sequence[tuple[int, int]] = ()  # spans of the file that are dropped; a finding says why

    @property
    def listed(self) -> ContextFile:
        return self.file._replace(chars=self.file.chars or len(self.text))


def undelivered(
    file: ContextFile, why: str, fix: str, code: str = "not-loaded", harms: bool = False
) -> Delivery:
    """Return a file that never loads, with a finding. `why` is a clause on the cause."""
    name = f"The skill {file.path.parent.name}" if file.kind == "skill" else file.path.name
    message = f"{name} is never loaded: {why}"
    finding = Finding(code, message, harms, (), file.path, 1, fix)
    return Delivery(file._replace(when="never", why=why), findings=[finding])


def broken_settings(files: Iterable[Path], is_json5: bool) -> Iterator[Finding]:
    """Yield a finding for each file of JSON settings that cannot be read, and so does not count."""
    from lucid.harnesses.json_edit import table_at

    for file in dict.fromkeys(files):
        try:
            table_at(SessionFiles().text(file), file, [], is_json5)
        except LucidError as error:
            fix = "Mend it: until then, none of its settings counts."
            yield Finding("settings", str(error), file=file, line=1, fix=fix)


def prompt_from(
    request: Request, deliveries: Iterable[Delivery], agent: str, folder: Path
) -> Prompt:
    """Return the prompt that the deliveries make. Files in `folder` get their short names."""
    draft = PromptDraft(request, agent)
    for delivery in deliveries:
        file, name = delivery.file, short_name(delivery.file.path, folder)
        harms = [finding for finding in delivery.findings if finding.harms]
        draft.notes += [f"{finding.message}." for finding in harms]
        if file.when == "always" or delivery.text:
            store = draft.files.store_at(file.path) if file.when == "always" else None
            cut = [
                omission._replace(cut=harms[0].code == "cut")
                for span in delivery.lost
                if store
                for omission in loaded_files.cut_from(store, *span, harms[0].message)
            ]
            section = Section(name, delivery.text, delivery.limit, delivery.used)
            draft.add(section._replace(file=name, scope=file.scope), store, cut)
        elif file.kind != "skill":
            draft.unsent.append(Unsent(name, file.when, file.why, file.scope))
    return draft.prompt()


def misnamed_skills(folder: Path, agent: str) -> Iterator[Delivery]:
    """Yield the skills in a folder, or in its categories, whose file has the wrong case."""
    for pattern in ("[!.]*/[Ss]kill.md", "[!.]*/[!.]*/[Ss]kill.md"):
        for path in sorted(folder.glob(pattern)):
            if not any((above / SKILL_FILE).exists() for above in path.parents[:2]):
                why = f"{agent} looks for {SKILL_FILE}, in capitals"
                file = ContextFile(path, "agent", kind="skill")
                yield undelivered(file, why, f"Rename it to {SKILL_FILE}.", "skill")


def unlisted_skills(deliveries: Iterable[Delivery]) -> Iterator[Omission]:
    """Yield an omission for each skill that the agent never lists."""
    for file in (delivery.file for delivery in deliveries):
        if file.kind == "skill" and file.when == "never":
            yield Omission(Skill(file.path.parent.name, "", str(file.path)), file.why)


class ProjectAdapter(Adapter):
    """An agent that works in projects, and is described by its `deliveries` alone."""

    caveat = ""  # a note on what the preview does not show, or is not known to get right

    def deliveries(self, project: "Project", sources: SessionFiles) -> Iterable[Delivery]:
        """Return each file that bears on a session in `project.folder`, in the agent's order."""
        raise NotImplementedError

    def settings_findings(self, project: "Project") -> Iterable[Finding]:
        """Return what is wrong with the settings files that `deliveries` reads."""
        return ()

    def context_files(self, project: "Project") -> Iterator[ContextFile]:
        return (delivery.listed for delivery in self.deliveries(project, SessionFiles()))

    def check_project(self, project: "Project") -> list[Finding]:
        deliveries = self.deliveries(project, SessionFiles())
        found = (finding for delivery in deliveries for finding in delivery.findings)
        return [*self.settings_findings(project), *dict.fromkeys(found)]

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        from lucid.git.project import Project

        loaded_files.check_readable(request)
        project = Project(request.folder or root)
        request = request._replace(folder=project.folder)
        deliveries = self.deliveries(project, SessionFiles(request))
        built = prompt_from(request, deliveries, self.title, project.top)
        problems = (finding.message for finding in self.settings_findings(project))
        return built._replace(notes=[*built.notes, *problems, self.caveat])


def files_below(folder: Path) -> list[Path]:
    """Return all that a folder of rules holds, at any depth, whether git ignores it or not."""
    return sorted(folder.rglob("*")) if folder.is_dir() else []


def folder_instructions(project: "Project", sources: SessionFiles, name: str) -> Iterator[Delivery]:
    """Yield the files of that name: the top folder's always loads, and others for work there."""
    for path in dict.fromkeys([project.top / name, *project.named(name)]):
        if not sources.is_file(path):
            continue
        if path.parent == project.top:
            yield Delivery(ContextFile(path, "project"), sources.text(path).strip())
        else:
            why = f"for work in {path.parent.relative_to(project.top)}"
            yield Delivery(ContextFile(path, "project", "on demand", why))
