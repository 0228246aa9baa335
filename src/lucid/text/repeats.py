"""Of two facts that are alike, which parts repeat each other, and whether one can be cut."""

from lucid.text import lexicon
from lucid.text.frames import in_step, roles_swapped
from lucid.text.pair import Pair
from lucid.text.reading import Part, Reading
from lucid.text.sameness import holds, lost_terms
from lucid.text.terms import groups_of, keys

_MOST_CLAUSES = 100
_TELLING = 2.5  # the weight from which shared words are a statement, and not just its subject
_IN_STEP = 0.6
_TWO_WORDS = 1.8
_MOST_LOST = 4  # rare words, or their weight in commoner ones


def only_seem_alike(pair: Pair) -> bool:
    """Whether what they share is no statement: it is a name, or is said of something else."""
    a, b = pair.a, pair.b
    if _share_one_name(pair) or (in_step(a, b) >= _IN_STEP and roles_swapped(a, b)):
        return True
    if len(a.clauses) > 1 or len(b.clauses) > 1 or len(a.phrases) + len(b.phrases) > 3:
        return False
    nested = a.whole.keys <= b.whole.keys or b.whole.keys <= a.whole.keys
    scoped = not groups_of(lexicon.SCOPES).keys().isdisjoint(a.whole.keys ^ b.whole.keys)
    own_values = lost_terms(a.whole, b) and lost_terms(b.whole, a)
    return (nested and scoped) or bool(own_values) or roles_swapped(a, b) or _other_actors(a, b)


def _share_one_name(pair: Pair) -> bool:
    tokens = pair.a.whole.tokens
    at = [n for n, term in enumerate(tokens) if term.root in pair.shared and term.weight]
    run = tokens[at[0] : at[-1] + 1] if at else []
    return 0 < len(run) <= 4 and all(term.surface[:1].isupper() or term.key == "of" for term in run)


def _other_actors(a: Reading, b: Reading) -> bool:
    """Whether a name opens only one of them, and they do not name the same things."""
    names = keys(term for term in (*a.whole.content, *b.whole.content) if term.kind == "name")
    openers = keys((*a.whole.content[:1], *b.whole.content[:1]))
    return len(openers) == 2 and bool(names & openers) and not names <= a.whole.keys & b.whole.keys


def repeating(pair: Pair, reading: Reading, other: Reading) -> list[Part]:
    """The clauses of a fact, or the phrase, that the other fact also says."""
    clauses = pair.touching(reading.clauses) or reading.clauses
    said = [clause for clause in clauses if _is_said(reading, clause, other)]
    if said or not clauses:
        return sorted(said, key=lambda part: part.span)
    best = clauses[0]
    phrase = max(best.phrases, key=lambda part: pair.weight(part.roots))
    carries = len(phrase.keys) > 1 and pair.weight(phrase.roots) >= 0.75 * pair.weight(best.roots)
    reworded = len(reading.clauses) == len(other.clauses) == 1 and not _is_said(
        reading, phrase, other
    )
    throughout = reworded and pair.weight(best.roots) > 0.3 * (pair.mass(best) + 0.5)
    return [phrase if carries and not throughout else best]


def share_a_clause(pair: Pair) -> bool:
    """Whether the other fact says all of a clause that is too rare to be a stock phrase."""
    one, other = pair.meeting
    return pair.common(one, other) >= _TELLING and (
        _is_said(pair.a, one, pair.b) or _is_said(pair.b, other, pair.a)
    )


def is_spare(parts: list[Part], reading: Reading, other: Reading) -> bool:
    """Whether the other fact says all that these parts do, and not under a label of its own."""
    labels_differ = reading.label.keys - other.whole.keys and other.label.keys - reading.whole.keys
    return not labels_differ and all(_is_said(reading, part, other) for part in parts)


def can_go(parts: list[Part], other: Reading) -> bool:
    """Whether cutting the parts would lose no value."""
    return all(term.key in other.whole.keys for part in parts for term in part.values)


def lesser(pair: Pair, mine: list[Part], theirs: list[Part]) -> int | None:
    """The side whose parts would take the least with them, and no name, value or ban."""
    losses = [
        (sum(pair.mass(part) - pair.weight(part.roots) for part in parts), -side)
        for side, parts, other in ((0, mine, pair.b), (1, theirs, pair.a))
        if sum(pair.weight(part.roots) for part in parts) >= _TWO_WORDS
        and not any(lost_terms(part, other) for part in parts)
        and (other.whole.negative or not any(part.negative for part in parts))
    ]
    return -min(losses)[1] if losses and min(losses)[0] <= _MOST_LOST else None


def _is_said(reading: Reading, part: Part, other: Reading) -> bool:
    return len(part.keys) > 1 and any(
        part.keys <= clause.keys and holds(other.only(clause), reading.only(part))
        for clause in other.clauses[:_MOST_CLAUSES]
    )
