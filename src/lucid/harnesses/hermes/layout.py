"""What Hermes Agent gets. It reads the files itself, so no setting of Lucid's changes this."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.base import Finding
from lucid.harnesses.hermes import home_folder
from lucid.harnesses.hermes.scanner import Entry, ask_scanner, entries_of, quoted_fault
from lucid.model import Change, Fact, FactEdit, LucidError, Snapshot, Store
from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.local import Local

TITLES = {"MEMORY": "MEMORY (your personal notes)", "USER": "USER PROFILE (who the user is)"}
_RULE = "═" * 46
NOT_SHOWN = (
    "Not shown: Hermes's own guidance, hints on the machine and platform, any memory provider's "
    "block, and the date and model."
)


def preview(request: Request, root: Path, says_unscanned: bool) -> Prompt:
    """Return the two memory blocks as its scanner leaves them."""
    harness, snapshot = request.harness, request.snapshot
    loaded = [name for name in TITLES if name in harness.reads]
    if harness.in_use and harness.name == harness.layout:
        # lucid.toml binds the tools that Hermes gets over MCP, and not its own reading.
        loaded = home_folder.read_config(root).enabled
    verdicts = ask_scanner((snapshot.stores[name] for name in loaded), Local(root))
    reader = harness._replace(reads=tuple(loaded))
    built = lay_out(request._replace(harness=reader), verdicts.blocked)
    if verdicts.problem and (says_unscanned or verdicts.installed):
        built = built._replace(notes=[*built.notes, verdicts.problem + "."])
    return built._replace(harness=harness)


def mere_preview(request: Request, root: Path, asides: bool) -> Prompt:
    """Return what Hermes would get of a brain that is not its home, with the skills as an aside."""
    built = preview(request, root, says_unscanned=asides)
    if not asides:
        return built
    from lucid.harnesses.hermes.skill_list import read_library, skills_index

    index = skills_index(read_library(root, request.snapshot.files, {}))
    left_out, notes = [*built.left_out, *index.left_out], [*built.notes, *index.notes, NOT_SHOWN]
    return Prompt(request.harness, built.sections, left_out, notes, index.sections)


def lay_out(request: Request, blocked: Mapping[Entry, str]) -> Prompt:
    """Return the two memory blocks. `blocked` has the notices that stand in for some entries."""
    harness = request.harness
    sections, left_out, notes = [], [], []
    for name, store in request.snapshot.stores.items():
        if name in TITLES and store.problem and TITLES.keys() & harness.reads:
            raise LucidError(store.problem)  # even switched off, it costs Hermes the other store
        if name not in TITLES or name not in harness.reads:
            why = (
                "it is switched off in Hermes" if name in TITLES else f"Hermes does not load {name}"
            )
            shown = store.facts if store.spec.always and not store.problem else ()
            left_out += [Omission(fact, why) for fact in shown]
        elif entries := entries_of(store):
            hidden = blocked_facts(store, blocked)
            content = DELIMITER.join(blocked.get((name, entry), entry) for entry in entries)
            ids = tuple(fact.id for fact in store.facts if fact not in hidden)
            sections.append(block(name, content, harness.limits[name])._replace(facts=ids))
            left_out += [Omission(fact, why) for fact, why in hidden.items()]
            notes += [f"Fact {fact.id} is not shown: {why}." for fact, why in hidden.items()]
            notes += _warnings(store, entries, request)
    return Prompt(harness, sections, left_out, notes)


def block(name: str, content: str, limit: int) -> Section:
    """Return a store's entries under the title that says how full it is."""
    percent = min(100, int(len(content) / limit * 100)) if limit > 0 else 0
    title = f"{TITLES[name]} [{percent}% — {len(content):,}/{limit:,} chars]"
    return Section(name, f"{_RULE}\n{title}\n{_RULE}\n{content}", limit, len(content))


def _warnings(store: Store, entries: list[str], request: Request) -> Iterator[str]:
    name = store.spec.name
    if len(DELIMITER.join(entries)) > request.harness.limits[name]:
        yield f"{name} is over its limit: Hermes gets all of it, but can add nothing."
    if entries != list(dict.fromkeys(fact.text for fact in store.facts)):
        yield f"Hermes misreads {store.spec.path}: Review has a repair."
    if lapsed := sum(store.spec.lapsed(fact, request.today) for fact in store.facts):
        yield f"Hermes still gets {lapsed} expired in {name}: Review offers to remove them."


def blocked_facts(store: Store, blocked: Mapping[tuple[str, str], str]) -> dict[Fact, str]:
    """Return each fact of the store that lies in a blocked entry, and why."""
    if not blocked:
        return {}
    name, entries = store.spec.name, set(entries_of(store))
    texts = {fact.text for fact in store.facts}
    # Where Hermes misreads the file, one of its entries holds several facts, or a stray mark.
    misread = [entry for entry in sorted(entries - texts) if (name, entry) in blocked]
    found = {}
    for fact in store.facts:
        holders = [fact.text] if fact.text in entries else [e for e in misread if fact.text in e]
        if holders and (notice := blocked.get((name, holders[0]))):
            cause = notice.partition("pattern(s): ")[2].partition(". ")[0] or notice
            found[fact] = f"Hermes's scanner blocks it ({cause})"
    return found


class Scan(NamedTuple):
    blocked: dict[str, str]  # each fact's id, and the reason
    problem: str = ""  # Hermes is not installed, or did not answer
    faults: Mapping[str, str] = {}  # by a fact's id, the words at fault


def scan(root: Path, snapshot: Snapshot) -> Scan:
    """Return the facts that the installed Hermes blocks. Ask it again if it failed before."""
    stores = [snapshot.stores[name] for name in TITLES]
    verdicts = ask_scanner(stores, Local(root), retry=True)
    found = (blocked_facts(store, verdicts.blocked) for store in stores if not store.problem)
    blocked = {fact: why for facts in found for fact, why in facts.items()}
    faults = {}
    for fact in blocked:
        spans = verdicts.faults.get((fact.store, fact.text), [])
        quoted = (quoted_fault(fact.text[start:end], blocked[fact]) for start, end in spans)
        faults[fact.id] = " and ".join(dict.fromkeys(quoted))
    return Scan({fact.id: why for fact, why in blocked.items()}, verdicts.problem, faults)


def blocked_findings(root: Path, snapshot: Snapshot) -> Iterator[Finding]:
    """Yield a finding for each blocked fact, or one on why Hermes could not be asked."""
    from lucid.storage.passages import fact_positions

    scanned = scan(root, snapshot)
    if scanned.problem:
        yield Finding("unscanned", scanned.problem)
    for fact_id, reason in scanned.blocked.items():
        place = fact_positions(snapshot.stores[snapshot.by_id[fact_id].store])[fact_id]
        message = f"Hermes blocks fact {fact_id}: {reason}"
        fix = f"Reword it without {scanned.faults[fact_id] or 'what the scanner names'}."
        yield Finding("blocked", message, True, (fact_id,), root / place.path, place.line, fix)


def blocked_notes(root: Path, change: Change, after: Snapshot) -> Iterator[str]:
    """Yield a note for each new text that the installed Hermes keeps out of its prompt."""
    written = []
    for edit in change:
        if isinstance(edit, FactEdit) and edit.after and edit.after.store in TITLES:
            old, new = edit.before, edit.after
            if not old or (old.text, old.store) != (new.text, new.store):
                written.append(new)
    if not written:
        return
    ids = {fact.id for fact in written}
    stores = [after.stores[name] for name in sorted({fact.store for fact in written})]
    verdicts = ask_scanner(stores, Local(root))
    if verdicts.problem and verdicts.installed:
        yield f"{verdicts.problem}."
    for store in stores:
        for fact, why in blocked_facts(store, verdicts.blocked).items():
            if fact.id in ids:
                yield f"Hermes will not see fact {fact.id}: {why}. Reword it to get it through."
