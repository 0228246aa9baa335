"""The persona and the instruction files of an agent's home that are no stores, as they once were.

Git holds only the persona, so this machine keeps the last versions that it saw of each, masked.
To be judged for losses, a version is read as a store whose facts are its passages.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lucid.git.commits import Commit
from lucid.git.project import Project
from lucid.model import (
    MAX_SKILL_BYTES,
    Blob,
    Fact,
    FileEdit,
    LucidError,
    Place,
    Snapshot,
    Store,
    StoreSpec,
    digest,
)
from lucid.services.deletions import iso_time
from lucid.storage.disk import decode, encoded_like, newline_of
from lucid.storage.folder import is_brain_file, signatures
from lucid.storage.passages import passages_in, rewritten_file
from lucid.text.credentials import secrets_in
from lucid.text.secrets import mask
from lucid.workspace.inventory import all_files
from lucid.workspace.loader import Workspace
from lucid.write.metadata import OUTSIDE

LIST_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_CACHE = "document-versions"
_MOST_VERSIONS = 30


class DocumentChange(NamedTuple):
    """A document's masked text before and after a commit, or between two looks."""

    before: str
    after: str
    commit: Commit  # with no `rev`, if Lucid only saw the change


def document_signatures(workspace: Workspace) -> dict[str, str]:
    """Return a value that changes with each document, by its name. A project has only stores."""
    if workspace.project:
        return {}
    names: list[str] = []
    with suppress(OSError):
        names = sorted(name for name in os.listdir(workspace.root) if name.endswith(".md"))

    def loaded() -> list[str]:
        files = all_files(workspace, workspace.load(), workspace.settings, with_skills=False)
        return [
            file.name
            for file in files
            if file.name in names and not file.store and not file.path.is_symlink()
            if file.kind == "persona" or (file.kind == "instructions" and file.when == "always")
        ]

    key = digest(repr((names, workspace.settings)))
    documents = workspace.local.memo("documents", key, loaded) if names else []
    found = signatures(workspace.root / name for name in documents)
    return {os.path.basename(path): signature for path, signature in found.items()}


def look_at_documents(workspace: Workspace) -> dict[str, list[tuple[str, str]]]:
    """Keep each document as it is now. Return the date and text of its versions, oldest first."""
    known = workspace.local.cached(_CACHE) or {}
    branch = (workspace.repository and workspace.repository.branch()) or "main"
    found = {}
    for name in document_signatures(workspace):
        if blob := workspace.folder.blob(name):
            key = f"{name} {branch}" if is_brain_file(name) else name
            versions = known.get(key) or _at_outer_head(workspace, name)
            text = mask(blob.text())
            if not versions or versions[-1][1] != text:
                date = iso_time(workspace.folder.locate(name).stat().st_mtime)
                versions = [*versions, (date, text)][-_MOST_VERSIONS:]
            found[name] = known[key] = versions
    if found:
        workspace.local.cache(_CACHE, known)
    return found


def _at_outer_head(workspace: Workspace, name: str) -> list[tuple[str, str]]:
    """Return the version in the folder's own repository, where Lucid has no history yet."""
    project = Project(workspace.home)
    if workspace.is_started or project.git is None:
        return []
    found = project.git.object(f"HEAD:{os.path.relpath(workspace.home / name, project.top)}")
    return [("", mask(Blob.of(found[1]).text()))] if found else []


def document_changes(
    workspace: Workspace, name: str, versions: list[tuple[str, str]], commits: list[Commit]
) -> Iterator[DocumentChange]:
    """Yield the uncommitted change, those of the commits, and then those that were only seen."""

    def text_at(rev: str | None) -> str:
        blob = workspace.require_repository().at(rev).blob(name) if rev else None
        return mask(blob.text()) if blob else ""

    date, now = versions[-1]
    if is_brain_file(name):
        yield DocumentChange(text_at(workspace.head()), now, Commit("", OUTSIDE.name, date=date))
    for commit in commits:
        yield DocumentChange(text_at(commit.parent), text_at(commit.rev), commit)
    for (_, before), (date, after) in zip(versions[-2::-1], versions[::-1], strict=False):
        yield DocumentChange(before, after, Commit("", OUTSIDE.name, date=date))


def with_documents(snapshot: Snapshot, texts: Mapping[str, str]) -> Snapshot:
    """Return the snapshot with each text as one more store, which has its file's name."""
    stores = dict(snapshot.stores)
    for name, text in texts.items():
        data = text.encode()
        passages = tuple(passages_in(name, data)) if len(data) <= MAX_SKILL_BYTES else ()
        stores[name] = Store(StoreSpec(name, name, "markdown"), passages, {name: data})
    return replace(snapshot, stores=stores)


def writing_back(
    work: Snapshot, old: Fact, now: Fact | None, place: Place, text: str
) -> FileEdit | None:
    """Return the edit that writes a passage again, or None if Lucid may not write its file."""
    name = old.store
    blob = work.files.get(name) if is_brain_file(name) else None
    if blob is None or secrets_in(blob, {}):  # An edit carries the file, and a dream is kept.
        return None
    data = blob.read()
    try:
        positions = passages_in(name, data)
    except LucidError:
        return None
    by_id = {passage.id: passage for passage in positions}
    previous, following = by_id.get(place.previous or ""), by_id.get(place.following or "")
    opening = next((passage for passage in positions if _opens_section_of(old, passage)), None)
    if now and now.id in by_id:
        anchor, written = by_id[now.id], text
    elif previous and previous.context == old.context:
        anchor, written = previous, _joined(previous.text, text)
    elif following and following.context == old.context:
        anchor, written = following, _joined(text, following.text)
    elif opening:
        anchor, written = opening, _joined(opening.text, text)
    else:  # Its section has gone too. Under another heading, it could mean something else.
        content = decode(data, name)
        heading = f"## {' / '.join(old.context)}\n\n" if old.context else ""
        ending = f"\n\n{heading}{text}\n".replace("\n", newline_of(content))
        data = encoded_like(data, (content.rstrip() + ending).lstrip("\r\n"))
        return FileEdit(name, blob, Blob.of(data, blob.executable))
    data = rewritten_file(data, positions[anchor], anchor.text, written)
    return FileEdit(name, blob, Blob.of(data, blob.executable))


def _opens_section_of(old: Fact, passage: Fact) -> bool:
    return bool(old.context) and passage.text.strip("#*_:： ") == old.context[-1].strip(":： ")


def _joined(upper: str, lower: str) -> str:
    is_one_list = LIST_MARKER.match(upper) and LIST_MARKER.match(lower)
    return upper + ("\n" if is_one_list else "\n\n") + lower
