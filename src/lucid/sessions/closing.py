"""What a session leaves in the brain: the durable facts that were said, and a short episode."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from lucid.changes.agent_facts import EPISODES
from lucid.changes.petitions import Receipt, Refusal
from lucid.model import HIDDEN
from lucid.sessions.agent import Agent
from lucid.sessions.extraction import Extracted, durable_facts, passing_remarks
from lucid.sessions.transcript import Entry
from lucid.sessions.window import Message
from lucid.text.visible import counted
from lucid.text.words import words

# Given the user's and the assistant's messages, it returns texts or (text, kind, topic).
Extractor = Callable[[list[Message]], Iterable[str | Extracted]]

_MOST_SUBJECTS = 4
_LONGEST_SUBJECT = 140


def by_rules(messages: list[Message]) -> list[Extracted]:
    return durable_facts([message["content"] for message in messages if message["role"] == "user"])


def keep_facts(agent: Agent, entries: Sequence[Entry], extract: Extractor) -> list[Receipt]:
    """Extract from what was said since the last checkpoint."""
    start = max((at for at, e in enumerate(entries) if e.role == "checkpoint"), default=0)
    said = [entry for entry in entries[start:] if entry.role in ("user", "assistant")]
    if not said or agent.harness.writes == "none":
        return []
    found = extract([{"role": entry.role, "content": entry.text} for entry in said])
    found = [found] if isinstance(found, str) else found
    facts = (Extracted(fact) if isinstance(fact, str) else Extracted(*fact) for fact in found)
    return [_kept(agent, fact, said[-1].day) for fact in facts if HIDDEN not in fact.text]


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
    subjects = list(dict.fromkeys((*tasks, *_subjects(turns))))
    if len(subjects) > _MOST_SUBJECTS:
        step = (len(subjects) - 1) / (_MOST_SUBJECTS - 1)
        subjects = [subjects[round(at * step)] for at in range(_MOST_SUBJECTS)]
    parts = [
        f"Session of {entries[0].day} with {harness}, {counted(len(turns), 'turn')}.",
        *(["Worked on: " + " / ".join(subjects)] if subjects else []),
        *(f"Last checkpoint: {note}" for note in notes[-1:]),
    ]
    return " ".join(parts)


def _subjects(turns: Sequence[str]) -> Iterator[str]:
    """Each turn's most telling sentence. Its durable facts have a life of their own."""
    for turn in turns:
        remarks = (remark for remark in passing_remarks(turn) if HIDDEN not in remark)
        best = max(map(_short, remarks), key=lambda remark: len(set(words(remark))), default="")
        if len(words(best)) > 1:
            yield best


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
