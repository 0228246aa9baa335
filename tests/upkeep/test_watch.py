import os
import signal
import subprocess
from datetime import datetime

import pytest

from lucid.upkeep import nightly
from tests.support import LUCID, git, lucid, texts, write_store

ROTTEN = ["The bins go out on Monday", "The bins go out on Monday", "Hourly job 17 finished"]


@pytest.fixture
def rotten(make_brain):
    def make(settings=""):
        brain = make_brain(settings=settings, MEMORY=ROTTEN)
        brain.add("The permit is valid", expires="2026-01-01")
        brain.add("Hourly job logs are never deleted", kind="constraint")
        return brain

    return make


def test_it_commits_outside_edits_dreams_and_stops_on_sigterm(make_brain):
    brain = make_brain(MEMORY=["one"])
    command = [*LUCID, "--brain", brain.root, "watch", "--settle", "0.1", "--idle", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watch:
        try:
            next(line for line in watch.stderr if "Dreamt" in line)
            assert "locked" in lucid(brain.root, "watch").stderr
            write_store(brain.root, "MEMORY", ["one", "two"])
            next(line for line in watch.stderr if "Outside: add 1" in line)
        finally:
            watch.send_signal(signal.SIGTERM)
        assert "Stopped" in watch.stderr.read()
    assert (watch.returncode, brain.status().uncommitted) == (0, ())


def test_by_default_it_applies_nothing_and_leaves_a_report_for_the_app(rotten):
    brain = rotten()
    head = brain.workspace.head()
    assert lucid(brain.root, "watch", "--once").returncode == 0
    assert brain.workspace.head() == head
    assert nightly.take_unseen_report(brain.workspace.local).found["merge"] == 1
    assert nightly.take_unseen_report(brain.workspace.local) is None


def test_it_applies_only_what_the_settings_allow_and_that_can_be_undone(rotten):
    brain = rotten('[dreaming]\nauto = ["duplicates", "expired"]\nauto_archive = ["^Hourly job"]')
    before = texts(brain)
    lucid(brain.root, "watch", "--once")
    assert texts(brain) == [ROTTEN[0], "Hourly job logs are never deleted"]
    assert texts(brain, "ARCHIVE") == [ROTTEN[2], "The permit is valid"]
    brain.history.undo(), brain.history.undo()
    assert texts(brain) == before


def test_a_dream_is_due_once_the_hour_has_passed_however_long_ago(make_brain):
    local = make_brain().workspace.local
    local.write("last-dream.json", b'["2027-01-02T03:00:05", {}, false]')
    moments = ("2027-01-02T23:00", "2027-01-03T02:59", "2027-01-03T03:00", "2027-02-01T01:00")
    due = [nightly.is_due(local, 3, datetime.fromisoformat(moment)) for moment in moments]
    assert due == [False, False, True, True]


def test_it_syncs_only_if_told_to(make_brain, tmp_path):
    brain = make_brain(MEMORY=["one"])
    git(tmp_path, "init", "-q", "--bare", "hub")
    git(brain.root, "remote", "add", "origin", tmp_path / "hub")
    lucid(brain.root, "watch", "--once")
    assert git(tmp_path / "hub", "branch") == ""
    assert lucid(brain.root, "watch", "--once", "--sync", "5").returncode == 0
    assert git(tmp_path / "hub", "rev-parse", "main").strip() == brain.workspace.head()
    brain.eraser.forget(brain.facts[0].id)
    assert "lucid sync --yes" in lucid(brain.root, "watch", "--once", "--sync", "5").stderr


def test_sigterm_does_not_wait_for_a_silent_remote(make_brain, tmp_path):
    brain, asked = make_brain(MEMORY=["one"]), tmp_path / "asked"
    os.mkfifo(asked)
    git(brain.root, "remote", "add", "origin", tmp_path)
    git(brain.root, "config", "remote.origin.uploadpack", f"echo > '{asked}'; sleep 600; :")
    command = [*LUCID, "--brain", brain.root, "watch", "--settle", "0", "--sync", "5"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watch:
        asked.read_text()
        watch.send_signal(signal.SIGTERM)
        said = watch.stderr.read()
    assert "Stopped" in said and "no answer" not in said


def test_it_does_not_archive_a_fact_into_the_sight_of_another_harness(rotten):
    bot = '[harnesses.bot]\nreads = ["USER", "ARCHIVE"]\nstore = "USER"'
    brain = rotten(f'[dreaming]\nauto_archive = ["^Hourly job"]\n{bot}')
    assert lucid(brain.root, "watch", "--once").returncode == 0
    assert texts(brain, "ARCHIVE") == []
