"""Judge which facts are stale: notes of a moment that has passed, and debris.

Boosted trees weigh the features of `stale_features`. `benchmarks/fit_judge.py` fits them.
"""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np

from lucid.judge import stale_features, trees
from lucid.judge.stale_cues import find_cues
from lucid.judge.stale_features import FEATURES, Reading
from lucid.judge.trees import Floats, Trees
from lucid.model import Fact, without_annotations
from lucid.text.clauses import Span, can_cut, clause_spans, is_anaphoric, label_of, whole_clauses
from lucid.text.templates import unfilled_templates

WEIGHTS = "stale.json"
TEMPLATE = "an unfilled template"  # the only reason that is proven, not estimated

# Each completes "Reads as ...". The first whose families a fact has is given.
_REASONS = {
    "a passed date": ("passed",),
    "work in progress": ("progress", "process"),
    "something that was being waited for": ("waiting",),
    "a diary line": ("timestamp", "moment", "dated"),
    "a scrap of conversation": ("talk",),
    "debris": ("debris",),
    "finished work": ("outcome", "finished"),
    "a thing to do": ("todo",),
    "a passing state": ("reading", "state"),
}
_MOST_EVIDENCE = 3
_LONGEST_CUT = 5000  # characters; a longer fact is not judged sentence by sentence


class Stale(NamedTuple):
    """A fact that is judged stale, and why."""

    fact: Fact
    probability: float
    reason: str  # completes "Reads as ..."
    evidence: tuple[str, ...]  # phrases of the fact or, where it has none, the heading above it
    spans: tuple[Span, ...] = ()  # of `fact.text`: its stale sentences, if the others last


class Suspect(NamedTuple):
    """A fact against which there is something to show, and its row of FEATURES."""

    fact: Fact
    reading: Reading
    row: Floats


def find_stale(
    facts: Sequence[Fact], today: str, instructions: bool = False, model: Trees | None = None
) -> list[Stale]:
    """Return the stale facts, the likeliest first.

    Pass whole stores in their own order, since neighbours count. Set `instructions` if they are a
    codebase's instructions and not personal notes.
    """
    day = date.fromisoformat(today)
    model = model or _model()
    found = {fact.id: Stale(fact, 1.0, TEMPLATE, ()) for fact in unfilled_templates(facts)}
    suspected = [each for each in suspects(facts, day, instructions) if each.fact.id not in found]
    probabilities = model.probabilities(np.array([each.row for each in suspected]))
    for suspect, probability in zip(suspected, probabilities.tolist(), strict=True):
        if probability >= model.threshold:
            reason, evidence = _explain(suspect)
            spans = _stale_sentences(suspect.fact.text, day, model)
            found[suspect.fact.id] = Stale(suspect.fact, probability, reason, evidence, spans)
    return sorted(found.values(), key=lambda stale: -stale.probability)


def suspects(facts: Sequence[Fact], today: date, instructions: bool) -> list[Suspect]:
    """Return the facts that are put to the trees, whether to fit them or to judge."""
    readings = [stale_features.read(fact.words, today) for fact in facts]
    rows = stale_features.feature_rows(facts, readings, today, instructions)
    signs = ("passing_families", "says_nothing", "title_work", "title_passing", "title_date")
    strengths = rows[:, [list(FEATURES).index(name) for name in signs]].sum(axis=1)
    return [
        Suspect(fact, reading, row)
        for fact, reading, row, strength in zip(facts, readings, rows, strengths, strict=True)
        if strength and not _is_exempt(fact, reading)
    ]


def is_rule_or_identity(fact: Fact) -> bool:
    """Return whether the fact gives a rule, is labelled as one, or says who the person is."""
    headings = {cue.family for label in fact.context for cue in find_cues(f"{label}:")}
    own = {cue.family for cue in find_cues(f"{fact.lead_in}\n{fact.words[:_LONGEST_CUT]}")}
    return "rule_sign" in headings | own or not own.isdisjoint(("rule", "person"))


def durability(fact: Fact) -> float:
    """Return, from -1 to 1, how far the fact's words speak of what lasts and not of a moment."""
    families = [cue.family for cue in find_cues(fact.words[:_LONGEST_CUT])]
    lasting = sum(family in stale_features.LASTING for family in families)
    passing = sum(family in stale_features.PASSING for family in families)
    return (lasting - passing) / (1 + lasting + passing)


def _is_exempt(fact: Fact, reading: Reading) -> bool:
    """Return whether the fact is a rule, a name, a lead-in or about a day that is yet to come."""
    if fact.kind in ("constraint", "identity") or fact.role in ("lead-in", "pointer"):
        return True
    text = fact.words
    if text.rstrip("*_ ").endswith((":", "：")):
        return True
    if reading.features["says_nothing"]:
        return False
    families = {cue.family for cue in reading.cues}
    if "future" in families and "timestamp" not in families:
        return True
    # What a fact opens with tells what it is: "Never ...", "Rule: ...", "Birthday: ...".
    label_end = len(label_of(text))
    first_word = len(text) - len(text[label_end:].lstrip("*_ "))
    opening = {cue.family for cue in reading.cues if cue.span.start <= first_word}
    return "rule" in opening or ("person" in opening and not reading.features["strong_cues"])


def _explain(suspect: Suspect) -> tuple[str, tuple[str, ...]]:
    """Return the reason, and the phrases that show it."""
    fact, reading = suspect.fact, suspect.reading
    features = dict(zip(FEATURES, suspect.row, strict=True))
    if features["says_nothing"]:
        return "debris", ()
    text = fact.words
    ranked = [
        (reason, cue.span.of(text))
        for reason, families in _REASONS.items()
        for cue in reading.cues
        if cue.family in families
    ]
    if not ranked:
        reason = "a diary line" if features["title_date"] else "part of a status report"
        return reason, tuple(stale_features.headings_of(fact).split("\n"))
    phrases = tuple(dict.fromkeys(phrase for _, phrase in ranked))[:_MOST_EVIDENCE]
    return "a line of a log" if features["series"] else ranked[0][0], phrases


def _stale_sentences(text: str, today: date, model: Trees) -> tuple[Span, ...]:
    """Return the sentences that are stale by themselves, if the rest can stand."""
    spans = _sentences(text[:_LONGEST_CUT])
    if len(spans) < 2 or len(text) > _LONGEST_CUT:
        return ()
    parts = [Fact("", "", without_annotations(span.of(text))) for span in spans]
    readings = [stale_features.read(part.text, today) for part in parts]
    is_clean = [not reading.features["passing_families"] for reading in readings]
    # What follows a passing opening is usually more of the same story, unless it reads as lasting.
    rest = [reading for reading, clean in zip(readings, is_clean, strict=True) if clean]
    if not (is_clean[0] or any(reading.features["lasting_density"] for reading in rest)):
        return ()
    rows = stale_features.feature_rows(parts, readings, today, instructions=False)
    judged = zip(spans, is_clean, model.probabilities(rows), strict=True)
    stale = [span for span, clean, chance in judged if not clean and chance >= model.threshold]
    return tuple(stale) if can_cut(text, whole_clauses(text, stale)) else ()


def _sentences(text: str) -> list[Span]:
    """Return the sentences and lines. One that leans on the one before it is part of that one."""
    sentences: list[Span] = []
    for span in clause_spans(text):
        joint = text[sentences[-1].end - 1 : span.start] if sentences else "\n"
        if not sentences or (
            re.search(r"[.!?。！？\n]", joint) and not is_anaphoric(span.of(text))
        ):
            sentences.append(span)
        else:
            sentences[-1] = Span(sentences[-1].start, span.end)
    return sentences


@cache
def _model() -> Trees:
    return trees.load(WEIGHTS, tuple(FEATURES))["stale"]
