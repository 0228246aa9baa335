"""Writes the objects of a rewritten history, thousands in one call to git."""

import os
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from hashlib import sha1

from lucid.git.commits import blob_command
from lucid.git.objects import RawCommit
from lucid.git.revision import FOLDER_MODE, ID_BYTES, TREE_ENTRY, Objects
from lucid.git.runner import Git, GitError

FileEdits = frozenset[tuple[str, str | None]]  # each path with its new blob; None removes it
TreeEdit = tuple[str, FileEdits]  # The tree is "" for a folder that is not there yet.

_PACK_TYPES = {b"commit": 1, b"tree": 2, b"tag": 4}
_FOLDER = f"{FOLDER_MODE} ".encode()
_MOST_WAITING_BYTES = 64 * 2**20
_TREES_AT_ONCE = 5_000


class ObjectWriter:
    """Gives each object its id at once. Git has the objects only after `flush`."""

    def __init__(self, git: Git) -> None:
        self._git, self._objects = git, Objects(git)
        self._known: dict[str, None] = {}  # in the order of writing
        self._last_flushed = ""
        self._pack_entries: list[bytes] = []
        self._blobs: defaultdict[str, list[bytes]] = defaultdict(list)  # by path
        self._blob_bytes = 0
        self._by_folder = cache(_by_folder)

    def blob(self, path: str, data: bytes | None) -> str | None:
        """Write a version of the file at `path`, and return its id. None stays None."""
        if data is None:
            return None
        name = _object_id(b"blob", data)
        if name not in self._known:
            self._known[name] = None
            self._blobs[path].append(data)
            self._blob_bytes += len(data)
            if self._blob_bytes > _MOST_WAITING_BYTES:
                self.flush()
        return name

    def trees(self, edits: Collection[TreeEdit]) -> dict[TreeEdit, str]:
        """Write each tree with its edits, and return the new ids."""
        waiting = list(edits)
        written: dict[TreeEdit, str | None] = {}
        for start in range(0, len(waiting), _TREES_AT_ONCE):
            written |= self._trees(waiting[start : start + _TREES_AT_ONCE])
        return {edit: name or self._store(b"tree", b"") for edit, name in written.items()}

    def _trees(self, edits: Collection[TreeEdit]) -> dict[TreeEdit, str | None]:
        """Do so with one read for each depth of folders. A tree that is left empty gives None."""
        contents = self._git.objects(dict.fromkeys(tree for tree, _ in edits if tree))
        listings = {tree: _entries(content) for tree, content in [("", b""), *contents]}
        inner = {
            (tree, files): {
                name: (_folder_id(listings[tree].get(name, b"")), inside)
                for name, inside in self._by_folder(files)[1].items()
            }
            for tree, files in edits
        }
        below = dict.fromkeys(edit for folders in inner.values() for edit in folders.values())
        subtrees = self._trees(below) if below else {}
        written = {}
        for (tree, files), folders in inner.items():
            new_folders = {name: subtrees[edit] for name, edit in folders.items()}
            content = _edited(listings[tree], self._by_folder(files)[0], new_folders)
            written[tree, files] = self._store(b"tree", content) if content else None
        return written

    def commit(self, commit: RawCommit) -> str:
        """Write a commit, and return its id."""
        parents = [f"parent {parent}" for parent in dict.fromkeys(commit.parents)]
        content = "\n".join((f"tree {commit.tree}", *parents, *commit.headers, "", commit.message))
        return self._store(b"commit", content.encode(errors="surrogateescape"))

    def tag(self, name: str, renamed: Mapping[str, str], clean: Callable[[str], str]) -> str:
        """Return what a ref to the object `name` should point at after the rewrite."""
        if name in renamed:
            return renamed[name]
        old = self._objects.content(name).decode(errors="surrogateescape")
        if not old.startswith("object "):
            return name
        head, _, message = old.partition("\n\n")
        first_line, _, headers = head.partition("\n")
        old_target = first_line.removeprefix("object ")
        target = self.tag(old_target, renamed, clean)
        if target == old_target and clean(message) == message:
            return name
        unsigned = clean(message).partition("-----BEGIN ")[0]
        content = f"object {target}\n{headers}\n\n{unsigned}"
        return self._store(b"tag", content.encode(errors="surrogateescape"))

    def _store(self, kind: bytes, data: bytes) -> str:
        name = _object_id(kind, data)
        if name not in self._known:
            self._known[name] = None
            self._pack_entries.append(_pack_entry(kind, data))
        return name

    def flush(self) -> None:
        """Hand the objects to git, which puts them on disk so that they outlast a power cut.

        Raise GitError if earlier ones are gone, since the new ones would name them.
        """
        if self._last_flushed and not dict(self._git.objects([self._last_flushed])):
            raise GitError(
                "git's own clean-up deleted the rewritten commits: run the command again"
            )
        if self._blobs:
            # Git stores each blob as its difference from the one before, so a file's go together.
            blobs = (blob_command(data) for versions in self._blobs.values() for data in versions)
            self._git.run(
                "-c", "pack.compression=1", "fast-import", "--quiet", feed=b"".join(blobs)
            )
        if self._pack_entries:
            header = struct.pack(">4sII", b"PACK", 2, len(self._pack_entries))
            pack = b"".join([header, *self._pack_entries])
            checksum = sha1(pack, usedforsecurity=False).digest()
            self._git.run("index-pack", "--stdin", feed=pack + checksum)
        self._blobs.clear()
        self._pack_entries, self._blob_bytes = [], 0
        self._last_flushed = next(reversed(self._known), "")


def _object_id(kind: bytes, data: bytes) -> str:
    return sha1(b"%b %d\0%b" % (kind, len(data), data), usedforsecurity=False).hexdigest()


def _pack_entry(kind: bytes, data: bytes) -> bytes:
    """Return an object as `man gitformat-pack` lays it out, uncompressed: it is mostly ids."""
    header = [_PACK_TYPES[kind] << 4 | len(data) & 0x0F]
    size = len(data) >> 4
    while size:
        header[-1] |= 0x80
        header.append(size & 0x7F)
        size >>= 7
    compressor = zlib.compressobj(zlib.Z_NO_COMPRESSION, wbits=9, memLevel=1)  # quickest to set up
    return bytes(header) + compressor.compress(data) + compressor.flush()


def _by_folder(edits: FileEdits) -> tuple[dict[bytes, str | None], dict[bytes, FileEdits]]:
    """Return the edits to a tree's own files, and those inside each of its folders."""
    files, folders = {}, defaultdict(list)
    for path, blob in edits:
        name, _, below = path.partition("/")
        if below:
            folders[os.fsencode(name)].append((below, blob))
        else:
            files[os.fsencode(name)] = blob
    return files, {name: frozenset(inside) for name, inside in folders.items()}


def _entries(tree: bytes) -> dict[bytes, bytes]:
    return {entry["name"]: entry[0] for entry in TREE_ENTRY.finditer(tree)}


def _folder_id(entry: bytes) -> str:
    return entry[-ID_BYTES:].hex() if entry.startswith(_FOLDER) else ""


def _edited(
    old: dict[bytes, bytes], files: Mapping[bytes, str | None], folders: Mapping[bytes, str | None]
) -> bytes:
    """Return the content of the tree `old` with new ids for those names. None removes one."""
    entries = old.copy()
    for new_mode, ids in ((b"100644 ", files), (_FOLDER, folders)):
        for name, new_id in ids.items():
            if new_id is None:
                entries.pop(name, None)
            else:
                start = old[name][:-ID_BYTES] if name in old else new_mode + name + b"\0"
                entries[name] = start + bytes.fromhex(new_id)
    if entries.keys() <= old.keys():
        return b"".join(entries.values())
    # Git sorts a folder as if its name ended in a slash.
    order = sorted(entries, key=lambda name: name + b"/" * entries[name].startswith(_FOLDER))
    return b"".join(entries[name] for name in order)
