"""All that Hermes is told at the start of a session, and what never reaches it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.harnesses.base import ContextFile, Finding
from lucid.harnesses.deliveries import prompt_from
from lucid.harnesses.hermes import context_files, home_folder, layout
from lucid.harnesses.hermes.scanner import Entry, Verdicts, entries_in, verdicts_on
from lucid.harnesses.hermes.skill_list import read_library, skill_deliveries, skills_index
from lucid.harnesses.session_files import SessionFiles
from lucid.model import Fact, LucidError
from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.json5 import table
from lucid.storage.local import Local


def whole_prompt(request: Request, home: Path, says_all: bool) -> Prompt:
    """Return the persona, the skills, the working folder's files and the memory, in that order.

    Without `says_all`, the notes are only those on what is wrong.
    """
    config = _config(home)
    is_open_brain = request.folder is None
    folder = request.folder or _working_folder(home, config)
    request = request._replace(folder=folder)
    found = context_files.find(home, folder, SessionFiles(request))
    verdicts = _verdicts(found.entries, home)
    deliveries = list(context_files.deliveries(found, verdicts, context_files.cap_in(config)))
    files = prompt_from(request, deliveries, "Hermes", folder)
    if is_open_brain:
        memory = layout.preview(request, home, says_unscanned=says_all)
        # Each of the two takes the other's stores for ones that Hermes does not load.
        shown = {section.name for section in files.sections}
        left_out = [o for o in memory.left_out if _store_of(o) not in shown]
        left_out += [omission for omission in files.left_out if _store_of(omission) in shown]
    else:
        memory = _memory_on_disk(request, home)
        left_out = list(files.left_out)
    own_files = request.snapshot.files if is_open_brain else None
    index = skills_index(read_library(home, own_files, config))
    persona = sum(d.file.kind == "persona" and bool(d.text) for d in deliveries)
    sections = [*files.sections[:persona], *index.sections, *files.sections[persona:]]
    doubts = [f.message for d in deliveries for f in d.findings if f.code == "may-be-cut"]
    doubts += [verdicts.problem] if verdicts.problem and (says_all or verdicts.installed) else []
    notes = [*memory.notes, *files.notes, *(f"{doubt}." for doubt in doubts)]
    notes += [*index.notes, layout.NOT_SHOWN] if says_all else []
    notes = list(dict.fromkeys(notes))
    sections += memory.sections
    return Prompt(request.harness, sections, left_out + index.left_out, notes, unsent=files.unsent)


def _store_of(omission: Omission) -> str:
    return omission.subject.store if isinstance(omission.subject, Fact) else ""


def _memory_on_disk(request: Request, home: Path) -> Prompt:
    """Return the memory blocks of a home that is not the open brain."""
    config, sections = home_folder.read_config(home), list[Section]()
    texts = {
        name: SessionFiles().read(home / f"memories/{name}.md") or b"" for name in config.enabled
    }
    try:
        entries = [(name, entry) for name, data in texts.items() for entry in entries_in(data)]
    except UnicodeDecodeError:
        return Prompt(request.harness, [], notes=[f"Hermes cannot read its memory in {home}."])
    blocked = _verdicts(entries, home).blocked
    for name in config.enabled:
        if shown := [blocked.get(entry, entry[1]) for entry in entries if entry[0] == name]:
            block = layout.block(name, DELIMITER.join(shown), config.limits[name])
            sections.append(block._replace(name=f"Hermes's {name}", file=f"memories/{name}.md"))
    return Prompt(request.harness, sections)


def listed_files(home: Path, folder: Path) -> Iterator[ContextFile]:
    """Yield the files of the home, or of a project, without starting Hermes."""
    is_home = folder == home
    found = context_files.find(home if is_home else None, folder, SessionFiles())
    yield from (delivery.listed for delivery in context_files.deliveries(found, Verdicts({}), None))
    if not is_home:
        return
    enabled = home_folder.read_config(home).enabled
    for name in layout.TITLES:
        path = home / f"memories/{name}.md"
        if path.is_file():
            file = ContextFile(path, "user" if name == "USER" else "agent", kind="notes")
            file = file._replace(format="delimited", chars=len(SessionFiles().text(path).strip()))
            off = file._replace(when="never", why="it is switched off in config.yaml", chars=0)
            yield file if name in enabled else off
    yield from (delivery.listed for delivery in skill_deliveries(home, _config(home)))


def findings(home: Path, folder: Path) -> Iterator[Finding]:
    """Yield what never reaches Hermes from its home, or from a project."""
    is_home, config = folder == home, _config(home)
    found = context_files.find(home if is_home else None, folder, SessionFiles())
    verdicts = _verdicts(found.entries, home, retry=True)
    deliveries = list(context_files.deliveries(found, verdicts, context_files.cap_in(config)))
    if is_home:
        deliveries += [*context_files.misplaced(home), *skill_deliveries(home, config)]
    for delivery in deliveries:
        # Nothing says that anyone runs Hermes in a given project.
        is_certain = is_home and delivery.file.scope != "project"
        yield from (f._replace(harms=f.harms and is_certain) for f in delivery.findings)
    if verdicts.problem and is_home:
        path, label = found.groups[0][1][0].file.path, found.entries[0][0]
        cause = verdicts.problem.rpartition(", so ")[0]
        message = f"Lucid could not check whether Hermes blocks {label}: {cause}"
        fix = "Run `lucid check` where Hermes is installed."
        yield Finding("unscanned", message, False, (), path, 1, fix)


def _config(home: Path) -> Mapping[str, Any]:
    with suppress(LucidError, OSError):  # the adapter's `check` reports it
        return home_folder.parse_config(home_folder.config_text(home), home)
    return {}


def _verdicts(entries: list[Entry], home: Path, retry: bool = False) -> Verdicts:
    """Return what the scanner blocks. Its answers are kept only in a home that is adopted."""
    local = Local(home) if (home / OWN_FOLDER).is_dir() else None
    return verdicts_on(entries, local, retry) if entries else Verdicts({})


def _working_folder(home: Path, config: Mapping[str, Any]) -> Path:
    """Return the folder that the gateway works in, or the home if the settings name none."""
    named = table(config, "terminal").get("cwd")
    if isinstance(named, str) and named.startswith(("/", "~/")):
        return Path(named).expanduser()
    return home
