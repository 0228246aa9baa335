"""Reads a folder of skills as a brain would, and lays skills out flat for other agents."""

import json
import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lucid.exchange.parcel import LeftOut, Parcel
from lucid.model import Blob, Skill
from lucid.storage.disk import MAX_FOLDER_DEPTH
from lucid.storage.folder import GENERATED_FOLDERS, SKILL_FILE, Folder
from lucid.storage.formats.front_matter import split_front_matter
from lucid.storage.skills import MANUAL_FIELD, is_valid_name, read_header

# Of the Agent Skills specification: its fields, each with the length that it may have.
_FIELDS = {"description": 1024, "license": None, "allowed-tools": None, "compatibility": 500}
# Fields beyond the specification that limit who starts a skill, when, and with what. Under
# `metadata` no agent would heed them.
_CONTROLS = frozenset(
    (MANUAL_FIELD, "user-invocable", "disallowed-tools", "context", "agent", "model", "effort")
) | frozenset(("hooks", "paths", "shell", "arguments", "command-dispatch", "command-tool"))
_LONGEST_NAME = 58  # leaves room for a number


def read_skills(source: Path) -> Parcel:
    """Read one skill, or a folder that holds skills at any depth."""
    parcel = Parcel()
    place = f"skills/{source.resolve().name}" if (source / SKILL_FILE).is_file() else "skills"
    with TemporaryDirectory() as scratch:
        # Seen through a link at a brain's own place, it is walked by a brain's own rules.
        link = Path(scratch, place)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(source.resolve())
        folder = Folder(Path(scratch), {})
        found = [path for path, _ in folder.skill_files()]
        parcel.files = {path: blob for path in found if (blob := folder.blob(path))}
        headers = [path for path in found if path.endswith("/" + SKILL_FILE)]
        parcel.left_out = files_not_held(Path(scratch), headers, parcel.files)
    return parcel


def files_not_held(root: Path, headers: Iterable[str], held: Container[str]) -> list[LeftOut]:
    """Name what lies in the folders of these SKILL.md files, and is not among those `held`."""
    beside = dict.fromkeys(path for header in headers for path in _beside(root, header))
    why = "it is a link, a credential, a leftover, or too large or deep for a brain"
    return [LeftOut(path, why) for path in beside if path not in held]


def _beside(root: Path, header: str) -> Iterator[str]:
    for folder, below, names in os.walk(root / os.path.dirname(header)):
        place = os.path.relpath(folder, root)
        too_deep = place.count("/") >= MAX_FOLDER_DEPTH
        skipped = [n for n in below if too_deep or n[0] == "." or n in GENERATED_FOLDERS]
        below[:] = sorted(set(below) - set(skipped))
        yield from (f"{place}/{name}" for name in sorted((*names, *skipped)))


def by_skill(paths: Iterable[str]) -> dict[str, list[str]]:
    """Return each skill's folder with its files. A file belongs to the nearest skill above it."""
    listed = sorted(paths)
    ending = "/" + SKILL_FILE
    owned: dict[str, list[str]] = {p.removesuffix(ending): [] for p in listed if p.endswith(ending)}
    for path in listed:
        if owner := next((str(p) for p in Path(path).parents if str(p) in owned), None):
            owned[owner].append(path)
    return owned


def flat_names(skills: Iterable[Skill]) -> dict[str, Skill]:
    """Return each skill under a valid name. Of two with one name, the second adds its category."""
    named: dict[str, Skill] = {}
    numbers: Counter[str] = Counter()
    for skill in sorted(skills, key=lambda skill: not is_valid_name(skill.name)):
        own = skill.name if is_valid_name(skill.name) else _slug(skill.name) or "skill"
        name = _slug(f"{skill.category} {own}") if own in named else own
        while name in named:
            numbers[own] += 1
            name = f"{_slug(own)}-{numbers[own] + 1}"
        named[name] = skill
    return named


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:_LONGEST_NAME].strip("-")


def conforming(skill: Skill, name: str, blob: Blob) -> Blob:
    """Return its SKILL.md as the specification wants it, with other fields under `metadata`.

    A header with fields that control how the skill runs stays as it is, but for its name.
    """
    header, body = split_front_matter(blob.text())
    old, trouble = read_header(blob.text())
    if not _CONTROLS.isdisjoint(old):
        if name == skill.name and blob.read().startswith(b"---"):
            return blob
        renamed = re.sub(r"(?m)^name:.*", f"name: {name}", header.lstrip())
        return Blob.of((renamed + body).encode())
    fields = {**old, "description": skill.description or name}
    new = {"name": name}
    new |= {key: _flat(fields[key])[:most] for key, most in _FIELDS.items() if fields.get(key)}
    nested = old["metadata"] if type(old.get("metadata")) is dict else {}
    others = {key: value for key, value in old.items() if key not in (*new, "metadata")}
    if len(skill.description) > len(new["description"]):
        others["full-description"] = skill.description
    if not isinstance(old.get("metadata", {}), dict) and old["metadata"]:
        others["metadata"] = old["metadata"]
    metadata = {key: _flat(value) for key, value in (others | nested).items()}
    is_plain = not re.search(r"(?m)(?:: ++|^ *+- ++|^ ++)[\[{&*!]|\t|---", header[3:].rstrip()[:-3])
    same = old == new | ({"metadata": metadata} if metadata else {})
    if same and is_plain and not (trouble or skill.manual) and blob.read().startswith(b"---"):
        return blob
    lines = [*_lines(new, ""), *(["metadata:"] if metadata else []), *_lines(metadata, "  ")]
    lines += [f"{MANUAL_FIELD}: true"] if skill.manual else []
    return Blob.of("\n".join(("---", *lines, "---", body)).encode())


def _flat(value: Any) -> str:
    if type(value) is list and all(type(item) is str for item in value):
        return ", ".join(value)
    return value if type(value) is str else json.dumps(value, ensure_ascii=False)


def _lines(fields: Mapping[str, str], indent: str) -> Iterator[str]:
    for key, value in fields.items():
        yield f"{indent}{_scalar(key)}: {_scalar(value)}"


def _scalar(text: str) -> str:
    is_word = re.fullmatch(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", text)
    if is_word and text not in ("true", "false", "null"):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    escaped = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
    return escaped.replace("---", "-\\x2d-")  # some readers end the header at any three dashes
