"""Writes invented transcripts in each agent's own format."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from lucid.harnesses.claude_code.home_folder import folder_name
from lucid.harnesses.transcripts import zstd

_calls = count(1)
SAVED = {"success": True, "message": "Entry added."}


def noon(day):
    """Return the seconds of noon on a day of December 2026."""
    return datetime(2026, 12, day, 12).timestamp()


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def said(text, role="user"):
    return [{"role": role, "content": text}]


def called(tool, arguments, result):
    call = f"call_{next(_calls)}"
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call, "function": function}]},
        {"role": "tool", "tool_call_id": call, "content": json.dumps(result)},
    ]


def memory(action, content=None, old=None, target="memory", result=SAVED):
    arguments = {"action": action, "target": target, "content": content, "old_text": old}
    return called("memory", arguments, result)


def open_state(home, journal="WAL"):
    db = sqlite3.connect(home / "state.db")
    db.executescript(f"""
        PRAGMA journal_mode = {journal}; PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS sessions (id PRIMARY KEY, source, started_at);
        CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id,
            role, content, tool_call_id, tool_calls, timestamp);
        CREATE INDEX IF NOT EXISTS by_session ON messages (session_id, timestamp);""")
    return db


def add_session(db, session, day, *turns, source="telegram"):
    with db:
        db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", [session, source, noon(day)])
        for at, m in enumerate(message for turn in turns for message in turn):
            calls = json.dumps(m["tool_calls"]) if "tool_calls" in m else None
            row = [session, m["role"], m["content"], m.get("tool_call_id"), calls, noon(day) + at]
            db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)


def hermes(home, session, day, *turns, source="telegram"):
    with closing(open_state(home)) as db:
        add_session(db, session, day, *turns, source=source)


def typed(text, **fields):
    return [{"type": "user", "message": {"content": text}, **fields}]


def used(tool, arguments, result=None, is_error=False):
    call = f"toolu_01A{next(_calls)}"
    use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": call, "content": "Done", "is_error": is_error}
    return [
        {"type": "assistant", "message": {"content": [use]}},
        {"type": "user", "message": {"content": [answer]}, "toolUseResult": result},
    ]


def rewrote(file, before, after, **options):
    result = {"type": "update" if before else "create", "originalFile": before}
    return used("Write", {"file_path": str(file), "content": after}, result, **options)


def claude(folder, session, day, *turns):
    records = (record for turn in turns for record in turn)
    stamped = (
        {"cwd": str(folder), "entrypoint": "cli", "timestamp": iso(noon(day) + at), **record}
        for at, record in enumerate(records)
    )
    path = Path.home() / ".claude/projects" / folder_name(folder) / f"{session}.jsonl"
    return write_lines(path, stamped)


def codex(folder, session, day, words, patch, output="Success. Updated the following files:"):
    texts = [f"# AGENTS.md instructions for {folder}", words, "<turn_aborted>x</turn_aborted>"]
    items = [{"type": "message", "role": "user", "content": [{"text": text}]} for text in texts]
    items.append(
        {"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": patch}
    )
    items.append({"type": "custom_tool_call_output", "call_id": "1", "output": output})
    about = {"id": session, "cwd": str(folder), "source": "cli"}
    records = [("session_meta", about), *(("response_item", item) for item in items)]
    stamped = ({"timestamp": iso(noon(day)), "type": t, "payload": item} for t, item in records)
    return write_lines(Path.home() / f".codex/sessions/2026/12/rollout-{session}.jsonl", stamped)


def tool(name, text="Done", details=None, **arguments):
    call = f"call_{next(_calls)}"
    block = {"type": "toolCall", "id": call, "name": name, "arguments": arguments}
    return [
        {"role": "assistant", "content": [block]},
        {"role": "toolResult", "toolCallId": call, "content": text, "details": details},
    ]


def openclaw(workspace, session, day, *turns):
    """Every second row is compressed."""
    path = workspace.parent / "agents/main/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    events = [{"type": "session", "cwd": str(workspace)}]
    events += [{"type": "message", "message": message} for turn in turns for message in turn]
    with closing(sqlite3.connect(path)) as db, db:
        columns = "session_id, seq, event_json, event_zstd, created_at"
        db.execute(f"CREATE TABLE IF NOT EXISTS transcript_events ({columns})")
        for at, text in enumerate(map(json.dumps, events)):
            forms = (text, None) if at % 2 else (None, zstd().compress(text.encode()))
            row = [session, at, *forms, (noon(day) + at) * 1000]
            db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row)
