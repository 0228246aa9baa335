"""Closing the sessions whose process died."""

from collections.abc import Mapping
from contextlib import suppress

from lucid.changes.writer import Writer
from lucid.model import LucidError
from lucid.sessions.agent import Agent
from lucid.sessions.closing import Extractor, by_rules, extracted, keep_episode, keep_facts
from lucid.sessions.context import Context
from lucid.sessions.extraction import Extracted
from lucid.sessions.transcript import abandoned
from lucid.sessions.window import Message


def recover_sessions(
    writer: Writer, context: Context, extractors: Mapping[str, Extractor] = {}
) -> int:
    """How many were closed. One that cannot be written yet stays for the next time."""
    closed = 0
    for transcript in abandoned(writer.workspace.local):
        header, entries = transcript.header, transcript.entries
        with suppress(LucidError):
            agent = Agent(writer, context, header.harness, header.session)
            agent.private_reads.update(entry.private for entry in entries if entry.private)
            if header.extracts:
                keep_facts(agent, entries, _or_rules(extractors.get(header.harness, by_rules)))
            keep_episode(agent, entries)
            transcript.discard()
            closed += 1
    return closed


def _or_rules(extract: Extractor) -> Extractor:
    """An extractor that fails on an old session must not keep every new one from starting."""

    def guarded(messages: list[Message]) -> list[Extracted]:
        try:
            return extracted(extract, messages)
        except Exception:
            return by_rules(messages)

    return guarded
