"""`overlap`: something that several facts say, to keep in only one of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from lucid.changes.summaries import file_of
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import (
    MOST_CHOICES,
    clauses_to_cut,
    cut_clauses,
    finding,
    ordinal,
    propose,
    rejecting,
    shortened,
)
from lucid.dreaming.statements import Statement
from lucid.model import Choice, Fact, FactEdit, Proposal
from lucid.storage.formats.base import size_of
from lucid.text.clauses import Span, label_of, spare_phrases
from lucid.text.rewrites import keeps_cues
from lucid.text.tokens import stems, tokens, values_in

_REPEATED = 0.6  # the share of a phrase's words that the other fact must have
_LONGEST_JOIN = 600


def overlap(evidence: Evidence, statement: Statement) -> Proposal:
    """Propose the cuts that leave whole sentences and every value and rule, least lossy first."""
    facts = statement.facts
    ranked = []
    for keeper in facts[: 4 * MOST_CHOICES]:
        cuts = {f: _spare(f, statement.spans(f), keeper) for f in facts if f is not keeper}
        if cuts := {fact: spans for fact, spans in cuts.items() if spans}:
            lost = sum(_words_lost(fact, spans, keeper) for fact, spans in cuts.items())
            touches_rule = any(fact.protected for fact in cuts)
            choice = _keeping(evidence, facts, keeper, cuts)
            ranked.append(((touches_rule, -len(cuts), lost), choice))
    ranked.sort(key=lambda item: item[0])
    choices = [choice for _, choice in ranked[:MOST_CHOICES]]
    pairs = combinations(facts, 2) if len(facts) < 12 else ((v.a, v.b) for v in statement.verdicts)
    marks = [finding(evidence, "overlap", *pair) for pair in pairs]
    return propose(
        evidence,
        "overlap",
        shortened(statement.phrases[0]),
        statement.reason
        + ("" if choices else " No part can go cleanly: reword one, or leave them."),
        facts,
        choices
        or [
            *_joining(evidence, facts),
            Choice("Keep them as they are", rejecting(evidence, marks)),
        ],
        marks,
        suggested=0 if choices else None,
        evidence=statement.phrases,
        probability=statement.probability,
    )


def _spare(fact: Fact, spans: Sequence[Span], keeper: Fact) -> list[Span]:
    """Return the most that can go of the repeating clauses: each whole, or else its phrases."""
    if fact.role or not fact.text.startswith(fact.words):
        return []
    kept_values, kept_words = values_in(keeper.words), set(stems(keeper.words))

    def keeps_terms(span: Span) -> bool:
        text = span.of(fact.text)
        has_terms = values_in(text) <= kept_values and keeps_cues(text, keeper.words)
        return has_terms and not _is_other_field(text, keeper)

    def is_repeated(span: Span) -> bool:
        words = set(stems(span.of(fact.text)))
        return keeps_terms(span) and len(words & kept_words) >= _REPEATED * len(words) > 0

    def whole(parts: Sequence[Span]) -> list[Span]:
        clauses = clauses_to_cut(fact, parts)
        return clauses if all(map(keeps_terms, clauses)) else []

    phrases = (phrase for span in spans for phrase in spare_phrases(fact.words, span))
    repeated = list(filter(is_repeated, spans))
    return whole(repeated) or list(filter(is_repeated, phrases)) or whole(spans[:1])


def _is_other_field(text: str, keeper: Fact) -> bool:
    """Return whether the text is a value under a label, as "Cc: …" is, that the keeper lacks."""
    label = label_of(text)
    rest = tokens(text[len(label) :])
    is_field = len(rest) == 1 and rest[0].key in values_in(text)
    kept = {token.key for token in tokens(keeper.statement)}
    return is_field and not kept.issuperset(token.key for token in tokens(label))


def _words_lost(fact: Fact, spans: Sequence[Span], keeper: Fact) -> int:
    cut = {word for span in spans for word in stems(span.of(fact.text))}
    return len(cut.difference(stems(keeper.words)))


def _keeping(
    evidence: Evidence, facts: Sequence[Fact], keeper: Fact, cuts: dict[Fact, list[Span]]
) -> Choice:
    edits = tuple(edit for fact, spans in cuts.items() for edit in cut_clauses(fact, spans))
    if len(facts) > 2:
        return Choice(f"Keep it in {ordinal(facts.index(keeper))}, and cut {len(cuts)}", edits)
    ((fact, spans),) = cuts.items()
    change = cut_clauses(fact, spans, keeper)
    verb = "Delete" if FactEdit(fact, None) in change else "Drop it from"
    place = file_of(fact) or evidence.settings.stores[fact.store].label
    return Choice(f"{verb} {ordinal(facts.index(fact))}, in {place}", change)


def _joining(evidence: Evidence, facts: Sequence[Fact]) -> list[Choice]:
    """Offer short facts as one text, which the person can then shorten before accepting."""
    first, *others = facts
    text = " ".join(f.text if f.text[-1] in ".。!" else f"{f.text}." for f in facts)
    is_plain = not any(f.role or f.protected or f.expires or f.text != f.words for f in facts)
    if not is_plain or len(text) > _LONGEST_JOIN or any(f.context != first.context for f in others):
        return []
    host = next((f for f in facts if _has_room(evidence, f.store, len(text) - len(f.text))), first)
    others = [fact for fact in facts if fact is not host]
    joined = replace(host, text=text, supersedes=(*host.supersedes, *(f.id for f in others)))
    return [Choice("Join them", (FactEdit(host, joined), *(FactEdit(f, None) for f in others)))]


def _has_room(evidence: Evidence, name: str, characters: int) -> bool:
    store = evidence.snapshot.stores[name]
    return store.spec.limit is None or size_of(store) + characters <= store.spec.limit
