from lucid.brain import Brain
from lucid.cli import start
from lucid.storage.user import remember_brain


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
