"""Opens one brain, and reads a snapshot of its working folder or of any revision."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from operator import is_
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.git import OWN_GIT_DIR
from lucid.harnesses.registry import adapters_of, home_adapter
from lucid.model import Fact, LucidError, Settings, Skill, Snapshot, Store, StoreSpec, digest
from lucid.storage.checkouts import real_path
from lucid.storage.disk import read_if_there
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, Folder, WorkingFiles, signature
from lucid.storage.formats.base import format_of
from lucid.storage.local import LOCK, Local, VanishedError
from lucid.storage.metadata import MARKS_FILE, check_version, parse_marks, render_records
from lucid.storage.permissions import PERMISSIONS_FILE
from lucid.storage.project_roots import home_of
from lucid.storage.skill_catalog import Catalog
from lucid.storage.skill_switches import SWITCH_PREFIX, switched_off
from lucid.storage.store_reader import Draft, StoreReader, draft_of, with_metadata
from lucid.workspace import shared_files
from lucid.workspace.confinement import confine
from lucid.workspace.projects import is_personal
from lucid.workspace.settings import parse_settings
from lucid.workspace.shared_files import Holder

if TYPE_CHECKING:
    from lucid.git.commits import Commit
    from lucid.git.project import Project
    from lucid.git.repository import Repository
    from lucid.workspace.project_files import FoundFile, ProjectFiles

GIT_DIRS = (OWN_GIT_DIR, ".git")
_PERMISSIONS = f".lucid/local/{PERMISSIONS_FILE}"
_AWAY = "labels-on-other-branches"


class Workspace:
    """One brain on disk. It may live long: each call sees the files as they are by then."""

    def __init__(
        self,
        root: Path,
        undeclared: Mapping[str, StoreSpec] | None = None,
        opened: Path | None = None,
    ) -> None:
        """Open the brain. `undeclared` are stores to read as well as those in `lucid.toml`.

        With the folder of its project that was `opened`, it also holds all that agents find there.
        """
        self.root, self.incoming, self.opened = root, undeclared or {}, opened
        self.files: ProjectFiles | None = None
        if opened and root.name == OWN_FOLDER:
            from lucid.workspace import project_files

            self.files = project_files.ProjectFiles(root, opened)
        self.home = self.files.top if self.files else home_of(root)
        self._bell = shared_files.bell()
        self._followed: object = None
        self._borrowed: Repository | None = None
        self._first_settings: bytes | None = None
        self._found_skills: Mapping[str, FoundFile] = {}
        self._skills: tuple[object, tuple[Skill, ...]] = (None, ())
        self.closed: Mapping[str, str] = {}  # by store: why it may not be read or written
        self.local = Local(root)
        self.was_written = False  # whether a write has begun through this object
        self.folder = Folder(root, {})
        self.reader = StoreReader({})
        self._catalog = Catalog(self.folder, self.local)
        self._settings = Settings({}, {})
        self._switched: tuple[Skill, ...] = ()
        self._settings_source: object = None
        self._repository: Repository | None = None
        self._reconciled: tuple[str, list[Draft], Mapping[str, Store]] | None = None

    def with_stores(self, undeclared: Mapping[str, StoreSpec]) -> "Workspace":
        """Return the same brain with more stores."""
        wider = Workspace(self.root, undeclared, self.opened)
        wider.files = self.files
        return wider

    @property
    def is_started(self) -> bool:
        """Return whether the brain has files of its own. The first write gives it those."""
        return self.local.is_brain

    @property
    def project(self) -> "Project | None":
        """Return the project that was opened, or None for a general brain or an agent's home."""
        return self.files.project if self.files else None

    @property
    def project_or_home(self) -> "Project":
        """Return the opened project, or else the brain's own folder as an agent finds it."""
        from lucid.git.project import Project

        return self.project or Project(self.home)

    @property
    def withheld(self) -> list[Path]:
        """Return the files that the project leads to, and that wait for `lucid allow`."""
        stores = self.settings.stores.values()
        opened = {real_path(spec.location) for spec in stores if spec.location}
        return [place for place in self.files.withheld if place not in opened] if self.files else []

    def list_project(self) -> None:
        """Look through all of the project for nested files, which takes a call to git."""
        if self.files:
            self.files.list_project()

    def settings_text(self) -> bytes:
        """Return `lucid.toml`, or the text that it will have once the brain is started."""
        if (data := self.folder.read(SETTINGS_FILE)) is not None:
            return data
        if self.is_started:
            raise VanishedError(self.root)
        if self._first_settings is None:
            from lucid.workspace.first_settings import first_settings

            self._first_settings = first_settings(self.root, self.home)
        return self._first_settings

    def parse_settings(self, data: bytes) -> Settings:
        """Return the settings that a version of `lucid.toml` gives, with the found stores."""
        return self._with_found(parse_settings(self.root, data))

    def _with_found(self, settings: Settings) -> Settings:
        if self.files is None:
            return settings
        from lucid.workspace.project_view import with_found

        return with_found(settings, self.root, self.home, self.files.found())

    @property
    def settings(self) -> Settings:
        check_version(self.folder)
        data = self.settings_text()
        adapters = (home_adapter(), *adapters_of(self._settings))
        files = {_PERMISSIONS, *(file for adapter in adapters for file in adapter.settings_files)}
        found = self.files.found() if self.files else ()
        source = (data, found, {file: self._signature(file) for file in files})
        if source != self._settings_source:
            self._use(parse_settings(self.root, data))
            self._settings_source = source
        return self._settings

    def _use(self, settings: Settings) -> None:
        closed = confine(self.root, settings.stores, self.incoming)
        settings = self._with_found(settings)
        stores = {**settings.stores, **self.incoming}
        for name, spec in stores.items() if self.root != self.home else ():
            stores[name] = spec._replace(personal=shared_files.is_personal_store(spec, self.home))
        if self.files:
            from lucid.workspace.project_view import found_skills, worktree_escapes

            self._found_skills = found_skills(self.files.found(), self.home)
            closed |= worktree_escapes(stores, self.root, self.home)
        skills = {
            posixpath.dirname(path): str(file.path.parent)
            for path, file in self._found_skills.items()
        }
        known = (self._settings.stores, self.closed, self.folder.found_skills)
        if (stores, closed, skills) != known:
            self.folder, self.closed = Folder(self.root, stores, closed, skills), closed
            self._catalog = Catalog(self.folder, self.local)
            self.reader, self._reconciled = StoreReader(stores), None
        harnesses = {
            name: harness._replace(reads=tuple(n for n in harness.reads if n not in closed))
            for name, harness in settings.harnesses.items()
        }
        self._settings = settings._replace(stores=stores, harnesses=harnesses)

    def _signature(self, path: str) -> str:
        with suppress(OSError):
            return signature(os.stat(f"{self.root}/{path}"))
        return ""

    @property
    def repository(self) -> "Repository | None":
        """Return the repository, or None for a copy of the files alone, until its next write."""
        self._follow_shared_files()
        if not self.is_started:
            return self._borrowed
        if self._repository is None:
            from lucid.git.discovery import find_repository

            self._repository = find_repository(self.root, self.settings.stores.values())
        return self._repository

    def shared_stores(self) -> dict[str, StoreSpec]:
        """Return, by its real place, each store whose file another brain may hold too."""
        return shared_files.shared_stores(self.root, self.home, self.settings.stores.values())

    def personal_stores(self) -> dict[str, StoreSpec]:
        """Return, by name, the agents' files that the opened project's team does not have."""
        stores = self.settings.stores if self.project and not is_personal(self.home) else {}
        return {name: spec for name, spec in stores.items() if spec.personal}

    def other_holders(self) -> dict[str, list[Holder]]:
        """Return the other brains that hold each shared store, by its place."""
        return shared_files.other_holders(self.root, self.shared_stores())

    def holders_ahead(self) -> dict[str, Holder]:
        """Return the most current holder of each shared store of which this brain lacks commits."""
        own = shared_files.held_by(self.root)
        newest = {place: found[0] for place, found in self.other_holders().items() if found}
        stores, unrecorded = self.shared_stores(), self.unrecorded_stores()
        return {
            place: holder
            for place, holder in newest.items()
            if place not in own or own[place].time < holder.time
            if stores[place].name not in unrecorded
        }

    def unrecorded_stores(self) -> set[str]:
        """Return the personal stores that a project which syncs has not taken into its history."""
        repository = self._repository if self.files else None
        if not repository or b"[remote " not in (repository.git.git_dir / "config").read_bytes():
            return set()
        head = repository.at(repository.head())
        return {
            name
            for name, spec in self.settings.stores.items()
            if spec.found and shared_files.is_personal_store(spec, self.home)
            if not any(map(head.blob, format_of(spec).paths(spec, head)))
        }

    def _follow_shared_files(self) -> None:
        """Take in what was done to the project's shared files from elsewhere, if anything was."""
        if self.files is None:
            return
        state = (read_if_there(self._bell), self.settings.stores, self.is_started)
        if state == self._followed:
            return
        self._followed, self._borrowed = state, None
        if not self.holders_ahead():
            return
        from lucid.storage.locks import locked
        from lucid.workspace import shared_history

        if not self.is_started:
            self._borrowed = shared_history.borrowed_repository(self)
            return
        with suppress(LucidError, OSError):  # whoever holds the lock catches up as well
            if repository := self.repository:
                with locked(self.local.ensure() / LOCK, patience=0):
                    shared_history.catch_up(self, repository)

    def require_repository(self) -> "Repository":
        if self.repository is None:
            raise LucidError("there is no history yet: the first change starts it")
        return self.repository

    def require_started(self, verb: str) -> None:
        """Raise LucidError if the folder has only been looked at, so that it stays that way."""
        if not self.is_started:
            raise LucidError(f"there is nothing to {verb}: there is no history yet")

    def reopen(self) -> None:
        """Forget all that was read from git, after its history has been rewritten."""
        if self._repository is not None:
            self._repository.git.close()
        self.reader = StoreReader(self.settings.stores)
        self._repository = self._reconciled = None

    def skills(self) -> tuple[Skill, ...]:
        """Return the brain's own skills, and those that agents find for its project."""
        if self.files is None:
            return self._with_switches(self._catalog.skills())
        from lucid.workspace.project_view import described_skills

        _ = self.settings
        source = (self._catalog.skills(), self._found_skills)
        if source != self._skills[0]:  # the app redraws when it is given another tuple
            self._skills = (source, described_skills(*source))
        return self._skills[1]

    def _with_switches(self, skills: tuple[Skill, ...]) -> tuple[Skill, ...]:
        """Mark the disabled skills, unless an agent's own settings say which those are."""
        marks = self.folder.read(MARKS_FILE) or b""
        if SWITCH_PREFIX.encode() not in marks or self.settings.agents:
            return skills
        off = switched_off(parse_marks(marks))
        switched = tuple(skill._replace(enabled=skill.name not in off) for skill in skills)
        if switched != self._switched:  # the app redraws when it is given another tuple
            self._switched = switched
        return self._switched

    def load(self, rev: str | None = None, earlier: Snapshot | None = None) -> Snapshot:
        """Return a snapshot of the working folder, or of a revision.

        Facts with no metadata are recognised from `earlier`, or from the last commit that has any.
        """
        specs = self.settings.stores
        if rev is None:
            self._follow_shared_files()
            stores = self.reader.read(self.folder, self._reconcile_working)
            marks = parse_marks(self.folder.read(MARKS_FILE) or b"")
            return Snapshot(stores, WorkingFiles(self.folder), marks)
        if not rev or (repository := self.repository) is None:
            return Snapshot({name: Store(spec) for name, spec in specs.items()})
        revision = repository.at(rev)
        check_version(revision)
        stores = self.reader.read(revision, partial(self._reconcile_commit, rev, earlier))
        return Snapshot(stores, revision, parse_marks(revision.read(MARKS_FILE) or b""))

    def around(self, commit: "Commit") -> tuple[Snapshot, Snapshot]:
        """Return the brain before and after a commit."""
        before = self.load(commit.parent)
        return before, self.load(commit.rev, before)

    def keep_labels(self, facts: Iterable[Fact]) -> None:
        """Keep the records of facts that left with a project's branch, for when they come back."""
        known = self.local.cached(_AWAY) or {}
        records = {f"{f.store} {digest(f.text)}": render_records([f]).decode() for f in facts}
        if records.items() - known.items():
            self.local.cache(_AWAY, known | records)

    def _with_kept_labels(self, name: str, draft: Draft) -> Draft:
        known = {} if draft.complete else self.local.cached(_AWAY) or {}
        kept = "".join(line for key, line in known.items() if key.startswith(f"{name} "))
        store = draft.store
        return draft_of(store.spec, store.files, draft.metadata + kept.encode()) if kept else draft

    def head(self) -> str:
        """Return the last commit, or "" before the first. `load` takes "" for an empty brain."""
        return (self.repository and self.repository.head()) or ""

    def _reconcile_commit(
        self, rev: str, earlier: Snapshot | None, drafts: Mapping[str, Draft]
    ) -> Mapping[str, Store]:
        from lucid.storage.reconcile import reconcile

        if earlier is None and self.repository:
            own = self.repository.last_own(rev)
            earlier = self.load(own) if own and own != rev else None
        return reconcile(drafts, earlier.stores if earlier else {})

    def _reconcile_working(self, drafts: Mapping[str, Draft]) -> Mapping[str, Store]:
        """Recognise the edited facts. Keep the result on disk, so that one prompt pays for git."""
        commits = "".join(
            self._signature(f"{git_dir}/{name}")
            for git_dir in GIT_DIRS
            for name in ("HEAD", "refs/heads", "reftable/tables.list")
        )
        commits += str(self._borrowed and self._borrowed.git.git_dir)
        known = self._reconciled
        if known and known[0] == commits and all(map(is_, known[1], drafts.values())):
            return known[2]

        def metadata() -> dict[str, str]:
            from lucid.storage.reconcile import reconcile

            labelled = {n: self._with_kept_labels(n, draft) for n, draft in drafts.items()}
            stores = reconcile(labelled, self.load(self.head()).stores)
            return {
                name: render_records(store.facts).decode()
                for name, store in stores.items()
                if store is not drafts[name].store and not store.spec.private
            }

        state = hashlib.sha256(commits.encode())
        for name, draft in drafts.items():
            for part in (name.encode(), draft.metadata, *draft.store.files.values()):
                state.update(b"%d:%b" % (len(part), part))
        stores = {name: draft.store for name, draft in drafts.items()}
        memo = "reconciled-project" if self.files else "reconciled"  # a hook has fewer stores
        for name, lines in self.local.memo(memo, state.hexdigest(), metadata).items():
            stores[name] = with_metadata(drafts[name], lines.encode())
        self._reconciled = (commits, list(drafts.values()), stores)
        return stores
