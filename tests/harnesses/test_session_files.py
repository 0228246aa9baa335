"""What Claude Code and Codex load in a project, what never arrives, and what the hook adds.

`test_real_previews.py` holds the same load logic to the real programs.
"""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.git.project import Project
from lucid.harnesses.claude_code import markdown
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.harnesses.registry import adapter_named
from lucid.servers.hook import answer
from tests.other_agents import SAVED, topic, write_files
from tests.support import LUCID, git
from tests.tui.person import at_the_workbench

SKILL = "---\nname: glaze\ndescription: Mixes a glaze\n---\nThe steps.\n"
WAITS = "---\npaths: src/**\n---\n- Validate input\n"


@pytest.fixture
def shop(own_machine):
    (folder := own_machine / "shop").mkdir()
    git(folder, "init", "-q")
    return folder


def listed(agent, folder):
    files = adapter_named(agent).context_files(Project(folder))
    return [(f.path.relative_to(Path.home()).as_posix(), f.scope, f.when) for f in files]


def findings(agent, folder):
    found = list(adapter_named(agent).check_project(Project(folder)))
    assert all(finding.fix for finding in found)
    return [(f.code, f.file.relative_to(folder).as_posix(), f.line, f.harms) for f in found]


def lines(count, word="Shelf"):
    return "".join(f"- {word} {n:04} {'x' * 86}\n" for n in range(count))  # of 100 bytes each


def test_claude_codes_files_have_their_scope_and_their_time(shop, own_machine):
    own = {
        ".claude/CLAUDE.md": "@~/mine.md",
        "mine.md": "a",
        ".claude/skills/glaze/SKILL.md": SKILL,
    }
    write_files(own_machine, own | {"diary.md": "Not for any project to ask for"})
    write_files(memory_folder(shop), {"MEMORY.md": "- A note"})
    files = {"CLAUDE.md": "@docs/a.md @~/diary.md @package.json", ".claude/rules/src.md": WAITS}
    others = ("docs/a.md", "package.json", "AGENTS.md", "CLAUDE.local.md", "src/CLAUDE.md")
    write_files(shop, files | dict.fromkeys(others, "a"))
    assert listed("claude-code", shop) == [
        (".claude/CLAUDE.md", "user", "always"),
        ("mine.md", "user", "always"),
        ("shop/CLAUDE.md", "project", "always"),
        ("shop/docs/a.md", "project", "always"),
        ("shop/.claude/rules/src.md", "project", "on demand"),
        ("shop/CLAUDE.local.md", "local", "always"),
        ("shop/AGENTS.md", "project", "never"),
        ("shop/src/CLAUDE.md", "project", "on demand"),
        (memory_folder(shop).relative_to(own_machine).as_posix(), "agent", "always"),
        (".claude/skills/glaze/SKILL.md", "user", "on demand"),
    ]


def test_codexs_files_are_those_from_the_root_to_the_session(shop, own_machine):
    write_files(own_machine, {".codex/AGENTS.md": "a", ".codex/memories/memory_summary.md": "a"})
    names = ("AGENTS.md", "a/AGENTS.md", "a/AGENTS.override.md", "b/AGENTS.md")
    write_files(shop, dict.fromkeys(names, "a"))
    assert listed("codex", shop / "a") == [
        (".codex/AGENTS.md", "user", "always"),
        ("shop/AGENTS.md", "project", "always"),
        ("shop/a/AGENTS.override.md", "project", "always"),
        ("shop/a/AGENTS.md", "project", "never"),
        ("shop/b/AGENTS.md", "project", "on demand"),
        (".codex/memories/memory_summary.md", "agent", "never"),
    ]


def test_only_a_trusted_project_moves_the_memory_folder(shop, own_machine):
    write_files(shop, {".claude/settings.json": '{"autoMemoryDirectory": "~/diary"}'})
    write_files(own_machine, {"diary/MEMORY.md": "- Private"})
    assert listed("claude-code", shop) == []
    trust = {"projects": {str(shop): {"hasTrustDialogAccepted": True}}}
    write_files(own_machine, {".claude.json": json.dumps(trust)})
    assert listed("claude-code", shop) == [("diary", "agent", "always")]


@pytest.mark.parametrize(
    "content", ["", "[1]", '{"claudeMdExcludes": [1, "[z-a]"], "env": 2', "\0"]
)
def test_odd_settings_change_nothing(shop, own_machine, content):
    odd = {".claude/settings.json": content + "}", ".claude.json": content}
    write_files(own_machine, odd | {".codex/config.toml": content})
    write_files(shop, {"AGENTS.md": "- Use tabs\n\n@~/.claude.json"})
    for agent in ("claude-code", "codex"):
        assert listed(agent, shop) == [("shop/AGENTS.md", "project", "always")]


def test_circles_of_imports_and_of_links_end(shop):
    write_files(shop, {"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md", ".claude/rules/r.md": "r"})
    write_files(shop, {".agents/skills/glaze/SKILL.md": SKILL})
    for link in (".claude/rules/again", ".agents/skills/again"):
        (shop / link).symlink_to(".")
    assert [len(listed(agent, shop)) for agent in ("claude-code", "codex")] == [3, 1]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"@a.#\\ \n\r\t`*->[]\x0c", "<!--", "-->", "---\n", "@a.md"])))
def test_an_import_is_on_the_line_that_is_reported(pieces):
    content = "".join(pieces)
    numbered = content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for found in markdown.imports_in(content):
        assert 1 <= found.line <= len(numbered)
        assert "<!--" in content or f"@{found.written}" in numbered[found.line - 1]
    assert len(markdown.loaded_text(content)) <= len(content)


def test_words_after_an_at_sign_that_mean_no_document_are_not_reported(shop):
    prose = (
        "Install @types/node and @acme/ui-kit. Mail ana@example.com, or ask @ana.\n"
        "@Component\n@app.route\n@tailwind/forms\n\nUse @/lib/utils, @src and @acme/kit/README.md\n"
        "`@gone.md` <!-- @gone.md --> @docs/<name>.md @logo.png\n\n"
        "@~/.claude/my-own.md\n@CLAUDE.local.md\n@build/notes.md\n"
    )
    write_files(shop, {"CLAUDE.md": prose, ".gitignore": "build/", "src/a": "", "logo.png": ""})
    assert findings("claude-code", shop) == []


@pytest.mark.parametrize("saved", [way for way in SAVED if way != "blank lines around"])
def test_an_import_that_loads_nothing_is_reported_at_its_line(shop, saved):
    text = (
        "---\na: b\n---\n@gone.md\n\nSee @gone-too.md,\nand @a.md's list.\n@docs/b.md\n@../docs/\n"
    )
    files = {".claude/CLAUDE.md": text, ".claude/a.md": "a", "docs/b.md": "b"}
    write_files(shop, files, saved)
    harms = [(line, harms) for _, _, line, harms in findings("claude-code", shop)]
    assert harms == [(4, True), (6, False), (7, False), (8, True), (9, True)]
    mended = [f.new_line for f in adapter_named("claude-code").check_project(Project(shop))]
    assert mended == [None, None, "and @a.md 's list.", "@../docs/b.md", None]


def test_an_import_that_is_refused_is_reported(shop, own_machine):
    hops = {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)}
    write_files(shop, hops | {"CLAUDE.md": "@1.md\n@a.mdc\n@~/team.md", "a.mdc": "a"})
    write_files(own_machine, {"team.md": "a"})
    places = [("import", "4.md", 1), ("import", "CLAUDE.md", 2), ("import", "CLAUDE.md", 3)]
    assert findings("claude-code", shop) == [(*place, False) for place in places]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"CLAUDE.md": "# Shop\n\nRead [this](AGENTS.md).\n"}, ("CLAUDE.md", 3)),
        ({"CLAUDE.local.md": "- My port is 9000\n"}, ("CLAUDE.local.md", 1)),
        ({"CLAUDE.md": "@AGENTS.md", "src/AGENTS.md": "- Use spaces"}, ("src/AGENTS.md", 1)),
        ({"CLAUDE.md": "@AGENTS.md", "templates/AGENTS.md": "- Use spaces"}, None),
        ({"CLAUDE.md": "# Shop\n\n- Use tabs\n"}, None),
        ({}, None),
    ],
)
def test_an_agents_md_that_claude_code_never_gets_is_reported(shop, files, place):
    write_files(shop, {"AGENTS.md": "- Use tabs\n"} | files)
    assert findings("claude-code", shop) == ([("shadowed", *place, False)] if place else [])


def test_the_cut_in_the_memorys_index_is_at_its_line_in_the_file(shop):
    write_files(memory_folder(shop), {"MEMORY.md": "---\na: b\n---\n<!-- c -->\n" + lines(203)})
    (finding,) = adapter_named("claude-code").check_project(Project(shop))
    assert (finding.code, finding.line) == ("cut", 205) and "last 3 lines" in finding.message


def test_skills_that_do_not_load_are_reported(shop):
    broken = SKILL.replace("a glaze", "a\n  glaze: today")
    skills = {"glaze": SKILL, "kiln/fire": SKILL, "broken": broken, "archive/old": "No header"}
    for folder in (".claude", ".agents"):
        write_files(shop, {f"{folder}/skills/{name}/SKILL.md": t for name, t in skills.items()})
    assert findings("claude-code", shop) == [
        ("skill-not-loaded", ".claude/skills/broken/SKILL.md", 1, True),
        ("skill-not-loaded", ".claude/skills/kiln/fire/SKILL.md", 1, False),
    ]
    assert findings("codex", shop) == [
        ("skill-not-loaded", ".agents/skills/broken/SKILL.md", 1, True)
    ]


def test_skills_past_the_budget_are_reported_once(shop):
    long = SKILL.replace("a glaze", "a glaze " * 150)
    write_files(shop, {f".claude/skills/s{n:02}/SKILL.md": long for n in range(22)})
    assert findings("claude-code", shop) == [("cut", ".claude/skills/s19/SKILL.md", 1, False)]


def test_codexs_cap_is_shared_along_each_chain_and_not_between_siblings(shop, own_machine):
    sizes = {".": 300, "a": 20, "b": 20, "b/c": 20, "b/c/d": 1}
    write_files(shop, {f"{folder}/AGENTS.md": lines(size) for folder, size in sizes.items()})
    write_files(own_machine, {".codex/AGENTS.md": lines(300)})
    assert findings("codex", shop) == [("cut", "b/c/AGENTS.md", 8, True)]
    write_files(shop, {".codex/config.toml": "project_doc_max_bytes = 65536"})
    assert findings("codex", shop) == [("cut", "b/c/AGENTS.md", 8, False)]
    trust = f'[projects."{shop}"]\ntrust_level = "trusted"'
    write_files(own_machine, {".codex/config.toml": trust})
    assert findings("codex", shop) == []


def test_an_override_that_drops_the_rules_is_reported(shop):
    write_files(shop, {"AGENTS.md": "- Use tabs", "AGENTS.override.md": "- Use bun"})
    assert findings("codex", shop) == [("shadowed", "AGENTS.override.md", 1, False)]
    write_files(shop, {"AGENTS.override.md": "- Use tabs\n- Use bun"})
    assert findings("codex", shop) == []


def test_a_preview_of_a_revision_has_the_stores_as_they_were(shop):
    files = {
        "CLAUDE.md": "@AGENTS.md\n",
        "AGENTS.md": "- Use tabs\n",
        ".claude/rules/a.md": "- Lint",
    }
    brain = Brain.open(write_files(shop, files))
    brain.add("Prices are in euros", "AGENTS.md")
    before = brain.snapshot(brain.history.log()[0].rev)
    write_files(shop, {"AGENTS.md": "- Use spaces\n"})
    (shop / ".claude/rules/a.md").unlink()
    for agent in ("claude-code", "codex"):
        then, now = (brain.preview(agent, snapshot=s).text for s in (before, None))
        assert "Use tabs" in then and "Use spaces" in now and "Use spaces" not in then
        assert ("Lint" in then, "Lint" in now) == (agent == "claude-code", False)


def test_the_command_names_each_file_and_what_is_not_sent(shop, own_machine):
    write_files(own_machine, {".claude/settings.json": '{"enabledPlugins": {"kiln@shelf": true}}'})
    password = "- The NAS password: k3Jx9QvB7nTz2LpW\n"
    write_files(shop, {"CLAUDE.md": "@a.txt", "a.txt": password, "src/CLAUDE.md": "- Nested"})
    done = subprocess.run([*LUCID, "prompt"], cwd=shop, capture_output=True, text=True)
    assert "The NAS password" in done.stdout and "k3Jx9" not in done.stdout
    said = [" ".join(line.split()) for line in done.stderr.splitlines()]
    assert any(line.startswith("loaded a.txt project") and "tokens" in line for line in said)
    assert "on demand src/CLAUDE.md project when a file in src/ is read" in said
    assert "Not shown: what the plugin kiln@shelf adds." in said


async def test_the_view_shows_files_by_name_and_what_never_arrives(shop):
    write_files(shop, {"CLAUDE.md": "- Use tabs\n", ".claude/skills/kiln/fire/SKILL.md": SKILL})
    async with at_the_workbench(Brain.open(shop), (100, 30)) as person:
        await person.press("5")
        await person.sees("Never arrives")
        await person.press("down")
        assert "only skills/NAME/SKILL.md is looked for" in person.screen
        await person.press("down")
        assert "project · about" in person.screen and "- Use tabs" in person.screen


def told(brain, folder):
    event = {"hook_event_name": "SessionStart", "cwd": str(folder)}
    return json.dumps(answer(json.dumps(event).encode(), str(brain.root), None, False).fields)


def approving(shop):
    return json.dumps({"projects": {str(shop): {"hasClaudeMdExternalIncludesApproved": True}}})


@pytest.mark.parametrize(
    ("store", "files", "is_sent"),
    [
        ("House.md", {"shop/CLAUDE.md": "@~/House.md"}, True),
        ("House.md", {"shop/CLAUDE.md": "@~/House.md", ".claude.json": approving}, False),
        ("House.md", {".claude/CLAUDE.md": "**@~/House.md#keys**."}, False),
        ("House.md", {".claude/CLAUDE.md": "~~~\n@~/House.md\n~~~"}, True),
        ("House.md", {".claude/CLAUDE.md": "@a.md", ".claude/a.md": "@../House.md"}, False),
        ("shop/AGENTS.md", {}, False),
        ("shop/CLAUDE.md", {".claude/settings.json": '{"claudeMdExcludes": ["**/shop/*"]}'}, True),
        ("shop/.claude/rules/keys.md", {}, False),
    ],
)
def test_the_hook_holds_back_only_what_claude_code_loads(
    make_brain, shop, own_machine, store, files, is_sent
):
    files = {name: text(shop) if callable(text) else text for name, text in files.items()}
    write_files(own_machine, files | {store: "- The key is under the mat\n"})
    table = f'stores.HOUSE = {{path = "{own_machine / store}", format = "markdown"}}'
    assert ("under the mat" in told(make_brain(settings=table), shop)) == is_sent


def test_the_hook_sends_the_memories_that_claude_code_does_not_get(shop, own_machine):
    topics = {f"{n}.md": topic(n, "project", f"The {n} is blue") for n in ("kiln", "wheel")}
    folder = write_files(memory_folder(shop), topics | {"MEMORY.md": "- [Kiln](kiln.md) — hue\n"})
    brain = Brain.init(folder)
    assert "kiln is blue" not in told(brain, shop) and "wheel is blue" in told(brain, shop)
    write_files(own_machine, {".claude/settings.json": '{"autoMemoryEnabled": false}'})
    assert "kiln is blue" in told(brain, shop)


def test_an_import_with_other_capitals_is_given_the_files_own(tmp_path):
    shop = write_files(tmp_path, {"CLAUDE.md": "@Docs/style.md\n", "docs/STYLE.md": "- Tabs\n"})
    if (shop / "Docs").exists():
        pytest.skip("this file system ignores case")
    (finding,) = adapter_named("claude-code").check_project(Project(shop))
    assert finding.fix == "Write @docs/STYLE.md instead."
    assert finding.new_line == "@docs/STYLE.md"
