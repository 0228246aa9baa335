"""The facts that Hermes's own scanner keeps out of its prompt."""

from typing import NamedTuple

from lucid.history.workspace import Workspace
from lucid.prompt.hermes_layout import blocked_facts
from lucid.storage.hermes import DEFAULT_LIMITS
from lucid.storage.hermes_scanner import ask_scanner


class Scan(NamedTuple):
    blocked: dict[str, str]  # each fact's id, and the reason
    problem: str = ""  # Hermes is not installed, or did not answer


def scan(workspace: Workspace) -> Scan:
    stores = [store for name, store in workspace.load().stores.items() if name in DEFAULT_LIMITS]
    verdicts = ask_scanner(stores, workspace.local, retry=True)
    found = (blocked_facts(store, verdicts.blocked) for store in stores if not store.problem)
    return Scan({fact.id: why for facts in found for fact, why in facts.items()}, verdicts.problem)
