"""The files of a workspace that OpenClaw puts in its prompt, and those that it leaves out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lucid.harnesses.base import ContextFile, Finding
from lucid.harnesses.deliveries import (
    Delivery,
    broken_settings,
    prompt_from,
    undelivered,
    unlisted_skills,
)
from lucid.harnesses.openclaw.truncation import shortened, start_of
from lucid.harnesses.openclaw.workspace_files import AgentSettings, agent_of
from lucid.harnesses.session_files import SessionFiles
from lucid.harnesses.teammate import own_settings
from lucid.prompt import loaded_files
from lucid.prompt.parts import Prompt, Request, Section, utf16_size
from lucid.storage.disk import line_at, unix_newlines

_USER_CAP = 4_000  # a setting can only lower it
_LEAST_ROOM = 64  # with less left of its total, OpenClaw skips a file
_LARGEST_FILE = 2 * 1024 * 1024
# In the order in which they get their room, each with a path from the workspace.
_FILES = (
    ContextFile(Path("AGENTS.md"), "agent"),
    ContextFile(Path("SOUL.md"), "agent", kind="persona"),
    ContextFile(Path("IDENTITY.md"), "agent", kind="persona"),
    ContextFile(Path("USER.md"), "user", kind="notes"),
    ContextFile(Path("BOOTSTRAP.md"), "agent", why="until the workspace is set up"),
    ContextFile(Path("MEMORY.md"), "agent", kind="notes"),
)
_MEMORY_FILES = {file.path.name: file for file in _FILES if file.kind == "notes"}
_LINK_NOTICE = "[UNREADABLE: symlink path component not allowed]"
_RETIRED = {"TOOLS.md": "AGENTS.md", "HEARTBEAT.md": "the heartbeat's own notes"}
_NOT_SHOWN = (
    "Not shown: OpenClaw's own guidance, what hooks and plugins add, and a person's own "
    "users/ID/USER.md. Files in memory/ are only searched. Group chats, scheduled jobs and "
    "subagents do not get MEMORY.md."
)
# Old templates had this paragraph, and OpenClaw takes it out.
_HEARTBEAT_PROMPT = re.compile(
    r"Default heartbeat prompt:\r?\n`(?:Read HEARTBEAT\.md if it exists|Follow the heartbeat "
    r"monitor scratch context when provided\.)[^`\r\n]*HEARTBEAT_OK\.`"
)


def _injected(agent: AgentSettings, sources: SessionFiles) -> Iterator[Delivery]:
    """Yield the workspace's files that go into every prompt, each within the room that is left."""
    room = agent.total_cap
    for usual in _FILES:
        name, file = usual.path.name, usual._replace(path=agent.workspace / usual.path)
        data = sources.read(file.path)
        if name == "BOOTSTRAP.md" and (data is None or _is_set_up(agent.workspace)):
            if data is not None:
                yield Delivery(file._replace(when="never", why="the workspace is set up"))
        elif data is None:
            if name not in _MEMORY_FILES and room > 0:
                notice = start_of(f"[MISSING] Expected at: {file.path}", room)
                room -= utf16_size(notice)
                yield Delivery(file, _block(file.path, notice))
        elif agent.own.get("contextInjection") == "never":
            yield Delivery(file._replace(when="never", why="contextInjection is `never`"))
        elif refusal := _refusal(file, len(data)):
            is_noted = file.path.is_symlink() and name not in _MEMORY_FILES
            notice = start_of(_LINK_NOTICE, room) if is_noted else ""
            room -= len(notice)
            yield refusal._replace(text=notice and _block(file.path, notice))
        else:
            delivery, taken = _fitted(file, data.decode(errors="replace"), agent.file_cap, room)
            room -= taken
            yield delivery


def _fitted(file: ContextFile, content: str, file_cap: int, room: int) -> tuple[Delivery, int]:
    """Return what arrives of a file when `room` is left of the total, and the room it takes."""
    name, text = file.path.name, content.rstrip()
    own_cap = min(file_cap, _USER_CAP) if name == "USER.md" else file_cap
    size, cap = utf16_size(text), min(own_cap, room) if room >= _LEAST_ROOM else 0
    kept, lost = shortened(text, name, cap) if cap else ("", [(0, len(text))] if text else [])
    findings = []
    if lost:
        first, last = line_at(text, lost[0][0]), line_at(text, lost[-1][1] - 1)
        dropped = f"lines {first:,} to {last:,}" if last > first else f"a part of line {first:,}"
        dropped += ", but for a digest of their rules" if len(lost) > 1 else ""
        message = f"OpenClaw has room for {cap:,} of the {size:,} characters of {name}"
        fix = f"Shorten it by {size - cap:,} characters"
        if cap < own_cap:
            fix += ", shorten earlier files, or raise bootstrapTotalMaxChars in openclaw.json."
        elif name == "USER.md" and own_cap == _USER_CAP:
            fix += ", or move some of it to MEMORY.md: no setting raises this cap."
        else:
            fix += ", or raise bootstrapMaxChars in openclaw.json."
        message += f", and drops {dropped}"
        findings.append(Finding("cut", message, True, (), file.path, first, fix))
    block = _block(file.path, kept) if kept else ""
    return Delivery(file, block, findings, cap, size, lost), utf16_size(kept)


def lay_out(request: Request) -> Prompt:
    """Return the two memory files alone, in the room that the harness's `limits` leave them."""
    limits, deliveries = request.harness.limits, []
    room = limits[""]
    markdown = [s for s in loaded_files.readable_stores(request) if s.spec.format == "markdown"]
    names = {store.spec.file_name: store.spec.name for store in reversed(markdown)}
    places = {names[name]: Path(name) for name in _MEMORY_FILES if name in names}
    for name, path in places.items():
        content = loaded_files.content_of(request.snapshot.stores[name])
        delivery, taken = _fitted(_MEMORY_FILES[path.name], content, limits[path.name], room)
        deliveries.append(delivery)
        room -= taken
    return prompt_from(request._replace(places=places), deliveries, "OpenClaw", Path())


def preview(request: Request, workspace: Path) -> Prompt:
    """Return the list of skills and the workspace's files, as a direct chat gets them."""
    from lucid.harnesses.openclaw.skill_list import listing

    agent = agent_of(workspace)
    others = (d for d in _not_injected(workspace) if d.file.when == "never")
    files = [*_injected(agent, SessionFiles(request)), *others]
    built = prompt_from(request, files, "OpenClaw", workspace)
    skills = listing(agent)
    sections = [Section("Skills", skills.text)] if skills.text else []
    left_out = [*built.left_out, *unlisted_skills(skills.deliveries)]
    problems = (finding.message for finding in settings_findings(workspace))
    notes = [*built.notes, *problems, *skills.notes, _NOT_SHOWN]
    return Prompt(request.harness, [*sections, *built.sections], left_out, notes, (), built.unsent)


def deliveries(workspace: Path) -> list[Delivery]:
    """Return what becomes of each file that bears on the workspace's agent."""
    from lucid.harnesses.openclaw.skill_list import listing

    agent = agent_of(workspace)
    present = (found for found in _injected(agent, SessionFiles()) if found.file.path.exists())
    return [*present, *_not_injected(workspace), *listing(agent).deliveries]


def settings_findings(workspace: Path) -> Iterator[Finding]:
    """Yield what keeps the agent's caps from being read from its settings."""
    agent = agent_of(workspace)
    for file in own_settings(agent.config_file):
        yield from broken_settings([file], is_json5=True)
        for key in ("bootstrapMaxChars", "bootstrapTotalMaxChars"):
            if isinstance(agent.own.get(key), str):
                message, fix = f"{key} in {file} is not a number", "Write it without quotes."
                yield Finding("settings", message, file=file, line=1, fix=fix)


def limits(workspace: Path) -> dict[str, int]:
    """Return each memory file's cap and, under "", what the other files leave of the total."""
    agent = agent_of(workspace)
    others = (d for d in _injected(agent, SessionFiles()) if d.file.path.name not in _MEMORY_FILES)
    taken = sum(utf16_size(other.text.partition("\n")[2]) for other in others if other.used)
    user_cap = min(_USER_CAP, agent.file_cap)
    return {"": agent.total_cap - taken, "USER.md": user_cap, "MEMORY.md": agent.file_cap}


def _block(path: Path, text: str) -> str:
    """Return a file's text under its title, with its line breaks as OpenClaw tidies them."""
    text = unix_newlines(re.sub(r"\n{3,}", "\n\n", _HEARTBEAT_PROMPT.sub("", text)))
    return f"## {path}\n{text}"


def _is_set_up(workspace: Path) -> bool:
    """Return whether the workspace has been used, upon which OpenClaw ends its setup."""
    has_skills = any(workspace.glob("skills/*/SKILL.md"))
    return has_skills or any((workspace / name).exists() for name in ("memory", "MEMORY.md"))


def _refusal(file: ContextFile, size: int) -> Delivery | None:
    """Return the file as never loaded, if OpenClaw refuses to read it."""
    if size > _LARGEST_FILE:
        why, fix = "OpenClaw reads no file over 2 MiB", "Move most of it to files in memory/."
    elif file.path.is_symlink():
        why, fix = "it is a link, which OpenClaw refuses", "Put the file itself in its place."
    else:
        return None
    return undelivered(file, why, fix, harms=True)


def _not_injected(workspace: Path) -> Iterator[Delivery]:
    """Yield the files that OpenClaw only searches, and those that people expect it to load."""
    names = sorted(os.listdir(workspace)) if workspace.is_dir() else []
    loaded = {file.path.name.lower(): file.path.name for file in _FILES}
    for name in names:
        file = ContextFile(workspace / name, "agent")
        proper = loaded.get(name.lower(), name)
        # Where the file system ignores case, only the two memory files need their exact names.
        is_missed = proper in _MEMORY_FILES or proper in names or not (workspace / proper).exists()
        if name in _RETIRED and _says_something(file.path):
            why = "OpenClaw has retired it (as of version 2026.9)"
            fix = f"On such a version, `openclaw doctor --fix` moves it into {_RETIRED[name]}."
            yield undelivered(file, why, fix)
        elif proper != name and is_missed and _says_something(file.path):
            fix = f"Move its text to {proper}."
            yield undelivered(file, f"OpenClaw loads {proper}", fix)
    for path in sorted(workspace.glob("memory/**/*.md")):
        file = ContextFile(path, "agent", "on demand", "when a search finds it", "notes")
        if path == workspace / "memory/MEMORY.md" and "MEMORY.md" not in names:
            why = "OpenClaw only searches memory/, and loads the MEMORY.md beside it"
            yield undelivered(file, why, "Move it up one folder.")
        else:
            yield Delivery(file)


def _says_something(path: Path) -> bool:
    """Return whether the file has more than front matter, headings, comments and empty fences."""
    text = SessionFiles().text(path)
    filler = r"(?sm)\A---\r?\n.*?^---|<!--.*?(?:-->|\Z)|^[ \t]*(?:#|```)[^\n]*"
    return bool(re.search(r"\w", re.sub(filler, "", text)))
