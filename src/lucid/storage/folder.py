"""The working folder: which of its files belong to the brain, and how to read them."""

import os
import stat
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from lucid.model import MAX_SKILL_BYTES, MAX_STORE_BYTES, Blob, LucidError, StoreSpec
from lucid.storage.disk import MAX_FOLDER_DEPTH, describe_failure

OWN_FOLDER = ".lucid"
SETTINGS_FILE = "lucid.toml"
VERSION_FILE = ".lucid/format"
WAITING_FOLDER = ".lucid/waiting"
SKILL_FILE = "SKILL.md"
CATEGORY_FILE = "DESCRIPTION.md"
ARCHIVE_FOLDER = "skills/.archive"
FOUND_SKILLS = "skills/@"  # starts the path of a skill that lies where an agent finds it
SINGLE_FILES = (SETTINGS_FILE, "SOUL.md", VERSION_FILE)

GENERATED_FOLDERS = ("node_modules", "__pycache__", "venv", "site-packages")
SUPPORT_FOLDERS = ("references", "templates", "assets", "scripts")
# Credentials and leftovers that tools keep beside skills. Prose and code are scanned instead.
_CREDENTIAL_WORDS = ("token", "credential", "secret", "password", "cookie", "oauth", "apikey")
_DATA_ENDINGS = ("", ".json", ".txt", ".yaml", ".yml", ".pickle")
_UNTRACKED_ENDINGS = (
    *(".pem", ".key", ".p12", ".pfx", ".env", "auth.json", "id_rsa", "id_ecdsa", "id_ed25519"),
    *(".lock", ".log", ".pyc", ".db", ".sqlite", ".sqlite3", ".session", ".swp", ".bak", "~"),
)
UNTRACKED_GLOBS = (
    *(f"*{ending}" for ending in _UNTRACKED_ENDINGS),
    *(f"*{word}*{end}" for word in _CREDENTIAL_WORDS for end in _DATA_ENDINGS[1:]),
    "*.bak.*",
)


def _is_untracked(name: str) -> bool:
    stem, ending = os.path.splitext(name := name.lower())
    if name.endswith(_UNTRACKED_ENDINGS) or ".bak." in name:
        return True
    return ending in _DATA_ENDINGS and any(w in stem.replace("_", "") for w in _CREDENTIAL_WORDS)


class Source(Protocol):
    """Files by their path in the brain: the working folder, or a revision."""

    def read(self, path: str) -> bytes | None: ...

    def names(self, folder: str) -> list[str]: ...


def is_brain_file(path: str) -> bool:
    """Return whether `path` belongs in `Snapshot.files`."""
    *folders, name = path.split("/")
    if path in SINGLE_FILES:
        return True
    if "/".join(folders) == WAITING_FOLDER:
        return name.endswith(".toml") and not name.startswith(".")
    below = folders[2:] if path.startswith(ARCHIVE_FOLDER + "/") else folders[1:]
    return (
        path.startswith("skills/")
        and all(part and part[0] != "." and part not in GENERATED_FOLDERS for part in below)
        and name[:1] not in ("", ".")
        and (name == SKILL_FILE or not _is_untracked(name))
    )


def is_skill_file(path: str) -> bool:
    """Return whether the path is that of a SKILL.md."""
    return path.endswith("/" + SKILL_FILE)


def is_within(path: str, folders: Container[str]) -> bool:
    """Return whether the path is below one of the folders, each of which ends in a slash."""
    return any(path[: at + 1] in folders for at, sign in enumerate(path) if sign == "/")


def signature(status: os.stat_result) -> str:
    """Return a text that changes whenever the file does."""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def signatures(paths: Iterable[str | Path]) -> dict[str, str]:
    """Return the signature of each file or folder that is there, by its path."""
    found = {}
    for path in paths:
        with suppress(OSError):
            found[str(path)] = signature(os.stat(path))
    return found


class Folder:
    """Reads the working folder by the paths that its files have in the brain."""

    def __init__(
        self,
        root: Path,
        stores: Mapping[str, StoreSpec],
        closed: Mapping[str, str] = {},
        skills: Mapping[str, str] = {},
    ) -> None:
        """Open the folder. `skills` gives the real folder of each found skill, by its path here.

        `closed` gives, by a store's name, the reason why its files may not be touched.
        """
        self.root, self.found_skills = root, skills
        self._found = tuple(spec.path for spec in stores.values() if spec.found)
        self._elsewhere = {spec.path: spec.location for spec in stores.values() if spec.location}
        self._closed = {stores[name].path: reason for name, reason in closed.items()}
        # Whoever asks where a closed store is gets a harmless place inside the brain.
        self._elsewhere |= {path: f"{root}/{OWN_FOLDER}/closed/{path}" for path in self._closed}
        self._blobs: dict[str, tuple[str, Blob]] = {}

    def locate(self, path: str) -> Path:
        return Path(self.place(path))

    def place(self, path: str) -> str:
        """Return what `locate` does as a string, which is far quicker to make than a Path."""
        if path.startswith(FOUND_SKILLS):
            skill = "/".join(path.split("/")[:3])
            if skill in self.found_skills:
                return self.found_skills[skill] + path.removeprefix(skill)
        for inside, outside in self._elsewhere.items():
            if path == inside or path.startswith(inside + "/"):
                return outside + path.removeprefix(inside)
        return f"{self.root}/{path}"

    def _check_open(self, path: str) -> None:
        if path in self._closed:
            raise LucidError(self._closed[path])

    def read(self, path: str) -> bytes | None:
        self._check_open(path)
        try:
            status = os.stat(place := self.place(path))
            if not stat.S_ISREG(status.st_mode):
                raise LucidError(f"{path} is not a file")
            if status.st_size > MAX_STORE_BYTES:
                raise LucidError(f"{path} is over the limit of {MAX_STORE_BYTES >> 20} MB")
            with open(place, "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            self._check_reachable(path)
            return None
        except OSError as error:
            raise LucidError(describe_failure(error)) from None

    def _check_reachable(self, path: str) -> None:
        """Raise LucidError for a file on a share that is not mounted: it is not an empty one."""
        if path.startswith(self._found):  # it is a store only because history holds it
            return
        folder = os.path.dirname(place := self.place(path))
        away = not place.startswith(f"{self.root}/") or os.path.islink(folder)
        if os.path.islink(place) or (away and not os.path.isdir(folder)):
            raise LucidError(f"{path} leads to {os.path.realpath(place)}, which is not there")

    def has_lost(self, path: str) -> bool:
        """Return False for a file that cannot be read, or whose share is not mounted."""
        if path.startswith(FOUND_SKILLS) and self.place(path).startswith(f"{self.root}/"):
            return False  # no agent finds it just now, so where it lies is not known
        try:
            os.lstat(self.place(path))
        except (FileNotFoundError, NotADirectoryError):
            folders = (self.place(str(folder)) for folder in Path(path).parents[:-1])
            return not any(os.path.islink(f) and not os.path.exists(f) for f in folders)
        except OSError:
            return False
        return False

    def last_written(self, paths: Iterable[str]) -> float:
        """Return when any of the files was last changed, in seconds since the epoch, or else 0."""
        files = filter(os.path.exists, map(self.place, paths))
        return max(map(os.path.getmtime, files), default=0)

    def names(self, folder: str) -> list[str]:
        self._check_open(folder)
        return [entry.name for entry in _entries(self.place(folder)) if entry.is_file()]

    def blob(self, path: str) -> Blob | None:
        """Return the file as it is now, or None if it is missing, unreadable or too large."""
        try:
            status = os.stat(self.place(path))
            known = self._blobs.get(path)
            if known and known[0] == signature(status):
                return known[1]
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_SKILL_BYTES:
                return None
            blob = Blob.of(self.locate(path).read_bytes(), bool(status.st_mode & stat.S_IXUSR))
        except OSError:
            return None
        self._blobs[path] = (signature(status), blob)
        return blob

    def skill_files(
        self, headers_only: bool = False, looked_at: list[str] | None = None
    ) -> Iterator[tuple[str, bool]]:
        """Return each file of each skill, and whether a link was followed to reach it.

        `looked_at` gets the places of the folders and links on which that depends.
        """
        places = [] if looked_at is None else looked_at
        return self._walk("skills", headers_only, places, frozenset(), in_skill=False, linked=False)

    def _walk(
        self,
        folder: str,
        headers_only: bool,
        places: list[str],
        seen: frozenset[str],
        in_skill: bool,
        linked: bool,
    ) -> Iterator[tuple[str, bool]]:
        if folder.count("/") > MAX_FOLDER_DEPTH:
            if headers_only:
                yield f"{folder}/{SKILL_FILE}", linked  # so that the folder gets named
            return
        place = f"{self.root}/{folder}"
        entries = _entries(place)
        places += [place, *(entry.path for entry in entries if entry.is_symlink())]
        if headers_only and not entries and not self.has_lost(f"{folder}/{SKILL_FILE}"):
            yield f"{folder}/{SKILL_FILE}", linked  # so that a folder that is barred gets named
        is_skill = any(entry.name == SKILL_FILE for entry in entries)
        in_skill = in_skill or is_skill
        for entry in entries:
            name, path, is_link = entry.name, f"{folder}/{entry.name}", entry.is_symlink()
            if name == SKILL_FILE:
                yield path, linked or is_link
            elif is_link and in_skill:
                continue  # a support file's link may lead anywhere, such as to a key
            elif os.path.isdir(entry) if is_link else entry.is_dir():
                hidden = name[0] == "." and path != ARCHIVE_FOLDER
                unwanted = headers_only and is_skill and name in SUPPORT_FOLDERS
                real = {os.path.realpath(entry)} if is_link else set()
                if not (hidden or unwanted or name in GENERATED_FOLDERS or real & seen):
                    yield from self._walk(
                        path, headers_only, places, seen | real, in_skill, linked or is_link
                    )
            elif headers_only or is_link or not (in_skill or name == CATEGORY_FILE):
                continue
            elif is_brain_file(path):
                yield path, linked


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


class WorkingFiles(Mapping[str, Blob]):
    """`Snapshot.files` of the working folder. Only listing it walks the skills."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._seen: dict[str, Blob | None] = {}

    def __getitem__(self, path: str) -> Blob:
        if path not in self._seen:
            self._seen[path] = self._folder.blob(path)
        if (blob := self._seen[path]) is None:
            raise KeyError(path)
        return blob

    @cached_property
    def _paths(self) -> list[str]:
        waiting = (f"{WAITING_FOLDER}/{name}" for name in self._folder.names(WAITING_FOLDER))
        skills = (path for path, _ in self._folder.skill_files())
        found = (*SINGLE_FILES, *filter(is_brain_file, waiting), *skills)
        return [path for path in found if path in self]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
