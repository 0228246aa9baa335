"""All that bears on a Claude Code session in one folder, as a list of files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lucid.harnesses.base import ContextFile
from lucid.harnesses.claude_code import skill_list
from lucid.harnesses.claude_code.auto_memory import auto_memory
from lucid.harnesses.claude_code.instructions import InstructionWalker
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.session_files import SessionFiles

if TYPE_CHECKING:
    from lucid.git.project import Project


def context_files(project: "Project") -> Iterator[ContextFile]:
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
