"""A commit's one line. It names the action, the places and the topic, and no fact's text."""

from collections import Counter

from lucid.changes.diff import fact_edits, file_edits
from lucid.git.commits import Commit
from lucid.model import Author, Change, FactEdit, Snapshot
from lucid.storage.folder import SKILL_FILE, WAITING_FOLDER, is_skill_file, is_within
from lucid.text.visible import counted

_MOST_NAMES = 3


def _verb(edit: FactEdit) -> str:
    old, new = edit.before, edit.after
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
    return f"skill {folder.rpartition('/')[2]}" if name == SKILL_FILE else path


def _of_facts(edits: list[FactEdit], result: Snapshot, verb_is_said: bool) -> str:
    verbs = Counter(map(_verb, edits))
    what = ", ".join(f"{verb} {count:,}" for verb, count in verbs.items())
    if verb_is_said:
        what = counted(len(edits), "fact")
    stores = [edit.fact.store for edit in edits]
    all_plain = result.plain_stores.issuperset(stores)
    topics = _listed([e.fact.topic for e in edits if e.fact.topic and all_plain], "topic")
    moved_over = all(e.before and e.after and e.before.store != e.after.store for e in edits)
    labels = [result.stores[name].spec.label for name in stores]
    where = f"{'to' if moved_over else 'in'} {_listed(labels, 'store')}"
    return f"{what} {where} ({topics})" if topics else f"{what} {where}"


def _of_files(paths: list[str]) -> str:
    headers = [path for path in paths if is_skill_file(path)]
    folders = {path.removesuffix(SKILL_FILE) for path in headers}
    named = headers + [path for path in paths if not is_within(path, folders)]
    return _listed([_file_name(path) for path in named], "file")


def summary_of(change: Change, result: Snapshot, action: str = "") -> str:
    """Return a commit's first line. With no `action`, it opens with the change's own verb."""
    edits, paths = fact_edits(change), [edit.path for edit in file_edits(change)]
    verbs = set(map(_verb, edits))
    action = action or (min(verbs) if len(verbs) == 1 else "update")
    verb_is_said = verbs == {action}
    facts = _of_facts(edits, result, verb_is_said) if edits else ""
    what = "; ".join(filter(None, (facts, _of_files(paths))))
    return (" " if verb_is_said else ": ").join(filter(None, (action.capitalize(), what)))


def commit_for(change: Change, result: Snapshot, action: str, author: Author) -> Commit:
    """Return the commit that records a change, before it has a parent."""
    ids = tuple(dict.fromkeys(edit.fact.id for edit in fact_edits(change)))
    return Commit(summary_of(change, result, action), author.name, action, ids, author.session)
