"""Builds a harness's prompt in its layout: Lucid's own, or that of an agent's adapter."""

from lucid.harnesses.registry import adapter_named
from lucid.prompt import lucid_layout
from lucid.prompt.loaded_files import check_readable
from lucid.prompt.parts import Prompt, Request


def build_prompt(request: Request) -> Prompt:
    """Return the prompt. Raise LucidError if a store that it needs cannot be read."""
    check_readable(request)
    if request.harness.native:
        return adapter_named(request.harness.layout).lay_out(request)
    return lucid_layout.lay_out(request)
