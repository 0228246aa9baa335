"""Seeded homes, odd ones above all, given to Lucid and to the real Hermes."""

import random
import shutil

import pytest
import yaml

from lucid.brain import Brain
from lucid.model import LucidError
from tests.hermes_homes import hermes_home, in_each_home
from tests.support import lucid, store_path, write_skill

# The store's own call ignores the two switches; the agent applies them like this.
BLOCKS = """
from hermes_cli.config import load_config
switches, store = load_config()["memory"], load_on_disk_store()
wanted = {"memory": switches["memory_enabled"], "user": switches["user_profile_enabled"]}
blocks = [store.format_for_system_prompt(name) for name, on in wanted.items() if on]
result = "\\n\\n".join(filter(None, blocks))
"""
INDEX = """
from agent.prompt_builder import build_skills_system_prompt
text = build_skills_system_prompt()
result = text[text.find("<available_skills>") : text.rfind("</available_skills>") + 19]
"""
TEXTS = [
    *("Prefers tea", "Prefers tea", "用户喜欢简短的回答", "Clause § 4 applies", "🙂 " * 40),
    *("Two\nlines", "Old\rMac", "a\u2028b\x0c", "\xa0padded\x85", "", " ", "§", "x" * 1400),
    *("<<<<<<< HEAD", "Keys are under ~/.ssh", "Family 👨\u200d👩", "[BLOCKED: by hand]"),
]
GAPS = ["\n§\n"] * 6 + ["\r\n§\r\n", "\n\n§\n\n", "\n§ \n", "\n §\n", "\n§\n§\n", "\r§\r", "\n"]
LIMITS = [0, -5, 1, 40, 1375, 2200, 100_000, "300"]


def odd_store(rng):
    body = "".join(rng.choice(TEXTS) + rng.choice(GAPS) for _ in range(rng.randrange(6)))
    start, end = rng.choice(["", "", "", "§\n", "\n"]), rng.choice(["", "\n", "\n§", "\n§\n"])
    return (start + body + rng.choice(TEXTS) + end).encode()


def write_odd_home(root, rng):
    (root / "memories").mkdir(parents=True)
    (root / "lucid.toml").write_text("hermes = true\n")
    for store in ("MEMORY", "USER"):
        if rng.random() < 0.9:
            store_path(root, store).write_bytes(odd_store(rng))
    memory = {
        "memory_char_limit": rng.choice(LIMITS),
        "user_char_limit": rng.choice(LIMITS),
        "memory_enabled": rng.choice([True, False, None, "no"]),
        "user_profile_enabled": rng.choice([True, False, 0]),
    }
    if rng.random() < 0.9:
        kept = {key: value for key, value in memory.items() if rng.random() < 0.5}
        (root / "config.yaml").write_text(yaml.safe_dump({"memory": kept or None}))
    return root


def test_the_two_blocks_are_the_real_ones_byte_for_byte(hermes_python, tmp_path, monkeypatch):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    homes = [write_odd_home(tmp_path / str(seed), random.Random(seed)) for seed in range(40)]
    ours = [Brain.open(home).prompt("hermes") for home in homes]
    assert ours == in_each_home(hermes_python, tmp_path, homes, BLOCKS)
    assert sum("[BLOCKED: MEMORY.md" in text for text in ours) > 3
    assert "" in ours


def test_the_command_prints_the_persona_the_skills_and_the_blocks(hermes_python, tmp_path):
    home = hermes_home(tmp_path / "home", MEMORY=["Uses zsh", "用户"], USER=["Is Ada"]).root
    write_skill(home, "ops/deploy")
    (home / "SOUL.md").write_text("Be calm.\n")
    (index,) = in_each_home(hermes_python, tmp_path, [home], INDEX)
    (blocks,) = in_each_home(hermes_python, tmp_path, [home], BLOCKS)
    for python in ("off", hermes_python):
        done = lucid(home, "prompt", "--harness", "hermes", env={"LUCID_HERMES_PYTHON": python})
        assert done.stdout == f"Be calm.\n\n{index}\n\n{blocks}"
        assert ("not installed" in done.stderr) == (python == "off")


def test_a_byte_order_mark_blocks_the_first_entry(hermes_python, tmp_path, monkeypatch):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    brain = hermes_home(tmp_path / "home", MEMORY=["\ufeffUses zsh", "Likes tea"])
    built = brain.preview("hermes")
    assert [built.text] == in_each_home(hermes_python, tmp_path, [brain.root], BLOCKS)
    assert [omission.subject.text for omission in built.left_out] == ["Uses zsh"]


def test_lucids_own_settings_do_not_change_what_hermes_reads(tmp_path):
    brain = hermes_home(tmp_path, MEMORY=["Uses zsh"], USER=["Is Ada"])
    before = brain.prompt("hermes")
    (tmp_path / "lucid.toml").write_text(
        'hermes = true\n[harnesses.hermes]\nreads = ["USER"]\nbudget = 5\ntopics = ["x"]\n'
    )
    assert brain.prompt("hermes") == before


def test_a_bad_byte_is_named_even_in_a_store_that_is_switched_off(tmp_path):
    brain = hermes_home(tmp_path, "memory: {memory_enabled: false}\n", USER=["Is Ada"])
    store_path(tmp_path).write_bytes(b"caf\xe9")
    with pytest.raises(LucidError, match=r"MEMORY\.md is not valid UTF-8"):
        brain.prompt("hermes")


NAMES = ["", "", "name: shared\n", "name: 1.10\n", "name: no\n", "name:\n", "name: 数据\n"]
DESCRIPTIONS = [
    *("", "description: Short\n", f"description: {'a' * 60}\n", f"description: {'é' * 61}\n"),
    *("description: Use when: a colon breaks it\n", "description: |\n  Two\n  lines\n"),
    *("description: \"'quoted'\"\n", "description: [a, b]\n", "description: 2027-13-45\n"),
]
EXTRAS = [
    *[""] * 6,
    *("platforms: [macos]\n", "platforms: Linux\n", "platforms: [windows]\n"),
    *("environments: [kanban]\n", "environments: [moon]\n", "environments: s6\n"),
    "metadata:\n  hermes:\n    requires_toolsets: [web]\n",
]
PLACES = [
    *("solo", "ops/deploy", "ops/backup", "ops/deep/er/still", "Ops/Zed", "web/deploy", "ops"),
    *(".archive/old", ".hub/x", ".hidden/one", "ops/deploy/references/inner", "web/scripts"),
    *("ops/deploy/nested", "web/node_modules/dep", "写作/草稿", "ops-b/one", ""),
]


def odd_header(rng):
    fields = rng.choice(NAMES) + rng.choice(DESCRIPTIONS) + rng.choice(EXTRAS)
    shape = rng.choice(["---\n{}---\nBody\n"] * 6 + ["{}", "\n---\n{}---\n", "---\n{}---"])
    data = rng.choice(["", "", "", "\ufeff"]) + shape.format(fields)
    newline, ending = rng.choice(["\n", "\n", "\r\n"]), rng.choice([b""] * 9 + [b"\xff"])
    return data.replace("\n", newline).encode() + ending


def write_odd_skills(root, rng):
    for folder, count in (("skills", rng.randrange(12)), ("shared", 3)):
        for place in rng.sample(PLACES[: -1 if folder == "shared" else None], count):
            for name in ["SKILL.md"] + ["../DESCRIPTION.md"] * (bool(place) and rng.random() < 0.3):
                (root / folder / place).mkdir(parents=True, exist_ok=True)
                (root / folder / place / name).write_bytes(odd_header(rng))
    if (root / "skills").is_dir() and rng.random() < 0.3:
        (root / "skills" / "linked").symlink_to(root / "shared")
    skills = {
        "disabled": rng.choice([None, "deploy", ["shared", " solo "]]),
        "external_dirs": rng.choice([None, "shared", ["missing", str(root / "shared"), "skills"]]),
    }
    toolsets = rng.choice([["hermes-cli"], ["kanban"]])
    (root / "config.yaml").write_text(yaml.safe_dump({"skills": skills, "toolsets": toolsets}))
    (root / "lucid.toml").write_text("hermes = true\n")
    return root


def index_of(brain, snapshot=None):
    sections = brain.preview("hermes", None, snapshot).sections
    return "".join(section.text for section in sections if section.name == "Skills index")


def test_the_skills_index_is_the_real_one(hermes_python, tmp_path):
    homes = [write_odd_skills(tmp_path / str(seed), random.Random(seed)) for seed in range(80)]
    ours = [index_of(Brain.open(home)) for home in homes]
    fresh = "import agent.skill_utils as utils; utils._ENV_DETECT_CACHE.clear()\n"
    assert ours == in_each_home(hermes_python, tmp_path, homes, fresh + INDEX)
    assert sum("é" * 57 + "..." in text for text in ours) > 3


def test_the_view_names_skipped_skills_and_the_parts_that_it_does_not_show(tmp_path):
    write_skill(tmp_path, "ops/deploy", "d" * 61)
    write_skill(tmp_path, "ops/paused")
    built = hermes_home(tmp_path, "skills: {disabled: [paused]}\n", USER=["Is Ada"]).preview(
        "hermes"
    )
    assert [(o.subject.name, o.why) for o in built.left_out] == [
        ("paused", "it is disabled in Hermes")
    ]
    assert "deploy" in built.text and "paused" not in built.text
    notes = " ".join(built.notes)
    assert all(part in notes for part in ("own guidance", "cuts 1 skill", "not installed"))


def test_a_past_commit_has_its_own_index(tmp_path):
    write_skill(tmp_path, "ops/deploy")
    write_skill(tmp_path, "ops/deploy/references/inner")
    write_skill(tmp_path, ".archive/old")
    brain = hermes_home(tmp_path)
    then = index_of(brain)
    shutil.rmtree(tmp_path / "skills" / "ops")
    assert (index_of(brain), index_of(brain, brain.snapshot("HEAD"))) == ("", then)
    assert "deploy" in then


def test_a_loop_of_links_is_walked_once(tmp_path):
    write_skill(tmp_path, "ops/deploy")
    brain = hermes_home(tmp_path)
    for name in ("one", "two"):
        (tmp_path / "skills" / "ops" / name).symlink_to(tmp_path / "skills")
    assert index_of(brain).count("deploy") == 1
