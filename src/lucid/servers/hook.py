"""Answers an agent's hook: an event comes in, and a reply goes out. A failure is a reply too."""

import os
from pathlib import Path
from typing import NamedTuple

from lucid.agent.hook_context import Injector
from lucid.brain import Brain
from lucid.context.working_folder import for_project, harness_at, serves
from lucid.harnesses.base import HookEvent
from lucid.harnesses.registry import hook_adapter
from lucid.model import Harness, LucidError
from lucid.search.notes import search_notes
from lucid.workspace.discovery import OtherProjectError, find_brain

_LONGEST_CAUSE = 500


class HookReply(NamedTuple):
    fields: dict[str, object]  # the JSON for the agent; empty if there is nothing to say
    notice: str = ""  # what that tells the person


def answer(data: bytes, root: str | None, harness_name: str | None, extract: bool) -> HookReply:
    """Return the reply to the event in `data`."""
    try:
        return _answer(hook_adapter().parse_event(data), root, harness_name, extract)
    except Exception as error:  # whatever it is, the prompt goes ahead and both sides are told
        return failure(data, _cause(error))


def failure(data: bytes, cause: str) -> HookReply:
    """Return a reply that tells both the agent and the person why the memory is missing."""
    event, cause = hook_adapter().parse_event(data), cause[:_LONGEST_CAUSE]
    if event.moment == "end":
        return _reply(event, "", f"nothing was extracted: {cause}")
    warning = (
        f"The user's memory and constraints could not be loaded ({cause}). Rules that they rely "
        "on may be missing: say so before you do anything that is hard to undo."
    )
    return _reply(event, warning, f"your memory and constraints were not loaded: {cause}")


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, LucidError | OSError) else repr(error)


def _answer(event: HookEvent, root: str | None, named: str | None, extract: bool) -> HookReply:
    if not event.name:
        raise LucidError("standard input is not a hook event in JSON")
    if event.moment is None or (event.moment == "end" and not extract):
        return HookReply({})
    here = Path(event.folder or os.getcwd())
    project = hook_adapter().started_in() or here
    try:
        brain = Brain(find_brain(root, project))
    except OtherProjectError:
        return HookReply({})
    if not serves(brain.workspace, project, named_harness=bool(named)):
        return HookReply({})
    brain.context.agent = hook_adapter().name
    harness = brain.context.harness(named or harness_at(brain.settings, here, project).name)
    if not named:
        harness = for_project(brain.workspace, harness, project)
    if event.moment == "end":
        return _reply(event, "", *_extract(brain, harness, event))
    injector = Injector(hook_adapter(), brain.workspace, brain.context, harness, event.session)
    if event.moment == "start":
        told = injector.at_start(project)
        return _reply(event, told.text, *told.notices, *brain.workspace.closed.values())
    try:
        with search_notes() as unseen:
            told = injector.at_prompt(event.prompt)
    except Exception as error:
        told = injector.at_prompt("")  # the constraints do not depend on recall
        return _reply(event, told.text, *told.notices, f"recall failed: {_cause(error)}")
    return _reply(event, told.text, *told.notices, *unseen)


def _extract(brain: Brain, harness: Harness, event: HookEvent) -> list[str]:
    from lucid.sessions.summary import propose_facts

    turns = hook_adapter().user_turns(Path(event.transcript))
    refusals = propose_facts(brain.agent(harness.name, event.session), turns)
    return [f"a fact was not extracted: {refusal}" for refusal in refusals]


def _reply(event: HookEvent, context: str, *notices: str) -> HookReply:
    notice = ""
    if notices:
        from lucid.text.visible import one_line

        notice = one_line("lucid: " + " ".join(notices))[: 4 * _LONGEST_CAUSE]
    return HookReply(hook_adapter().reply(event, context, notice), notice)
