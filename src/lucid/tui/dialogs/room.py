"""Dialogs that make room: one asks for the target, and one lays out the steps that reach it."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text
from textual.containers import Horizontal

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits
from lucid.model import Fact, Loss, LucidError
from lucid.review.room import Room, RoomStep
from lucid.storage.audience import ARCHIVE
from lucid.storage.formats.base import size_of
from lucid.text.visible import counted
from lucid.tui.dialogs.agent import choose_agent
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.diffs import NO_LOSS, change_blocks, loss_line
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, field, meter, percent, safe, safe_line, spread
from lucid.tui.shell import Typed
from lucid.tui.views.proposal_page import PickedChoice, headline, origin, proposal_diff
from lucid.tui.widgets.page import TextPanel
from lucid.tui.widgets.rows import RowList
from lucid.workspace.inventory import loaded_size

_USUAL_TARGET = 65
_METER_WIDTH = 24
_ROOM_FOR_KIND = 40


class TargetPicker(Picker):
    """Offers each store that is always loaded, the fullest first. A number sets the target."""

    placeholder = "Type another percentage"

    def __init__(self, live: LiveBrain, first: str = "") -> None:
        """`first` is a store to offer before the fullest."""
        self._live = live
        stores = live.snapshot.stores
        self._stores = [name for name, store in stores.items() if store.spec.always and store.facts]
        if not self._stores:
            raise LucidError("no store has a fact in the prompt, so there is no room to make")
        self._stores.sort(key=self._fullness, reverse=True)
        self._stores.sort(key=lambda store: store != first)
        super().__init__("Make room", self._narrowed(""))

    def _fullness(self, store: str) -> tuple[float, int]:
        size, limit = self._live.stores.sizes[store], self._live.settings.stores[store].limit
        return (size / limit if limit else 0), size

    def _narrowed(self, typed: str) -> list[Option]:
        number = typed.removesuffix("%").strip() or str(_USUAL_TARGET)
        if not (number.isdecimal() and len(number) <= len("100") and 1 <= int(number) <= 100):
            return []
        return [self._option(store, int(number)) for store in self._stores]

    def _option(self, store: str, target: int) -> Option:
        spec = self._live.settings.stores[store]
        size, limit = self._live.stores.sizes[store], spec.limit
        label = f"Get {spec.label} to {target}%" + ("" if limit else " of its size")
        now = f"{percent(size, limit)} full now" if limit else f"{size:,} characters now"
        return Option(label, partial(self._lay_out, label, store, target), now)

    def _lay_out(self, title: str, store: str, target: int) -> None:
        live, name = self._live, self._live.settings.stores[store].label

        def show(room: Room) -> None:
            live.shell.messages.clear()
            if room.steps:
                live.shell.open(RoomDialog(live, title, room, target))
            elif size_of(room.snapshot.stores[store]) <= room.goal:
                live.shell.say(f"{name} is within {target}% already", style="muted")
            else:
                live.shell.open(_nothing_to_cut(live, name, target))

        live.shell.say("Looking for the cheapest way…", style="muted")
        work = partial(live.brain.review.room, store, target)
        live.shell.jobs.read("room", work, show, holds_keys=True)


def _nothing_to_cut(live: LiveBrain, store: str, target: int) -> Confirm:
    blocks = [
        safe(f"Lucid finds nothing in {store} that is safe to cut among many steps."),
        BLANK,
        Text("Review has what needs your own decision, such as repairs and unsure repeats."),
        Text("Your own agent can propose shorter wordings, which Lucid then checks."),
        Text("Or merge facts by hand: in Facts, mark them with space and press &."),
    ]
    return Confirm(
        "Nothing safe to cut", blocks, "ask an agent", partial(choose_agent, live, target)
    )


class RoomDialog(Dialog):
    """Shows a store before and after the steps, and takes those that are ticked as one commit."""

    keys = (
        ("a", "take them"),
        ("space", "tick or untick"),
        ("down", "move"),
        ("ctrl+d", "scroll the diff"),
        ("escape", "cancel"),
    )

    def __init__(self, live: LiveBrain, title: str, room: Room, target: int) -> None:
        self._live, self._room, self._target = live, room, target
        self._left_out: frozenset[str] = frozenset()
        self._loss: Loss | None = None  # of the ticked steps together, once it is worked out
        self._summary = TextPanel(self._totals, framed=False, id="totals")
        self._pane = TextPanel()
        self._list = RowList(self._draw, lambda step: step.id, self._follow)
        self._list.active = True
        super().__init__(title, self._summary, Horizontal(self._list, self._pane))

    def on_mount(self) -> None:
        self._list.show(self._room.steps)
        self._recount()

    def _recount(self) -> None:
        def checked(loss: Loss) -> None:
            self._loss = loss
            self._summary.redraw()

        steps = len(self._room.steps)
        self._list.label(Text("Steps"), Text(f"{steps - len(self._left_out)} of {steps}", "muted"))
        self._list.redraw()
        self._loss = None
        self._summary.redraw()
        self.shell.jobs.read("room", partial(self._room.loss, self._left_out), checked)

    def _totals(self) -> Iterator[Block]:
        room = self._room
        store = room.snapshot.stores[room.store]
        stores = apply(room.snapshot, room.change(self._left_out))[0].stores
        before, after = size_of(store), size_of(stores[room.store])
        now = meter(before, store.spec.limit, _METER_WIDTH)
        if loaded_size(store) != before:  # the header counts the whole file
            now.append(" in its facts, without the headings", "muted")
        for name, other in stores.items():  # a step may touch a second store
            grown = size_of(other) - size_of(room.snapshot.stores[name])
            if grown and other.spec.always and name != room.store:
                now.append_text(safe_line(f"  {other.spec.label} changes by {grown:+,}", "muted"))
        yield field("now", now, 6)
        over = (f"  {after - room.goal:,} over the target", "warning")
        result = over if after > room.goal else (f"  frees {before - after:,}", "good")
        yield field("after", Text.assemble(meter(after, store.spec.limit, _METER_WIDTH), result), 6)
        yield field("", self._verdict(is_short=after > room.goal and not self._left_out), 6)

    def _verdict(self, is_short: bool) -> Text:
        loss = self._loss
        if loss is None:
            return Text("Checking…", "muted")
        if loss.terms:
            words = Text(f"! Loses {counted(len(loss.terms), 'detail')}.", "warning")
        else:
            words = Text(NO_LOSS, "good")
        taken = (step for step in self._room.steps if step.id not in self._left_out)
        if archived := sum(len(_archived(step)) for step in taken):
            words.append(f"  → Archives {counted(archived, 'fact')}.", "accent")
        if is_short:
            words.append("  A asks an agent for more.", "muted")
        return words

    def _draw(self, step: RoomStep, width: int) -> Text:
        is_out = step.id in self._left_out
        words = Text.assemble(
            ("[ ] ", "muted") if is_out else ("[x] ", "good"),
            (f"{_verb(step):<9}" if width >= _ROOM_FOR_KIND else "", "accent"),
            headline(step.proposal, "muted" if is_out else ""),
        )
        sign = ("!", "warning") if step.loss.terms else ("→" if _archived(step) else " ", "accent")
        return spread(words, Text.assemble(sign, (f"{step.frees:>4,}", "good")), width)

    def _follow(self) -> None:
        if step := self._list.current:
            title = safe_line(f"{_verb(step).capitalize()} · {origin(step.proposal)}")
            self._pane.label(title, Text(f"frees {step.frees:,}", "good"))
            self._pane.show(partial(self._describe, step), step.id)

    def _describe(self, step: RoomStep) -> Iterator[Block]:
        yield safe(step.proposal.reason)
        yield loss_line(step.loss)
        yield BLANK
        decision = PickedChoice(step.proposal, step.choice, self._room.snapshot)
        yield from proposal_diff(decision, step.change, step.proposal.entries)
        if _archived(step) and step.id not in self._left_out:
            yield BLANK
            yield from change_blocks(self._room.pointer(self._left_out), snapshot=decision.snapshot)

    async def respond(self, key: str, event: Typed) -> None:
        step = self._list.current
        if key == "a":
            self._take()
        elif key == "A":
            self.cancel()
            choose_agent(self._live, self._target)
        elif key in ("space", "enter") and step:
            self._left_out ^= {step.id}
            self._recount()
            self._follow()
        elif key in ("ctrl+d", "ctrl+u"):
            self._pane.slide_half(1 if key == "ctrl+d" else -1)
        else:
            self._list.move_by_key(key)

    def _take(self) -> None:
        if len(self._left_out) == len(self._room.steps):
            raise LucidError("no step is ticked")
        self.cancel()
        self._live.write(partial(self._live.brain.review.make_room, self._room, self._left_out))

    def clicked_outside(self) -> None:
        """Stay open, so that a stray click loses no ticks."""


def _archived(step: RoomStep) -> list[Fact]:
    return [e.after for e in fact_edits(step.change) if e.after and e.after.store == ARCHIVE]


def _verb(step: RoomStep) -> str:
    return "archive" if _archived(step) else step.proposal.kind
