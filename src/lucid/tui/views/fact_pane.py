"""Draws the pane beside the Facts list. It has a line only for what is known."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from lucid.model import Fact, Load, Proposal, StoreSpec, today
from lucid.prompt.access import hidden_because
from lucid.prompt.loaded_files import IN_PART
from lucid.storage.passages import PARAGRAPH, is_passage, owner_id
from lucid.text.credentials import masked_text, secrets_in_fact
from lucid.text.personal import personal_details
from lucid.text.visible import ago, counted
from lucid.tui.live import Stores
from lucid.tui.paint import BLANK, Block, Hanging, advice, button, field, notice, rule, safe
from lucid.workspace.contents import Contents
from lucid.workspace.inventory import ListedFile

# After a long line that ends no sentence, and before one that starts no block.
_SOFT_BREAK = re.compile(r"\n(?<=[^\n]{59}[^\n.:!?|]\n) *+(?![-*+] |\d++[.)] |[#>|\n])")
_ROLES = {
    "lead-in": "it introduces what follows it",
    "step": "a step of a numbered list",
    "generated": "a program rewrites it",
    "pointer": "it points to another note",
}
_SCOPES = {
    "user": "user: all projects",
    "project": "project: the team",
    "local": "local: you, here",
    "agent": "agent: its notes",
}
_PASSAGES = {
    "code": "a code block",
    "table": "a table",
    "quotation": "a quotation",
    "note": "a note, and no fact",
    "heading": "a heading with nothing under it",
    "comment": "a comment",
    "markup": "a header, an import or HTML",
    PARAGRAPH: "a paragraph of a topic file",
}


def entry_blocks(
    entry: Fact,
    file: ListedFile,
    contents: Contents,
    proposals: Sequence[Proposal],
    stores: Stores,
) -> Iterator[Block]:
    """Yield a fact or a passage whole, and then what is known of it."""
    store = contents.snapshot.stores.get(entry.store)
    title = contents.title(
        contents.snapshot.by_id[owner_id(entry)] if entry.kind == PARAGRAPH else entry
    )
    if title:
        yield safe(title, "bold")
    if title and not is_passage(entry):
        yield from (safe(line, "muted") for line in _summary_lines(contents.summary(entry)))
        yield BLANK
    elif entry.context:
        yield safe(" › ".join(entry.context), "muted")
    yield safe(_reflowed(entry))
    yield from (safe(comment, "muted") for comment in entry.comments)
    yield BLANK
    if not (store and store.spec.private) and (secrets := secrets_in_fact(entry, {})):
        remedy = "" if is_passage(entry) else " m moves it to PRIVATE."
        yield notice(f"It holds what looks like {secrets[0].what}.{remedy}", "bad")
    if store and store.spec.lapsed(entry, today()):
        yield notice("It has expired.")
    if details := personal_details(entry.text):
        yield field("personal", Text(", ".join(details), "warning"))
    labels = _labels(entry, shows_topic=not contents.has_headings(entry.store))
    yield from (field(name, value) for name, value in labels.items() if value)
    if title:  # an agent starts with the index alone
        readers = store.spec.readers if store else ()
        loads = (
            Load(load.agent, "on demand", "", 0)
            if load.when == "always" and load.agent in readers
            else load
            for load in file.loads
        )
        file = file._replace(loads=tuple(loads))
    if store and not is_passage(entry):
        narrowed = (_for_fact(load, entry, store.spec, stores) for load in file.loads)
        file = file._replace(loads=tuple(narrowed))
    yield from _audience(file)
    yield field("id", Text(entry.id, "muted"))
    about_it = (p.kind for p in proposals if any(each.id == entry.id for each in p.entries))
    if kinds := ", ".join(dict.fromkeys(about_it)):
        yield from (BLANK, field("Review", button(Text(kinds, "warning"), "3")))


def _for_fact(load: Load, fact: Fact, spec: StoreSpec, stores: Stores) -> Load:
    """Return how a harness that gets the file gets this one fact, which it may not take."""
    cut = stores.cuts.get((load.agent, fact.id))
    if cut and cut.why.startswith(IN_PART):
        return load._replace(why=f"only {cut.why}")
    if cut and load.when == "always":
        return Load(load.agent, "never", cut.why)
    if cut:  # a note that the agent may still open
        return load._replace(why=cut.why)
    harness = stores.settings.harnesses.get(load.agent)
    if harness and not harness.native and hidden_because(harness, fact, spec, today()):
        return Load(load.agent, "never")
    return load


def _reflowed(entry: Fact) -> str:
    """Return the masked text, less the line ends that only wrapped it to its author's margin."""
    text = masked_text(entry)
    is_prose = entry.kind not in ("code", "table", "markup") and "```" not in text
    return _SOFT_BREAK.sub(" ", text) if is_prose and "\n" in text else text


def _summary_lines(summary: str) -> list[str]:
    """Return a topic file's description and its hook in the index, once if they are the same."""
    lines = (line.strip(" -*—–:|") for line in summary.splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def _labels(fact: Fact, shows_topic: bool) -> dict[str, Text | str | None]:
    kinds = (_PASSAGES.get(fact.kind, fact.kind), "pinned" if fact.pinned else "")
    return {
        "kind": ", ".join(kind for kind in kinds if kind not in ("", "fact")),
        "topic": fact.topic if shows_topic else "",
        "learned": _day(fact.created),
        "changed": _day(fact.updated) if fact.updated != fact.created else "",
        "by": " · ".join(filter(None, (fact.source, fact.session))),
        "role": _ROLES.get(fact.role),
        "checked": _day(fact.confirmed),
        "expires": fact.expires,
        "replaced": counted(len(fact.supersedes), "earlier fact") if fact.supersedes else "",
    }


def _day(day: str | None) -> Text | None:
    return Text.assemble(day, (f" {ago(day)}", "muted")) if day else None


def _audience(file: ListedFile) -> Iterator[Block]:
    """Yield the file's scope, and a line for each way in which it is loaded or passed over."""
    yield field("scope", _SCOPES[file.scope])
    for at, ((when, why), agents) in enumerate(file.ways.items()):
        way = f"{when} by {', '.join(agents)}" + (f" ({why})" if why else "")
        yield field("" if at else "loaded", safe(way, "warning" if when == "never" else ""))
    if not file.loads:
        yield field("loaded", Text("by no agent here", "warning"))


def file_blocks(file: ListedFile, contents: Contents) -> Iterator[Block]:
    """Yield who gets a file and what it costs them, and then its text."""
    store = contents.snapshot.stores.get(file.store)
    yield field("file", file.label)
    yield from _audience(file)
    if file.chars:
        yield field("cost", f"{file.chars:,} chars of every prompt")
    if store and store.problem:
        yield notice(store.problem, "muted" if store.sealed else "bad")
    yield BLANK
    if store and not (store.problem or contents.entries(file)):
        yield from advice("No facts yet.", ("n", "Add the first fact"))
    topic = ""
    for entry in contents.entries(file):
        if entry.topic != topic and entry.context and contents.has_headings(file.key):
            yield rule(entry.topic)
        topic = entry.topic
        shown = contents.title(entry) or _reflowed(entry)
        yield Hanging(Text("¶ " if is_passage(entry) else "· ", "muted"), safe(shown))
