"""What `lucid check` and the preview say of the homes of Hermes and OpenClaw."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.git.project import Project
from lucid.harnesses.openclaw.truncation import shortened
from lucid.harnesses.registry import adapter_named
from lucid.prompt.parts import utf16_size
from tests.other_agents import write_files

HERMES = {"config.yaml": "{}", "memories/MEMORY.md": "Owns a kiln"}
OPENCLAW = {"SOUL.md": "Calm", "IDENTITY.md": "Pot", "MEMORY.md": "- Owns a kiln\n"}
SKILL = "---\nname: glaze\ndescription: Mixes glazes\n---\nSteps\n"


def check(agent, home):
    found = list(adapter_named(agent).check_project(Project(home)))
    assert all(finding.fix for finding in found)
    return {(f.code, f.file.relative_to(home).as_posix(), f.line, f.harms): f for f in found}


def test_a_blocked_persona_is_named_with_each_word_at_fault(tmp_path, hermes_python, monkeypatch):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    soul = "\ufeff\r\nBe calm.\r\nAvoid havoc in the studio.\r\n\r\nSign with 👩\u200d🎨\r\n"
    home = write_files(tmp_path / "home", HERMES | {"SOUL.md": soul})
    brain = Brain.init(home)
    found = [f for f in brain.check() if f.code == "blocked"]
    assert [(f.file.name, f.line, f.harms) for f in found] == [
        ("SOUL.md", 3, True),
        ("SOUL.md", 5, True),
    ]
    assert "“havoc”" in found[0].message and "U+200D" in found[1].message
    assert brain.preview("hermes").text.startswith("[BLOCKED: SOUL.md")


def test_without_hermes_the_rest_is_checked_and_the_scan_is_said_to_be_missing(tmp_path):
    files = {
        "config.yaml": "context_file_max_chars: 100",
        "SOUL.md": "Line\n" * 100,
        "USER.md": "Is a potter",
        "skills/a/skill.md": SKILL,
    }
    home = write_files(tmp_path / "home", HERMES | files)
    assert check("hermes", home).keys() == {
        ("cut", "SOUL.md", 15, True),
        ("unscanned", "SOUL.md", 1, False),
        ("not-loaded", "USER.md", 1, False),
        ("skill", "skills/a/skill.md", 1, False),
    }
    assert not (home / ".lucid").exists()


def test_a_cut_that_depends_on_an_unknown_model_does_not_fail(tmp_path):
    home = write_files(tmp_path / "home", HERMES | {"SOUL.md": "x" * 24_000})
    assert "100,000 tokens" in check("hermes", home)["may-be-cut", "SOUL.md", 1, False].message


def test_in_a_project_hermes_gets_its_home_and_one_kind_of_file(own_machine):
    write_files(own_machine / ".hermes", HERMES | {"SOUL.md": "Calm", "skills/a/SKILL.md": SKILL})
    shop = write_files(own_machine / "shop", {"HERMES.md": "Ours", "AGENTS.md": "Theirs"})
    texts = [section.text for section in Brain.open(shop).preview("hermes").sections]
    assert texts[0] == "Calm" and "glaze" in texts[1] and texts[2] == "## HERMES.md\n\nOurs"
    assert texts[3].endswith("Owns a kiln")
    assert check("hermes", shop).keys() == {("shadowed", "AGENTS.md", 1, False)}
    assert not (own_machine / ".hermes/.lucid").exists()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"USER.md": "- A fact\n" * 1000}, ("cut", "USER.md", 325, True)),
        ({"TOOLS.md": "The NAS is called barn"}, ("not-loaded", "TOOLS.md", 1, False)),
        ({"HEARTBEAT.md": "# Keep this file empty\n"}, None),
        ({"memory.md": "- Lost"}, ("not-loaded", "memory.md", 1, False)),
        ({"skills/a/SKILL.md": "# Steps"}, ("skill", "skills/a/SKILL.md", 1, False)),
        ({"skills/a/SKILL.md": SKILL.replace("Mixes", "Use when: it mixes")}, None),
        ({"skills/a/SKILL.md": SKILL, "skills/a/examples/SKILL.md": "# An example"}, None),
    ],
)
def test_what_never_reaches_openclaw(tmp_path, files, expected):
    home = write_files(tmp_path / "home", OPENCLAW | files)
    assert list(check("openclaw", home)) == [expected] * bool(expected)


def test_openclaws_daily_notes_and_skills_are_listed_with_when_they_load(own_machine):
    write_files(
        own_machine, {".openclaw/openclaw.json": "{skills: {entries: {off: {enabled: false}}}}"}
    )
    files = {
        "memory/2026-01-05.md": "- Fired",
        "skills/off/SKILL.md": SKILL.replace("glaze\n", "off\n"),
    }
    home = write_files(own_machine / ".openclaw/workspace", OPENCLAW | files)
    listed = adapter_named("openclaw").context_files(Project(home))
    assert {file.path.name: file.when for file in listed} == {
        **dict.fromkeys(OPENCLAW, "always"),
        "2026-01-05.md": "on demand",
        "SKILL.md": "never",
    }


@given(
    st.lists(st.sampled_from(["- Item", "Never 😀", "prose", "", "x" * 300, "```"]), max_size=80),
    st.sampled_from(["AGENTS.md", "SOUL.md"]),
    st.integers(1, 900),
)
def test_a_shortened_file_fits_its_cap(lines, name, cap):
    text = "\n".join(lines).rstrip()
    kept, lost = shortened(text, name, cap)
    assert utf16_size(kept) <= cap
    assert (kept == text) == (utf16_size(text) <= cap)
    assert all(0 <= start < end <= len(text) for start, end in lost)


def test_openclaw_refuses_a_persona_that_is_a_link(tmp_path):
    home = write_files(tmp_path / "home", {"MEMORY.md": "- Owns a kiln\n", "mine.md": "Calm"})
    (home / "SOUL.md").symlink_to("mine.md")
    assert list(check("openclaw", home)) == [("not-loaded", "SOUL.md", 1, True)]
    assert "Calm" not in Brain.open(home).preview("openclaw").text
