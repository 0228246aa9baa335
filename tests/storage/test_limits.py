"""The limits hold for files that other programs wrote."""

from lucid.model import MAX_FACT_CHARS
from tests.hermes_homes import hermes_home
from tests.support import lucid, texts, write_skill, write_store


def test_folders_nested_too_deeply_are_named_and_the_rest_works(tmp_path):
    brain = hermes_home(tmp_path / "home", MEMORY=["Likes tea"])
    write_skill(brain.root, "c/" * 60 + "deep")
    write_skill(brain.root, "plain")
    assert "50 nested folders" in lucid(brain.root, "check").stdout
    assert "Likes tea" in brain.preview("hermes").text
    assert brain.exchange.export_skills(tmp_path / "out").items == ["plain"]


def test_settings_nested_too_deeply_are_named(make_brain):
    root = make_brain().root
    (root / "lucid.toml").write_text(f"a = {'[' * 5000}{']' * 5000}")
    done = lucid(root, "list")
    assert done.returncode == 1 and "lucid.toml has a value that is too deep" in done.stderr


def test_a_fact_that_is_too_long_is_named_and_kept_but_not_served(make_brain):
    brain = make_brain()
    facts = ["Likes tea", "Log " * MAX_FACT_CHARS + "end"]
    write_store(brain.root, "MEMORY", facts)
    done = lucid(brain.root, "prompt")
    assert "Likes tea" in done.stdout and "Log" not in done.stdout
    assert "over the limit of 100,000" in done.stderr
    assert texts(brain) == facts and len(brain.exchange.export_facts().items) == 2
