"""What a person is told before an erasure, and after it."""

import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from lucid.changes.diff import fact_edits, file_edits
from lucid.changes.display import shown
from lucid.conversations.service import Conversations
from lucid.erase.file_history import FileHistory, with_held_skills
from lucid.erase.stray_copies import owners_files, unknown_copies
from lucid.erase.target import MARKER, Target
from lucid.erase.versions import Versions
from lucid.git import discovery, refs
from lucid.git.network import without_password
from lucid.harnesses.registry import adapters_of
from lucid.model import Blob, LucidError, Snapshot
from lucid.storage.disk import read_if_there
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.formats.base import format_of
from lucid.text.visible import counted
from lucid.text.words import LETTER
from lucid.workspace.loader import Workspace
from lucid.workspace.project_view import title_of
from lucid.workspace.revisions import repository_of

_LONGEST_QUOTE = 160
_MOST_WORDINGS = 20


def _quoted(text: str) -> str:
    line = " ".join(shown(text).split())
    return line[:_LONGEST_QUOTE] + "…" * (len(line) > _LONGEST_QUOTE)


def file_label(workspace: Workspace, path: str) -> str:
    """Return a path in git as people know the file, which may lie outside the brain's folder."""
    place = workspace.folder.locate(path)
    return path if place == workspace.root / path else title_of(place, workspace.home)


def what_goes(workspace: Workspace, target: Target, rewritten: Collection[str]) -> Iterator[str]:
    """Yield the lines that say what an erasure will remove or change."""
    wordings = sorted(target.texts | target.phrases)
    yield from (f"Erases: {_quoted(text)}" for text in wordings[:_MOST_WORDINGS])
    if len(wordings) > _MOST_WORDINGS:
        yield f"Erases {counted(len(wordings) - _MOST_WORDINGS, 'more wording')}."
    for path in sorted(target.paths):
        yield f"Erases every version of {file_label(workspace, path)}."
    work = with_held_skills(workspace, workspace.load())
    change = target.change(work)
    for edit in fact_edits(change):
        old, new = edit.before, edit.after
        if old and new and old.text == new.text:
            yield f"The topic of fact {old.id} quotes it, and will read: {_quoted(new.topic)}"
        elif old and new:
            yield f"Fact {old.id} quotes it, and will read: {_quoted(new.text)}"
        elif old:
            yield f"Removes fact {old.id} from {work.stores[old.store].spec.label}."
    edited_files = file_edits(change)
    for file in edited_files:
        if file.path.startswith(WAITING_FOLDER) and file.path not in target.paths:
            fate = "loses that" if file.after else "goes"
            yield f"A waiting proposal quotes it, and {fate}: {file.path}"
    texts = owners_files(workspace)
    texts |= {file.path: file.before.read() for file in edited_files if file.before and file.after}
    for store in work.stores.values():
        if format_of(store.spec).holds_prose and not store.problem and target.phrases:
            texts |= store.files
    for path, data in texts.items():
        if not path.startswith(WAITING_FOLDER) and target.scrubbed_bytes(data) != data:
            yield f"{file_label(workspace, path)} quotes it, and will have {MARKER} in its place."
    tips = refs.tips(repository_of(workspace).git).items()
    names = ", ".join(ref.split("/", 2)[-1] for ref, rev in tips if rev in rewritten)
    yield (
        f"Rewrites {counted(len(rewritten), 'commit')}{' on ' * bool(names)}{names}, and empties "
        "the reflog, so that dropped branches go too."
    )


def transcripts_with(workspace: Workspace, target: Target) -> list[str]:
    """Return a note for each transcript that holds the text. Call it before the erasure."""
    conversations, texts = Conversations(workspace), target.texts | target.phrases
    try:
        unread = conversations.update() if texts else []
        holders = list(conversations.holders(texts)) if texts else []
    except (LucidError, OSError) as error:
        return [f"The conversations were not looked into: {error}."]
    kept = "This transcript still holds the text, and Lucid changes none"
    return [*(f"{kept}: {holder}" for holder in holders), *unread]


def out_of_reach(workspace: Workspace, target: Target) -> Iterator[str]:
    """Yield a note for each place where the text stays, or may stay."""
    repository, work = repository_of(workspace), with_held_skills(workspace, workspace.load())
    for store in work.stores.values():
        if store.problem:
            yield f"Not looked into: {store.problem}."
        for fact in () if store.sealed else store.facts:
            left = target.left_of(fact, store)
            if left and target.shares_words_with(left.text):
                how = "holds the text, encrypted" if store.spec.private else "holds the same words"
                yield f"Fact {fact.id} of {store.spec.label} {how}, and stays."
    left_over = {path: target.file(path, blob.read()) for path, blob in work.files.items()}
    for skill in workspace.skills():
        if skill.location and skill.path not in left_over:  # The history does not hold it.
            left_over[skill.path] = read_if_there(workspace.folder.locate(skill.path))
    for path, data in left_over.items():
        if data and target.shares_words_with(data.decode(errors="replace")):
            yield f"{file_label(workspace, path)} holds the same words, and is left as it is."
    for file in unknown_copies(workspace, target):
        yield f"{file} holds the text too, and is left as it is: delete it yourself."
    upstream = refs.upstream_of(repository.git, repository.branch() or "")
    for name, address in refs.remotes(repository.git).items():
        command = "lucid sync" if upstream and upstream[0] == name else f"lucid sync {name}"
        yield (
            f"Out of reach: {name} ({without_password(address)}) until `{command} --yes` "
            "rewrites it, and each other clone until it syncs."
        )
    outer = discovery.outer_repository(workspace.root)
    if outer and repository.git.git_dir.name != ".git":
        yield f"Out of reach: the outer repository at {outer.git.work_tree}."
    for adapter in adapters_of(workspace.settings):
        if adapter.out_of_reach:
            yield f"Out of reach: {adapter.out_of_reach}."
    yield "Out of reach: backups, exports, and conversations that are still open."


def dangling_links(target: Target, work: Snapshot) -> Iterator[str]:
    """Yield a note for each erased fact whose own file is still named by another fact."""
    for store in work.stores.values():
        if store.problem or store.spec.private:
            continue
        for path in sorted(store.files.keys() - target.store_files(store).keys()):
            name = PurePosixPath(path).stem
            for fact in store.facts:
                left = target.left_of(fact, store)
                if left and re.search(
                    rf"\[\[{re.escape(name)}\b|\b{re.escape(name)}\.md", left.text
                ):
                    yield (
                        f"Fact {fact.id} links to its file by name, and stays: "
                        f"`lucid forget --text {shlex.quote(name)}` cuts the name out."
                    )


def near_misses(
    workspace: Workspace, text: str, target: Target, versions: Versions, files: FileHistory
) -> Iterator[str]:
    """Yield a note for each other spelling of the text, and each file name with it, that stays."""
    work = workspace.load()
    words = r"\s+".join(map(re.escape, text.split()))
    any_case = re.compile(f"(?<!{LETTER}){words}(?!{LETTER})", re.IGNORECASE)
    in_stores = (Blob.of(data) for store in work.stores.values() for data in store.files.values())
    contents = {blob.text() for blob in (*in_stores, *work.files.values())} | versions.plain_texts
    spellings = {found for own in contents for found in any_case.findall(target.scrubbed(own))}
    for spelling in sorted({" ".join(spelling.split()) for spelling in spellings} - {text}):
        yield (
            f"“{spelling}” has other capitals, and stays: "
            f"`lucid forget --text {shlex.quote(spelling)}` erases it."
        )
    renamed = {
        path
        for store in work.stores.values()
        if not store.problem
        for path in store.files.keys() - target.store_files(store).keys()
    }
    for path in sorted(files.paths - renamed):
        if any_case.search(path):
            yield f"The name of {file_label(workspace, path)} holds the text, and stays."
