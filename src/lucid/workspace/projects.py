"""Which project a folder is in, and whether a brain or an instruction file is another project's."""

import os
from collections.abc import Iterator
from pathlib import Path

from lucid.harnesses.registry import all_adapters, home_adapter, project_files
from lucid.model import StoreSpec
from lucid.storage.checkouts import (
    checkout_of,
    checkouts_around,
    in_main_checkout,
    main_checkout,
    real_path,
)
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.local import Local
from lucid.storage.project_roots import home_of, in_project

_MARK = "belongs-to-project"
# A folder that holds one of these is the top of a project.
_PROJECT_SIGNS = (
    *(".git", ".hg", ".jj", ".svn"),
    *("package.json", "deno.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod"),
    *("pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs"),
    *("Package.swift", "pubspec.yaml", "CMakeLists.txt"),
)


def is_personal(folder: Path) -> bool:
    """Return whether instructions in this folder are for all of the user's projects.

    They are in the home folder, and in the folder of an agent's own settings.
    """
    folder = real_path(folder)
    if real_path(Path.home()).is_relative_to(folder):
        return True
    return any(folder == real_path(own) for a in all_adapters() for own in a.personal_folders())


def _has_instructions(folder: Path) -> bool:
    return any(os.path.isfile(folder / file.path) for file in project_files())


def _projects_around(folder: Path) -> Iterator[Path]:
    """Yield the top folder of each project that holds `folder`, the nearest first."""
    folder = in_main_checkout(folder)
    for top in (folder, *folder.parents):
        has_sign = any(os.path.exists(top / sign) for sign in _PROJECT_SIGNS)
        if (has_sign or _has_instructions(top)) and not is_personal(top):
            yield top


def is_in_a_project(folder: Path) -> bool:
    """Return whether the folder is in a checkout, or below a manifest or an instruction file."""
    return any(_projects_around(folder))


def project_top(folder: Path) -> Path | None:
    """Return the top of the project that holds the folder, in the main checkout, if one does."""
    checkout = checkout_of(folder)
    if checkout and not is_personal(checkout):
        return main_checkout(checkout)
    around = list(_projects_around(folder))
    packages = (top for top in around if any(os.path.exists(top / s) for s in _PROJECT_SIGNS))
    return next(packages, around[0] if around else None)


def is_part_of(folder: Path, project: Path) -> bool:
    """Return whether the folder is in the project, or in a worktree of it.

    A clone that lies inside the project's checkout is a project of its own; a submodule is not.
    """
    if real_path(folder).is_relative_to(project) and not checkout_of(project):
        return True
    project, folder = in_main_checkout(project), in_main_checkout(folder)
    if not folder.is_relative_to(project):  # the top of a checkout takes in its packages
        return (
            project.is_relative_to(folder)
            and folder == checkout_of(project)
            and not is_personal(folder)
        )
    between = (top for top in checkouts_around(folder) if project in top.parents)
    return not (os.path.exists(project / ".git") and any((t / ".git").is_dir() for t in between))


def project_of(root: Path) -> Path | None:
    """Return the project that the brain at `root` belongs to, or None for a general brain."""
    if root.name == OWN_FOLDER:
        project = home_of(root)
    elif Local(root).path(_MARK).exists() or (
        _has_instructions(root) and not _is_agents_home(root)
    ):
        project = root
    else:
        return None
    return None if is_personal(project) else project


def mark_if_in_project(root: Path) -> None:
    """Note that a new, empty brain is a project's, if it is made at the top of its checkout."""
    sources = (
        entry for entry in root.glob("[!.]*") if entry.is_dir() or entry.suffix not in ("", ".md")
    )
    if os.path.exists(root / ".git") and any(sources):
        Local(root).write(_MARK, b"")


def _is_agents_home(root: Path) -> bool:
    """Return whether the folder is a memory of its own, which may have instructions as well."""
    return (root / "memories").is_dir() or any(adapter.is_home(root) for adapter in all_adapters())


def is_anothers_memory(memory: Path, folder: Path) -> bool:
    """Return whether `memory` is where an agent keeps its notes on a project not at `folder`."""
    for adapter in all_adapters():
        if adapter.is_project_memory(memory):
            own = adapter.memory_folder(folder)
            return own is None or real_path(own) != real_path(memory)
    return False


def is_anothers_brain(root: Path, folder: Path) -> bool:
    """Return whether the brain at `root` is that of a project which `folder` is no part of."""
    if real_path(folder).is_relative_to(root):
        return False
    if project := project_of(root):
        return not is_part_of(folder, project)
    return is_anothers_memory(root, folder)


def lies_in_another_project(root: Path, folder: Path) -> bool:
    """Return whether the brain at `root` is in a subfolder of a project that `folder` is not in.

    An agent's home is for all projects, even where it is kept in a repository of dotfiles.
    """
    if real_path(folder).is_relative_to(root) or home_adapter().is_home(root):
        return False
    around = list(_projects_around(in_project(root).parent))
    if not around or (not (root / "memories").is_dir() and _is_agents_home(root)):
        return False
    return not is_part_of(folder, _top_of(around[0]))


def _top_of(folder: Path) -> Path:
    """Return the top of the folder's checkout, or the folder itself if it is in no project's."""
    top = checkout_of(folder)
    return top if top and not is_personal(top) else folder


def _project_of_file(spec: StoreSpec) -> Path | None:
    """Return the project whose own file the store is, if it is one and lies outside the brain."""
    if spec.location and spec.readers and spec.scope in ("project", "local"):
        return _top_of(real_path(Path(spec.location).parent))
    return None


def is_anothers_file(spec: StoreSpec, folder: Path) -> bool:
    """Return whether the store is a file of a project that `folder` is no part of."""
    project = _project_of_file(spec)
    return project is not None and not is_part_of(folder, project)


def sole_project(root: Path, spec: StoreSpec) -> str:
    """Return the folder of the only project that gets the store, if the brain serves others too.

    For an agent's memory of a project, that memory's folder stands for the project.
    """
    if not spec.location:
        return ""
    own = project_of(root)
    if project := _project_of_file(spec):
        if own:
            return "" if is_part_of(own, project) else str(project)
        is_its_memory = is_project_memory(root) and not is_anothers_memory(root, project)
        return "" if is_its_memory else str(project)
    memory = Path(spec.location)
    if is_project_memory(memory) and (own is None or is_anothers_memory(memory, own)):
        return spec.location
    return ""


def is_project_memory(folder: Path) -> bool:
    """Return whether an agent keeps its notes on one project in the folder."""
    return any(adapter.is_project_memory(folder) for adapter in all_adapters())
