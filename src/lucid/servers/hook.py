"""Claude Code's hook protocol: an event in, a reply out. A failure is a reply too."""

import json
import os
from pathlib import Path
from typing import Any

from lucid.agent.hook_context import Injector
from lucid.brain import Brain
from lucid.context.working_folder import for_project, harness_at, serves
from lucid.model import Harness, LucidError
from lucid.workspace.discovery import OtherProjectError, find_brain

_START, _PROMPT, _END = "SessionStart", "UserPromptSubmit", "SessionEnd"
_LONGEST_CAUSE = 500

Reply = dict[str, object]


def answer(data: bytes, root: str | None, harness_name: str | None, extract: bool) -> Reply:
    try:
        return _answer(_fields(data), root, harness_name, extract)
    except Exception as error:  # whatever it is, the prompt goes ahead and both sides are told
        return failure(data, _cause(error))


def failure(data: bytes, cause: str) -> Reply:
    name, cause = _fields(data).get("hook_event_name", ""), cause[:_LONGEST_CAUSE]
    if name == _END:
        return _reply(name, "", f"nothing was extracted: {cause}")
    warning = (
        f"The user's memory and constraints could not be loaded ({cause}). Rules that they rely "
        "on may be missing: say so before you do anything that is hard to undo."
    )
    return _reply(name, warning, f"your memory and constraints were not loaded: {cause}")


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, LucidError | OSError) else repr(error)


def _fields(data: bytes) -> dict[str, str]:
    try:
        event: dict[str, Any] = dict(json.loads(data.decode("utf-8-sig", "replace")))
    except (ValueError, TypeError, RecursionError):
        return {}
    # JSON can spell half of a surrogate pair, which no text can hold.
    return {k: v.encode(errors="replace").decode() for k, v in event.items() if isinstance(v, str)}


def _answer(
    event: dict[str, str], root: str | None, harness_name: str | None, extract: bool
) -> Reply:
    if not (name := event.get("hook_event_name")):
        raise LucidError("standard input is not a hook event in JSON")
    if name not in (_START, _PROMPT) and not (name == _END and extract):
        return {}
    session = event.get("session_id", "")
    here = Path(event.get("cwd") or os.getcwd())
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or here)
    try:
        brain = Brain(find_brain(root, project))
    except OtherProjectError:
        return {}
    if not serves(brain.workspace, project, named_harness=bool(harness_name)):
        return {}
    harness = (
        brain.context.harness(harness_name)
        if harness_name
        else for_project(brain.workspace, harness_at(brain.settings, here, project), project)
    )
    if name == _END:
        return _reply(name, "", *_extract(brain, harness, session, event))
    injector = Injector(brain.workspace, brain.context, harness, session)
    try:
        told = (
            injector.at_start(project)
            if name == _START
            else injector.at_prompt(event.get("prompt", ""))
        )
    except Exception as error:
        if name == _START:
            raise
        told = injector.at_prompt("")  # the constraints do not depend on recall
        told = told._replace(notices=[*told.notices, f"recall failed: {_cause(error)}"])
    closed = brain.workspace.closed.values() if name == _START else ()
    return _reply(name, told.text, *told.notices, *closed)


def _extract(brain: Brain, harness: Harness, session: str, event: dict[str, str]) -> list[str]:
    from lucid.harnesses.claude_code.transcript import user_turns
    from lucid.sessions.summary import propose_facts

    turns = user_turns(Path(event.get("transcript_path", "")))
    refusals = propose_facts(brain.agent(harness.name, session), turns)
    return [f"a fact was not extracted: {refusal}" for refusal in refusals]


def _reply(name: str, context: str, *notices: str) -> Reply:
    reply: Reply = {}
    if context and name in (_START, _PROMPT):
        reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if notices:
        from lucid.text.visible import one_line

        reply["systemMessage"] = one_line("lucid: " + " ".join(notices))[: 4 * _LONGEST_CAUSE]
    return reply
