"""When agents last used each fact and skill. It is kept on this machine, outside git."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lucid.harnesses.registry import all_adapters
from lucid.model import LucidError
from lucid.storage.local import Local
from lucid.storage.locks import locked

MAX_TRACKED = 20_000  # facts, and likewise skills; the longest unused drop out
_FILE = "usage.json"
_LOCK = "usage.lock"
_PATIENCE_SECONDS = 1.0


class SkillUsage(NamedTuple):
    uses: int = 0
    last_used: str | None = None
    pinned: bool = False
    created: str | None = None


@dataclass
class _Ledger:
    since: str | None
    facts: dict[str, Any]  # id: day, least recently used first
    skills: dict[str, Any]  # name: its `use_count` and `last_used_at`, in the same order


class Usage:
    def __init__(self, root: Path) -> None:
        self._local = Local(root)
        self._root = root

    def skills(self, names: Iterable[str] | None = None) -> dict[str, SkillUsage]:
        """Return the agents' counts and Lucid's own, added up."""
        tables = [adapter.skill_usage(self._root) for adapter in all_adapters()]
        tables.append(self._read().skills)
        if names is None:
            names = dict.fromkeys(name for table in tables for name in table)
        return {name: _combined(*(_table(table.get(name)) for table in tables)) for name in names}

    def referenced(self) -> dict[str, str]:
        """Return the day on which each fact was last recalled, by id."""
        return {key: day for key, value in self._read().facts.items() if (day := _day(value))}

    def tracked_since(self) -> str | None:
        return self._read().since

    def record(self, today: str, facts: Iterable[str] = (), skills: Iterable[str] = ()) -> None:
        with suppress(OSError, LucidError), self._editing() as ledger:
            ledger.since = min(ledger.since or today, today)
            for fact_id in facts:
                if ledger.facts.get(fact_id) != today:
                    _put_last(ledger.facts, fact_id, today)
            for name in dict.fromkeys(skills):
                uses = _count(_table(ledger.skills.get(name)).get("use_count")) + 1
                _put_last(ledger.skills, name, {"use_count": uses, "last_used_at": today})

    def forget(self, ids: Iterable[str]) -> None:
        if self._local.path(_FILE).exists():
            with suppress(OSError), self._editing() as ledger:
                for fact_id in ids:
                    ledger.facts.pop(fact_id, None)

    def _read(self) -> _Ledger:
        stored = _parse(self._local.read(_FILE) or b"")
        return _Ledger(
            _day(stored.get("since")), _table(stored.get("facts")), _table(stored.get("skills"))
        )

    @contextmanager
    def _editing(self) -> Iterator[_Ledger]:
        with locked(self._local.ensure() / _LOCK, _PATIENCE_SECONDS):
            ledger = self._read()
            yield ledger
            data = json.dumps(vars(ledger)).encode()
            if data != self._local.read(_FILE):
                self._local.write(_FILE, data)


def _put_last(table: dict[str, Any], key: str, value: object) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > MAX_TRACKED:
        del table[next(iter(table))]


def _combined(*records: dict[str, Any]) -> SkillUsage:
    def days(*keys: str) -> list[str]:
        return [day for record in records for key in keys if (day := _day(record.get(key)))]

    # An agent may count one load both as a view and as a use.
    uses = sum(max(_count(r.get("use_count")), _count(r.get("view_count"))) for r in records)
    return SkillUsage(
        uses=uses,
        last_used=max(days("last_used_at", "last_viewed_at", "last_patched_at"), default=None),
        pinned=any(record.get("pinned") for record in records),
        created=min(days("created_at"), default=None),
    )


def _parse(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return _table(json.loads(data))
    return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        return max(int(value), 0)
    return 0


def _day(value: object) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(str(value)[:10]).isoformat()
    return None
