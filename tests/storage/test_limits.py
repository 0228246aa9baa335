"""The limits hold for files that other programs wrote."""

from tests.hermes_homes import hermes_home
from tests.support import lucid, write_skill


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
