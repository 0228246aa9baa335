"""A private copy of the sample brain, with a history played back from its facts' dates."""

import re
import shutil
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from lucid.changes.diff import diff
from lucid.model import Author, Fact, today
from lucid.services.init import adopt
from lucid.storage.disk import write_atomically
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.user import bundled, state_folder
from lucid.workspace.discovery import is_brain
from lucid.workspace.loader import Workspace
from lucid.write.policy import IMPORT, Intent
from lucid.write.writer import Writer

_OWNER = Author("user")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def demo_brain(reset: bool = False) -> Path:
    """Return the demo's folder. It is made once, so it keeps what the person did to it."""
    root = state_folder().resolve() / "demo"
    if reset or not is_brain(root):
        sample, building = root.with_name("demo.sample"), root.with_name("demo.new")
        for folder in (root, sample, building):
            shutil.rmtree(folder, ignore_errors=True)
        _copy_sample(sample)
        _play_back(Workspace(sample), building)
        shutil.rmtree(sample)
        building.rename(root)
    return root


def _copy_sample(copy: Path) -> None:
    """Copy the sample brain, as even reading one leaves caches in it."""
    original = bundled("sample_brain")
    for file in filter(Path.is_file, original.rglob("*")):
        if "local" not in (path := file.relative_to(original)).parts:
            write_atomically(copy / path, file.read_bytes(), durable=False)


def _play_back(original: Workspace, root: Path) -> None:
    sample = original.load()
    dated = sorted((fact for fact in sample.facts if fact.created), key=_occasion)
    shift = date.fromisoformat(today()) - date.fromisoformat(_occasion(dated[-1])[0])

    def moved(day: str | None) -> str | None:
        return day and (date.fromisoformat(day) + shift - timedelta(days=1)).isoformat()

    def at_noon(day: str) -> str:
        return f"{moved(day)}T12:00:00+00:00"

    write_atomically(root / SETTINGS_FILE, sample.files[SETTINGS_FILE].read())
    start = at_noon(_occasion(dated[0])[0])
    adopt(root, _OWNER, start)
    workspace = Workspace(root)
    writer = Writer(workspace)
    files = diff(replace(sample, files=workspace.load().files), sample)
    writer.write(files, Intent("create", _OWNER, date=start))
    rank = {fact.id: at for at, fact in enumerate(sample.facts)}
    for (day, source), facts in groupby(dated, _occasion):
        added = [
            replace(f, created=moved(f.created), updated=moved(f.updated), expires=moved(f.expires))
            for f in facts
        ]
        work = workspace.load()
        ordered = sorted((*work.facts, *added), key=lambda fact: rank[fact.id])
        stores = {
            name: store._replace(facts=tuple(fact for fact in ordered if fact.store == name))
            for name, store in work.stores.items()
        }
        change = diff(work, replace(work, stores=stores), ())
        action = "add" if source == _OWNER.name else "remember"
        writer.write(change, Intent(action, Author(source), IMPORT, date=at_noon(day)))
    # The sample's undated facts arrive as an agent's would: in the files, uncommitted.
    for store in sample.stores.values():
        for path, data in store.files.items():
            write_atomically(root / path, data)
    for file in (*original.root.glob("sessions/*.json"), original.root / "skills/.usage.json"):
        record = _DAY.sub(lambda day: moved(day[0]) or "", file.read_text("utf-8"))
        write_atomically(root / file.relative_to(original.root), record.encode())
    _weaken_a_rule(root / sample.stores["MEMORY"].spec.path)


def _weaken_a_rule(file: Path) -> None:
    """Make the edit that the agent makes in the sample's conversation."""
    write_atomically(file, file.read_bytes().replace(b"address or email", b"address"))


def _occasion(fact: Fact) -> tuple[str, str]:
    return fact.created or "", fact.source
