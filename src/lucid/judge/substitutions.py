"""One sentence said twice, with a word or a value put in another's place."""

from dataclasses import dataclass

from lucid.judge import cues
from lucid.judge.documents import Document, Segment, light_terms, term_of
from lucid.judge.neighbours import Match
from lucid.text.tokens import CODE, NAME, STOP, WORD, Token

_WELL_KNOWN_PORTS = 1024


@dataclass(frozen=True)
class Correction:
    """One sentence that two facts give with different values."""

    frame: tuple[str, ...]  # the sentence without its value
    is_of_known_ports: bool  # a server often has several of these, such as 80 and 443


def changes_meaning(a: Document, b: Document) -> bool:
    """Return whether two one-clause facts differ in a few words that matter, as "to" and "from"."""
    if len(a.clauses) > 1 or len(b.clauses) > 1:
        return False
    first, second = a.clauses[0], b.clauses[0]
    places = _changed_places(first, second)
    changed = [clause.tokens[at] for at in places for clause in (first, second)]
    is_swap = len(places) == 2 and first.terms == second.terms
    is_small = is_swap or 2 * len(places) <= len(first.tokens)
    return is_small and not all(map(_is_light, changed))


def correction_in(a: Document, b: Document, match: Match) -> Correction | None:
    """Return a correction if the matched clauses give one subject two values of one kind."""
    first, second = a.clauses[match.a], b.clauses[match.b]
    if a.label == b.label and (match.a == 0) != (match.b == 0):
        # Only a first clause is read with its label.
        first, second = a.bare_clause(match.a), b.bare_clause(match.b)
    places = _changed_places(first, second)
    if len(places) != 1:
        return None
    (at,) = places
    old, new = first.tokens[at], second.tokens[at]
    if old.kind != new.kind or old.kind in (WORD, NAME, STOP, CODE):
        return None
    if _is_in_subject(first.tokens, at):
        return None
    # A later clause may lean on the earlier ones for its subject, so those must agree too.
    values = {old.key, new.key, *old.parts, *new.parts}
    says_no_more = a.terms - values <= b.terms or b.terms - values <= a.terms
    are_records = len(a.values - b.values) > 1 and len(b.values - a.values) > 1
    if are_records or not (says_no_more or match.a == match.b == 0):
        return None
    is_port = first.tokens[at - 1].key == "port" and old.key.isdecimal() and new.key.isdecimal()
    if "several" in first.cues and not is_port:
        return None
    frame = tuple(token.key for place, token in enumerate(first.tokens) if place != at)
    return Correction(frame, is_port and max(float(old.key), float(new.key)) < _WELL_KNOWN_PORTS)


def _changed_places(a: Segment, b: Segment) -> list[int]:
    """Return where two clauses differ, or nothing if they are not of one length."""
    if len(a.tokens) != len(b.tokens):
        return []
    return [at for at, token in enumerate(a.tokens) if token.key != b.tokens[at].key]


def _is_light(token: Token) -> bool:
    return term_of(token) in light_terms() or token.key in cues.words_of("articles")


def _is_in_subject(tokens: list[Token], at: int) -> bool:
    """Return whether a value says which thing is meant, as in "Room 12 has a projector"."""
    before, after = tokens[:at], tokens[at + 1 :]
    verbs = cues.words_of("auxiliary")
    if all(token.kind == STOP for token in before):
        return True
    if any(token.key in verbs for token in before):
        return False
    is_serial = tokens[at].kind == "number" and before[-1].kind != STOP and bool(after)
    return is_serial or any(token.key in verbs for token in after)
