"""Lucid: a workbench for an AI agent's long-term memory. Start at `Brain.open`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lucid.brain import Brain
    from lucid.model import Fact, LucidError, Proposal

__all__ = ["Brain", "Fact", "LucidError", "Proposal"]


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("lucid.brain" if name == "Brain" else "lucid.model"), name)
