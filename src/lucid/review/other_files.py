"""Looks for text that left a store in the skills and the other documents around the brain."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lucid.model import MAX_SKILL_BYTES, digest
from lucid.review.dream_cache import code_version
from lucid.storage.folder import signature
from lucid.workspace.loader import Workspace

_MOST_FOLDERS, _MOST_FILES = 1500, 150
# A copy that is only kept for the record is no new home for a fact.
_NO_HOME = re.compile(
    r"(?i)^(?:node_modules|venv|__pycache__|sessions|logs?|cache|cron|checkpoints|snapshots?)$"
    r"|backup|\.bak|^\.(?!claude$|github$|agents$|cursor$)"
)
_SAID = 0.8  # the share of a clause's words with which a passage of a file says it


def said_in_files(workspace: Workspace, clauses: Sequence[str]) -> set[str]:
    """Return the clauses that one of the latest Markdown files, other than a store, says."""
    files = _latest_documents(workspace)
    key = code_version() + digest(repr((clauses, [(p, signature(s)) for p, s in files])))

    def find() -> list[int]:
        from lucid.text.passages import rough_words
        from lucid.text.rewrites import compare

        found = set()
        wanted = [(clause, rough_words(clause)) for clause in clauses]
        for line in (line for path, _ in files for line in _paragraphs(Path(path))):
            has = rough_words(line)
            for at, (clause, needed) in enumerate(wanted):
                is_enough = needed and len(needed & has) >= _SAID * len(needed)
                if is_enough and at not in found and not compare([clause], [line]).lost:
                    found.add(at)
        return sorted(found)

    return {clauses[at] for at in workspace.local.memo("lost-elsewhere", key, find)}


def _paragraphs(path: Path) -> list[str]:
    with suppress(OSError):
        text = path.read_text("utf-8-sig", "replace")
        return re.split(r"\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))", text)
    return []


def _latest_documents(workspace: Workspace) -> list[tuple[str, os.stat_result]]:
    stores = {
        os.path.realpath(workspace.folder.locate(path))
        for store in workspace.load().stores.values()
        for path in store.files
    }
    top = workspace.home.resolve()
    beside = sorted({os.path.join(os.path.dirname(path), "skills") for path in stores})
    found = [
        (path, status)
        for path, status in _documents([str(top / "skills"), str(top), *beside])
        if path not in stores and status.st_size <= MAX_SKILL_BYTES
    ]
    return sorted(found, key=lambda file: (-file[1].st_mtime, file[0]))[:_MOST_FILES]


def _documents(tops: Sequence[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the Markdown files below the folders, nearest first, and none of another checkout."""
    waiting = deque(tops)
    met: set[str] = set()
    while waiting and len(met) < _MOST_FOLDERS:
        folder = waiting.popleft()
        if folder in met:
            continue
        met.add(folder)
        with suppress(OSError):
            entries = list(os.scandir(folder))
            if folder not in tops and any(
                entry.name in (".git", "lucid.toml") for entry in entries
            ):
                continue
            for entry in (entry for entry in entries if not _NO_HOME.search(entry.name)):
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif entry.name.endswith((".md", ".mdc")) and entry.is_file(follow_symlinks=False):
                    yield entry.path, entry.stat()
