"""A commit's one line. It names the action, the places and the topic, and no fact's text."""

from lucid.changes.diff import fact_edits, file_edits
from lucid.history.commits import Commit
from lucid.model import Author, Change, FactEdit, Snapshot
from lucid.storage.folder import WAITING_FOLDER
from lucid.text.visible import counted

_MOST_NAMES = 3


def _verb(edit: FactEdit) -> str:
    old, new, _ = edit
    if old is None or new is None:
        return "remove" if old else "add"
    if old.text != new.text:
        return "edit"
    return "move" if old.store != new.store or edit.place else "update"


def _listed(names: list[str], noun: str) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names) if len(names) <= _MOST_NAMES else counted(len(names), noun)


def _file_name(path: str) -> str:
    folder, _, name = path.rpartition("/")
    if folder == WAITING_FOLDER:
        return "a waiting proposal"
    return f"skill {folder.rpartition('/')[2]}" if name == "SKILL.md" else path


def commit_for(change: Change, result: Snapshot, action: str, author: Author) -> Commit:
    edits = fact_edits(change)
    verbs = [_verb(edit) for edit in edits]
    parts = []
    if edits:
        if set(verbs) == {action}:
            what = counted(len(edits), "fact")
        else:
            what = ", ".join(f"{verb} {verbs.count(verb):,}" for verb in dict.fromkeys(verbs))
        private = any(result.stores[edit.fact.store].spec.private for edit in edits)
        topics = _listed([e.fact.topic for e in edits if e.fact.topic and not private], "topic")
        stores = _listed([edit.fact.store for edit in edits], "store")
        moved_over = all(old and new and old.store != new.store for old, new, _ in edits)
        parts.append(
            f"{what} {'to' if moved_over else 'in'} {stores}" + (f" ({topics})" if topics else "")
        )
    if paths := [edit.path for edit in file_edits(change)]:
        headers = [path for path in paths if path.endswith("/SKILL.md")]
        folders = tuple(path.removesuffix("SKILL.md") for path in headers)
        named = headers + [path for path in paths if not path.startswith(folders)]
        parts.append(_listed([_file_name(path) for path in named], "file"))
    joint = " " if set(verbs) == {action} else ": "
    summary = joint.join(filter(None, (action.capitalize(), "; ".join(parts))))
    ids = tuple(dict.fromkeys(edit.fact.id for edit in edits))
    return Commit(summary, author.name, action, ids, author.session)
