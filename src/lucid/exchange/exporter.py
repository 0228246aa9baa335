"""Exports facts as JSON lines, and skills as one flat folder."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.exchange.parcel import LeftOut
from lucid.exchange.records import as_line, is_export, secrets_in_record
from lucid.exchange.skill_folders import by_skill, conforming, flat_names
from lucid.model import Blob, LucidError, Skill, Snapshot
from lucid.storage.disk import read_if_there, stage
from lucid.storage.folder import SKILL_FILE
from lucid.text.credentials import secrets_in


class Export(NamedTuple):
    """What was exported, and what was left out."""

    items: Sequence[str]  # a JSON line for each fact, or each skill's name
    left_out: Sequence[LeftOut] = ()
    private: bool = False


def export_facts(
    snapshot: Snapshot, names: Collection[str], personal: Collection[str] = ()
) -> Export:
    """Return the facts of the named stores or, with no name, of all but private and personal."""
    lines, left_out, private = [], [], False
    for name, store in snapshot.stores.items():
        if names and name not in names:
            continue
        if (store.spec.private or name in personal) and not names:
            whose = "private" if store.spec.private else "yours, and not the project's"
            named = name if store.spec.private else "FILE"
            why = f"it is {whose}: name it with `--store {named}`"
            if store.facts:
                left_out.append(LeftOut(store.spec.label, why))
            continue
        if store.problem:
            raise LucidError(store.problem)
        private |= store.spec.private
        for fact in store.facts:
            suspect = not store.spec.private and secrets_in_record(fact, {})
            if suspect and (found := secrets_in_record(fact, snapshot.marks)):
                why = f"it holds what looks like {found[0].what}"
                left_out.append(LeftOut(f"fact {fact.id}", why))
            else:
                lines.append(as_line(fact, store.spec, not_secret=bool(suspect)))
    return Export(lines, left_out, private)


def export_skills(
    snapshot: Snapshot, skills: Iterable[Skill], folder: Path, overwrite: bool
) -> Export:
    """Write each skill that is in use into `folder`, less any file that holds a credential."""
    owned = by_skill(path for path in snapshot.files if path.startswith("skills/"))
    written, left_out = [], []
    for name, skill in sorted(flat_names(skill for skill in skills if not skill.archived).items()):
        files = {}
        for path in owned.get(skill.folder, [skill.path]):
            blob = snapshot.files.get(path)
            if blob is None:
                left_out.append(LeftOut(path, "".join(skill.problems[:1]) or "it cannot be read"))
            elif found := secrets_in(blob, snapshot.marks):
                left_out.append(LeftOut(path, f"it holds what looks like {found[0].what}"))
            else:
                files[folder / name / path.removeprefix(skill.folder + "/")] = blob
        header = folder / name / SKILL_FILE
        if header not in files:
            continue
        files[header] = conforming(skill, name, files[header])
        differs = (read_if_there(file) not in (None, blob.read()) for file, blob in files.items())
        if not overwrite and any(differs):
            why = "another version of it is there: `--force` writes over it"
            left_out.append(LeftOut(str(folder / name), why))
            continue
        for file, blob in files.items():
            _write_file(file, blob)
        written.append(name)
    return Export(written, left_out)


def write_export(file: Path, export: Export) -> None:
    """Write exported facts to a file. Raise LucidError if something else is there."""
    is_json = file.suffix in (".jsonl", ".json")
    if file.exists() and not (is_json and file.is_file() and is_export(file.read_bytes())):
        raise LucidError(f"{file} is there already, and is no export to write over")
    _write_file(file, Blob.of("".join(export.items).encode()), export.private)


def _write_file(file: Path, blob: Blob, private: bool = False) -> None:
    target = file.resolve()
    staged = stage(target, b"", blob.executable, durable=False)
    if private:
        staged.chmod(0o600)  # before there is anything in it to read
    staged.write_bytes(blob.read())
    staged.replace(target)
