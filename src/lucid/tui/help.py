"""Help, from the table of actions."""

from collections.abc import Iterator

from rich.text import Text

from lucid.tui.actions import ACTIONS, EVERYWHERE, MOVING, VIEWS, key_name
from lucid.tui.paint import BLANK, Block, Hanging, rule
from lucid.tui.views.fact_rows import SIGNS

_KEY_WIDTH = 15


def help_blocks(view: str) -> Iterator[Block]:
    """The keys of this view come first."""
    for group in dict.fromkeys((view, EVERYWHERE, MOVING, *VIEWS)):
        yield rule(group)
        for action in (action for action in ACTIONS if action.group == group):
            yield _entry(" ".join(map(key_name, action.keys)), action.help)
        yield BLANK
        if group == "Facts":
            yield from (rule("Signs beside a fact"), *map(_entry, SIGNS, SIGNS.values()), BLANK)


def _entry(keys: str, meaning: str) -> Block:
    return Hanging(Text(keys.ljust(_KEY_WIDTH), "key"), Text(meaning))
