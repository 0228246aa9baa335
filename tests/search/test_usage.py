import json
import subprocess
import sys

import pytest

from lucid.search import usage
from lucid.search.usage import SkillUsage, Usage


def write_hermes_usage(root, text):
    (root / "skills").mkdir()
    (root / "skills/.usage.json").write_text(text)


def test_reading_leaves_nothing_behind(tmp_path):
    tracker = Usage(tmp_path)
    tracker.forget(["a"])
    assert (tracker.skills(), tracker.referenced(), tracker.tracked_since()) == ({}, {}, None)
    assert not list(tmp_path.iterdir())


def test_a_fact_keeps_its_last_day_until_it_is_forgotten(tmp_path):
    tracker = Usage(tmp_path)
    tracker.record("2027-01-01", facts=["a", "b", "c"])
    tracker.record("2027-01-05", facts=["b"])
    tracker.forget(["c"])
    assert tracker.referenced() == {"a": "2027-01-01", "b": "2027-01-05"}
    assert tracker.tracked_since() == "2027-01-01"


def test_hermes_counts_and_our_own_add_up(tmp_path):
    record = {"use_count": 3, "pinned": True, "created_at": "2026-05-01T10:00:00+00:00"}
    write_hermes_usage(tmp_path, json.dumps({"deploy": record}))
    Usage(tmp_path).record("2027-01-02", skills=["deploy"])
    assert Usage(tmp_path).skills() == {"deploy": SkillUsage(4, "2027-01-02", True, "2026-05-01")}


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", '{"a": 3}', '{"a": {"use_count": "many", "last_used_at": 7}}']
)
def test_a_broken_hermes_file_reads_as_no_use(tmp_path, text):
    write_hermes_usage(tmp_path, text)
    assert Usage(tmp_path).skills().get("a", SkillUsage()) == SkillUsage()


def test_the_longest_unused_facts_drop_out(tmp_path, monkeypatch):
    monkeypatch.setattr(usage, "MAX_TRACKED", 2)
    Usage(tmp_path).record("2027-01-01", facts=["a", "b"])
    Usage(tmp_path).record("2027-01-02", facts=["a", "c"])
    assert set(Usage(tmp_path).referenced()) == {"a", "c"}


def test_a_brain_that_cannot_be_written_goes_without(tmp_path):
    (tmp_path / "lucid.toml").touch()
    (tmp_path / ".lucid").write_text("in the way")
    Usage(tmp_path).record("2027-01-02", facts=["a"])
    assert Usage(tmp_path).referenced() == {}


def test_processes_lose_none_of_each_others_counts(tmp_path):
    script = (
        "import pathlib, sys; from lucid.search.usage import Usage\n"
        "for _ in range(20): Usage(pathlib.Path(sys.argv[1])).record('2027-01-02', skills=['s'])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert Usage(tmp_path).skills()["s"].uses == 80
