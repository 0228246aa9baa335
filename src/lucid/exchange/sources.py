"""Reading a file or a folder of another memory, through the parsers of the stores."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from lucid.exchange import zep
from lucid.exchange.parcel import Incoming, LeftOut, Parcel, is_personal
from lucid.exchange.records import check_json, read_records
from lucid.exchange.skill_folders import read_skills
from lucid.harnesses.detection import has_topic_files, is_delimited, is_topic_file, recognise
from lucid.harnesses.registry import HOME_AGENT, all_adapters
from lucid.model import Fact, LucidError, Store, StoreSpec, not_secret_mark
from lucid.storage.disk import decode, unix_newlines
from lucid.storage.folder import OWN_FOLDER, SKILL_FILE, Folder
from lucid.storage.formats.claude import index_of, path_of
from lucid.storage.formats.memory_index import INDEX_FILE, linked_files, rows_of
from lucid.storage.formats.outline import Block, outline_of
from lucid.storage.formats.topic import Topic
from lucid.storage.metadata import MARKS_FILE, parse_marks
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import StoreReader, draft_of
from lucid.text.credentials import secrets_in_fact
from lucid.workspace.discovery import root_in
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import parse_settings

EXPORTED_FACTS = "facts.jsonl"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_NO_FACTS = {
    "table": "a table",
    "code": "a code block",
    "comment": "a comment",
    "quotation": "a quotation",
    "prose": "markup",
}
_BULLET_OR_HEADING = re.compile(r"^(?:[-*+]|\d+[.)]|#{1,6})[^\S\n]", re.MULTILINE)

Numbered = list[tuple[str, Block]]  # each block of a file, with its place


def read_source(path: Path) -> Parcel:
    """Return the facts and skills of a file or a folder. Raise LucidError if it is unreadable."""
    if not path.exists():
        raise LucidError(f"{path}: there is no such file or folder")
    parcel = _folder(path) if path.is_dir() else _file(path)
    if not (parcel.facts or parcel.files or parcel.left_out):
        parcel.left_out.append(LeftOut(str(path), "it holds no facts and no skills"))
    return parcel


def _folder(folder: Path) -> Parcel:
    if (folder / SKILL_FILE).is_file():
        return read_skills(folder)
    if root := root_in(folder):
        workspace = Workspace(root)
        return _memory(workspace.settings.stores, workspace.folder)
    if (folder / EXPORTED_FACTS).is_file():
        return _file(folder / EXPORTED_FACTS).extend(read_skills(folder / "skills"))
    if found := recognise(folder):
        root = folder / OWN_FOLDER if found.in_project else folder
        parcel = _unadopted_memory(root, found.settings.encode())
        for adapter in all_adapters():
            if found.in_project and adapter.project_skills:
                parcel.extend(read_skills(folder / adapter.project_skills))
        return parcel
    if (folder / "memories").is_dir():
        return _unadopted_memory(folder, f"{HOME_AGENT} = false".encode())
    skills = read_skills(folder / "skills" if (folder / "skills").is_dir() else folder)
    return skills if skills.files else skills.extend(_loose_files(folder))


def _loose_files(folder: Path) -> Parcel:
    """Read the Markdown files and the saved pages of a folder that is no agent's."""
    parcel, unread = Parcel(), []
    for file in sorted(folder.glob("[!.]*")):
        suffix = file.suffix.lower() if file.is_file() else ""
        pages = _pages(file) if suffix in _JSON_SUFFIXES else None
        if pages or suffix in (".md", ".markdown"):
            parcel.extend(pages or _file(file))
        elif suffix != ".lock":
            parcel.left_out.append(LeftOut(file.name, "it is no Markdown file: import it by name"))
            unread += [file] if suffix in _JSON_SUFFIXES else []
    if zep.DOUBT in parcel.notes:  # no total would show that one of these was a page
        for file in unread:
            check_json(_decoded(file.read_bytes(), file.name), file.name)
    return parcel


def _pages(file: Path) -> Parcel | None:
    """Return the file's records if they are pages of an export. A folder may hold any JSON."""
    with suppress(LucidError):
        parcel = _file(file)
        return parcel if parcel.pages or parcel.notes else None
    return None


def _unadopted_memory(root: Path, settings: bytes) -> Parcel:
    """Read a folder that would be a brain with these settings."""
    specs = parse_settings(root, settings).stores
    return _memory(specs, Folder(root, specs))


def _memory(specs: Mapping[str, StoreSpec], folder: Folder) -> Parcel:
    root = folder.root
    public = {name: spec for name, spec in specs.items() if not spec.private}
    stores = StoreReader(public).read(folder, lambda drafts: reconcile(drafts, {}))
    marks = parse_marks(folder.read(MARKS_FILE) or b"")
    parcel = read_skills(root / "skills")
    for store in stores.values():
        parcel.extend(_store(store, marks))
    for name in specs.keys() - public.keys():
        if folder.read(specs[name].path):
            why = f"it is private: `lucid export --store {name}` there lets it out"
            parcel.left_out.append(LeftOut(specs[name].path, why))
    notes, what = "memory/*.md", "a daily note, and not part of the loaded memory"
    if specs["MEMORY"].path == ".":
        notes, what = "[!.]*/**/*.md", "in a subfolder"
    for note in sorted(root.glob(notes)):
        why = f"it is {what}: import it by name"
        parcel.left_out.append(LeftOut(note.relative_to(root).as_posix(), why))
    return parcel


def _file(file: Path) -> Parcel:
    if file.name == SKILL_FILE:
        return read_skills(file.parent)
    if file.name == INDEX_FILE and has_topic_files(file.parent):
        return _folder(file.parent)
    suffix = file.suffix.lower()
    if suffix == ".age":
        raise LucidError(f"{file} is encrypted: run `lucid export --store PRIVATE` in its brain")
    data = Folder(file.parent, {}).read(file.name) or b""
    content = unix_newlines(_decoded(data, str(file)))
    is_json = suffix in _JSON_SUFFIXES
    if is_json or (suffix != ".md" and content.lstrip().startswith(("{", "[{", "[\n"))):
        return read_records(content, file.name)
    if suffix in (".csv", ".tsv", ".yaml", ".yml", ".toml", ".html", ".xml"):
        raise LucidError(f"{file}: Lucid imports Markdown, text and JSON, not {file.suffix}")
    name = file.stem.upper()
    if is_delimited(content) or (file.parent.name == "memories" and "\n#" not in "\n" + content):
        spec = StoreSpec(name, file.name)
    elif is_topic_file(content):
        spec, file = StoreSpec(name, ".", "claude"), file.with_suffix(".md")
    elif suffix == ".txt" and not _BULLET_OR_HEADING.search(content):
        lines = enumerate(content.split("\n"), 1)
        facts = ((Fact("", name, line), f"{file.name}, line {n}") for n, line in lines)
        return Parcel(
            [Incoming(fact, where) for fact, where in facts if fact.text.strip(" \t-=_*")]
        )
    else:
        spec = StoreSpec(name, file.name, "markdown")
    draft = draft_of(spec, {file.name: data}, b"")
    return _store(reconcile({name: draft}, {})[name], {})


def _decoded(data: bytes, name: str) -> str:
    """Return the text, or raise LucidError with the line of what is wrong."""
    try:
        content = decode(data, name)
    except LucidError as error:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise LucidError(str(error).replace(name, f"{name}, line {line},", 1)) from None
    if "\0" in content:
        line = content.partition("\0")[0].count("\n") + 1
        raise LucidError(f"{name}, line {line}, has a zero byte, so it is not text in UTF-8")
    return content


def _store(store: Store, marks: Mapping[str, str]) -> Parcel:
    spec = store.spec
    if store.problem:
        for path, data in store.files.items():
            _decoded(data, path)
        raise LucidError(store.problem)
    parcel, name = Parcel(), Path(spec.path).name
    places: list[str]
    if spec.format == "markdown":
        blocks = list(_numbered(decode(store.files.get(spec.path, b""), name), name))
        places = [where for where, block in blocks if block.text]
        store, blocks = _with_examples(store, blocks)
        parcel.left_out += _no_facts(blocks)
    elif spec.format == "claude":
        places = [topic.file.name for fact in store.facts if (topic := Topic.read(fact))]
        parcel = _rest_of_folder(store, places)
    else:
        places = [f"{name}, fact {number}" for number in range(1, len(store.facts) + 1)]
    facts, recalled, personal = [], not spec.always, is_personal(spec)
    for fact, where in zip(store.facts, places, strict=True):
        secrets = secrets_in_fact(fact, {}) if marks else []
        vouched = bool(secrets) and all(not_secret_mark(s.value) in marks for s in secrets)
        facts.append(
            Incoming(fact, where, recalled=recalled, not_secret=vouched, personal=personal)
        )
    return Parcel(facts).extend(parcel)


def _with_examples(store: Store, blocks: Numbered) -> tuple[Store, Numbered]:
    """Join each code block, table or quotation to its lead-in. Return the other blocks too."""
    facts = iter(store.facts)
    parts: list[list[str]] = []  # of each fact
    others = []
    is_introduced = False
    for where, block in blocks:
        if is_introduced and block.kind in ("code", "table", "quotation"):
            parts[-1].append(unix_newlines(block.source).rstrip())
            continue
        others.append((where, block))
        is_introduced = False
        if block.text:
            fact = next(facts)
            parts.append([fact.text])
            is_introduced = fact.role == "lead-in"
    texts = map("\n\n".join, parts)
    joined = (replace(fact, text=text) for fact, text in zip(store.facts, texts, strict=True))
    return store._replace(facts=tuple(joined)), others


def _numbered(content: str, name: str) -> Iterator[tuple[str, Block]]:
    line = 1
    for block in outline_of(content).blocks:
        line += unix_newlines(block.gap).count("\n")
        yield f"{name}, line {line}", block
        line += unix_newlines(block.source).count("\n")


def _no_facts(blocks: Numbered) -> Iterator[LeftOut]:
    for (where, block), below in zip_longest(blocks, (block for _, block in blocks[1:])):
        if block.level > 1 and (below is None or 0 < below.level <= block.level):
            yield LeftOut(where, "it is a heading with nothing under it")
        elif block.kind in _NO_FACTS and any(map(str.isalnum, block.source)):
            yield LeftOut(where, f"it is {_NO_FACTS[block.kind]}, and no bullet or paragraph")


def _rest_of_folder(store: Store, topic_files: list[str]) -> Parcel:
    """Return the notes written in a memory folder's index, its dead links and its empty files."""
    spec, content = store.spec, index_of(store.spec, store.files)
    blocks = list(_numbered(content, INDEX_FILE))
    blocks = [
        (where, block)
        for where, block in blocks
        if block.kind != "heading" and not any(map(linked_files, block.source.splitlines()))
    ]
    notes = [Incoming(Fact("", spec.name, b.text, topic=b.topic), at) for at, b in blocks if b.text]
    parcel = Parcel(notes, left_out=list(_no_facts(blocks)))
    linked = [name for row in rows_of(content) for name in row.files]
    held = {*topic_files, INDEX_FILE}
    for name in dict.fromkeys((*linked, *(Path(path).name for path in store.files))):
        if name not in held:
            there = path_of(spec, name) in store.files
            why = "it is empty" if there else f"{INDEX_FILE} links to it, but it is not there"
            parcel.left_out.append(LeftOut(name, why))
    return parcel
