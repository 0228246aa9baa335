from click.testing import CliRunner

from lucid.brain import Brain
from lucid.cli import start
from lucid.cli.main import lucid
from lucid.storage.user import remember_brain
from tests.support import git


def test_after_the_demo_the_workbench_offers_brains_unless_the_demo_is_named(monkeypatch, tmp_path):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(start, "has_terminal", lambda: True)
    monkeypatch.setattr("lucid.tui.app.run", lambda brain, _: opened.append(brain and brain.root))
    remember_brain(demo := Brain.demo().root)
    start.open_workbench(None)
    start.open_workbench(str(demo))
    remember_brain(own := Brain.init(tmp_path / "own").root)
    start.open_workbench(None)
    assert opened == [None, demo, own]


def test_the_prompt_of_a_project_names_every_other_harness_that_it_takes(tmp_path):
    (tmp_path / "AGENTS.md").write_text("- Wedge the clay\n")
    git(tmp_path, "init")
    done = CliRunner().invoke(lucid, ["--brain", str(tmp_path), "prompt"])
    named = done.stderr.rpartition("--harness shows: ")[2].strip().split(", ")
    assert "hermes" in named
    assert len(named) == len(Brain.open(tmp_path).settings.harnesses) - 1
