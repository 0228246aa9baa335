"""A settings file that cannot be read is named, in the findings and in the preview."""

import pytest

from lucid.brain import Brain
from lucid.git.project import Project
from lucid.harnesses.registry import adapter_named
from tests.other_agents import write_files

CAP_AS_TEXT = '{agents: {defaults: {bootstrapMaxChars: "500"}}}'
CASES = [
    ("claude-code", "shop/.claude/settings.json", '{"env": {},}', "is not valid JSON"),
    ("claude-code", ".claude/settings.json", "// mine\n{}", "is not valid JSON"),
    ("gemini", "shop/.gemini/settings.json", "```json\n{}\n```", "is not valid JSON"),
    ("codex", ".codex/config.toml", 'project_doc_max_bytes = "100"', "is not a whole number"),
    ("openclaw", ".openclaw/openclaw.json", "{agents: ", "is not valid JSON"),
    ("openclaw", ".openclaw/openclaw.json", CAP_AS_TEXT, "is not a number"),
]


@pytest.mark.parametrize(("agent", "path", "text", "cause"), CASES)
def test_the_cause_is_named(own_machine, agent, path, text, cause):
    files = {"shop/AGENTS.md": "- Use tabs\n", ".openclaw/workspace/MEMORY.md": "- Likes tea\n"}
    write_files(own_machine, {**files, path: text})
    folder = own_machine / (".openclaw/workspace" if agent == "openclaw" else "shop")
    (finding,) = adapter_named(agent).check_project(Project(folder))
    assert f"{own_machine / path} {cause}" in finding.message and not finding.harms
    assert finding.message in Brain.open(folder).context.prompt(agent).notes


def test_gemini_names_its_skills_as_not_shown(own_machine):
    write_files(own_machine, {"shop/GEMINI.md": "- Use tabs\n"})
    notes = Brain.open(own_machine / "shop").context.prompt("gemini").notes
    assert any("Not shown: Gemini CLI's list of skills" in note for note in notes)
