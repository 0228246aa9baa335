"""Runs the scheduled dream, applies what the settings allow, and keeps a report for the app."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from lucid.model import Author, Change, FactEdit, Proposal, Settings, Snapshot, today
from lucid.storage.audience import can_archive
from lucid.storage.local import Local

if TYPE_CHECKING:
    from lucid.write.writer import Outcome, Writer

_REPORT = "last-dream.json"
WATCH = Author("watch", agent=True)


@dataclass(frozen=True)
class Report:
    when: str
    found: dict[str, int]  # proposals by kind
    seen: bool = False


def _save(local: Local, report: Report) -> None:
    local.write(_REPORT, json.dumps(astuple(report)).encode())


def last_report(local: Local) -> Report | None:
    """Return the report of the last scheduled dream, if there is a readable one."""
    with suppress(ValueError, TypeError):
        return Report(*json.loads(local.read(_REPORT) or b""))
    return None


def take_unseen_report(local: Local) -> Report | None:
    """Return what the last scheduled dream found, the first time that it is asked for."""
    report = last_report(local)
    if report is None or report.seen or not report.found:
        return None
    _save(local, replace(report, seen=True))
    return report


def is_due(local: Local, hour: int, now: datetime) -> bool:
    """Return whether the set hour has passed since the last dream, however long ago that was."""
    scheduled = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    if scheduled > now:
        scheduled -= timedelta(days=1)
    report = last_report(local)
    return report is None or report.when < scheduled.isoformat()


def dream_tonight(writer: "Writer", progress: Callable[[str, float], None]) -> "Iterator[Outcome]":
    """Dream, apply what `lucid.toml` allows, and keep count of the rest."""
    from lucid.review.service import Review
    from lucid.write.policy import Intent

    workspace, review = writer.workspace, Review(writer)
    settings = workspace.settings
    swept = writer.write(lambda work: _sweep(work, settings), Intent("tidy", WATCH))
    if swept.rev:
        yield swept
    proposals = review.dream(progress)
    exact = [proposal for proposal in proposals if _may_merge(proposal, settings)]
    if exact:
        expected = (FactEdit(fact, fact) for proposal in exact for fact in proposal.entries)
        merges = (op for p in exact for op in p.choices[p.suggested or 0].change)
        yield writer.write((*expected, *merges), Intent("accept merge", WATCH))
    found = Counter(proposal.kind for proposal in proposals if proposal not in exact)
    report = Report(datetime.now().isoformat(), dict(found))
    _save(workspace.local, report)


def _may_merge(proposal: Proposal, settings: Settings) -> bool:
    """Return whether it merges copies of one text, and the gate found that nobody loses by it."""
    if proposal.kind != "merge" or "duplicates" not in settings.dreaming.auto:
        return False
    copies = {(f.text, f.expires, settings.stores[f.store].always) for f in proposal.entries}
    is_proven = proposal.source == "dream" and proposal.suggested is not None
    return is_proven and len(copies) == 1 and not any(f.protected for f in proposal.entries)


def _sweep(work: Snapshot, settings: Settings) -> Change:
    """Return the change that archives what the settings name. Only `keep_days` removes a fact."""
    from lucid.text.credentials import holds_secret

    dreaming, day, edits = settings.dreaming, today(), []
    patterns = [re.compile(pattern) for pattern in dreaming.auto_archive]
    for fact in work.facts:
        spec = settings.stores[fact.store]
        expired = "expired" in dreaming.auto and spec.lapsed(fact, day)
        matches = any(pattern.search(fact.text) for pattern in patterns)
        if fact.protected or fact.role or not (expired or matches):
            continue
        if not spec.private and holds_secret(fact, work.marks):
            continue
        if expired and spec.keep_days is not None:
            edits.append(FactEdit(fact, None))
        elif spec.always and can_archive(fact, settings):
            edits.append(FactEdit(fact, replace(fact, store="ARCHIVE")))
    return tuple(edits)
