"""Gemini CLI, Cursor and Copilot: what each loads in a project, and what never reaches it."""

import json

import pytest

from lucid.brain import Brain
from lucid.git.project import Project
from lucid.harnesses.registry import adapter_named
from tests.other_agents import write_files


@pytest.fixture
def project(tmp_path):
    return lambda files: Project(write_files(tmp_path / "shop", files))


def loads(agent, project):
    files = adapter_named(agent).context_files(project)
    return {file.path.relative_to(project.top).as_posix(): file.when for file in files}


def findings(agent, project):
    found = list(adapter_named(agent).check_project(project))
    assert all(finding.fix for finding in found)
    return [(f.file.relative_to(project.top).as_posix(), f.line, f.harms) for f in found]


@pytest.mark.parametrize("agent", ["cursor", "copilot", "gemini", "hermes", "openclaw"])
def test_an_agent_that_is_not_in_use_claims_no_file(project, agent):
    shop = project({"AGENTS.md": "- Use tabs\n", "MEMORY.md": "- Ships on Mondays\n"})
    assert (loads(agent, shop), findings(agent, shop)) == ({}, [])


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_cursor_rules_front_matter_says_when_it_loads(project, start, newline):
    headers = {
        "always.mdc": "description:\nglobs:\nalwaysApply: true",
        "globs.mdc": "globs: *.ts,*.tsx\nalwaysApply: false",
        "deep/asked.mdc": "description: How to release",
        "manual.mdc": "description:\nglobs:\nalwaysApply: false",
        "plain.md": "alwaysApply: true",
    }
    files = {f".cursor/rules/{name}": f"---\n{h}\n---\nThe rule\n" for name, h in headers.items()}
    files |= {".cursor/rules/bare.mdc": "A rule\n", ".cursor/rules/README.md": "About\n"}
    shop = project({name: start + text.replace("\n", newline) for name, text in files.items()})
    assert {name.rpartition("/")[2]: when for name, when in loads("cursor", shop).items()} == {
        "always.mdc": "always",
        **dict.fromkeys(["globs.mdc", "asked.mdc", "manual.mdc"], "on demand"),
        **dict.fromkeys(["plain.md", "bare.mdc"], "never"),
    }
    assert findings("cursor", shop) == [
        (".cursor/rules/bare.mdc", 1, False),
        (".cursor/rules/plain.md", 1, False),
    ]


def test_copilot_applies_a_file_only_by_its_name_and_its_patterns(project):
    shop = project(
        {
            ".github/copilot-instructions.md": "Main\n",
            ".github/instructions/all.instructions.md": '---\napplyTo: "**"\n---\nAll\n',
            ".github/instructions/a/py.instructions.md": "---\napplyTo: **/*.py\n---\nPython\n",
            ".github/instructions/none.instructions.md": "---\ndescription: x\n---\nNone\n",
            ".github/instructions/style.md": '---\napplyTo: "**"\n---\nStyle\n',
            "AGENTS.md": "Shared\n",
        }
    )
    names = [name.rpartition("/")[2] for name, *_ in findings("copilot", shop)]
    assert names == ["none.instructions.md", "style.md"]
    assert loads("copilot", shop)[".github/instructions/a/py.instructions.md"] == "on demand"
    prompt = Brain.open(shop.top).preview("copilot")
    assert prompt.text == "Main\n\nAll\n\nShared"
    assert "not compared" in prompt.notes[-1]


def test_gemini_reports_the_imports_that_load_nothing_and_no_other_at_sign(project):
    lines = ["@./a.md", "Ask @ada about @types/node, me@b.md or `@gone.md`", "@gone.md"]
    lines += ["See @a.md.", "@../outside.md", "@~/mine.md", "```", "@./code.md", "```"]
    shop = project({"GEMINI.md": "\n".join(lines), "a.md": "A\n", "../outside.md": "Secret"})
    assert findings("gemini", shop) == [("GEMINI.md", line, True) for line in (3, 4, 5, 6)]
    assert loads("gemini", shop) == {"GEMINI.md": "always", "a.md": "always"}
    text = Brain.open(shop.top).preview("gemini").text
    assert "<!-- Imported from: ./a.md -->\nA\n" in text and "Secret" not in text


def test_a_projects_settings_add_names_for_gemini_but_none_outside_it(project):
    settings = json.dumps({"context": {"fileName": ["AGENTS.md", "../private.md"]}})
    files = {
        ".gemini/settings.json": f"// ours\n{settings}",
        "AGENTS.md": "A",
        "../private.md": "P",
    }
    assert loads("gemini", project(files)) == {"AGENTS.md": "always"}


def test_imports_that_multiply_come_to_an_end(project):
    files = {f"{n}.md": f"@./{n + 1}.md " * 40 for n in range(5)} | {"5.md": "End"}
    assert "4.md" in loads("gemini", project({"GEMINI.md": "@./0.md", **files}))


def test_gemini_finds_skills_but_not_in_categories(project):
    skill = "---\nname: glaze\ndescription: Mixes glazes\n---\n"
    names = {".agents/skills/a": skill, ".gemini/skills/b": "Bare", ".gemini/skills/c/d": skill}
    shop = project({f"{name}/SKILL.md": text for name, text in names.items()})
    assert loads("gemini", shop) == {
        ".agents/skills/a/SKILL.md": "on demand",
        ".gemini/skills/b/SKILL.md": "never",
    }
