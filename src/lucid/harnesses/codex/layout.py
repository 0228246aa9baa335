"""What Codex's model gets at the start: its memories, the list of skills, and instructions."""

from collections.abc import Iterator
from pathlib import Path

from lucid.harnesses.base import Adapter
from lucid.harnesses.codex import instructions
from lucid.harnesses.codex.instructions import AgentsFile
from lucid.harnesses.codex.settings import CodexSettings
from lucid.harnesses.session_files import SessionFiles, loads_at_start, place_of, short_name
from lucid.model import Store
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, Unsent

_TITLE = "Codex"
_BEFORE_THE_PROJECTS = "\n\n--- project-doc ---"


def stores_prompt(request: Request, adapter: Adapter) -> Prompt:
    """Return what Codex loads of the stores alone, where no session's folder is known.

    It is a session in the folder of the deepest of them, since other folders' files do not load.
    """
    files, own, places = SessionFiles(request), [], []
    for store in loaded_files.readable_stores(request):
        place, spec = place_of(store, request), store.spec
        if loads_at_start(spec, adapter) and spec.scope in ("project", "local"):
            places.append(place)
        elif loads_at_start(spec, adapter):
            own.append(AgentsFile(place, spec.scope, text=files.text(place).strip()))
    places.sort(key=lambda place: len(place.parts))
    chain = [place for place in places if places[-1].is_relative_to(place.parent)]
    cap = CodexSettings(chain[-1].parent).cap if chain else 0
    return _prompt(request, [*own, *instructions.within_cap(chain, files, cap)], files, cap, None)


def session_prompt(request: Request, settings: CodexSettings, paths: tuple[str, ...]) -> Prompt:
    """Return the memories and the instructions of a session. `paths` are of the project's files."""
    files = SessionFiles(request)
    found = [*instructions.memories(settings, files), *instructions.at_start(settings, files)]
    found += instructions.in_other_folders(settings, paths)
    return _prompt(request, found, files, settings.cap, settings.top)


def whole_prompt(request: Request, settings: CodexSettings, paths: tuple[str, ...]) -> Prompt:
    """Return the session's prompt with its list of skills, and notes on what is not shown."""
    from lucid.harnesses.codex import skill_list

    prompt = session_prompt(request, settings, paths)
    sections, unsent = list(prompt.sections), list(prompt.unsent)
    skills = skill_list.skills_at_start(settings)
    if text := "\n".join(skill.line for skill in skills if skill.line):
        after_memories = sum(section.scope == "agent" for section in sections)
        sections.insert(after_memories, Section("Skills", text))
    for skill in (*skills, *skill_list.skills_in_other_folders(settings, paths)):
        if not skill.line and not skill.is_built_in:
            name = short_name(skill.path, settings.top)
            unsent.append(Unsent(name, skill.when, skill.why, skill.scope))
    notes = [*prompt.notes, *settings.problems, *_not_shown(settings)]
    return prompt._replace(sections=sections, notes=notes, unsent=unsent)


def _prompt(
    request: Request, found: list[AgentsFile], files: SessionFiles, cap: int, top: Path | None
) -> Prompt:
    sections, notes, loaded, unsent = [], [], [], []
    left_out: list[Omission] = []
    has_projects = any(f.scope == "project" and f.when == "always" and f.text for f in found)
    for file in found:
        name, store = short_name(file.path, top) if top else "", files.store_at(file.path)
        if file.when != "always":
            unsent.append(Unsent(name or file.path.name, file.when, file.why, file.scope))
        is_in_session = file.when == "always" or (file.when == "never" and file.lost_bytes)
        if not is_in_session:
            continue
        if store:
            loaded.append(store)
            left_out += _cut_facts(file, store, cap)
        if file.lost_bytes:
            part = "middle" if file.scope == "agent" else "last"
            title = name or (store.spec.name if store else "")
            notes.append(f"Codex loses the {part} {file.lost_bytes:,} bytes of {title}.")
        if file.text:
            text = file.text + _BEFORE_THE_PROJECTS * (file.scope == "user" and has_projects)
            section = Section(name, text, file.room, len(file.data), file=name, scope=file.scope)
            if store:
                ids = loaded_files.shown_ids(store, left_out)
                section = section._replace(name=store.spec.name, facts=ids)
            sections.append(section)
    prompt = Prompt(request.harness, sections, left_out, notes, unsent=unsent)
    return loaded_files.completed(prompt, request, loaded, _TITLE)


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
