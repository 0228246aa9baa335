"""`topic`: topics for the facts that have none, where a harness picks its facts by topic."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import finding, is_open, propose
from lucid.model import Choice, Fact, FactEdit, Proposal
from lucid.storage.audience import audience_of
from lucid.storage.formats.base import format_of
from lucid.text.tokens import stems
from lucid.text.visible import counted

_ENOUGH = 2  # words that occur under one topic only. The topic's own name is enough alone.


def topics(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose the brain's own topics for the facts that a harness would then no longer get."""
    settings = evidence.settings
    if all(harness.topics is None for harness in settings.harnesses.values()):
        return
    signs = _signs(evidence)
    edits = []
    for fact in facts:
        # Where a topic is a heading, setting one would move the fact.
        is_fixed = (
            evidence.snapshot.is_private(fact)
            or format_of(settings.stores[fact.store]).has_headings
        )
        if fact.topic or is_fixed or not is_open(evidence, "topic", fact):
            continue
        tagged = replace(fact, topic=_topic_of(fact, signs))
        if audience_of(tagged, settings) != audience_of(fact, settings):
            edits.append(FactEdit(fact, tagged))
    if not edits:
        return
    named = Counter(edit.fact.topic for edit in edits).most_common(6)
    listed = ", ".join(f"{topic} ({count})" for topic, count in named)
    entries = [edit.before for edit in edits if edit.before]
    yield propose(
        evidence,
        "topic",
        f"Topics for {counted(len(edits), 'fact')}",
        f"Every harness gets a fact with no topic. By their words these belong under {listed}.",
        entries,
        [Choice("Set the topics", tuple(edits))],
        [finding(evidence, "topic", fact) for fact in entries],
        separable=True,
    )


def _signs(evidence: Evidence) -> dict[str, tuple[str, int]]:
    """Return, for each word that speaks for one topic alone, that topic and the word's weight."""
    tagged = [f for f in evidence.snapshot.facts if f.topic and not evidence.snapshot.is_private(f)]
    seen_under: dict[str, set[str]] = defaultdict(set)
    for fact in tagged:
        for word in stems(fact.words):
            seen_under[word].add(fact.topic)
    signs = {word: (min(under), 1) for word, under in seen_under.items() if len(under) == 1}
    for topic in sorted({fact.topic for fact in tagged}):
        signs |= dict.fromkeys(stems(topic), (topic, _ENOUGH))
    return signs


def _topic_of(fact: Fact, signs: dict[str, tuple[str, int]]) -> str:
    votes: Counter[str] = Counter()
    for word in sorted(signs.keys() & stems(fact.words)):
        topic, weight = signs[word]
        votes[topic] += weight
    (best, most), (_, next_most) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
    return best if most - next_most >= _ENOUGH else ""
