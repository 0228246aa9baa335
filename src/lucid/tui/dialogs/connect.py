"""Connecting a harness: the change to its own settings is shown, and made on a yes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from lucid.harnesses.base import Adapter, HookAdapter
from lucid.harnesses.connection import NEEDS_MCP, Connection, ConnectRequest, has_mcp
from lucid.harnesses.registry import adapters_of, connectable_adapters
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.diffs import SIGN_STYLES
from lucid.tui.jobs import Failed
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, safe


def choose_harness(live: LiveBrain) -> None:
    """Let the person pick an agent to connect."""

    def other() -> None:
        live.shell.say("`lucid connect other` prints the settings for any MCP client", style="")

    options, workspace = [], live.brain.workspace
    project = workspace.project.top if workspace.project else None
    for adapter in connectable_adapters():
        offer = partial(_offer, live, adapter)
        if project and adapter.connects_projects:
            title = f"{adapter.title}, in this project"
            options.append(Option(title, partial(offer, project=project), adapter.connect_summary))
        else:
            options.append(Option(adapter.title, offer, adapter.connect_summary))
        if adapter.connect_note:
            title = f"{adapter.title}, for recall alone"
            options.append(Option(title, partial(offer, recall_only=True), "the least prompt"))
    live.shell.open(Picker("Connect", [*options, Option("Another MCP client", other)]))


def offer_connection(live: LiveBrain, notes: Sequence[str]) -> None:
    """Offer to connect each agent that a write's notes say would gain by it."""
    for adapter in adapters_of(live.settings):
        if adapter.connect_note in notes:
            # If that fails, the note says how to connect.
            _offer(live, adapter, recall_only=True, failed=lambda _: None)


def _offer(
    live: LiveBrain,
    adapter: Adapter,
    recall_only: bool = False,
    failed: Failed | None = None,
    project: Path | None = None,
) -> None:
    shell, name, gain = live.shell, adapter.title, adapter.connect_gain
    if isinstance(adapter, HookAdapter) and not has_mcp():
        gain += f" It adds the hooks alone, as {NEEDS_MCP}."
    elif not recall_only:
        gain += " It adds all of Lucid's tools, and a skill for “tidy your memory”."

    def plan() -> Connection:
        in_use = adapter.name in live.brain.settings.agents
        request = ConnectRequest(live.brain.root, in_use, recall_only=recall_only)
        return adapter.connect(replace(request, project=project, is_projects_brain=bool(project)))

    def report(said: str, untried: str) -> None:
        if untried:
            shell.say(f"The settings of {name} are in place", untried, style="")
        else:
            command = f"lucid connect {adapter.name}{' --project' if project else ''}"
            shell.say(said, f"`{command} --undo` takes it back.")

    def apply(connection: Connection) -> str:
        live.brain.start()  # the agent's settings will name its folder
        return connection.apply()

    def connect(connection: Connection, said: str) -> None:
        shell.say(f"Trying the connection to {name}…", style="muted")
        shell.jobs.write(partial(apply, connection), partial(report, said))

    def ask(connection: Connection) -> None:
        if lines := [line for edit in connection.edits for line in edit.diff().splitlines()]:
            said = f"{gain} {connection.caution}".strip()
            blocks = [safe(said), BLANK, *(safe(x, SIGN_STYLES.get(x[:1], "")) for x in lines)]
            agreed = partial(connect, connection, f"✓ Connected {name}, from its next start")
            shell.open(Confirm(f"Connect {name}?", blocks, "connect", agreed))
        else:
            connect(connection, f"{name} is connected already")

    shell.jobs.read("connect", plan, ask, failed, holds_keys=True)
