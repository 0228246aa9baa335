"""What bears on a Claude Code session, and what its model gets: instructions, memory and skills."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import Adapter, ContextFile
from lucid.harnesses.claude_code import skill_list
from lucid.harnesses.claude_code.auto_memory import (
    LONGEST_QUOTE,
    MOST_UNITS,
    MemoryIndex,
    auto_memory,
)
from lucid.harnesses.claude_code.home_folder import INDEX_FILE
from lucid.harnesses.claude_code.instructions import Instruction, InstructionWalker
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.deliveries import broken_settings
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

_TITLE = "Claude Code"


def stores_prompt(request: Request, adapter: Adapter) -> Prompt:
    """Return what Claude Code loads of the stores alone, where no project is known."""
    draft = PromptDraft(request, _TITLE)
    stores = loaded_files.readable_stores(request)
    indexes = [s for s in stores if s.spec.format == "claude" or _is_index_of_notes(s)]
    instructions = InstructionWalker(draft.files, None)
    for store in stores:
        if store not in indexes and loads_at_start(store.spec, adapter):
            instructions.follow(Instruction(place_of(store, request), "project", store.spec.scope))
    for file in instructions.found:
        if file.when == "always":
            draft.add(Section("", file.text, scope=file.scope), draft.files.store_at(file.path))
    for store in indexes:
        place = place_of(store, request)
        path = place / INDEX_FILE if store.spec.format == "claude" else place
        index = MemoryIndex.of(draft.files.text(path))
        section = Section("", index.as_loaded(), file=INDEX_FILE, scope="agent")
        _add_index(draft, section, path, index)
    return draft.prompt()


def session_prompt(request: Request, settings: ClaudeSettings) -> Prompt:
    """Return the instructions and the memory of a session."""
    draft = PromptDraft(request, _TITLE)
    instructions = InstructionWalker(draft.files, settings).at_start()
    for file in instructions.in_subfolders(request.paths).each_once():
        name = short_name(file.path, settings.top)
        if file.when != "always":
            draft.unsent.append(Unsent(name, file.when, file.why, file.scope))
        elif file.text:
            section = Section(name, file.as_sent, file=name, scope=file.scope)
            draft.add(section, draft.files.store_at(file.path))
    if memory := auto_memory(settings, draft.files):
        name = short_name(memory.path, settings.top)
        if memory.when == "always":
            section = Section(name, memory.as_sent, file=name, scope="agent")
            _add_index(draft, section, memory.path, memory.contents)
        else:
            draft.unsent.append(Unsent(name, memory.when, memory.why, "agent"))
    return draft.prompt()


def whole_prompt(request: Request, settings: ClaudeSettings) -> Prompt:
    """Return the session's prompt with its list of skills, and notes on what is not shown."""
    prompt = session_prompt(request, settings)
    sections, notes, unsent = list(prompt.sections), list(prompt.notes), list(prompt.unsent)
    skills = skill_list.skills_at_start(settings)
    if text := "\n".join(skill.line for skill in skills if skill.line):
        budget = skill_list.budget_of(settings)
        sections.append(Section("Skills", text, budget, skill_list.width_of(text)))
    if bare := sum(skill.flaw == "budget" for skill in skills):
        notes.append(f"The list of skills is full: {bare:,} are listed with no description.")
    for skill in (*skills, *skill_list.skills_in_subfolders(settings, request.paths)):
        if not skill.line:
            name = short_name(skill.path, settings.top)
            unsent.append(Unsent(name, skill.when, skill.why, skill.scope))
    notes += (finding.message for finding in broken_settings(settings.files, is_json5=False))
    notes += _not_shown(settings)
    return prompt._replace(sections=sections, notes=notes, unsent=unsent)


def _not_shown(settings: ClaudeSettings) -> Iterator[str]:
    """Yield a note that names what else the user has set up to reach the model."""
    plugins = [name for name, is_on in settings.table("enabledPlugins").items() if is_on]
    others = [f"what the plugin {name} adds" for name in plugins]
    agents = (settings.home / "agents", settings.top / ".claude/agents")
    if any(SessionFiles().children(folder) for folder in agents):
        others.append("the list of subagents")
    if settings.table("hooks").keys() & {"SessionStart", "UserPromptSubmit"}:
        others.append("what hooks print")
    others += [f"the setting {key}" for key in ("outputStyle", "claudeMd") if settings.get("", key)]
    if others:
        yield f"Not shown: {', '.join(others)}."


def _add_index(draft: PromptDraft, section: Section, file: Path, index: MemoryIndex) -> None:
    """Add the memory's index, and name what is past its cut."""
    store, cut = draft.files.store_at(file), list[Omission]()
    if store and store.spec.format == "claude":
        cut += _missed_topics(store, index)
        draft.notes += _lines_past_the_cut(index)
    elif store:
        cut += _missed_notes(store, index)
    elif index.is_cut:
        draft.notes.append(f"{_TITLE} stops after line {index.loaded} of {section.file}.")
    text = section.text if index.size else ""
    draft.add(section._replace(text=text, limit=MOST_UNITS, used=index.size), store, cut)


def _is_index_of_notes(store: Store) -> bool:
    spec = store.spec
    return spec.format == "markdown" and spec.file_name == INDEX_FILE and not spec.location


def _missed_topics(store: Store, index: MemoryIndex) -> Iterator[Omission]:
    from lucid.storage.formats.claude import topics_of
    from lucid.storage.formats.memory_index import linked_files

    numbered = reversed(list(enumerate(index.lines, 1)))
    line_of = {name: number for number, line in numbered for name in linked_files(line)}
    for fact, name in zip(store.facts, topics_of(store.spec, store.files), strict=False):
        if name not in line_of:
            yield Omission(fact, f"{INDEX_FILE} has no line for {name}: Review has a repair")
        elif line_of[name] > index.loaded:
            why = f"{name} is on line {line_of[name]}, and Claude Code stops after {index.loaded}"
            yield Omission(fact, why, cut=True)


def _missed_notes(store: Store, index: MemoryIndex) -> Iterator[Omission]:
    from lucid.storage.formats.outline import outline_of

    kept = outline_of("\n".join(index.lines[: index.loaded])).facts
    whole = sum(block.text == fact.text for block, fact in zip(kept, store.facts, strict=False))
    for fact in store.facts[whole:] if index.is_cut else ():
        yield Omission(fact, f"Claude Code stops after line {index.loaded}", cut=True)


def _lines_past_the_cut(index: MemoryIndex) -> Iterator[str]:
    """Yield a note for each cut line that stands for no fact, and so is not an omission."""
    from lucid.storage.formats.memory_index import linked_files
    from lucid.text.secrets import mask

    for number, line in enumerate(index.lines[index.loaded :], index.loaded + 1):
        if line.strip() and not linked_files(line):
            yield f"Line {number} of {INDEX_FILE} is past the cut: {mask(line)[:LONGEST_QUOTE]}"


def context_files(project: "Project") -> Iterator[ContextFile]:
    """Yield all that bears on a session in the project's open folder."""
    settings, files = ClaudeSettings(project.folder), SessionFiles()
    instructions = InstructionWalker(files, settings).at_start().in_subfolders(project.paths)
    for file in instructions.each_once():
        is_markdown = file.path.suffix.lower() in (".md", ".mdc")
        if is_markdown and not file.is_foreign(project.top):
            chars = len(file.as_sent) if file.when == "always" and file.text else 0
            yield ContextFile(file.path, file.scope, file.when, file.why, chars=chars)
    if memory := auto_memory(settings, files):
        folder = memory.path.parent
        chars = len(memory.as_sent) if memory.when == "always" and memory.contents.size else 0
        yield ContextFile(folder, "agent", memory.when, memory.why, "notes", "claude", chars)
    skills = skill_list.skills_at_start(settings)
    for skill in (*skills, *skill_list.skills_in_subfolders(settings, project.paths)):
        if skill.path.name == "SKILL.md":
            listed = ContextFile(skill.path, skill.scope, skill.when, skill.why, "skill")
            yield listed._replace(chars=len(skill.line), disabled=skill.flaw == "off")
