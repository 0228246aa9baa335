"""The records that Hermes's curator keeps of archived skills. They are not in the brain's git."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from lucid.harnesses.hermes.home_folder import USAGE_FILE
from lucid.model import LucidError
from lucid.storage.disk import decode, read_if_there, stage
from lucid.storage.locks import locked

_BUNDLED = "skills/.bundled_manifest"  # a line of NAME:HASH for each skill that Hermes ships
_SUPPRESSED = "skills/.curator_suppressed"  # the bundled skills that an update must not put back


def record_archiving(root: Path, archived: Mapping[str, bool]) -> None:
    """Record, by name, which skills have gone into the archive and which have come out.

    Raise LucidError or OSError if the records cannot be read or written.
    """
    with locked(root / f"{USAGE_FILE}.lock"):
        _update_suppressed(root, archived)
        _update_usage(root, archived)


def _update_usage(root: Path, archived: Mapping[str, bool]) -> None:
    now = datetime.now(UTC).isoformat()
    try:
        records = dict(json.loads(_text(root, USAGE_FILE).strip() or "{}"))
        for name, is_archived in archived.items():
            record = records.setdefault(name, {"created_at": now})
            record["state"] = "archived" if is_archived else "active"
            record["archived_at"] = now if is_archived else None
    except (ValueError, TypeError, RecursionError):
        raise LucidError(f"{USAGE_FILE} is not a JSON object with a record per skill") from None
    _write(root, USAGE_FILE, json.dumps(records, indent=2, sort_keys=True))


def _update_suppressed(root: Path, archived: Mapping[str, bool]) -> None:
    bundled = {line.partition(":")[0].strip() for line in _text(root, _BUNDLED).splitlines()}
    before = {line.strip() for line in _text(root, _SUPPRESSED).splitlines()} - {""}
    after = (before - set(archived)) | {name for name in bundled if archived.get(name)}
    if after != before:
        _write(root, _SUPPRESSED, "".join(f"{name}\n" for name in sorted(after)))


def _text(root: Path, path: str) -> str:
    return decode(read_if_there(root / path) or b"", path)


def _write(root: Path, path: str, text: str) -> None:
    target = (root / path).resolve()
    stage(target, text.encode()).replace(target)
