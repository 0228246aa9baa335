"""Gathering what Hermes really gets: its switches, its scanner's verdicts and its skills."""

from typing import NamedTuple

from lucid.harnesses.hermes import home_folder
from lucid.harnesses.hermes.home_folder import DEFAULT_LIMITS
from lucid.harnesses.hermes.layout import blocked_facts
from lucid.harnesses.hermes.scanner import ask_scanner
from lucid.model import Harness, Snapshot, today
from lucid.prompt.builder import build_prompt
from lucid.prompt.parts import Prompt, Request
from lucid.workspace.loader import Workspace

_NOT_SHOWN = (
    "Not shown: Hermes's persona (SOUL.md), its guidance on tools and skills, hints on the "
    "machine and platform, project files such as AGENTS.md, any memory provider's block, and the "
    "date and model."
)


def hermes_prompt(
    workspace: Workspace, harness: Harness, snapshot: Snapshot, asides: bool = False
) -> Prompt:
    """The two memory blocks; with `asides`, also what stands elsewhere in Hermes's prompt."""
    is_home = workspace.settings.hermes
    loaded = [name for name in home_folder.DEFAULT_LIMITS if name in harness.reads]
    if is_home and harness.name == "hermes":  # lucid.toml binds its MCP tools, not its own reading
        loaded = home_folder.read_config(workspace.root).enabled
    verdicts = ask_scanner((snapshot.stores[name] for name in loaded), workspace.local)
    reader = harness._replace(reads=tuple(loaded))
    built = build_prompt(Request(snapshot, reader, today(), blocked=verdicts.blocked))
    if verdicts.problem and (asides or verdicts.installed):
        built = built._replace(notes=[*built.notes, verdicts.problem + "."])
    if not asides:
        return built._replace(harness=harness)

    from lucid.harnesses.hermes.skill_listing import read_shelves, skills_index

    root = workspace.root
    config = home_folder.parse_config(home_folder.config_text(root), root) if is_home else {}
    index = skills_index(read_shelves(root, snapshot.files, config))
    left_out, notes = [*built.left_out, *index.left_out], [*built.notes, *index.notes, _NOT_SHOWN]
    return Prompt(harness, built.sections, left_out, notes, index.sections)


class Scan(NamedTuple):
    blocked: dict[str, str]  # each fact's id, and the reason
    problem: str = ""  # Hermes is not installed, or did not answer


def scan(workspace: Workspace) -> Scan:
    stores = [store for name, store in workspace.load().stores.items() if name in DEFAULT_LIMITS]
    verdicts = ask_scanner(stores, workspace.local, retry=True)
    found = (blocked_facts(store, verdicts.blocked) for store in stores if not store.problem)
    return Scan({fact.id: why for facts in found for fact, why in facts.items()}, verdicts.problem)
