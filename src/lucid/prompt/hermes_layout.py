"""What Hermes Agent gets. It reads the files itself, so no setting of Lucid's changes this."""

from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.formats.delimited import DELIMITER, as_hermes_reads

_TITLES = {"MEMORY": "MEMORY (your personal notes)", "USER": "USER PROFILE (who the user is)"}
_RULE = "═" * 46


def lay_out(request: Request) -> Prompt:
    harness = request.harness
    sections, left_out, notes = [], [], []
    for name, store in request.snapshot.stores.items():
        if name not in _TITLES or name not in harness.reads:
            why = (
                "it is switched off in Hermes"
                if name in _TITLES
                else f"Hermes does not load {name}"
            )
            shown = store.facts if store.spec.always and not store.problem else ()
            left_out += [Omission(fact, why) for fact in shown]
            continue
        if not (entries := as_hermes_reads(store)):
            continue
        content, limit = DELIMITER.join(entries), harness.limits[name]
        percent = min(100, int(len(content) / limit * 100)) if limit else 0
        title = f"{_TITLES[name]} [{percent}% — {len(content):,}/{limit:,} chars]"
        text = f"{_RULE}\n{title}\n{_RULE}\n{content}"
        sections.append(Section(name, text, limit, len(content), tuple(f.id for f in store.facts)))
        if len(content) > limit:
            notes.append(f"{name} is over its limit: Hermes gets all of it, but can add nothing.")
        if entries != list(dict.fromkeys(fact.text for fact in store.facts)):
            notes.append(f"Hermes misreads {store.spec.path}: Review has a repair.")
        if lapsed := sum(store.spec.lapsed(fact, request.today) for fact in store.facts):
            notes.append(
                f"Hermes still gets {lapsed} expired in {name}: Review offers to remove them."
            )
    return Prompt(harness, sections, left_out, notes)
