"""Cleans the copies of a fact that lie outside git: Lucid's own, and those that agents leave."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lucid.erase.target import MARKER, NAME, Target, is_record
from lucid.git import discovery, objects
from lucid.harnesses.registry import adapters_of, home_adapter
from lucid.model import StoreSpec
from lucid.storage.disk import read_if_there, write_atomically
from lucid.storage.folder import WAITING_FOLDER, is_brain_file
from lucid.storage.local import CACHE, first_looks
from lucid.storage.metadata import MARKS_FILE, METADATA_FOLDER
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of
from lucid.write import file_ops

_SHORTEST_PART = 8  # In bytes. A shorter piece of a fact turns up by chance.
_REBUILT = (CACHE, "vectors")


def clean_leftovers(workspace: Workspace, target: Target) -> None:
    """Take the target out of metadata, backups, caches and the sessions that are still open."""
    root = workspace.root
    for file in (root / MARKS_FILE, *(root / METADATA_FOLDER).glob("*.jsonl")):
        if data := read_if_there(file):
            _put(file, data, target.file(file.relative_to(root).as_posix(), data))
    for path, data in owners_files(workspace).items():
        _put(root / path, data, target.scrubbed_bytes(data))
    for file, spec in _store_copies(workspace):
        if data := read_if_there(file):
            _put(file, data, _store_copy(data, spec, target))
    for adapter in {home_adapter(), *adapters_of(workspace.settings)}:
        for file in (file for pattern in adapter.stray_files for file in root.glob(pattern)):
            if data := read_if_there(file):
                _put(file, data, adapter.erased(data, target, MARKER))
    for name in _REBUILT:
        shutil.rmtree(workspace.local.path(name), ignore_errors=True)
    shutil.rmtree(first_looks(), ignore_errors=True)  # any folder's view may have shown the text
    own = (root / folder for folder in (".lucid", METADATA_FOLDER, WAITING_FOLDER))
    file_ops.sweep({*_store_folders(workspace), *own, workspace.local.path("")})
    for file in workspace.local.path("").rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            _blank_out(file, target)


def owners_files(workspace: Workspace) -> dict[str, bytes]:
    """Return the text files that a person has added to the brain's git, such as a README."""
    patterns = discovery.store_patterns(workspace.settings.stores.values())
    files = {}
    for path in objects.staged(repository_of(workspace).git):
        file = workspace.root / path
        is_lucids = (
            is_brain_file(path) or is_record(path) or discovery.is_store_file(path, patterns)
        )
        if not is_lucids and file.is_file() and not file.is_symlink():
            files[path] = file.read_bytes()
    return {path: data for path, data in files.items() if b"\0" not in data}


def unknown_copies(workspace: Workspace, target: Target) -> Iterator[Path]:
    """Yield the files named after a store that hold the text, such as an editor's swap file."""
    stores = workspace.load().stores.values()
    known = {workspace.folder.locate(path).resolve() for store in stores for path in store.files}
    known.update(file.resolve() for file, _ in _store_copies(workspace))
    stems = [Path(store.spec.path).stem for store in stores]
    for folder in _store_folders(workspace):
        for file in sorted(folder.glob("*")):
            if file.resolve() not in known and any(stem in file.name for stem in stems):
                with suppress(OSError):
                    if file.is_file() and target.shares_words_with(
                        file.read_text(errors="replace")
                    ):
                        yield file


def _put(file: Path, old: bytes, new: bytes | None) -> None:
    if new is None:
        file.unlink(missing_ok=True)
    elif new != old:
        write_atomically(file, new)


def _store_folders(workspace: Workspace) -> dict[Path, StoreSpec]:
    folders: dict[Path, StoreSpec] = {}
    for spec in workspace.settings.stores.values():
        place = workspace.folder.locate(spec.path)
        for folder in (place,) if place.is_dir() else (place.parent, place.resolve().parent):
            folders.setdefault(folder, spec)
    return folders


def _store_copies(workspace: Workspace) -> Iterator[tuple[Path, StoreSpec]]:
    """Yield backups and half-written files, each with the store whose format it has."""
    specs = workspace.settings.stores.values()
    by_name = {os.path.basename(spec.path): spec for spec in specs}
    for folder, first in _store_folders(workspace).items():
        for file in folder.glob("*"):
            owner = by_name.get(re.sub(r"(\.bak(\..*)?|~|\.orig)$", "", file.name))
            is_copy = owner and file.name not in by_name
            if file.is_file() and (is_copy or file.match(".mem_*.tmp")):
                yield file, owner or first


def _store_copy(data: bytes, spec: StoreSpec, target: Target) -> bytes:
    store = reconcile({spec.name: draft_of(spec, {spec.path: data}, b"")}, {})[spec.name]
    if not store.unreadable:
        return target.scrubbed_bytes(target.store_files(store).get(spec.path, b""))
    return target.unreadable_store(data)


def _blank_out(file: Path, target: Target) -> None:
    """Blank the text in place and at the same length, as a session may still write to the file."""
    old = new = file.read_bytes()
    for text in sorted(target.texts | target.phrases, key=len, reverse=True):
        quote = b'"' if len(text.encode()) < _SHORTEST_PART else b""
        escaped = (json.dumps(text, ensure_ascii=plain)[1:-1] for plain in (True, False))
        for form in (form.encode() for form in (*escaped, text)):
            blank = MARKER.encode().ljust(len(form))[: len(form)]
            new = new.replace(quote + form + quote, quote + blank + quote)

    def unnamed(found: re.Match[str]) -> str:
        return target.renamed.get(
            found[0], os.urandom(6).hex() if found[0] in target.names else found[0]
        )

    new = NAME.sub(unnamed, new.decode("latin-1")).encode("latin-1")
    if new != old:
        with file.open("r+b") as opened:
            opened.write(new)
