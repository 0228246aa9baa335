"""The one judge of a pair of facts. Likeness finds them; rules decide what they are."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lucid.text import lexicon
from lucid.text.clashes import Clash, clashes, reversed_preference
from lucid.text.clauses import Span
from lucid.text.frames import apart, other_subjects, roles_swapped, twins
from lucid.text.likeness import Pair, likeness
from lucid.text.reading import Part, Reading, as_groups, read
from lucid.text.sameness import holds, lost_terms
from lucid.text.slots import in_one_place
from lucid.text.terms import Term, groups_of

Equivalents = Sequence[Sequence[str]]

_UNRELATED = 0.01
_ALIKE = 0.5  # the likeness from which two facts are taken to repeat each other


class Verdict(NamedTuple):
    relation: Literal["duplicate", "overlap", "contradiction"] | None = None
    sure: bool = False
    reason: str = ""
    score: float = 0  # from 0 to 1, for ranking
    # In the first fact and in the second: what repeats or contradicts the other, if it can be cut.
    spans: tuple[Sequence[Span], Sequence[Span]] = ((), ())
    evidence: tuple[str, ...] = ()  # words of either fact that show it
    # Which of the two, 0 or 1, say nothing there that the other does not.
    spare: tuple[int, ...] = ()
    cuttable: tuple[int, ...] = ()  # those whose spans hold no value that the other lacks
    values: tuple[str, str] | None = None  # as written, where a contradiction is of two values


def judge(a: str, b: str, equivalents: Equivalents = ()) -> Verdict:
    """How two facts stand to each other, on their words alone."""
    groups = as_groups(equivalents)
    return weigh(Pair(read(a, groups), read(b, groups), {}))


def weigh(pair: Pair) -> Verdict:
    """The verdict on a pair, with what is known of the rest of its brain."""
    a, b = pair.a, pair.b
    if duplicate := _duplicate(a, b):
        return duplicate
    if reversal := reversed_preference(a, b):
        return _contradiction(pair, reversal, 0.9)
    if other_subjects(a, b):
        return Verdict()
    slot = in_one_place(pair)
    if slot and not slot.needs:
        return _contradiction(pair, slot, 0.9)
    alike = likeness(pair)
    if alike < _UNRELATED and len(a.whole.content) + len(b.whole.content) > 8:
        return Verdict()
    found = [*clashes(pair), *filter(None, [slot])]
    clash = min(found, key=lambda clash: (clash.needs, not clash.sure), default=None)
    if clash and alike >= clash.needs and (_is_outright(clash) or not twins(a, b)):
        return _contradiction(pair, clash, alike)
    if alike < _ALIKE or twins(a, b) or _says_otherwise(a, b):
        return Verdict()
    return _overlap(pair, alike)


def _is_outright(clash: Clash) -> bool:
    """Whether it stands even between facts that are built alike."""
    return not clash.needs or clash.how == "change"


def _says_otherwise(a: Reading, b: Reading) -> bool:
    """Whether two short facts have the same words, or all of one's, and yet are no duplicates."""
    if len(a.clauses) > 1 or len(b.clauses) > 1 or len(a.phrases) + len(b.phrases) > 3:
        return False
    nested = a.whole.keys <= b.whole.keys or b.whole.keys <= a.whole.keys
    scoped = not groups_of(lexicon.SCOPES).keys().isdisjoint(a.whole.keys ^ b.whole.keys)
    return (nested and scoped) or roles_swapped(a, b) or _own_values(a, b)


def _own_values(a: Reading, b: Reading) -> bool:
    """Whether each holds a value or a name of its own, or each opens with another name."""
    openers = [side.whole.content[0] for side in (a, b) if side.whole.content]
    if len(openers) == 2 and openers[0].key != openers[1].key:
        names = {t.key for t in (*a.whole.content, *b.whole.content) if t.kind == "name"}
        if not names.isdisjoint(term.key for term in openers) and names - (
            a.whole.keys & b.whole.keys
        ):
            return True
    return bool(lost_terms(a.whole, b) and lost_terms(b.whole, a))


def _duplicate(a: Reading, b: Reading) -> Verdict | None:
    held = holds(b, a), holds(a, b)
    if not any(held):
        return None
    sure = "sure" in held
    spare = tuple(side for side in (0, 1) if held[side] == ("sure" if sure else "maybe"))
    reason = "Both say the same." if len(spare) == 2 else "One says all that the other does."
    theirs = {term.key: term.surface for term in b.whole.content}
    spelled = {
        f"{term.surface} = {theirs[term.key]}": None
        for term in a.whole.content
        if term.key in theirs and term.surface[:3].casefold() != theirs[term.key][:3].casefold()
    }
    if spelled:
        reason += f" Read as the same: {', '.join(list(spelled)[:4])}."
    shown = [
        t for t in (*a.whole.content, *b.whole.content) if t.key in a.whole.keys & b.whole.keys
    ]
    return Verdict("duplicate", sure, reason, 1, evidence=_surfaces(shown), spare=spare)


def _contradiction(pair: Pair, clash: Clash, score: float) -> Verdict:
    spans = (
        _losing(pair.a, clash.mine, clash.my_terms, pair.b),
        _losing(pair.b, clash.theirs, clash.their_terms, pair.a),
    )
    mine, theirs = (
        _quote(reading, where) for reading, where in zip((pair.a, pair.b), spans, strict=True)
    )
    reason = f"One says {mine}, and the other {theirs}."
    evidence = _surfaces([*clash.my_terms, *clash.their_terms])
    single = clash.how == "value" and len(clash.my_terms) == len(clash.their_terms) == 1
    values = (clash.my_terms[0].surface, clash.their_terms[0].surface) if single else None
    return Verdict("contradiction", clash.sure, reason, score, spans, evidence, values=values)


def _losing(reading: Reading, clause: Part, terms: list[Term], other: Reading) -> list[Span]:
    """The least that must go if this side loses: the phrase, if the rest can stand without it."""
    hit = [phrase for phrase in clause.phrases if any(term in phrase.content for term in terms)]
    rest = [phrase for phrase in clause.phrases if phrase not in hit]
    if len(hit) == 1 and rest and not any(p.tokens and p.tokens[0].kind == "denial" for p in rest):
        if any(phrase.values or len(phrase.keys - other.whole.keys) > 1 for phrase in rest):
            return [hit[0].span]
    return [clause.span]


def _overlap(pair: Pair, alike: float) -> Verdict:
    a, b = pair.a, pair.b
    mine, theirs = _repeating(pair, a, b), _repeating(pair, b, a)
    keys = [frozenset().union(*(part.keys for part in parts)) for parts in (mine, theirs)]
    if apart(lexicon.SCOPES, *keys):
        return Verdict()
    spare = tuple(
        side
        for side, (parts, other) in enumerate(((mine, b), (theirs, a)))
        if parts and all(_is_said_by(other, part) for part in parts)
    )
    spans = [part.span for part in mine], [part.span for part in theirs]
    reason = f"One says {_quote(a, spans[0])}, and the other {_quote(b, spans[1])}."
    shown = [t for part in (*mine, *theirs) for t in part.content if t.root in pair.shared]
    cuttable = tuple(
        side
        for side, (parts, other) in enumerate(((mine, b), (theirs, a)))
        if parts and all(term.key in other.whole.keys for part in parts for term in part.values)
    )
    return Verdict("overlap", False, reason, alike, spans, _surfaces(shown), spare, cuttable)


def _repeating(pair: Pair, reading: Reading, other: Reading) -> list[Part]:
    """The clauses of a fact, or phrases of them, that the other fact also says."""

    def share(part: Part) -> float:
        return pair.weight(part.roots) / (pair.mass(part) + 0.5)

    clauses = pair.touching(reading.clauses) or reading.clauses
    found = [clause for clause in clauses if len(clause.keys) > 1 and _is_said_by(other, clause)]
    if found or not clauses:
        return sorted(found, key=lambda part: part.span)
    best = clauses[0]
    phrase = max(best.phrases, key=lambda part: pair.weight(part.roots))
    carries = pair.weight(phrase.roots) >= 0.75 * pair.weight(best.roots)
    whole_fact = len(reading.clauses) == len(other.clauses) == 1 and share(best) > 0.3
    return [phrase if carries and len(phrase.keys) > 1 and not whole_fact else best]


def _is_said_by(other: Reading, part: Part) -> bool:
    return any(
        part.keys <= clause.keys | other.label.keys
        and part.denied == clause.denied & part.roots.keys()
        for clause in other.clauses[:200]
    )


def _quote(reading: Reading, spans: Sequence[Span]) -> str:
    text = " ".join((spans[0].of(reading.text) if spans else reading.text).split()).rstrip(".。")
    return f"“{text if len(text) <= 90 else text[:89] + '…'}”"


def _surfaces(terms: list[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.surface for term in terms))
