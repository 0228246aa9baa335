"""The one function that builds a prompt, for every face."""

from importlib import import_module

from lucid.model import LucidError
from lucid.prompt.parts import Prompt, Request


def build_prompt(request: Request) -> Prompt:
    """Raises if a store that it needs cannot be read: its constraints would be missing."""
    for name in request.harness.reads:
        store = request.snapshot.stores[name]
        if store.unreadable and store.spec.always:
            raise LucidError(store.problem)
    name = request.harness.layout.replace("-", "_")
    layout = import_module(
        "lucid.prompt.lucid_layout" if name == "lucid" else f"lucid.harnesses.{name}.layout"
    )
    prompt: Prompt = layout.lay_out(request)
    return prompt
