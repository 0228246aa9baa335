"""OpenClaw's scheduled jobs, which it keeps beside its settings and not in the workspace."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from lucid.harnesses.transcripts import Database


def scheduled_jobs(state: Path) -> str:
    """Return the text of the jobs under OpenClaw's own folder, or nothing if they are unknown."""
    texts = []
    with suppress(OSError):  # where versions before 2026.6 keep them
        texts.append((state / "cron" / "jobs.json").read_text("utf-8", "replace"))
    with suppress(OSError, sqlite3.Error):
        statement = "SELECT job_id, name, job_json FROM cron_jobs ORDER BY job_id"
        rows = Database(state / "state" / "openclaw.sqlite").query(statement)
        texts.append(repr([tuple(row) for row in rows]))
    return "".join(texts)
