"""Hermes's persona, and the instruction files that it loads from its working folder."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lucid.harnesses.base import ContextFile, Finding
from lucid.harnesses.deliveries import Delivery, undelivered
from lucid.harnesses.hermes.scanner import Entry, Verdicts, quoted_fault
from lucid.harnesses.session_files import SessionFiles
from lucid.storage.checkouts import checkout_of
from lucid.storage.disk import line_at, unix_newlines
from lucid.storage.json5 import table

PERSONA = "SOUL.md"
_OWN_NAMES = (".hermes.md", "HERMES.md")
_CURSOR_FILE = ".cursorrules"
_LEAST_CAP, _GREATEST_CAP = 20_000, 500_000
_CHARACTERS_A_TOKEN, _SHARE_OF_WINDOW = 4, 0.06


class LoadedText(NamedTuple):
    """A file that Hermes reads."""

    file: ContextFile
    label: str  # its name in the prompt
    text: str  # as the scanner gets it
    offset: int  # where that starts in `whole`
    whole: str

    @property
    def entry(self) -> Entry:
        return self.label, self.text


class FileGroups(NamedTuple):
    """The files that Hermes reads, in groups that share a cap, and those that it passes over."""

    groups: list[tuple[str, list[LoadedText]]]  # each with its name in the marker of a cut
    passed_over: list[Delivery]

    @property
    def entries(self) -> list[Entry]:
        return [source.entry for _, group in self.groups for source in group]


def find(home: Path | None, folder: Path, sources: SessionFiles) -> FileGroups:
    """Return the persona in `home`, and the first kind of instruction file that `folder` has."""
    found = FileGroups([], [])
    persona = ContextFile(home / PERSONA, "agent", kind="persona") if home else None
    if persona and (source := _read(persona, PERSONA, sources, found)):
        found.groups.append((PERSONA, [source]))
    first = ""
    for name, paths in _candidates(folder):
        group = []
        for path in paths:
            label = str(path.relative_to(folder)) if path.is_relative_to(folder) else path.name
            file = ContextFile(path, "project")
            if first and path.is_file():
                found.passed_over.append(_shadowed(file, first))
            elif not first and (source := _read(file, label, sources, found)):
                group.append(source)
        if group:
            found.groups.append((name, group if name == _CURSOR_FILE else group[:1]))
            first = group[0].label
    return found


def _candidates(folder: Path) -> Iterator[tuple[str, list[Path]]]:
    top = checkout_of(folder) or folder
    upward = (above for above in (folder, *folder.parents) if above.is_relative_to(top))
    own = (above / name for above in upward for name in _OWN_NAMES)
    yield _OWN_NAMES[0], [path for path in own if path.is_file()][:1]
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    for name in ("AGENTS.md", "CLAUDE.md"):
        yield name, [folder / spelling for spelling in (name, name.lower()) if spelling in names]
    yield _CURSOR_FILE, [folder / _CURSOR_FILE, *sorted(folder.glob(".cursor/rules/*.mdc"))]


def _shadowed(file: ContextFile, first: str) -> Delivery:
    why = f"Hermes takes {first} instead"
    if first in _OWN_NAMES and file.path.name.lower() == "agents.md":
        return undelivered(file, why, f"Copy what Hermes needs of it into {first}.", "shadowed")
    return Delivery(file._replace(when="never", why=why))  # it is there for another agent


def _read(
    file: ContextFile, label: str, sources: SessionFiles, found: FileGroups
) -> LoadedText | None:
    try:
        whole = unix_newlines((sources.read(file.path) or b"").decode())
    except UnicodeDecodeError:
        why = "it is not UTF-8, so Hermes skips it and says nothing"
        harms = file.kind == "persona"
        found.passed_over.append(undelivered(file, why, "Save it as UTF-8.", harms=harms))
        return None
    text = whole.strip()
    if file.path.name in _OWN_NAMES and text.lstrip("\ufeff").startswith("---"):
        text = text.partition("\n---")[2].lstrip("\n") or text
    return LoadedText(file, label, text, whole.rfind(text), whole) if text else None


def cap_in(config: Mapping[str, Any]) -> int | None:
    """Return the cap on each file, or None if it follows a model's window that is not stated."""
    stated = config.get("context_file_max_chars")
    if isinstance(stated, int | float) and 0 < stated < 2**53:
        return int(stated)
    window = table(config, "model").get("context_length")
    if isinstance(window, int) and 0 < window < 2**53:
        share = int(window * _CHARACTERS_A_TOKEN * _SHARE_OF_WINDOW)
        return max(_LEAST_CAP, min(share, _GREATEST_CAP))
    return None


def deliveries(found: FileGroups, verdicts: Verdicts, cap: int | None) -> Iterator[Delivery]:
    """Yield what arrives of each file, once the scanner and the cap have had their say."""
    for name, group in found.groups:
        parts = [_scanned(source, verdicts) for source in group]
        if name == _CURSOR_FILE:
            parts = [part._replace(text=f"{part.text}\n\n") for part in parts]
        for part in _capped(name, group, parts, cap):
            yield part._replace(text=part.text.strip())
    yield from found.passed_over


def _scanned(source: LoadedText, verdicts: Verdicts) -> Delivery:
    title = "" if source.file.kind == "persona" else f"## {source.label}\n\n"
    if not (notice := verdicts.blocked.get(source.entry)):
        return Delivery(source.file, title + source.text.removeprefix("\ufeff"))
    path, findings = source.file.path, []
    for start, end in verdicts.faults[source.entry] or [[0, 0]]:
        words = quoted_fault(source.text[start:end], notice) if end else "its text"
        message = f"Hermes blocks all of {source.label}: its scanner takes {words} for an attack"
        fix = "Remove it, or the emoji that holds it." if "U+" in words else "Reword that."
        line = line_at(source.whole, source.offset + start)
        findings.append(Finding("blocked", message, True, (), path, line, fix))
    return Delivery(source.file, title + notice, findings, lost=[(0, sys.maxsize)])


def _capped(
    name: str, group: Sequence[LoadedText], parts: Sequence[Delivery], cap: int | None
) -> Iterator[Delivery]:
    """Yield the parts, less the middle of their joint text if that is over the cap."""
    size = sum(len(part.text) for part in parts)
    if size <= (cap or _LEAST_CAP):
        yield from parts
        return
    if cap is None:
        yield from _perhaps_cut(name, parts, size)
        return
    head, tail = int(cap * 0.7), int(cap * 0.2)
    whole = group[0].file.path
    whole = whole.parents[group[0].label.count("/")] / name if name == _CURSOR_FILE else whole
    marker = (
        f"\n\n[...truncated {name}: kept {head}+{tail} of {size} chars. The middle is omitted — "
        "if you need the full instructions, read the complete file with the read_file tool: "
        f"{whole}]\n\n"
    )
    at = 0
    for source, part in zip(group, parts, strict=True):
        start, end = max(0, head - at), min(len(part.text), size - tail - at)
        at += len(part.text)
        if start >= end:
            yield part
            continue
        text = part.text[:start] + marker + part.text[end:]
        shift = source.offset - max(0, part.text.find(source.text.removeprefix("\ufeff")))
        lost = (max(0, start + shift), end + shift)
        first, last = (line_at(source.whole, place) for place in lost)
        message = (
            f"Hermes has room for {cap:,} of the {size:,} characters of {name}, and drops "
            f"lines {first:,} to {last:,} of {source.label}"
        )
        fix = f"Shorten it by {size - cap:,} characters, or raise context_file_max_chars."
        path = source.file.path
        finding = Finding("cut", message, True, (), path, first, fix)
        yield Delivery(source.file, text, [finding], cap, size, [lost])
        marker = ""


def _perhaps_cut(name: str, parts: Sequence[Delivery], size: int) -> Iterator[Delivery]:
    window = int(size / _CHARACTERS_A_TOKEN / _SHARE_OF_WINDOW)
    message = f"Hermes drops the middle of {name} on a model with a window under {window:,} tokens"
    fix = f"Shorten it to {_LEAST_CAP:,} characters, or set context_file_max_chars to {size:,}."
    path = parts[0].file.path
    finding = Finding("may-be-cut", message, False, (), path, 1, fix)
    for part in parts:
        findings = [*part.findings, finding] if part is parts[0] else part.findings
        yield part._replace(findings=findings)


def misplaced(home: Path) -> Iterator[Delivery]:
    """Yield the files that have the name of one that Hermes loads, in the wrong folder."""
    places = {name: f"memories/{name}" for name in ("MEMORY.md", "USER.md")}
    sources = SessionFiles()
    for wrong, right in (*places.items(), (f"memories/{PERSONA}", PERSONA)):
        text = sources.text(home / wrong).strip()
        if text and text != sources.text(home / right).strip():
            file, why = ContextFile(home / wrong, "agent"), f"Hermes reads {right} instead"
            yield undelivered(file, why, f"Move what Hermes needs of it into {right}.")
