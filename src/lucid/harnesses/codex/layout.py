"""What Codex gets: a project's AGENTS.md files, from the top down, until their bytes run out."""

from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.settings import reader_of

_CAP = 32_768


def lay_out(request: Request) -> Prompt:
    loaded = [s for s in loaded_files.readable_stores(request) if reader_of(s.spec) == "codex"]
    loaded.sort(key=lambda store: (store.spec.location or store.spec.path).count("/"))
    sections, notes, room = [], [], _CAP
    left_out: list[Omission] = []
    for store in loaded:
        content = loaded_files.content_of(store)
        data = content.encode()
        kept = data[:room].decode(errors="ignore")
        if len(data) > room:
            why = f"Codex stops at {_CAP:,} bytes, and does not say so"
            left_out += loaded_files.cut_from(store, len(kept), len(content), why)
            notes.append(f"Codex loses the last {len(data) - room:,} bytes of {store.spec.name}.")
        if kept.strip():
            ids = loaded_files.shown_ids(store, left_out)
            sections.append(Section(store.spec.name, kept, room, len(data), ids))
            room = max(0, room - len(data))
    left_out += loaded_files.not_loaded(request, loaded, "Codex")
    notes += loaded_files.expired_notes(request, loaded, "Codex")
    return Prompt(request.harness, sections, left_out, notes)
