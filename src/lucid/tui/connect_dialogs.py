"""Connecting a harness: the change to its own settings is shown, and made on a yes."""

from collections.abc import Callable
from functools import partial

from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.diffs import SIGN_STYLES
from lucid.tui.jobs import Failed
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, safe
from lucid.upkeep import connect
from lucid.upkeep.connect import Connection

_NAMES = {"claude-code": "Claude Code", "hermes": "Hermes"}


def choose_harness(live: LiveBrain) -> None:
    def claude_code() -> Connection:
        return connect.claude_code_connection(live.brain)

    def other() -> None:
        live.shell.say("`lucid connect other` prints the settings for any MCP client", style="")

    gain = "This change to its settings gives it facts and skills from this brain."
    if not connect.has_mcp():
        gain += f" It adds the hooks alone, as {connect.NEEDS_MCP}."
    options = [
        Option(
            "Claude Code", partial(_offer, live, "claude-code", gain, claude_code), "hooks, MCP"
        ),
        Option("Hermes", partial(offer_recall, live, None), "recall from ARCHIVE"),
        Option("Another MCP client", other),
    ]
    live.shell.open(Picker("Connect", options))


def offer_recall(live: LiveBrain, failed: Failed | None) -> None:
    gain = "Hermes does not read ARCHIVE. This change to its settings lets it search there."
    _offer(live, "hermes", gain, lambda: connect.hermes_connection(live.brain), failed)


def _offer(
    live: LiveBrain,
    client: str,
    gain: str,
    plan: Callable[[], Connection],
    failed: Failed | None = None,
) -> None:
    shell, name = live.shell, _NAMES[client]

    def report(said: str, untried: str) -> None:
        if untried:
            shell.say(f"The settings of {name} are in place", untried, style="")
        else:
            shell.say(said, f"`lucid connect {client} --undo` takes it back.")

    def connect(connection: Connection, said: str) -> None:
        shell.say(f"Trying the connection to {name}…", style="muted")
        shell.jobs.write(connection.apply, partial(report, said))

    def ask(connection: Connection) -> None:
        if lines := [line for edit in connection.edits for line in edit.diff().splitlines()]:
            blocks = [safe(gain), BLANK, *(safe(x, SIGN_STYLES.get(x[:1], "")) for x in lines)]
            agreed = partial(connect, connection, f"✓ Connected {name}, from its next start")
            shell.open(Confirm(f"Connect {name}?", blocks, "connect", agreed))
        else:
            connect(connection, f"{name} is connected already")

    shell.jobs.read("connect", plan, ask, failed, holds_keys=True)
