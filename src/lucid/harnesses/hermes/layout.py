"""What Hermes Agent gets. It reads the files itself, so no setting of Lucid's changes this."""

from collections.abc import Iterator, Mapping

from lucid.model import Fact, LucidError, Store
from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.formats.delimited import DELIMITER, as_hermes_reads

_TITLES = {"MEMORY": "MEMORY (your personal notes)", "USER": "USER PROFILE (who the user is)"}
_RULE = "═" * 46


def lay_out(request: Request) -> Prompt:
    harness = request.harness
    sections, left_out, notes = [], [], []
    for name, store in request.snapshot.stores.items():
        if name in _TITLES and store.problem and _TITLES.keys() & harness.reads:
            raise LucidError(store.problem)  # even switched off, it costs Hermes the other store
        if name not in _TITLES or name not in harness.reads:
            why = (
                "it is switched off in Hermes"
                if name in _TITLES
                else f"Hermes does not load {name}"
            )
            shown = store.facts if store.spec.always and not store.problem else ()
            left_out += [Omission(fact, why) for fact in shown]
        elif entries := as_hermes_reads(store):
            blocked = blocked_facts(store, request.blocked)
            content = DELIMITER.join(request.blocked.get((name, entry), entry) for entry in entries)
            ids = tuple(fact.id for fact in store.facts if fact not in blocked)
            sections.append(_block(name, content, harness.limits[name])._replace(facts=ids))
            left_out += [Omission(fact, why) for fact, why in blocked.items()]
            notes += [f"Fact {fact.id} is not shown: {why}." for fact, why in blocked.items()]
            notes += _warnings(store, entries, request)
    return Prompt(harness, sections, left_out, notes)


def _block(name: str, content: str, limit: int) -> Section:
    percent = min(100, int(len(content) / limit * 100)) if limit > 0 else 0
    title = f"{_TITLES[name]} [{percent}% — {len(content):,}/{limit:,} chars]"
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
    """Each fact of the store that lies in a blocked entry, and why."""
    if not blocked:
        return {}
    name, entries = store.spec.name, set(as_hermes_reads(store))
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
