"""What a session leaves in the brain: the durable facts that were said, and a short episode."""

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
from lucid.sessions.transcript import Entry, abandoned
from lucid.sessions.window import Message
from lucid.write.writer import Writer

# Given the user's and the assistant's messages, it returns texts or (text, kind, topic).
Extractor = Callable[[list[Message]], Iterable[str | Extracted]]

_MOST_SUBJECTS = 4
_LONGEST_SUBJECT = 140


def by_rules(messages: list[Message]) -> list[Extracted]:
    return durable_facts([message["content"] for message in messages if message["role"] == "user"])


def extracted(extract: Extractor, messages: list[Message]) -> list[Extracted]:
    found = extract(messages) or ()
    facts = filter(None, [found] if isinstance(found, str) else found)
    return [Extracted(fact) if isinstance(fact, str) else Extracted(*fact) for fact in facts]


def keep_facts(agent: Agent, entries: Sequence[Entry], extract: Extractor) -> list[Receipt]:
    """Extract from what was said since the last checkpoint."""
    start = max((at for at, e in enumerate(entries) if e.role == "checkpoint"), default=0)
    said = [entry for entry in entries[start:] if entry.role in ("user", "assistant")]
    if not said or agent.harness.writes == "none":
        return []
    facts = extracted(extract, [{"role": entry.role, "content": entry.text} for entry in said])
    return [_kept(agent, fact, said[-1].day) for fact in facts if HIDDEN not in fact.text]


def propose_facts(agent: Agent, user_turns: Iterable[str]) -> list[str]:
    """For a conversation that no `Session` saw: its facts go to Review. Returns the refusals."""
    refusals = []
    for fact in durable_facts(list(user_turns)):
        try:
            agent.remember(fact.text, fact.kind, fact.topic, review=True)
        except LucidError as error:
            refusals.append(str(error))
    return list(dict.fromkeys(refusals))


def keep_episode(agent: Agent, entries: Sequence[Entry], text: str = "") -> list[Receipt]:
    """A harness that is not given EPISODES leaves none, as other harnesses would read it."""
    harness = agent.harness
    if harness.writes == "none" or not (agent.private_store or EPISODES in harness.reads):
        return []
    if not (text := text or episode_of(agent.name, entries)):
        return []
    return [_kept(agent, Extracted(text, "episode"), entries[0].day if entries else None)]


def episode_of(harness: str, entries: Sequence[Entry]) -> str:
    """The day, and what it was about in the user's own words, from start to end."""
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
    """Each turn's most telling sentence. Its durable facts have a life of their own."""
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
    """One fact that is refused costs no other its place. Any other failure is tried again later."""
    # A constraint needs review, which nothing private can wait for. The words are still kept.
    kind = "preference" if fact.kind == "constraint" and agent.private_store else fact.kind
    try:
        return agent.remember(fact.text, kind, fact.topic, day=day)
    except Refusal as refusal:
        return Receipt("refused", str(refusal))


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
