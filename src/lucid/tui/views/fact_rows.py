"""Draws the rows of the Facts list: a file, a fact, a passage and a paragraph."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from lucid.model import Fact, Store, today
from lucid.storage.formats.context import qualifies
from lucid.storage.formats.outline import marker_of
from lucid.storage.passages import PARAGRAPH, is_passage
from lucid.text.credentials import masked_text, secrets_in_fact
from lucid.text.personal import personal_details
from lucid.text.secrets import mask
from lucid.text.visible import one_line, visible
from lucid.tui.paint import fitted, matching, meter, safe_line, spread
from lucid.tui.widgets.wrapped_rows import Wrapped
from lucid.workspace.contents import Contents
from lucid.workspace.inventory import ListedFile

SIGNS = {
    "!": "a constraint",
    "◆": "pinned",
    "×": "expired",
    "$": "holds a credential",
    "@": "holds a personal detail",
    "●": "marked",
    "¶": "no fact, but an agent is told it: a code block, a table, a persona or a note",
    "?": "beside a file's cost: some agent does not load that file",
    "▸ ▾": "a file that is folded, or open",
}
BLOCK_KINDS = ("code", "table")
_FENCE_OR_RULE = re.compile(r"\s*+(?:```|~~~)[`~]*+\s*+[\w+-]*+\s*+|[\s|:-]*+")
_LABEL_WIDTH = 20
_SIGNS_SOUGHT_IN = 4000  # characters of a fact; the pane looks at all of it
_LINES_OF_A_BLOCK = 3
_LINES_OF_A_TOPIC_FILE = 2
_ROOM_FOR_AGENTS = 68
_AGENTS_WIDTH = 19
_COST_WIDTH = 9


def file_line(file: ListedFile, store: Store | None, size: int, folded: bool, width: int) -> Text:
    """Return a file's name, who loads it if there is room, its scope, and its cost or when."""
    columns = [Text(f"{file.scope:<7}", "accent"), _cost(file, store, size)]
    if width >= _ROOM_FOR_AGENTS:
        columns.insert(0, fitted(safe_line(", ".join(file.agents), "muted"), _AGENTS_WIDTH))
    details = Text(" ").join(columns)
    count = f" {len(store.facts):,}" if store and store.facts else ""
    name, room = one_line(file.label), max(width - details.cell_len - len(count) - 3, 4)
    if len(name) > room:  # the end of a path tells files apart
        name = f"…{name[1 - room :]}"
    title = Text.assemble(("▸ " if folded else "▾ ", "muted"), (name, "title"), (count, "muted"))
    return spread(title, details, width)


def _cost(file: ListedFile, store: Store | None, size: int) -> Text:
    if store and store.problem:
        cost = Text("locked", "muted") if store.sealed else Text("unreadable", "bad")
    elif store and store.spec.limit:
        cost = meter(size, store.spec.limit, 0)
    elif store and store.spec.private:
        cost = Text("encrypted", "muted")
    elif file.when == "always":
        is_passed_over = any(load.agent not in file.agents for load in file.loads)
        cost = Text.assemble(
            ("? " if is_passed_over else "", "warning"), (f"{file.chars:,}", "muted")
        )
    else:
        cost = Text(file.when, "warning" if file.when == "never" else "muted")
    cost.pad_left(max(_COST_WIDTH - cost.cell_len, 0))
    return cost


def _sign(fact: Fact, store: Store | None) -> tuple[str, str] | None:
    if not (store and store.spec.private) and secrets_in_fact(fact, {}):
        return "$", "bad"
    if is_passage(fact):
        return "¶", "muted"
    if store and store.spec.lapsed(fact, today()):
        return "×", "warning"
    if fact.protected:
        return ("!", "key") if fact.kind == "constraint" else ("◆", "accent")
    return None


def entry_row(
    entry: Fact,
    contents: Contents,
    marked: bool,
    order: str,
    sought: Sequence[str],
    is_led_in: bool,
) -> Wrapped:
    """Return the row of a fact, a passage or a paragraph.

    A block shows its lines that hold the `sought` words. A fact `is_led_in` where its lead-in
    is a row above it, and is then indented in place of repeating it.
    """
    opening = replace(entry, text=entry.text[:_SIGNS_SOUGHT_IN])
    store = contents.snapshot.stores.get(entry.store)
    sign = ("●", "primary") if marked else _sign(opening, store)
    personal = ("@", "warning") if personal_details(opening.text) else None
    lead = Text.assemble(sign or personal or ("·", "muted"), " ")
    if order == "size":
        lead.append(f"{len(entry.text):>5,} ", "muted")
    body = Text.assemble(personal, " ") if sign and personal else Text()
    text, style = masked_text(opening), "title" if marked else ""
    if entry.kind in BLOCK_KINDS:
        lines = [line for line in text.split("\n") if not _FENCE_OR_RULE.fullmatch(line)]
        hits = matching(" ".join(sought), lines, str)
        shown = "\n".join(hits or lines).expandtabs(4) or text
        return Wrapped(lead, body + Text(visible(shown), "muted"), _LINES_OF_A_BLOCK)
    if entry.kind in ("note", PARAGRAPH) and text.startswith(("- ", "* ")):
        text = text.removeprefix(marker_of(text))
    if entry.kind == PARAGRAPH:
        line = Text(f"  {contents.locate(entry).line:>3} ", "muted")
        return Wrapped(line, body + _flowing(text))
    if title := contents.title(entry):
        description = contents.summary(entry).partition("\n")[0]
        gist = _flowing(mask(description) or text, "muted")
        body += Text.assemble(safe_line(f"{title}  ", style or "bold"), gist)
        return Wrapped(lead, body, _LINES_OF_A_TOPIC_FILE)
    if is_led_in:
        lead = Text.assemble("  ", lead)
    else:
        body += safe_line(_short_label(entry), "muted")
    body += _flowing(text, style)
    is_under_topic = order == "topic" or (
        order == "priority" and contents.has_headings(entry.store)
    )
    if entry.topic and not is_under_topic:
        body += safe_line(f"  {entry.topic}", "muted")
    return Wrapped(lead, body)


def _flowing(text: str, style: str = "") -> Text:
    """Return masked text as one paragraph."""
    return Text(visible(" ".join(text.split())), style)


def _short_label(fact: Fact) -> str:
    """Return the nearest part of a fact's context, unless the heading above it says that too."""
    if not fact.context or not (fact.lead_in or fact.comments or qualifies(fact.context[-1])):
        return ""
    label = mask(fact.context[-1]).rstrip(":： ")
    if label == fact.topic and not qualifies(label):
        return ""
    return f"{label}: " if len(label) <= _LABEL_WIDTH else f"{label[: _LABEL_WIDTH - 1]}…: "
