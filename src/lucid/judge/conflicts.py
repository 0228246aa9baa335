"""Two signs of a contradiction that can hide inside long sentences.

One fact rejects what the other states ("moved from Ghent"), or gives the same thing another value.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from lucid.judge.differences import Features, share
from lucid.judge.documents import Document, Segment, light_terms, term_of
from lucid.judge.neighbours import Match, TermIndex
from lucid.text.tokens import CODE, NAME, WORD

_MATCHES_READ = 3
_VALUES_READ = 6  # of a clause; one with more is a record, not a setting
_REACH = 3  # words on each side of a value that say what it measures


class Rejection(NamedTuple):
    """The features of something that one fact rejects and the other states. The first ranks it."""

    rejected_stated: float = 0  # the share of it that the other fact states
    rejected_weight: float = 0
    rejected_name: float = 0  # the share of it that is names or values
    rejected_ended: bool = False  # whether it is said to be over, and not just turned down
    rejected_support: float = 0  # the weight of what else the facts share
    replacement_known: float = 0  # the share of what took its place that the other fact has


class RivalValues(NamedTuple):
    """The features of two values of one kind, one in each fact. The first ranks them."""

    values_support: float = 0  # the weight of the words that stand near both
    values_adjacent: int = 0  # on how many sides the very next word is the same
    values_of_kind: int = 0  # how many such values the two clauses have
    values_own_names: int = 0  # names near either that the other fact lacks
    values_are_numbers: bool = False
    values_are_addresses: bool = False


def conflicts_of(
    a: Document, b: Document, matches: list[Match], index: TermIndex
) -> tuple[Features, Match | None]:
    """Return the features of the strongest signs, and the clauses that show one, if any do."""
    rejection, values = Rejection(), RivalValues()
    rejected_in = values_in = None
    for match in matches[:_MATCHES_READ]:
        first, second = a.clauses[match.a], b.clauses[match.b]
        for found in (
            *_rejections(first, second, a, b, index),
            *_rejections(second, first, b, a, index),
        ):
            if found > rejection:
                rejection, rejected_in = found, match
        for rivals in _rival_values(first, second, a, b, index):
            if rivals > values:
                values, values_in = rivals, match
    return rejection._asdict() | values._asdict(), rejected_in or values_in


def _rejections(
    clause: Segment, other: Segment, own_fact: Document, other_fact: Document, index: TermIndex
) -> Iterator[Rejection]:
    for terms in clause.rejections:
        stated = (terms & other.terms) - other.denied
        if not stated:
            continue
        yield Rejection(
            rejected_stated=len(stated) / len(terms),
            rejected_weight=index.weight(stated),
            rejected_name=share(stated, clause.names | own_fact.values),
            rejected_ended=not clause.cues.isdisjoint(("ended", "ended_after", "change")),
            rejected_support=index.weight((own_fact.terms & other_fact.terms) - terms),
            replacement_known=share(clause.replacements, other_fact.terms),
        )


def _rival_values(
    first: Segment, second: Segment, a: Document, b: Document, index: TermIndex
) -> Iterator[RivalValues]:
    mine = _own_values(first, b)
    theirs = _own_values(second, a) if mine else []
    for at, other_at in product(mine, theirs):
        kind = first.content[at].kind
        short, long = sorted((first.content[at].key, second.content[other_at].key), key=len)
        is_refinement = long.startswith((f"{short.rstrip('/')}/", f"{short}."))  # 3.9 and 3.9.2
        if kind != second.content[other_at].kind or is_refinement:
            continue
        near, other_near = _terms_near(first, at, _REACH), _terms_near(second, other_at, _REACH)
        support = index.weight(near & other_near)
        if not support:
            continue
        own_names = ((near & first.names) - b.terms) | ((other_near & second.names) - a.terms)
        yield RivalValues(
            values_support=support,
            values_adjacent=len(_terms_near(first, at, 1) & _terms_near(second, other_at, 1)),
            values_of_kind=sum(token.kind == kind for token in (*first.content, *second.content)),
            values_own_names=len(own_names),
            values_are_numbers=kind == "number",
            values_are_addresses=kind in ("path", "host", "ip", "date"),
        )


def _own_values(clause: Segment, other: Document) -> list[int]:
    """Return the places, in the clause's content, of the values that the other fact lacks."""
    places = [
        at
        for at, token in enumerate(clause.content)
        if token.kind not in (WORD, NAME, CODE) and token.key not in other.terms
    ]
    return places if len(places) <= _VALUES_READ else []


def _terms_near(clause: Segment, at: int, reach: int) -> set[str]:
    near = clause.content[max(at - reach, 0) : at + reach + 1]
    return set(map(term_of, near)) - light_terms()
