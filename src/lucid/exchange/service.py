"""Runs `lucid import` and `lucid export`."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from lucid.exchange import exporter, hindsight, zep
from lucid.exchange.exporter import Export
from lucid.exchange.importer import Import, plan_import
from lucid.exchange.parcel import LeftOut, Parcel
from lucid.exchange.selection import select_user
from lucid.exchange.skill_folders import files_not_held
from lucid.exchange.sources import read_source
from lucid.model import Change, LucidError, Skill, Snapshot
from lucid.storage.disk import describe_failure
from lucid.workspace.settings import find_store
from lucid.write.policy import IMPORT, Intent
from lucid.write.writer import Outcome, Writer

Location = str | os.PathLike[str]
_SERVERS = {"hindsight": hindsight.read_server, "zep": zep.read_server}


class Exchange:
    """Imports into one brain, and exports from it."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def import_from(
        self,
        source: Location,
        store: str | None = None,
        approve: Callable[[Import], bool] = lambda plan: True,
        user: str | None = None,
        service: str | None = None,
    ) -> tuple[Import, Outcome]:
        """Add what the brain lacks of a file, folder or URL, as one commit, if `approve` says so.

        Of a source that holds the memories of several people, `user` names the one to take.
        For a URL, `service` says what runs there: "hindsight" or "zep".
        """
        settings = self._workspace.settings
        chosen = find_store(store, settings.stores) if store else ""
        parcel = _read(os.fspath(source), user, service)
        seen = self._workspace.load()
        plan = plan_import(parcel, seen, settings, chosen)
        if not approve(plan) or not plan.change:
            return plan, Outcome(summary="Nothing was imported", notes=tuple(parcel.notes))

        def current(snapshot: Snapshot) -> Change:
            nonlocal plan, seen
            if any(now.files != seen.stores[n].files for n, now in snapshot.stores.items()):
                plan, seen = plan_import(parcel, snapshot, settings, chosen), snapshot
            return plan.change

        outcome = self._writer.write(current, Intent("import", policy=IMPORT))
        return plan, outcome._replace(notes=(*outcome.notes, *parcel.notes))

    def export_facts(self, stores: Iterable[str] = (), file: Location | None = None) -> Export:
        """Export the named stores, or else all but the private ones, as JSON lines."""
        names = {find_store(name, self._workspace.settings.stores) for name in stores}
        workspace = self._workspace
        personal = {name for name, spec in workspace.settings.stores.items() if spec.personal}
        export = exporter.export_facts(workspace.load(), names, personal)
        if file is not None:
            exporter.write_export(Path(file).expanduser(), export)
        return export

    def export_skills(self, folder: Location, overwrite: bool = False) -> Export:
        """Write each skill that is in use as `folder/NAME/SKILL.md`, with its support files."""
        target = Path(folder).expanduser().resolve()
        if target.is_relative_to((self._workspace.root / "skills").resolve()):
            raise LucidError(f"{folder} is where the brain keeps its skills: name another folder")
        snapshot, skills = self._workspace.load(), self._workspace.skills()
        personal = [skill for skill in skills if skill.location and skill.scope != "project"]
        skills = tuple(skill for skill in skills if skill not in personal)
        export = exporter.export_skills(snapshot, skills, target, overwrite)
        live = [s.path for s in skills if not s.archived and s.path in snapshot.files]
        behind = files_not_held(self._workspace.root, live, set(snapshot.files))
        behind += (LeftOut(s.location, "it is yours, and not the project's") for s in personal)
        only_header = "only its SKILL.md is exported: copy any other files yourself"
        behind += (LeftOut(s.location, only_header) for s in skills if _has_support_files(s))
        return export._replace(left_out=[*export.left_out, *behind])


def _read(source: str, user: str | None, service: str | None) -> Parcel:
    """Return all of one person's memories, from a server or from the disk."""
    is_url = re.match(r"\s*[A-Za-z]+://", source)
    if is_url or (service and not os.path.exists(os.path.expanduser(source))):
        if service not in _SERVERS:
            # A guess could hand one service's key to the other.
            raise LucidError("say what runs at that URL: `--from hindsight` or `--from zep`")
        return _SERVERS[service](source, user)
    try:
        parcel = read_source(Path(os.path.abspath(os.path.expanduser(source))))
    except OSError as error:
        raise LucidError(f"cannot import: {describe_failure(error)}") from None
    return select_user(parcel, user)


def _has_support_files(skill: Skill) -> bool:
    return bool(skill.location) and len(os.listdir(skill.location)) > 1
