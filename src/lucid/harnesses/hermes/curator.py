"""The records that Hermes keeps of where skills came from and which are archived, outside git."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lucid.harnesses.hermes.home_folder import USAGE_FILE
from lucid.model import LucidError
from lucid.storage.disk import decode, read_if_there, write_atomically
from lucid.storage.locks import locked

_BUNDLED = "skills/.bundled_manifest"  # a line of NAME:HASH for each skill that Hermes ships
_SUPPRESSED = "skills/.curator_suppressed"  # the bundled skills that an update must not put back
_HUB = "skills/.hub/lock.json"  # the skills that were installed


def skill_origins(root: Path, usage: Mapping[str, Any]) -> dict[str, str]:
    """Return the origin of each skill, by name, that a record which can be read tells of."""
    origins = {
        name: "agent-made"
        for name, record in usage.items()
        if isinstance(record, dict)
        and (record.get("created_by") == "agent" or record.get("agent_created") is True)
    }
    with suppress(LucidError, OSError):
        origins |= dict.fromkeys(_bundled(root), "stock")
    with suppress(LucidError, OSError, ValueError, LookupError, TypeError, RecursionError):
        origins |= dict.fromkeys(json.loads(_text(root, _HUB))["installed"], "installed")
    return origins


def _bundled(root: Path) -> dict[str, str]:
    """Return the hash that each bundled skill had when Hermes copied it, by the skill's name."""
    lines = (line.partition(":") for line in _text(root, _BUNDLED).splitlines())
    return {name.strip(): shipped.strip() for name, _, shipped in lines}


def is_as_shipped(root: Path, name: str, folder: Path) -> bool:
    """Return whether the skill's folder still has the hash that Hermes recorded for it.

    That is the MD5 of each file's relative path and bytes, in the order of the paths.
    """
    with suppress(LucidError, OSError, UnicodeError):
        if shipped := _bundled(root).get(name):
            now = hashlib.md5(usedforsecurity=False)
            for file in filter(Path.is_file, sorted(folder.rglob("*"))):
                now.update(str(file.relative_to(folder)).encode() + file.read_bytes())
            return now.hexdigest() == shipped
    return False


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
    write_atomically(root / USAGE_FILE, json.dumps(records, indent=2, sort_keys=True).encode())


def _update_suppressed(root: Path, archived: Mapping[str, bool]) -> None:
    before = {line.strip() for line in _text(root, _SUPPRESSED).splitlines()} - {""}
    after = (before - set(archived)) | {name for name in _bundled(root) if archived.get(name)}
    if before and not after:
        (root / _SUPPRESSED).unlink()
    elif after != before:
        write_atomically(root / _SUPPRESSED, "".join(f"{n}\n" for n in sorted(after)).encode())


def _text(root: Path, path: str) -> str:
    return decode(read_if_there(root / path) or b"", path)
