"""Tells which brains on this machine hold the same file, such as the user's own instructions.

Each brain lists the shared files in its history, with the time of the newest change that it has.
`shared_history` brings a brain the commits that it lacks.
"""

import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError, StoreSpec
from lucid.storage.checkouts import real_path
from lucid.storage.disk import write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE
from lucid.storage.local import Local
from lucid.storage.project_roots import project_roots
from lucid.storage.user import data_folder

_LIST = "shared-files.json"


class Holder(NamedTuple):
    """A brain whose history has a shared file."""

    root: Path
    store: str
    path: str  # in its repository
    time: int  # of the newest change to the file that it has, in nanoseconds
    is_edited: bool  # its history has more than the file as it was first seen


def is_personal_store(spec: StoreSpec, top: Path) -> bool:
    """Return whether a store of the project at `top` is an agent's file that the team lacks."""
    if not spec.location or not (spec.found or spec.readers):
        return False
    return spec.scope != "project" or not Path(spec.location).is_relative_to(top)


def shared_stores(root: Path, top: Path, specs: Iterable[StoreSpec]) -> dict[str, StoreSpec]:
    """Return, by its real place, each store that another brain may hold too."""
    if root.name != OWN_FOLDER:  # an agent's memory folder is also part of its project's view
        return {str(root): spec for spec in specs if spec.path == "."}
    personal = (spec for spec in specs if is_personal_store(spec, top) and spec.scope != "local")
    return {str(real_path(spec.location or "")): spec for spec in personal}


def held_by(root: Path) -> dict[str, Holder]:
    """Return the shared files that a brain's history has, by their real places."""
    with suppress(ValueError, TypeError, AttributeError):
        listed = json.loads(Local(root).read(_LIST) or b"")
        return {place: Holder(root, *fields) for place, fields in listed.items()}
    return {}


def other_holders(root: Path, stores: Mapping[str, StoreSpec]) -> dict[str, list[Holder]]:
    """Return the other brains that hold each of the shared stores, the most current first."""
    holders: dict[str, list[Holder]] = {place: [] for place in stores}
    for other in project_roots() if stores else ():
        for place, holder in held_by(other).items():
            if other != root and place in holders:
                holders[place].append(holder)
    for place, spec in stores.items():
        folder = Path(place)
        if spec.format == "claude" and folder != root and (folder / SETTINGS_FILE).is_file():
            unlisted = Holder(folder, "MEMORY", ".", 1, True)
            holders[place].append(held_by(folder).get(place, unlisted))
    return {place: sorted(found, key=lambda h: -h.time) for place, found in holders.items()}


def note_held(root: Path, holders: Mapping[str, Holder]) -> None:
    """Record that the brain's history has these files, as of the holders' times."""
    listed = {place: holder[1:] for place, holder in (held_by(root) | dict(holders)).items()}
    Local(root).write(_LIST, json.dumps(listed).encode())


def announce(root: Path, stores: Mapping[str, StoreSpec], edited: Iterable[str]) -> None:
    """Tell the other brains that this one has committed the stores, and edited those named."""
    known, names = held_by(root), set(edited)
    holders = {}
    for place, spec in stores.items():
        is_edited = spec.name in names or (place in known and known[place].is_edited)
        holders[place] = Holder(root, spec.name, spec.path, time.time_ns(), is_edited)
    note_held(root, holders)
    ring_bell()


def ring_bell() -> None:
    """Make every open brain look again at what the others hold."""
    with suppress(OSError, LucidError):
        write_atomically(bell(), os.urandom(8).hex().encode(), durable=False)


def bell() -> Path:
    """Return the file that changes whenever any brain commits a shared file."""
    return data_folder() / "last-shared-change"
