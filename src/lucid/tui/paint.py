"""The pieces that panes are drawn from. Users' text enters them only as `Text`, never as markup."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from rich.console import Console, ConsoleOptions, ConsoleRenderable, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from lucid.text.secrets import mask
from lucid.text.visible import one_line, visible, with_tilde
from lucid.tui.actions import key_name

Item = TypeVar("Item")
Block = ConsoleRenderable
Blocks = Callable[[], Iterable[Block]]  # called again whenever the width or the theme changes

BLANK = Text()
_LONGEST_ROW = 4000  # so far past any screen's edge that a credential in sight is whole
_NEARLY_FULL = 0.9


def safe(text: str, style: str = "") -> Text:
    """Return the text with its credentials masked, and its hidden characters spelt out."""
    return Text(visible(mask(text)), style)


def safe_line(text: str, style: str = "") -> Text:
    return Text(one_line(mask(text[:_LONGEST_ROW])[:400]), style)


def sentence(text: str) -> str:
    """Give the text a capital, unless it starts with a name such as lucid.toml."""
    first = text.partition(" ")[0].rstrip(":,")
    return text[:1].upper() + text[1:] if first.isalpha() else text


def fitted(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Return one line, with `right` whole at its end."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right)


def button(text: Text, key: str) -> Text:
    """Make a click on the text press `key`."""
    text.stylize(Style(meta={"key": key}))
    return text


def hint(key: str, label: str) -> Text:
    return button(Text.assemble((key_name(key), "key"), " ", (label, "muted")), key)


class Hanging(NamedTuple):
    """Text that wraps clear of its lead."""

    lead: Text
    body: Text
    gutter: Text = BLANK  # it stands before every line

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lead, room = self.lead, options.max_width - self.gutter.cell_len - self.lead.cell_len
        for line in self.body.wrap(console, max(room, 2)):
            yield from Text.assemble(self.gutter, lead, line).render(console, end="\n")
            lead = Text(" " * self.lead.cell_len)


class Beside(NamedTuple):
    left: Block
    right: Block

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        half = max((options.max_width - 3) // 2, 2)
        sides = (
            console.render_lines(side, options.update_width(half))
            for side in (self.left, self.right)
        )
        rule = Segment(" │ ", console.get_style("frame"))
        for left, right in zip_longest(*sides, fillvalue=[Segment(" " * half)]):
            yield from (*left, rule, *right, Segment.line())


class Sized(NamedTuple):
    """A line that is made to the pane's width."""

    draw: Callable[[int], Text]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.draw(options.max_width)


def ruled_line(title: Text, note: Text, width: int) -> Text:
    """Return the title, and a rule from it to the note at the line's end."""
    line = Text.assemble(title, " ", ("─" * width, "frame"))
    line.truncate(width - note.cell_len - bool(note), overflow="crop")
    return Text.assemble(line, " " if note else "", note)


def rule(title: str) -> Block:
    return Sized(partial(ruled_line, safe_line(title, "title"), BLANK))


def field(name: str, value: Text | str, width: int = 9) -> Block:
    return Hanging(
        Text(name.ljust(width), "muted"), safe(value) if isinstance(value, str) else value
    )


def notice(text: str, style: str = "warning") -> Block:
    return Hanging(Text("! ", style), safe(text, style))


def advice(headline: str, *steps: tuple[str, str]) -> list[Block]:
    """Return what an empty view says: how things stand, and the keys to press next."""
    keys = (Hanging(Text(f"{key_name(k):<3} ", "key"), button(Text(s), k)) for k, s in steps)
    return [BLANK, safe(headline, "bold"), BLANK, *keys]


def fullness(size: int, limit: int) -> str:
    return "bad" if size > limit else "warning" if size >= limit * _NEARLY_FULL else "good"


def gauge(share: float, width: int, style: str) -> Text:
    """Return a bar that is empty only at nothing, and full only at the whole."""
    least = 1 if share > 0 else 0
    most = width if share >= 1 else width - 1
    filled = min(max(min(round(share * width), most), least), width)
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "frame"))


def percent(size: int, limit: int) -> str:
    """Return the share, rounded down so that 100% means full."""
    return f"{size * 100 // limit}%"


def meter(size: int, limit: int | None, width: int = 10) -> Text:
    """Return a gauge and its numbers. With a `width` of 0, return the numbers alone."""
    if not limit:
        return Text(f"{size:,}", "muted")
    style = fullness(size, limit)
    share = f" {percent(size, limit)} " if width else ""
    numbers = (f"{share}{size:,}/{limit:,}", "muted" if style == "good" else style)
    return Text.assemble(gauge(size / limit, width, style), numbers)


def short_path(path: Path) -> str:
    return one_line(with_tilde(path))


def matching(query: str, items: Iterable[Item], text_of: Callable[[Item], str]) -> list[Item]:
    """Return the items whose text holds every word of the query."""
    words = query.casefold().split()
    folded = ((item, text_of(item).casefold()) for item in items)
    return [item for item, text in folded if all(word in text for word in words)]
