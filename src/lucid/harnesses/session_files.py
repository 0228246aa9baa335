"""The files as a starting session finds them: on the disk, but for the stores of a snapshot."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lucid.harnesses.base import Adapter
from lucid.model import Store, StoreSpec
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, Unsent
from lucid.storage.checkouts import real_path

_MOST_BYTES = 16 << 20  # an import may name a file of any size
_SET_ASIDE = re.compile(
    r"(?i)[._]*(archived?|disabled|examples?|fixtures?|node_modules|templates?|testdata|vendor)_*"
)
_NOWHERE = Path("/project/.lucid")


class SessionFiles:
    """Reads what an agent would read, so that one piece of load logic serves every snapshot."""

    def __init__(self, request: Request | None = None) -> None:
        self._stores: dict[Path, Store] = {}
        self._contents: dict[Path, bytes | None] = {}  # None for a file that the snapshot lacks
        self._reads_disk = request is None or request.folder is not None
        for store in request.snapshot.stores.values() if request else ():
            if request and not store.problem and store.spec.format in ("markdown", "claude"):
                self._add(store, place_of(store, request))

    def _add(self, store: Store, place: Path) -> None:
        if store.spec.format == "claude":
            from lucid.storage.formats.memory_index import INDEX_FILE

            by_name = {path.rpartition("/")[2]: data for path, data in store.files.items()}
            file, content = real_path(place / INDEX_FILE), by_name.get(INDEX_FILE)
        else:
            file, content = real_path(place), store.files.get(store.spec.path)
        self._stores[file], self._contents[file] = store, content

    def store_at(self, file: Path) -> Store | None:
        """Return the store that the file is, or whose index it is."""
        return self._stores.get(real_path(file))

    def is_file(self, file: Path) -> bool:
        if self._contents and real_path(file) in self._contents:
            return self._contents[real_path(file)] is not None
        return self._reads_disk and os.path.isfile(file)

    def read(self, file: Path) -> bytes | None:
        """Return the file's bytes, or None if it is no regular file or cannot be read."""
        if not self.is_file(file):
            return None
        if self._contents and real_path(file) in self._contents:
            return self._contents[real_path(file)]
        with suppress(OSError), file.open("rb") as opened:
            return opened.read(_MOST_BYTES)
        return None

    def text(self, file: Path) -> str:
        """Return the file's text, which is empty if it cannot be read."""
        return (self.read(file) or b"").decode("utf-8-sig", "replace")

    def children(self, folder: Path) -> list[Path]:
        """Return what a folder holds, in the order in which the file system lists it."""
        names: list[str] = []
        with suppress(OSError):
            names = os.listdir(folder)
        inside = real_path(folder)
        stored = [file for file in self._contents if file.is_relative_to(inside) and file != inside]
        names += [file.relative_to(inside).parts[0] for file in stored]
        return [folder / name for name in dict.fromkeys(names)]


class PromptDraft:
    """Gathers the parts of an agent's prompt, and knows which of its files are stores."""

    def __init__(self, request: Request, agent: str) -> None:
        self.files = SessionFiles(request)
        self.notes: list[str] = []
        self.unsent: list[Unsent] = []
        self._request, self._agent = request, agent
        self._sections: list[Section] = []
        self._left_out: list[Omission] = []
        self._loaded: list[Store] = []

    def add(self, section: Section, store: Store | None, cut: Iterable[Omission] = ()) -> None:
        """Add what arrives of a file. If it is a store, `cut` are its facts that do not."""
        if store:
            self._loaded.append(store)
            self._left_out += {id(omission.subject): omission for omission in cut}.values()
            ids = loaded_files.shown_ids(store, self._left_out)
            section = section._replace(name=store.spec.name, facts=ids)
        if section.text:
            self._sections.append(section)

    def prompt(self) -> Prompt:
        """Return the prompt, which also names the facts of the stores that were not added."""
        harness = self._request.harness
        prompt = Prompt(harness, self._sections, self._left_out, self.notes, unsent=self.unsent)
        return loaded_files.completed(prompt, self._request, self._loaded, self._agent)


def place_of(store: Store, request: Request) -> Path:
    """Return where a store is. If the request does not say, make up a place from its settings."""
    spec = store.spec
    written = os.path.expanduser(spec.location or spec.path)
    return request.places.get(spec.name) or Path(os.path.normpath(_NOWHERE / written))


def loads_at_start(spec: StoreSpec, adapter: Adapter) -> bool:
    """Return whether the agent loads the store in every session, as far as its settings tell."""
    is_agents = adapter.name in spec.readers if spec.found else adapter.file_of(spec, True)
    return bool(is_agents) and spec.when == "always"


def is_set_aside(file: Path, top: Path) -> bool:
    """Return whether a folder's name says that the file is an example, or is not meant to load."""
    folders = Path(short_name(file, top)).parts[:-1]
    return any(map(_SET_ASIDE.fullmatch, folders))


def short_name(path: Path, top: Path) -> str:
    """Return a path as people write it: from the project's top, or else from the home folder."""
    if path.is_relative_to(top):
        return path.relative_to(top).as_posix()
    home = real_path(Path.home())
    return f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
