"""Whether a setting or a link was made by this machine's user, or arrived through git."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lucid.git import discovery, refs
from lucid.git.repository import Repository
from lucid.git.runner import GitError
from lucid.model import LucidError, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.local import JOURNAL, LOCK, Local
from lucid.storage.permissions import Permissions, leads_out, outside_place
from lucid.storage.project_roots import in_project
from lucid.workspace.settings import parse_settings

# While git pulls or merges, the working file is ahead of HEAD.
_REVISIONS = ("HEAD", "MERGE_HEAD", "FETCH_HEAD")
_LINK_MODE = "120000"


def declared_here(root: Path, specs: Collection[StoreSpec], places: set[str]) -> set[str]:
    """Return those of `places` that the user wrote into `lucid.toml` on this machine.

    What the user writes is in the file before it is in any commit, and what arrives is not.
    """
    local, is_first_look = Local(root), Permissions(root).read() is None
    if local.path(JOURNAL).exists():  # Lucid itself may have written the file just now
        return set()
    own = discovery.find_repository(root, specs)
    for outer in _others(root, own):
        places = places - _committed_places(outer, root, places)
    if own is None:
        return set() if is_first_look else places
    if is_first_look and local.path(LOCK).exists() and not _has_exchanged(own):
        return places  # it was written here, and nothing has ever come in
    return places - _committed_places(own, root, places)


def came_with_git(root: Path, specs: Collection[StoreSpec], places: set[str]) -> set[str]:
    """Return those of `places` that are notes in the brain, and just as the last commit has them.

    So it is in a clone. Opening such a file can upload nothing that was on this machine alone.
    """
    paths = places & {spec.path for spec in specs if spec.path.endswith((".md", ".age"))}
    own = discovery.find_repository(root, specs) if paths else None
    found = set()
    for path in paths:
        with suppress(GitError, OSError):
            committed = own and own.git.run("cat-file", "blob", f"HEAD:{path}")
            if committed == (root / path).read_bytes():
                found.add(path)
    return found


def arrived_links(root: Path, specs: Collection[StoreSpec], links: Collection[Path]) -> list[Path]:
    """Return those of `links` that a clone or a pull may have made. Lucid commits no link."""
    own = discovery.find_repository(root, specs)
    sources = [own] if own and _has_exchanged(own) else []
    for outer in _others(root, own):
        if _has_exchanged(outer) or _committed_settings(outer, root):
            sources.append(outer)
    committed = {link for source in sources for link in _committed_links(source, links)}
    return [link for link in links if link in committed]


def arrived_skill_links(root: Path, repository: Repository) -> list[Path]:
    """Return the links among the skills that git brought, and that lead to something outside."""
    if b"[remote " not in (repository.git.git_dir / "config").read_bytes():  # spares a git call
        return []
    links = _committed_links(repository, [root / "skills"])
    return [link for link in links if link.exists() and leads_out(root, link)]


def _others(root: Path, own: Repository | None) -> list[Repository]:
    """Return the repository that holds the brain's folder, unless that is the brain's own."""
    outer = discovery.outer_repository(root)
    return [outer] if outer and not (own and own.git.git_dir == outer.git.git_dir) else []


def _has_exchanged(repository: Repository) -> bool:
    return bool(refs.remotes(repository.git) or repository.git.object("FETCH_HEAD"))


def _committed_settings(repository: Repository, root: Path) -> list[bytes]:
    top = repository.git.work_tree
    path = ((root if top == root else in_project(root)) / SETTINGS_FILE).relative_to(top).as_posix()
    versions = []
    for rev in _REVISIONS:
        with suppress(GitError):
            versions.append(repository.git.run("cat-file", "blob", f"{rev}:{path}"))
    return versions


def _committed_places(repository: Repository, root: Path, places: set[str]) -> set[str]:
    """Return those of `places` that committed settings name; all, if those cannot be read."""
    try:
        versions = [parse_settings(root, data) for data in _committed_settings(repository, root)]
    except LucidError:
        return places
    specs = (spec for settings in versions for spec in settings.stores.values())
    return places & {outside_place(root, spec) for spec in specs}


def _committed_links(repository: Repository, paths: Iterable[Path]) -> list[Path]:
    top = repository.git.work_tree
    names = [path.relative_to(top).as_posix() for path in paths if top in path.parents]
    try:
        listing = os.fsdecode(repository.git.run("ls-tree", "-rz", "HEAD", "--", *names))
    except GitError:  # it has no commit yet
        return []
    lines = (line for line in listing.split("\0") if line.startswith(_LINK_MODE))
    return [top / line.partition("\t")[2] for line in lines]
