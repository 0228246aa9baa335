"""The instruction files of a Codex session: which load, in what order, and how much of each.

The list of files, the preview and the findings all rest on this module.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.codex.settings import CodexSettings, codex_home
from lucid.harnesses.session_files import SessionFiles, short_name
from lucid.model import Scope, When

_OVERRIDE = "AGENTS.override.md"
_SUMMARY_BYTES = 10_000
_BYTES_A_TOKEN = 4


class AgentsFile(NamedTuple):
    """A file that Codex looks for, and what comes of it."""

    path: Path
    scope: Scope
    when: When = "always"
    why: str = ""
    text: str = ""  # what the model gets of it
    data: bytes = b""  # all of it
    room: int | None = None  # the bytes that were left for it, if a cap holds
    shadowed_by: Path | None = None

    @property
    def lost_bytes(self) -> int:
        """Return how much of the file is past the cap. White space at its end is no loss."""
        if self.room is None or not self.data[self.room :].strip():
            return 0
        return len(self.data) - self.room


def at_start(settings: CodexSettings, files: SessionFiles) -> list[AgentsFile]:
    """Return the user's files, and then the project's from its root to the session's folder."""
    return [*_users_files(files), *project_files(settings, files)]


def _users_files(files: SessionFiles) -> Iterator[AgentsFile]:
    chosen = None
    for file in (codex_home() / _OVERRIDE, codex_home() / "AGENTS.md"):
        data = files.read(file) or b""
        if data.strip() and chosen:
            yield _shadowed(file, "user", chosen)
        elif data.strip():
            chosen, text = file, data.decode(errors="replace").strip()
            yield AgentsFile(file, "user", why="your own, for all projects", text=text, data=data)


def project_files(settings: CodexSettings, files: SessionFiles) -> list[AgentsFile]:
    """Return the files of each folder from the project's root down, under their shared cap."""
    chosen, found = [], []
    for folder in settings.chain:
        there = [folder / name for name in settings.file_names if files.is_file(folder / name)]
        chosen += there[:1]
        found += [_shadowed(file, "project", there[0]) for file in there[1:]]
    if settings.trust == "untrusted":
        why = "your settings mark the project as untrusted"
        return [AgentsFile(file, "project", "never", why) for file in chosen]
    found += within_cap(chosen, files, settings.cap)
    return sorted(found, key=lambda file: (len(file.path.parts), bool(file.shadowed_by)))


def within_cap(chosen: Iterable[Path], files: SessionFiles, cap: int) -> Iterator[AgentsFile]:
    """Yield each file with as much of its text as the files before it leave room for."""
    room = cap
    for path in chosen:
        data = files.read(path) or b""
        text = data[:room].decode(errors="replace")
        file = AgentsFile(path, "project", text=text if text.strip() else "", data=data, room=room)
        if file.lost_bytes and not file.text:
            file = file._replace(when="never", why=f"the cap of {cap:,} bytes is used up before it")
        elif file.lost_bytes:
            file = file._replace(why=f"its last {file.lost_bytes:,} bytes are past the cap")
        room -= min(room, len(data)) if file.text else 0
        yield file


def _shadowed(file: Path, scope: Scope, chosen: Path) -> AgentsFile:
    return AgentsFile(file, scope, "never", f"{chosen.name} takes its place", shadowed_by=chosen)


def other_folders(settings: CodexSettings, paths: Iterable[str]) -> list[Path]:
    """Return the project's folders that have an instruction file and are not the session's."""
    endings = tuple(f"/{name}" for name in settings.file_names)
    folders = {(settings.top / path).parent for path in paths if path.endswith(endings)}
    return sorted(folders - set(settings.chain))


def in_other_folders(settings: CodexSettings, paths: Iterable[str]) -> Iterator[AgentsFile]:
    """Yield the files that only a session in another folder of the project gets."""
    for folder in other_folders(settings, paths):
        why = f"in a session that starts in {short_name(folder, settings.top)}/"
        for file in project_files(CodexSettings(folder), SessionFiles()):
            if file.path.parent == folder:
                later = file if file.when == "never" else file._replace(when="on demand", why=why)
                yield later._replace(room=None)  # no cap holds for it in this session


def memories(settings: CodexSettings, files: SessionFiles) -> Iterator[AgentsFile]:
    """Yield the summary of Codex's memories, which it loads, and the notes that it searches."""
    is_on = settings.get(False, "features", "memories")
    is_used = is_on and settings.get(True, "memories", "use_memories")
    for name in ("memory_summary.md", "MEMORY.md"):
        file = AgentsFile(codex_home() / "memories" / name, "agent")
        data = (files.read(file.path) or b"").strip()
        if not data:
            continue
        if not is_used:
            yield file._replace(when="never", why="memories are switched off in Codex's settings")
        elif name == "MEMORY.md":
            yield file._replace(when="on demand", why="when the model searches its memories")
        else:
            yield file._replace(text=_less_its_middle(data), data=data, room=_SUMMARY_BYTES)


def _less_its_middle(data: bytes) -> str:
    if len(data) <= _SUMMARY_BYTES:
        return data.decode(errors="replace")
    half = _SUMMARY_BYTES // 2
    tokens = -(-(len(data) - _SUMMARY_BYTES) // _BYTES_A_TOKEN)
    start, end = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
    return f"{start}…{tokens} tokens truncated…{end}"
