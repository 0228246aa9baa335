"""Transcripts are only read, and their index is private, masked, current and erasable."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from lucid import Brain
from lucid.conversations.service import Conversations, SkillUse
from lucid.harnesses import transcripts
from lucid.storage.user import state_folder
from tests.conversations import transcripts as made
from tests.conversations.transcripts import claude, hermes, memory, said, typed
from tests.other_agents import write_files
from tests.support import lucid

ADDRESS = "The studio's spare key is with Zoë at\n14 Quay Street."
TOKEN = "ghp_" + "k3Jx9QvB7nTz2LpW5sYd8RfG4hMc6AeU1iOb"


def found(brain, text):
    return [message.text for message in brain.search_conversations(text).messages]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def indexed():
    return b"".join(contents(state_folder() / "conversations").values())


def test_a_database_is_left_as_it_was_whether_closed_in_use_or_backed_up(home, tmp_path):
    brain = home(MEMORY=["Likes tea."])
    hermes(brain.root, "one", 1, said("Closed"))
    before = contents(brain.root)
    assert found(brain, "closed") == ["Closed"]
    assert contents(brain.root) == before

    with closing(made.open_state(brain.root)) as agent:
        made.add_session(agent, "two", 2, said("In the log"))
        agent.execute("INSERT INTO messages VALUES (99, 'two', 'user', 'In the air', 0, 0, 0)")
        before = contents(brain.root)
        searched = lucid(brain.root, "search", "--conversations", "in the", "--json")
        assert [message["text"] for message in json.loads(searched.stdout)] == ["In the log"]
        assert contents(brain.root) == before
        backup = tmp_path / "backup"
        shutil.copytree(brain.root, backup, ignore=shutil.ignore_patterns("*-shm"))
    before = contents(backup)
    assert found(Brain.open(backup), "in the") == ["In the log"]
    assert contents(backup) == before


def test_the_index_is_private_and_masked_and_tells_two_credentials_apart(home):
    brain = home(MEMORY=[f"Token: {TOKEN}"], USER=[f"Token: {TOKEN[:-1]}X"])
    writes = (memory("add", f"Token: {TOKEN}", target=target) for target in ("memory", "user"))
    hermes(brain.root, "one", 1, said(f"Keep {TOKEN} \x1b[2J"), *writes)

    assert [brain.why(fact.id).said for fact in brain.facts] == ["Keep •••••••• \x1b[2J", None]
    assert "\x1b" not in lucid(brain.root, "why", brain.facts[0].id, "--conversation").stdout
    assert found(brain, "token") == ["+ Token: ••••••••"]
    assert TOKEN[4:].encode() not in indexed()
    folder = state_folder() / "conversations"
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_what_cannot_be_read_is_named_and_the_rest_is_searched(home, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_RECORD_BYTES", 500)
    brain = home(MEMORY=["Likes tea."])
    sessions = brain.root / "sessions"
    made.write_lines(sessions / "huge.jsonl", said("x" * 2000) + said("Kiln \ud83d one"))
    made.write_lines(sessions / "unknown.jsonl", [{"speaker": "me"}, [1]])
    (sessions / "session_cut.json").write_text('{"messages": [')
    (sessions / "open.jsonl").write_text('{"role": "user", "content": "Kiln two"}\n{"role": "us')
    os.mkfifo(sessions / "pipe.jsonl")
    with closing(made.open_state(brain.root, "DELETE")) as agent:
        made.add_session(agent, "one", 1, said("Kiln three"))
        agent.execute("BEGIN EXCLUSIVE")
        result = brain.search_conversations("kiln")

    assert sorted(message.text for message in result.messages) == ["Kiln ? one", "Kiln two"]
    names = ("session_cut.json: it is damaged", "state.db: another", "huge.jsonl", "unknown.jsonl")
    assert all(name in note for name, note in zip(names, result.skipped, strict=True))
    assert "Kiln three" in found(brain, "kiln")
    (brain.root / "state.db").write_bytes(b"no database" * 99)
    assert "state.db: it is damaged" in " ".join(brain.search_conversations("kiln").skipped)


def test_openclaws_cold_storage_and_a_rollout_of_no_project_are_named(project, own_machine):
    root = write_files(own_machine / ".openclaw/workspace", {"MEMORY.md": "- Tea", "SOUL.md": "x"})
    made.openclaw(root, "one", 1, said("Kiln"))
    with closing(sqlite3.connect(next(root.parent.rglob("*.sqlite")))) as db:
        db.execute("CREATE TABLE session_transcript_cold_archives AS SELECT 'old' AS session_id")
    result = Brain.open(root).search_conversations("kiln")
    assert len(result.messages) == 1 and "cold storage" in result.skipped[0]

    made.write_lines(own_machine / ".codex/sessions/rollout-old.jsonl", [{"id": "old"}])
    write_files(project, {"AGENTS.md": "- Tea"})
    assert "rollout-old.jsonl" in Brain.open(project).search_conversations("kiln").skipped[0]


def test_only_the_last_turn_is_read_again_and_what_is_deleted_goes(project, monkeypatch):
    (project / "CLAUDE.md").write_text("- Likes tea.\n")
    brain, write = Brain.open(project), made.rewrote(project / "CLAUDE.md", "", "- Likes tea.")
    path = claude(project, "one", 1, *(typed(f"Turn {at}") for at in range(9)), write[:1])
    assert brain.why(brain.facts[0].id).said is None
    masked = []
    monkeypatch.setattr("lucid.conversations.index.mask", lambda text: masked.append(text) or text)

    claude(project, "one", 2, write[1:], typed("Turn 9"))

    assert brain.why(brain.facts[0].id).said == "Turn 8"
    assert list(filter(None, masked)) == ["Turn 8", "Turn 9"]
    assert len(found(brain, "turn")) == 10
    path.write_text(path.read_text().replace("Turn 3", "Blanked out"))
    assert found(brain, "turn 3") == []
    path.unlink()
    assert found(brain, "turn") == []


def test_a_deleted_session_leaves_the_index_and_a_damaged_index_is_built_anew(home):
    brain = home(MEMORY=["Likes tea."])
    hermes(brain.root, "one", 1, said("Kiln one"))
    hermes(brain.root, "two", 2, said("Kiln two"))
    assert found(brain, "kiln") == ["Kiln two", "Kiln one"]
    with closing(made.open_state(brain.root)) as db, db:
        db.execute("DELETE FROM messages WHERE session_id = 'two'")
    assert found(brain, "kiln") == ["Kiln one"]
    next(state_folder().glob("conversations/*.sqlite")).write_bytes(b"rubbish" * 999)
    assert found(brain, "kiln") == ["Kiln one"]


@pytest.mark.parametrize(
    ("words", "number"), [("ПЕЧЬ", 1), ("窑炉", 1), ("100%", 1), ("a_b", 0), ("' OR 1 --", 0)]
)
def test_a_search_takes_any_script_and_no_syntax(home, words, number):
    brain = home(MEMORY=["Likes tea."])
    hermes(brain.root, "one", 1, said("Печь, 我的窑炉很热, 100% axb"), said("Вещь 1000"))
    assert len(found(brain, words)) == number


def test_a_search_says_that_it_has_left_some_out(home):
    brain = home(MEMORY=["Likes tea."])
    hermes(brain.root, "one", 1, *(said(f"Kiln {at}") for at in range(3)))
    done = lucid(brain.root, "search", "--conversations", "kiln", "--limit", "2")
    assert "Kiln 2" in done.stdout and "Kiln 0" not in done.stdout and "are more" in done.stderr


def test_forgetting_clears_the_index_for_good_and_names_the_transcripts(home):
    brain = Brain.init(home(MEMORY=[ADDRESS, "Likes tea."]).root)
    hermes(brain.root, "taught", 1, said(f"Note: {ADDRESS}"), memory("add", ADDRESS))
    hermes(brain.root, "other", 2, said("Tea"), memory("add", "Likes tea."))
    read = said("Read it") + made.called("read_file", {}, {"content": ADDRESS})
    made.write_lines(brain.root / "sessions/read.jsonl", read)
    made.write_lines(brain.root / "sessions/clean.jsonl", said("Hello"))
    assert len(found(brain, "quay")) == 2

    notes = [n for n in brain.eraser.forget(brain.facts[0].id).notes if "still holds" in n]

    assert [note.rpartition("/")[2] for note in notes] == ["read.jsonl", "state.db (in taught)"]
    assert b"Quay" not in indexed()
    hermes(brain.root, "later", 3, said(" ".join(ADDRESS.upper().split()), "assistant"))
    assert found(brain, "erased") == ["[erased]", "+ [erased]", "Note: [erased]"]
    assert b"quay" not in indexed().lower()
    assert brain.why(brain.facts[0].id).session == "other"


def test_a_skills_uses_are_counted_once_however_often_they_are_copied(project):
    (project / "CLAUDE.md").write_text("- Likes tea.\n")
    use = made.used("Skill", {"skill": "glaze"})
    command = typed("<command-name>/glaze</command-name>")
    body = typed("Base directory for this skill: x", isMeta=True)
    claude(project, "one", 1, use, made.used("Skill", {"skill": "gone"}, is_error=True))
    claude(project, "two", 2, command, body, typed("<command-name>/clear</command-name>"))
    claude(project, "resumed", 3, use)
    conversations = Conversations(Brain.open(project).workspace)
    conversations.update()
    assert conversations.skill_uses() == {"glaze": SkillUse(2, "2026-12-02")}
