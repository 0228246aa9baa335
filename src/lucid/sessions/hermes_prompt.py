"""Gathering what Hermes really gets: its switches, its scanner's verdicts and its skills."""

from lucid.history.workspace import Workspace
from lucid.model import Harness, Snapshot, today
from lucid.prompt.builder import build_prompt
from lucid.prompt.parts import Prompt, Request
from lucid.storage import hermes
from lucid.storage.hermes_scanner import ask_scanner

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
    loaded = [name for name in hermes.DEFAULT_LIMITS if name in harness.reads]
    if is_home and harness.name == "hermes":  # lucid.toml binds its MCP tools, not its own reading
        loaded = hermes.read_config(workspace.root).enabled
    verdicts = ask_scanner((snapshot.stores[name] for name in loaded), workspace.local)
    reader = harness._replace(reads=tuple(loaded))
    built = build_prompt(Request(snapshot, reader, today(), blocked=verdicts.blocked))
    if verdicts.problem and (asides or verdicts.installed):
        built = built._replace(notes=[*built.notes, verdicts.problem + "."])
    if not asides:
        return built._replace(harness=harness)

    from lucid.prompt.hermes_index import skills_index
    from lucid.storage.hermes_skills import read_shelves

    root = workspace.root
    config = hermes.parse_config(hermes.config_text(root), root) if is_home else {}
    index = skills_index(read_shelves(root, snapshot.files, config))
    left_out, notes = [*built.left_out, *index.left_out], [*built.notes, *index.notes, _NOT_SHOWN]
    return Prompt(harness, built.sections, left_out, notes, index.sections)
