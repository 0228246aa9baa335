"""Works out the rows of the Facts list, and draws a fact in the list and in the pane."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from rich.text import Text

from lucid.model import Fact, Proposal, Store, today
from lucid.storage.formats.context import qualifies
from lucid.text.credentials import masked_text, secrets_in_fact
from lucid.text.personal import personal_details
from lucid.text.secrets import mask
from lucid.text.visible import counted
from lucid.tui.live import Stores
from lucid.tui.paint import (
    BLANK,
    Block,
    ago,
    button,
    field,
    fitted,
    meter,
    notice,
    safe,
    safe_line,
    spread,
)
from lucid.tui.widgets.rows import Heading

if TYPE_CHECKING:
    from lucid.search.list_filter import FactFilter

ORDERS = ("priority", "topic", "size")
_ROLES = {
    "lead-in": "it introduces what follows it",
    "step": "a step of a numbered list",
    "generated": "a program rewrites it",
    "pointer": "it points to another note",
}
_LABEL_WIDTH = 20
_TOPIC_WIDTH = 11
_ROOM_FOR_TOPIC = 50
_SIGNS_SOUGHT_IN = 4000  # characters of a fact; the pane looks at all of it


@dataclass(frozen=True)
class _Group:
    heading: Heading
    start: int
    end: int


class FactListing:
    """One reading of the stores, under headings, in the order that they are listed."""

    def __init__(self, stores: Stores, order: str) -> None:
        self.stores, self.order = stores, order
        self.facts: list[Fact] = []
        self._groups: list[_Group] = []
        for name, store in stores.snapshot.stores.items():
            if store.problem:
                state = Text("locked", "muted") if store.sealed else Text("unreadable", "bad")
                self._add(Heading(safe_line(name, "title"), state), ())
            elif order == "topic":
                self._add_topics(store)
            elif store.facts:
                facts = _longest_first(store.facts) if order == "size" else store.facts
                self._add(_store_heading(store, stores.sizes[name]), facts)

    def _add(self, heading: Heading, facts: Sequence[Fact]) -> None:
        self._groups.append(_Group(heading, len(self.facts), len(self.facts) + len(facts)))
        self.facts += facts

    def _add_topics(self, store: Store) -> None:
        topics: dict[str, list[Fact]] = {}
        for fact in store.facts:
            topics.setdefault(fact.topic, []).append(fact)
        for topic, facts in sorted(topics.items(), key=lambda pair: not pair[0]):
            title = safe_line(f"{store.spec.name} › {topic or 'no topic'}", "title")
            self._add(Heading(title, Text(f"{len(facts):,}", "muted")), facts)

    @cached_property
    def filter(self) -> "FactFilter":
        from lucid.search.list_filter import FactFilter

        return FactFilter(self.facts)

    def rows(self, wanted: str) -> tuple[list[Fact | Heading], int]:
        """Return the rows that pass the filter, and how many of them are facts."""
        rows: list[Fact | Heading] = []
        if not wanted:
            for group in self._groups:
                rows += (group.heading, *self.facts[group.start : group.end])
            return rows, len(self.facts)
        found = self.filter.matching(wanted)
        for group in self._groups:
            inside = found[bisect_left(found, group.start) : bisect_left(found, group.end)]
            if inside:
                rows.append(group.heading)
                rows += map(self.facts.__getitem__, inside)
        return rows, len(found)


def _longest_first(facts: Sequence[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: -len(fact.text))


def _store_heading(store: Store, size: int) -> Heading:
    spec = store.spec
    how = " · encrypted" if spec.private else "" if spec.always else " · recalled only"
    title = Text.assemble(safe_line(spec.name, "title"), (f" {len(store.facts):,}{how}", "muted"))
    return Heading(title, meter(size, spec.limit, 0) if spec.limit else Text())


def _opening(fact: Fact) -> Fact:
    """Return the fact with only as much text as a row looks at."""
    return replace(fact, text=fact.text[:_SIGNS_SOUGHT_IN])


def _sign(fact: Fact, store: Store) -> tuple[str, str]:
    if not store.spec.private and secrets_in_fact(_opening(fact), {}):
        return "$", "bad"
    if store.spec.lapsed(fact, today()):
        return "×", "warning"
    if fact.protected:
        return ("!", "key") if fact.kind == "constraint" else ("◆", "accent")
    return " ", ""


SIGNS = {
    "!": "a constraint",
    "◆": "pinned",
    "×": "expired",
    "$": "holds a credential",
    "@": "holds a personal detail",
    "●": "marked",
}


def fact_row(fact: Fact, store: Store, marked: bool, order: str, width: int) -> Text:
    personal = ("@ ", "warning") if personal_details(fact.text[:_SIGNS_SOUGHT_IN]) else ""
    lead = ("●", "primary") if marked else _sign(fact, store)
    # The lead-in stands on a row of its own, but a filter or another order leaves that row out.
    label = safe_line(_short_label(fact), "muted")
    text = Text.assemble(
        lead,
        " ",
        personal,
        label,
        safe_line(masked_text(_opening(fact)), "title" if marked else ""),
    )
    if order == "size":
        return spread(text, Text(f"{len(fact.text):,}", "muted"), width)
    if order == "topic" or not fact.topic or width < _ROOM_FOR_TOPIC:
        return text
    return spread(text, fitted(safe_line(fact.topic, "muted"), _TOPIC_WIDTH), width)


def _short_label(fact: Fact) -> str:
    """Return the nearest part of a fact's context, unless the topic beside it says that already."""
    if not fact.context or not (fact.lead_in or fact.comments or qualifies(fact.context[-1])):
        return ""
    label = mask(fact.context[-1]).rstrip(":： ")
    if label == fact.topic and not qualifies(label):
        return ""
    return f"{label}: " if len(label) <= _LABEL_WIDTH else f"{label[: _LABEL_WIDTH - 1]}…: "


def fact_blocks(fact: Fact, store: Store, proposals: Sequence[Proposal]) -> Iterator[Block]:
    if fact.context:
        yield safe(" › ".join(fact.context), "muted")
    yield safe(masked_text(fact))
    yield from (safe(comment, "muted") for comment in fact.comments)
    yield BLANK
    if not store.spec.private and (secrets := secrets_in_fact(fact, {})):
        yield notice(f"It holds what looks like {secrets[0].what}. m moves it to PRIVATE.", "bad")
    if store.spec.lapsed(fact, today()):
        yield notice("It has expired.")
    if details := personal_details(fact.text):
        yield field("personal", Text(", ".join(details), "warning"))
    yield field("kind", f"{fact.kind}, pinned" if fact.pinned else fact.kind)
    yield field("topic", fact.topic or Text("none", "muted"))
    yield field("learned", _day(fact.created))
    if fact.updated and fact.updated != fact.created:
        yield field("changed", _day(fact.updated))
    labels = {
        "by": " · ".join(filter(None, (fact.source, fact.session))),
        "role": _ROLES.get(fact.role),
        "checked": fact.confirmed and _day(fact.confirmed),
        "expires": fact.expires,
        "replaced": fact.supersedes and counted(len(fact.supersedes), "earlier fact"),
    }
    yield from (field(name, value) for name, value in labels.items() if value)
    yield field("id", Text(fact.id, "muted"))
    about_it = (p.kind for p in proposals if any(entry.id == fact.id for entry in p.entries))
    if kinds := ", ".join(dict.fromkeys(about_it)):
        yield from (BLANK, field("Review", button(Text(kinds, "warning"), "3")))


def _day(day: str | None) -> Text:
    return Text.assemble(day, (f" {ago(day)}", "muted")) if day else Text("unknown", "muted")
