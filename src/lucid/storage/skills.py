"""A skill's `SKILL.md`: reading its header leniently, and the changes that act on skills."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.model import HIDDEN, MAX_SKILL_BYTES, Blob, Change, FileEdit, LucidError, Skill, Snapshot
from lucid.storage.disk import decode, encode, newline_of, unix_newlines
from lucid.storage.folder import ARCHIVE_FOLDER, GENERATED_FOLDERS, SKILL_FILE, is_brain_file
from lucid.storage.formats.front_matter import split_front_matter
from lucid.storage.skill_archive import live_name
from lucid.text.secrets import find_secrets, replace_secrets

MANUAL_FIELD = "disable-model-invocation"
_VALID_NAME = r"[^\W_]+(?:-[^\W_]+)*"  # letters and digits of any script
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024


def skill_body(text: str) -> str:
    """Return the text of a SKILL.md below its header."""
    return split_front_matter(text)[1].strip()


def _header_lines(text: str) -> list[str]:
    """Return the lines between the header's fences."""
    return re.findall(".*\n", unix_newlines(split_front_matter(text)[0]).strip())[1:]


def skill_at(path: str, **fields: Any) -> Skill:
    """Return what a skill's path alone says about it."""
    archived = path.startswith(ARCHIVE_FOLDER + "/")
    category = path.split("/")[2 if archived else 1 : -2]
    name = live_name(path.rpartition("/")[0])
    return Skill(name, "/".join(category), path, archived=archived)._replace(**fields)


def parse_skill(path: str, data: bytes) -> Skill:
    """Return the skill that a SKILL.md describes, with all that is wrong with it."""
    problems = []
    try:
        text = unix_newlines(decode(data, SKILL_FILE))
    except LucidError as error:
        text = Blob.of(data).text()
        problems.append(str(error))
    header, trouble = read_header(text)
    folder_name = skill_at(path).name
    name = _one_line(header.get("name")) or folder_name
    description = _one_line(header.get("description"))
    problems += [trouble] if trouble else _lint(header, name, folder_name, description)
    summary = description or _first_sentence(skill_body(text))
    metadata = _table(header.get("metadata"))
    nested = _table(metadata.get("hermes"))
    return skill_at(
        path,
        name=name,
        description=replace_secrets(summary, find_secrets(summary), HIDDEN),
        size=len(text),
        problems=tuple(problems),
        tags=_strings(header.get("tags") or nested.get("tags")),
        platforms=_strings(header.get("platforms")),
        manual=_is_true(header.get(MANUAL_FIELD) or metadata.get(MANUAL_FIELD)),
    )


def read_skill(file: Path) -> Skill:
    """Return the skill of a SKILL.md that is outside the brain. Its `path` is absolute."""
    data = b""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= MAX_SKILL_BYTES:
            data = file.read_bytes()
    skill = parse_skill(f"skills/{file.parent.name}/{file.name}", data)
    return skill._replace(path=str(file), outside=True, location=str(file.parent))


def read_header(text: str) -> tuple[dict[str, Any], str]:
    """Return the header's fields, as far as they can be read, and what is wrong with it."""
    import yaml

    from lucid.storage.yaml_text import load_yaml

    if not (written := "".join(_header_lines(text))):
        return {}, "it has no header"
    try:
        return _table(load_yaml(written, typed=False)), ""
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 2}" if mark else ""
        fields = dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*)$", written))
        return fields, f"its header is not valid YAML{where}: {getattr(error, 'problem', error)}"


def _lint(header: dict[str, Any], name: str, folder_name: str, description: str) -> list[str]:
    faults = {
        "its header has no name": not header.get("name"),
        "its header has no description": not description,
        f"its name differs from its folder's, {folder_name}": _normal(name) != _normal(folder_name),
        "its name is not lowercase letters, digits and hyphens": not is_valid_name(name),
        "its description is over 1,024 characters": len(description) > _LONGEST_DESCRIPTION,
    }
    return [fault for fault, found in faults.items() if found]


def is_valid_name(name: str) -> bool:
    """Say whether the Agent Skills specification allows the name."""
    name = _normal(name)
    well_formed = len(name) <= _LONGEST_NAME and re.fullmatch(_VALID_NAME, name) is not None
    return well_formed and name == name.lower()


def _normal(name: str) -> str:
    """Compose accents, as some file systems store `é` as two characters."""
    return unicodedata.normalize("NFKC", name)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _one_line(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""


def _is_true(value: object) -> bool:
    """Read a flag. From a header that is not valid YAML it comes with its quotes and comment."""
    return re.match(r"(?i)[\"']?(?:true|yes|on|1)\b", _one_line(value)) is not None


def _strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else _one_line(value).strip("[]").split(",")
    return tuple(filter(None, map(_one_line, items)))


def _first_sentence(body: str) -> str:
    lines = [line.strip() for line in body[:4000].split("\n") if line.strip()]
    prose = next((line for line in lines if line[0] not in "#`-|<"), "".join(lines[:1]))
    return re.split(r"(?<=[.!?。])\s", re.sub(r"^(?:#+|[*+]|\d+[.)]) +", "", prose))[0][:200]


def _header_line(key: str, value: str) -> str:
    import yaml

    return yaml.safe_dump({key: value}, allow_unicode=True, width=2**20)


def skill_file(name: str, description: str, body: str) -> bytes:
    """Return the SKILL.md of a new skill."""
    header = _header_line("name", name) + _header_line("description", _one_line(description))
    return encode(f"---\n{header}---\n\n{body.strip()}\n")


def skill_path(name: str, category: str) -> str:
    """Return the path of a new skill's SKILL.md. Raise LucidError for a bad name or category."""
    if not is_valid_name(name):
        raise LucidError(
            f"a skill's name is 1 to {_LONGEST_NAME} lowercase letters, digits and hyphens, "
            f"not {name[:80]!r}"
        )
    if name in GENERATED_FOLDERS:
        raise LucidError(f"a folder named {name} is taken for a tool's own: choose another name")
    path = "/".join(filter(None, ("skills", category, name, SKILL_FILE)))
    if not is_brain_file(path) or not re.fullmatch(r"(?:\w[\w ./-]{0,200})?", category):
        raise LucidError(f"{category[:80]!r} cannot be a category: use plain folder names")
    return path


def mend_header(snapshot: Snapshot, skill: Skill) -> Change | None:
    """Give a skill a header that parses, with a name and a description. Other lines stay."""
    blob = snapshot.files.get(skill.path)
    if blob is None or "\ufffd" in blob.text():
        return None
    text = blob.read().decode("utf-8-sig")
    newline = newline_of(text)
    (found, body), lines = split_front_matter(text), _header_lines(text)
    header, trouble = read_header(unix_newlines(text))
    if found and trouble:
        lines = [_quoted(line) for line in lines]
    for key, value in (("description", skill.description), ("name", skill.name)):
        if value and key not in header:
            lines.insert(0, _header_line(key, value))
    block = f"---\n{''.join(lines)}---\n".replace("\n", newline)
    data = (block + (body if found else newline + body)).encode()
    was, now = parse_skill(skill.path, blob.read()), parse_skill(skill.path, data)
    if not set(was.problems) - set(now.problems) or read_header(Blob.of(data).text())[1]:
        return None
    return (FileEdit(skill.path, blob, Blob.of(data, blob.executable)),)


def _quoted(line: str) -> str:
    """Return a header line with its value in quotes, if it does not parse as it stands."""
    field = re.fullmatch(r"([\w-]+):[ \t]*(\S.*)\n", line)
    if field and read_header(f"---\n{line}---\n")[1]:
        return _header_line(field[1], field[2].strip())
    return line
