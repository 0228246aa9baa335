"""Writes what a session leaves in the brain: the durable facts and a short episode."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from lucid.agent.api import Agent
from lucid.agent.facts import EPISODES
from lucid.agent.policy import Receipt, Refusal
from lucid.context.builder import Context
from lucid.model import HIDDEN, LucidError
from lucid.search.temporal import episode_text, only_recollects
from lucid.search.terms import subject_terms
from lucid.sessions.extraction import Extracted, durable_facts, passing_remarks
from lucid.sessions.transcript import TranscriptEntry, abandoned
from lucid.sessions.window import Message
from lucid.write.writer import Writer

# Given the user's and the assistant's messages, it returns texts or (text, kind, topic).
Extractor = Callable[[list[Message]], Iterable[str | Extracted]]

_MOST_SUBJECTS = 4
_LONGEST_SUBJECT = 140


def by_rules(messages: list[Message]) -> list[Extracted]:
    """Return the durable facts that Lucid's own rules find in the user's messages."""
    return durable_facts([message["content"] for message in messages if message["role"] == "user"])


def extracted(extract: Extractor, messages: list[Message]) -> list[Extracted]:
    """Run an extractor, and return its results in one form."""
    found = extract(messages) or ()
    facts = filter(None, [found] if isinstance(found, str) else found)
    return [Extracted(fact) if isinstance(fact, str) else Extracted(*fact) for fact in facts]


def keep_facts(
    agent: Agent, entries: Sequence[TranscriptEntry], extract: Extractor
) -> list[Receipt]:
    """Remember the facts in what was said since the last checkpoint, and return the receipts."""
    start = max((at for at, e in enumerate(entries) if e.role == "checkpoint"), default=0)
    said = [entry for entry in entries[start:] if entry.role in ("user", "assistant")]
    if not said or agent.harness.writes == "none":
        return []
    facts = extracted(extract, [{"role": entry.role, "content": entry.text} for entry in said])
    return [_kept(agent, fact, said[-1].day) for fact in facts if HIDDEN not in fact.text]


def propose_facts(agent: Agent, user_turns: Iterable[str]) -> list[str]:
    """Put in Review the facts of a conversation that no `Session` saw. Return the refusals."""
    refusals = []
    for fact in durable_facts(list(user_turns)):
        try:
            agent.remember(fact.text, fact.kind, fact.topic, review=True)
        except LucidError as error:
            refusals.append(str(error))
    return list(dict.fromkeys(refusals))


def keep_episode(agent: Agent, entries: Sequence[TranscriptEntry], text: str = "") -> list[Receipt]:
    """Write the episode, unless the harness does not read EPISODES: only others would see it."""
    harness = agent.harness
    if harness.writes == "none" or not (agent.private_store or EPISODES in harness.reads):
        return []
    text = text or episode_of(agent.name, entries)
    if not text:
        return []
    return [_kept(agent, Extracted(text, "episode"), entries[0].day if entries else None)]


def episode_of(harness: str, entries: Sequence[TranscriptEntry]) -> str:
    """Return the day and what the session was about, in the user's own words."""
    turns = [entry.text for entry in entries if entry.role == "user"]
    tasks, notes = (
        [_short(e.text) for e in entries if e.role == role and e.text.strip()]
        for role in ("task", "checkpoint")
    )
    if not (turns or tasks or notes):
        return ""
    subjects = list(dict.fromkeys((*tasks, *_subjects(turns, entries[0].day))))
    if len(subjects) > _MOST_SUBJECTS:
        first, *later = subjects
        cuts = [len(later) * at // (_MOST_SUBJECTS - 1) for at in range(_MOST_SUBJECTS)]
        subjects = [first, *(max(later[a:b], key=_substance) for a, b in pairwise(cuts))]
    text = episode_text(entries[0].day, harness, len(turns), subjects)
    return f"{text} Last checkpoint: {notes[-1]}" if notes else text


def _subjects(turns: Sequence[str], day: str) -> list[str]:
    """Return each turn's most telling sentence, apart from its durable facts."""
    found = []
    for turn in turns:
        remarks = (_short(remark) for remark in passing_remarks(turn) if HIDDEN not in remark)
        own = (remark for remark in remarks if not only_recollects(remark, day))
        found.append(max(own, key=_substance, default=""))
    return [s for s in found if _substance(s) > 1] or list(filter(_substance, found))


def _substance(remark: str) -> int:
    return len(subject_terms(remark))


def _short(text: str) -> str:
    line = " ".join(text.replace(HIDDEN, "…").split())
    if len(line) <= _LONGEST_SUBJECT:
        return line
    cut = line[:_LONGEST_SUBJECT]
    return (cut.rpartition(" ")[0] or cut) + "…"


def _kept(agent: Agent, fact: Extracted, day: str | None) -> Receipt:
    """Remember one fact. A refusal becomes a receipt, so that it costs no other fact its place."""
    # A constraint needs review, which nothing private can wait for. The words are still kept.
    kind = "preference" if fact.kind == "constraint" and agent.private_store else fact.kind
    try:
        return agent.remember(fact.text, kind, fact.topic, day=day)
    except Refusal as refusal:
        return Receipt("refused", str(refusal))


def recover_sessions(
    writer: Writer, context: Context, extractors: Mapping[str, Extractor] = {}
) -> int:
    """Close the sessions that were killed, and return how many. One that fails stays for later."""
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
    """Return an extractor that falls back on the rules, so that no old session blocks new ones."""

    def guarded(messages: list[Message]) -> list[Extracted]:
        try:
            return extracted(extract, messages)
        except Exception:
            return by_rules(messages)

    return guarded
