"""The one judge of a pair of facts. Likeness finds them; rules decide what they are."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lucid.text import lexicon
from lucid.text.clashes import Clash, clashes, turned_round
from lucid.text.clauses import Span
from lucid.text.frames import apart, other_subjects, reworded
from lucid.text.likeness import Features, structure, wording
from lucid.text.pair import Pair
from lucid.text.reading import Part, Reading, as_groups, read
from lucid.text.repeats import can_go, is_spare, lesser, repeating, share_a_clause
from lucid.text.sameness import holds
from lucid.text.slots import in_one_place
from lucid.text.terms import Term
from lucid.text.weights import AT_ODDS, ON_WORDS, WITH_MEANING, chance

Equivalents = Sequence[Sequence[str]]

_BRIEF = 12  # terms of content in both facts
_UNRELATED = 0.01  # the likeness under which no clash is looked for, but in the shortest facts
_WITH_A_CLASH = 0.15  # and under which none counts
_ALIKE = 0.47  # the likeness from which two facts are taken to repeat each other
_ALIKE_IN_MEANING = 0.4  # where the embedding model has had its say, which errs less
_DESPITE_LOOKS = 0.7  # even where they seem to be look-alikes
_CLEARLY = 0.85  # so clearly that a choice may be suggested
_QUOTED_CHARS = 90


class Verdict(NamedTuple):
    """In what follows, 0 is the first fact and 1 the second."""

    relation: Literal["duplicate", "overlap", "contradiction"] | None = None
    sure: bool = False
    reason: str = ""
    score: float = 0  # from 0 to 1, for ranking
    spans: tuple[Sequence[Span], Sequence[Span]] = ((), ())  # what repeats or denies the other
    evidence: tuple[str, ...] = ()  # words of either fact that show it
    spare: tuple[int, ...] = ()  # those that say nothing there that the other does not
    cuttable: tuple[int, ...] = ()  # those whose spans hold no value that the other lacks
    lesser: int | None = None  # of a clear paraphrase, the one that can go with least loss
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
    if other_subjects(a, b):
        return Verdict()
    worded_alike = turned_round(a, b) or in_one_place(pair)
    if worded_alike and not worded_alike.needs:
        return _contradiction(pair, worded_alike, 0.9)
    model = WITH_MEANING if pair.closeness else ON_WORDS
    features = wording(pair)
    brief = len(a.whole.content) + len(b.whole.content) <= _BRIEF
    unrelated = chance(features, model) < _UNRELATED
    clash = None if unrelated and not brief else plainest_clash(pair, worded_alike)
    if unrelated and not clash:
        return Verdict()
    if clash and not clash.needs:
        return _contradiction(pair, clash, 0.9)
    features |= structure(pair, clash)
    return _by_chances(pair, clash, features, chance(features, model), brief)


def _by_chances(
    pair: Pair, clash: Clash | None, features: Features, alike: float, brief: bool
) -> Verdict:
    # Two facts that are put differently are no look-alikes, whatever words they swap.
    enough = alike >= (_ALIKE_IN_MEANING if pair.closeness else _ALIKE)
    restated = enough and reworded(pair.a, pair.b, brief)
    changed = clash is not None and clash.how == "change"
    may_clash = changed or (brief and restated) or not features["twins"]
    # Between a few words there is little else that a clash could be about.
    if clash and may_clash:
        needs = clash.needs if brief else max(2 * clash.needs, _WITH_A_CLASH)
        if alike >= needs:
            return _contradiction(pair, clash, alike)
    look_alikes = features["twins"] or features["only seem alike"]
    if not enough:
        verbatim = not (clash or look_alikes) and share_a_clause(pair)
        return _overlap(pair, alike) if verbatim else Verdict()
    if chance(features, AT_ODDS) >= 0.5:
        clash = clash or Clash("denial", *pair.meeting, [], [], 1)
        return _contradiction(pair, clash, alike) if may_clash else Verdict()
    if look_alikes and not (restated and alike >= _DESPITE_LOOKS):
        return Verdict()
    return _overlap(pair, alike)


def plainest_clash(pair: Pair, worded_alike: Clash | None) -> Clash | None:
    found = [*clashes(pair), *filter(None, [worded_alike])]
    return min(found, key=lambda clash: (clash.needs, not clash.sure), default=None)


def _duplicate(a: Reading, b: Reading) -> Verdict | None:
    held = holds(b, a), holds(a, b)
    if not any(held):
        return None
    sure = "sure" in held
    spare = tuple(side for side in (0, 1) if held[side] == ("sure" if sure else "maybe"))
    reason = "Both say the same." if len(spare) == 2 else "One says all that the other does."
    mine, theirs = ({term.key: term.surface for term in side.whole.content} for side in (a, b))
    spellings = [(surface, theirs[key]) for key, surface in mine.items() if key in theirs]
    unlike = [f"{x} = {y}" for x, y in spellings if x[:3].casefold() != y[:3].casefold()]
    if unlike:
        reason += f" Read as the same: {', '.join(unlike[:4])}."
    shown = tuple(dict.fromkeys(surface for spelling in spellings for surface in spelling))
    return Verdict("duplicate", sure, reason, 1, evidence=shown, spare=spare)


def _contradiction(pair: Pair, clash: Clash, score: float) -> Verdict:
    a, b = pair.a, pair.b
    mine = _losing(clash.mine, clash.my_terms, b)
    theirs = _losing(clash.theirs, clash.their_terms, a)
    values = None
    reason = f"One says {_quote(a, mine)}, and the other {_quote(b, theirs)}."
    if clash.how == "value" and len(clash.my_terms) == len(clash.their_terms) == 1:
        values = clash.my_terms[0].surface, clash.their_terms[0].surface
        reason = f"Where one says “{values[0]}”, the other says “{values[1]}”."
    shown = _surfaces([*clash.my_terms, *clash.their_terms])
    spans = [mine.span], [theirs.span]
    return Verdict("contradiction", clash.sure, reason, score, spans, shown, values=values)


def _losing(clause: Part, terms: list[Term], other: Reading) -> Part:
    """The least that must go if this side loses: the phrase, if the rest can stand without it."""
    hit = [phrase for phrase in clause.phrases if any(term in phrase.content for term in terms)]
    rest = [phrase for phrase in clause.phrases if phrase not in hit and phrase.tokens]
    # In "A, not B" the two belong together.
    contrasts = any(
        part.tokens[0].kind == "denial" and len(part.keys) < 3 for part in (*hit, *rest)
    )
    says_more = any(part.values or len(part.keys - other.whole.keys) > 1 for part in rest)
    return hit[0] if len(hit) == 1 and says_more and not contrasts else clause


def _overlap(pair: Pair, alike: float) -> Verdict:
    a, b = pair.a, pair.b
    mine, theirs = repeating(pair, a, b), repeating(pair, b, a)
    if not (mine and theirs) or apart(lexicon.SCOPES, mine[0].keys, theirs[0].keys):
        return Verdict()
    quotes = _quote(a, mine[0]), _quote(b, theirs[0])
    reason = f"One says {quotes[0]}, and the other {quotes[1]}."
    if quotes[0].casefold() == quotes[1].casefold():
        reason = f"Both say {quotes[0]}."
    sides = list(enumerate(((mine, a, b), (theirs, b, a))))
    return Verdict(
        "overlap",
        False,
        reason,
        alike,
        ([part.span for part in mine], [part.span for part in theirs]),
        _surfaces([t for part in (*mine, *theirs) for t in part.content if t.root in pair.shared]),
        spare=tuple(side for side, repeat in sides if is_spare(*repeat)),
        lesser=lesser(pair, mine, theirs) if alike >= _CLEARLY else None,
        cuttable=tuple(side for side, (parts, _, other) in sides if can_go(parts, other)),
    )


def _quote(reading: Reading, part: Part) -> str:
    text = " ".join(part.span.of(reading.text).split()).rstrip(".。")
    return f"“{text if len(text) <= _QUOTED_CHARS else text[: _QUOTED_CHARS - 1] + '…'}”"


def _surfaces(terms: list[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.surface for term in terms))
