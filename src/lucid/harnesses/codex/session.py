"""All that bears on a Codex session in one folder, as a list of files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lucid.harnesses.base import ContextFile
from lucid.harnesses.codex import instructions, skill_list
from lucid.harnesses.codex.settings import CodexSettings
from lucid.harnesses.session_files import SessionFiles

if TYPE_CHECKING:
    from lucid.git.project import Project


def context_files(project: "Project") -> Iterator[ContextFile]:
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
