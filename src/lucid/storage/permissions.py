"""Which files a brain reaches beyond its own, and which of those this machine's user allowed."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from lucid.model import StoreSpec
from lucid.storage.checkouts import real_path
from lucid.storage.folder import OWN_FOLDER, SINGLE_FILES
from lucid.storage.local import Local
from lucid.storage.project_roots import home_of, in_project

PERMISSIONS_FILE = "permissions.json"


def outside_place(root: Path, spec: StoreSpec) -> str | None:
    """Return the place that a store's settings name, if it needs this machine's permission.

    That is any place outside the brain, and any file inside it that is not known to be a memory:
    an agent's home also holds its keys and its logs. A place in the brain or in its project is
    relative, so that it is the same after a move.
    """
    if spec.location:
        place = Path(spec.location)
        if not place.is_relative_to(home_of(root)):
            return spec.location
        # A project's brain exists to hold the team's files, which are no secret from the team.
        return None if spec.scope == "project" else os.path.relpath(place, in_project(root))
    place = root / spec.path
    folder = real_path(place.parent)
    # The user may link `memories` or a file anywhere. A path through another link is not theirs.
    is_direct = spec.path == "." or place.parent == root / "memories"
    if not (is_direct or folder.is_relative_to(real_path(root))):
        return str(folder / place.name)
    return None if _is_memory(root, spec) else spec.path


def _is_memory(root: Path, spec: StoreSpec) -> bool:
    """Return whether a store inside the brain is where memories are kept."""
    if spec.path.startswith(("memories/", f"{OWN_FOLDER}/stores/")):
        return True
    if spec.format == "claude":  # a folder of notes: the brain's own, unless that has `memories`
        return spec.path == "." and not (root / "memories").is_dir()
    return spec.path in ("MEMORY.md", "USER.md") or ("/" not in spec.path and bool(spec.readers))


def outward_links(root: Path, specs: Iterable[StoreSpec]) -> list[Path]:
    """Return the links out of the brain or its project among the stores and Lucid's own files."""
    top = home_of(root)
    stores = [Path(spec.location or root / spec.path) for spec in specs]
    files = [*stores, *(root / name for name in (*SINGLE_FILES, "skills"))]
    own_folders = [root / OWN_FOLDER / name for name in ("", "facts", "waiting", "local")]
    links = set()
    for folder in (*own_folders, *stores):
        with suppress(OSError), os.scandir(folder) as entries:
            links |= {Path(entry.path) for entry in entries if entry.is_symlink()}
    links |= set(filter(os.path.islink, {p for file in files for p in (file, *file.parents)}))
    inside = (link for link in links if top in link.parents or root in link.parents)
    return sorted(link for link in inside if leads_out(root, link))


def leads_out(root: Path, link: Path, top: Path | None = None) -> bool:
    """Return whether a link leads out of the brain, other than to its project's instructions."""
    target, top = real_path(link), real_path(top or home_of(root))
    if target.is_relative_to(top) and target.suffix == ".md":
        return False
    return link == root or not target.is_relative_to(real_path(root))


def link_place(root: Path, link: Path) -> str:
    """Return the name under which a link is allowed, which changes with the link's target."""
    start = root if link.is_relative_to(root) else in_project(root)
    return f"{os.path.relpath(link, start)} -> {real_path(link)}"


class Permissions:
    """For each outside place that has been met on this machine, whether the brain may reach it."""

    def __init__(self, root: Path) -> None:
        self._root, self._local = root, Local(root)

    def read(self) -> dict[str, bool] | None:
        """Return the decisions, or None if none were made in this copy of the brain."""
        with suppress(ValueError):
            match json.loads(self._local.read(PERMISSIONS_FILE) or b""):
                case {"folder": folder, "places": dict(places)} if folder == self._folder_id():
                    return places
        return None

    def record(self, decisions: Mapping[str, bool]) -> None:
        known = self.read()
        places = {**(known or {}), **decisions}
        if places != known:
            document = {"folder": self._folder_id(), "places": places}
            self._local.write(PERMISSIONS_FILE, json.dumps(document).encode())

    def _folder_id(self) -> int:
        """Tie the file to this folder, so that one which came with a clone counts for nothing."""
        return self._root.stat().st_ino if self._local.is_brain else 0
