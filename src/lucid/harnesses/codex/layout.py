"""What bears on a Codex session, and what its model gets: memories, skills and instructions."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import Adapter, ContextFile
from lucid.harnesses.codex import instructions, skill_list
from lucid.harnesses.codex.instructions import AgentsFile
from lucid.harnesses.codex.settings import CodexSettings
from lucid.harnesses.session_files import (
    PromptDraft,
    SessionFiles,
    loads_at_start,
    place_of,
    short_name,
)
from lucid.model import Store
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, Unsent

if TYPE_CHECKING:
    from lucid.git.project import Project

_TITLE = "Codex"
_BEFORE_THE_PROJECTS = "\n\n--- project-doc ---"


def stores_prompt(request: Request, adapter: Adapter) -> Prompt:
    """Return what Codex loads of the stores alone, where no session's folder is known.

    It is a session in the folder of the deepest of them, since other folders' files do not load.
    """
    draft, own, places = PromptDraft(request, _TITLE), [], []
    for store in loaded_files.readable_stores(request):
        place, spec = place_of(store, request), store.spec
        if loads_at_start(spec, adapter) and spec.scope in ("project", "local"):
            places.append(place)
        elif loads_at_start(spec, adapter):
            own.append(AgentsFile(place, spec.scope, text=draft.files.text(place).strip()))
    places.sort(key=lambda place: len(place.parts))
    chain = [place for place in places if places[-1].is_relative_to(place.parent)]
    cap = CodexSettings(chain[-1].parent).cap if chain else 0
    return _prompt(draft, [*own, *instructions.within_cap(chain, draft.files, cap)], cap, None)


def session_prompt(request: Request, settings: CodexSettings) -> Prompt:
    """Return the memories and the instructions of a session."""
    draft = PromptDraft(request, _TITLE)
    found = list(instructions.memories(settings, draft.files))
    found += instructions.at_start(settings, draft.files)
    found += instructions.in_other_folders(settings, request.paths)
    return _prompt(draft, found, settings.cap, settings.top)


def whole_prompt(request: Request, settings: CodexSettings) -> Prompt:
    """Return the session's prompt with its list of skills, and notes on what is not shown."""
    prompt = session_prompt(request, settings)
    sections, unsent = list(prompt.sections), list(prompt.unsent)
    skills = skill_list.skills_at_start(settings)
    if text := "\n".join(skill.line for skill in skills if skill.line):
        after_memories = sum(section.scope == "agent" for section in sections)
        sections.insert(after_memories, Section("Skills", text))
    for skill in (*skills, *skill_list.skills_in_other_folders(settings, request.paths)):
        if not skill.line and not skill.is_built_in:
            name = short_name(skill.path, settings.top)
            unsent.append(Unsent(name, skill.when, skill.why, skill.scope))
    notes = [*prompt.notes, *settings.problems, *_not_shown(settings)]
    return prompt._replace(sections=sections, notes=notes, unsent=unsent)


def _prompt(draft: PromptDraft, found: list[AgentsFile], cap: int, top: Path | None) -> Prompt:
    has_projects = any(f.scope == "project" and f.when == "always" and f.text for f in found)
    for file in found:
        name, store = short_name(file.path, top) if top else "", draft.files.store_at(file.path)
        if file.when != "always":
            draft.unsent.append(Unsent(name or file.path.name, file.when, file.why, file.scope))
        is_in_session = file.when == "always" or (file.when == "never" and file.lost_bytes)
        if not is_in_session:
            continue
        if file.lost_bytes:
            part = "middle" if file.scope == "agent" else "last"
            title = name or (store.spec.name if store else "")
            draft.notes.append(f"Codex loses the {part} {file.lost_bytes:,} bytes of {title}.")
        leads_on = file.text and file.scope == "user" and has_projects
        text = file.text + _BEFORE_THE_PROJECTS if leads_on else file.text
        section = Section(name, text, file.room, len(file.data), file=name, scope=file.scope)
        draft.add(section, store, _cut_facts(file, store, cap) if store else ())
    return draft.prompt()


def _cut_facts(file: AgentsFile, store: Store, cap: int) -> list[Omission]:
    if file.room is None or not file.lost_bytes:
        return []
    first, why = file.room, f"Codex stops at {cap:,} bytes"
    if file.scope == "agent":
        first, why = file.room // 2, f"Codex keeps only the two ends of {file.path.name}"
    bounds = (first, first + file.lost_bytes)
    start, end = (len(file.data[:bound].decode(errors="ignore")) for bound in bounds)
    return loaded_files.cut_from(store, start, end, why)


def _not_shown(settings: CodexSettings) -> Iterator[str]:
    """Yield a note that names what else the user has set up to reach the model."""
    plugins = settings.get(dict[str, object](), "plugins")
    enabled = (name for name in plugins if settings.get(True, "plugins", name, "enabled"))
    others = [f"what the plugin {name} adds" for name in enabled]
    keys = ("developer_instructions", "model_instructions_file")
    others += [f"the setting {key}" for key in keys if settings.get("", key)]
    if not settings.get(True, "features", "omit_skill_descriptions"):
        others.append("the descriptions of skills")
    if others:
        yield f"Not shown: {', '.join(others)}."


def context_files(project: "Project") -> Iterator[ContextFile]:
    """Yield all that bears on a session in the project's open folder."""
    settings, files = CodexSettings(project.folder), SessionFiles()
    found = instructions.at_start(settings, files)
    found += instructions.in_other_folders(settings, project.paths)
    for file in (*found, *instructions.memories(settings, files)):
        chars = len(file.text) if file.when == "always" else 0
        listed = ContextFile(file.path, file.scope, file.when, file.why, chars=chars)
        yield listed._replace(kind="notes") if file.scope == "agent" else listed
    skills = skill_list.skills_at_start(settings)
    for skill in (*skills, *skill_list.skills_in_other_folders(settings, project.paths)):
        if not skill.is_built_in:
            listed = ContextFile(skill.path, skill.scope, skill.when, skill.why, "skill")
            yield listed._replace(chars=len(skill.line), disabled=skill.flaw == "off")
