import json
import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.hermes.config_edits import switch_edit
from lucid.model import LucidError
from lucid.services.skill_table import in_order, unused
from lucid.upkeep.skill_report import as_markdown
from tests.support import git, write_skill, write_store

CONFIG = "# mine\nmodel: small  # cheap\nskills:\n  external_dirs: [../shared]\n"


@pytest.fixture
def home(tmp_path):
    root = tmp_path / "home"
    write_store(root, "MEMORY", ["The kettle is blue"])
    (root / "config.yaml").write_text(CONFIG)
    for place in ("ops/back-up", "ops/rotate-logs", "art/draw-maps", "art/pick-fonts", "nightly"):
        write_skill(root, place)
    write_skill(tmp_path / "outer", "file-taxes")
    (tmp_path / "outer/skills").rename(tmp_path / "shared")
    usage = {
        "back-up": {"use_count": 7, "last_used_at": "2026-12-30T10:00:00", "created_by": "agent"},
        "pick-fonts": {"pinned": True},
    }
    (root / "skills/.usage.json").write_text(json.dumps(usage))
    (root / "skills/.bundled_manifest").write_text("draw-maps:ab12\n")
    (root / "skills/.hub").mkdir()
    (root / "skills/.hub/lock.json").write_text('{"installed": {"rotate-logs": {}}}')
    (root / "cron").mkdir()
    (root / "cron/jobs.json").write_text('{"jobs": [{"skills": ["nightly"]}]}')
    return Brain.open(root)


def by_name(brain):
    return {row.skill.name: row for row in brain.skill_table()}


def test_the_table_has_each_skills_use_origin_and_state_from_the_agents_records(home):
    rows = by_name(home)
    assert {name: (row.uses, row.origin, row.state) for name, row in rows.items()} == {
        "back-up": (7, "agent-made", "active"),
        "rotate-logs": (0, "installed", "active"),
        "draw-maps": (0, "stock", "active"),
        "pick-fonts": (0, "local", "pinned"),
        "nightly": (0, "local", "scheduled"),
        "file-taxes": (0, "external", "active"),
    }
    assert rows["back-up"].last_used == "2026-12-30"
    idle = unused(list(rows.values()))
    assert {row.skill.name for row in idle} == {"rotate-logs", "draw-maps", "file-taxes"}
    assert len(unused(list(rows.values()), below=8)) == len(idle) + 1
    assert in_order(rows.values(), "uses")[-1].skill.name == "back-up"


def test_with_no_record_of_any_use_nothing_is_called_unused(home):
    (home.root / "skills/.usage.json").unlink()
    assert unused(home.skill_table()) == []


def test_the_real_hermes_lists_less_by_what_the_table_says(home, hermes_python):
    def index():
        code = "from agent.prompt_builder import build_skills_system_prompt as b; print(b())"
        environment = {"HERMES_HOME": str(home.root), "HOME": str(home.root.parent)}
        return subprocess.check_output([hermes_python, "-c", code], env=environment, text=True)

    before, rows = index(), by_name(home)
    home.shelf.disable(rows["draw-maps"].skill, rows["rotate-logs"].skill)
    after = index()
    assert "draw-maps" in before and "draw-maps" not in after
    assert (
        len(before) - len(after) == rows["draw-maps"].index_chars + rows["rotate-logs"].index_chars
    )


def test_several_are_disabled_with_one_undo_that_restores_the_settings(home):
    config = home.root / "config.yaml"
    outcome = home.shelf.disable(*map(home.shelf.find, ("draw-maps", "file-taxes")))
    assert "The skills index goes from" in outcome.notes[0]
    assert yaml.safe_load(config.read_text())["skills"]["disabled"] == ["draw-maps", "file-taxes"]
    assert by_name(home)["file-taxes"].index_chars == 0
    assert "model: small" not in git(home.root, "log", "-p", "--all")
    home.history.undo()
    assert config.read_text() == CONFIG
    home.history.redo()
    assert by_name(home)["draw-maps"].state == "disabled"


def test_enabling_what_the_person_disabled_by_hand_can_be_undone(home):
    config = home.root / "config.yaml"
    for _ in range(2):
        config.write_text("skills:\n  disabled: [draw-maps]\n")
        assert home.shelf.enable(home.shelf.find("draw-maps")).rev
        assert by_name(home)["draw-maps"].enabled
    home.history.undo()
    assert not by_name(home)["draw-maps"].enabled


def test_settings_that_cannot_be_edited_refuse_the_change(home):
    home.start()
    (home.root / "config.yaml").write_text("base: &b {disabled: [x]}\nskills: *b\n")
    head = home.workspace.head()
    with pytest.raises(LucidError, match="by hand"):
        home.shelf.disable(home.shelf.find("draw-maps"))
    assert home.workspace.head() == head


def test_several_are_archived_with_one_undo_but_none_from_another_folder(home):
    chosen = [home.shelf.find(name) for name in ("draw-maps", "back-up", "file-taxes")]
    with pytest.raises(LucidError, match="disable it instead"):
        home.shelf.archive(*chosen)
    home.shelf.archive(*chosen[:2])
    assert {skill.name for skill in home.skills if skill.archived} == {"draw-maps", "back-up"}
    home.history.undo()
    assert not any(skill.archived for skill in home.skills)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "model: small",
        "skills:\r\n  disabled:\r\n  - old  # why\r\nmodel: small\r\n",
        "skills:\n    disabled: []\n    other: 1\n",
        "skills: {disabled: ['old']}\n",
        "skills:\n  disabled:\n    - old",
    ],
)
@settings(max_examples=15)
@given(
    names=st.sets(st.from_regex(r"[a-z0-9é][a-z:#'\"é ,\]-]{0,5}[a-z]", fullmatch=True), max_size=3)
)
def test_disabling_and_enabling_leaves_the_settings_byte_for_byte(tmp_path, text, names):
    config = tmp_path / "config.yaml"
    config.write_bytes(text.encode())
    names -= {"old"}
    switches = [SkillSwitch(name, tmp_path / "x/SKILL.md", False) for name in sorted(names)]
    switch_edit(tmp_path, switches).apply()
    listed = (yaml.safe_load(config.read_text()) or {}).get("skills", {}).get("disabled", [])
    assert set(listed) - {"old"} == names
    switch_edit(tmp_path, [switch._replace(enabled=True) for switch in switches]).apply()
    assert config.read_bytes() == text.encode()


def test_in_a_brain_of_lucids_own_a_disabled_skill_leaves_the_prompt(make_brain):
    brain = make_brain()
    write_skill(brain.root, "draw-maps")
    brain.shelf.disable(brain.shelf.find("draw-maps"))
    assert "draw-maps" not in brain.prompt() and not by_name(brain)["draw-maps"].enabled
    brain.history.undo()
    assert "draw-maps" in brain.prompt()


def test_a_projects_skills_are_disabled_in_each_agents_own_settings(tmp_path, own_machine):
    top = tmp_path / "shop"
    write_skill(top / ".claude", "pack-boxes")
    write_skill(top / ".agents", "print-labels")
    (top / "AGENTS.md").write_text("- Use tabs\n")
    git(top, "init", "-q")
    (own_machine / ".codex").mkdir()
    (own_machine / ".codex/config.toml").write_text('model = "small"\n')
    counts = {"pack-boxes": {"usageCount": 4, "lastUsedAt": 1_798_200_000_000}}
    (own_machine / ".claude.json").write_text(json.dumps({"skillUsage": counts}))
    brain = Brain.open(top)
    assert by_name(brain)["pack-boxes"].uses == 4
    brain.shelf.disable(*brain.skills)
    assert {row.state for row in Brain.open(top).skill_table()} == {"disabled"}
    brain.history.undo()
    assert not (top / ".claude/settings.local.json").exists()
    assert (own_machine / ".codex/config.toml").read_text() == 'model = "small"\n'


def test_enabling_the_last_skill_keeps_a_settings_file_that_is_a_link(tmp_path, own_machine):
    top, target = tmp_path / "shop", tmp_path / "dotfiles.json"
    write_skill(top / ".claude", "pack-boxes")
    (top / "CLAUDE.md").write_text("- Use tabs\n")
    git(top, "init", "-q")
    target.write_text("{}\n")
    link = top / ".claude/settings.local.json"
    link.symlink_to(target)
    brain = Brain.open(top)
    brain.shelf.disable(*brain.skills)
    assert json.loads(target.read_text()) == {"skillOverrides": {"pack-boxes": "off"}}
    brain.history.undo()
    assert link.is_symlink() and json.loads(target.read_text()) == {}


def test_an_openclaw_skill_is_disabled_in_settings_that_keep_their_comments(own_machine):
    root, config = own_machine / ".openclaw/workspace", own_machine / ".openclaw/openclaw.json"
    write_skill(root, "draw-maps")
    (root / "MEMORY.md").write_text("- The kettle is blue\n")
    config.write_text(written := "{\n  // mine\n  gateway: {port: 1},\n}\n")
    brain = Brain.open(root)
    brain.shelf.disable(brain.shelf.find("draw-maps"))
    assert by_name(brain)["draw-maps"].state == "disabled"
    brain.history.undo()
    assert config.read_text() == written


def test_the_catalogue_has_cross_references_and_dead_links_as_plain_text(home):
    body = "First use rotate-logs. It runs nightly. Read [the steps](references/steps.md)."
    write_skill(home.root, "ops/back-up", description="Copy <b>all</b> files", body=body)
    entries = {entry.row.skill.name: entry for entry in home.skill_catalogue()}
    assert entries["back-up"].refers_to == ["rotate-logs"]
    assert entries["rotate-logs"].referred_by == ["back-up"]
    assert [link.name for link in entries["back-up"].dead_links] == ["references/steps.md"]
    page = as_markdown(list(entries.values()))
    assert "Used 7 times, last on 2026-12-30" in page and "<b>" not in page
