"""The ways in which a clause of one fact can deny a clause of another."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from lucid.text import lexicon
from lucid.text.frames import apart, lists_things, roles_swapped
from lucid.text.pair import Pair
from lucid.text.reading import Part, Reading
from lucid.text.terms import Term, content, groups_of, keys, keys_of, markers


class Clash(NamedTuple):
    how: str  # "value", "denial" or "change"
    mine: Part  # the clause of the first fact
    theirs: Part
    my_terms: list[Term]  # where they part
    their_terms: list[Term]
    needs: float  # the likeness from which it counts; 0 where the wording alone shows it
    sure: bool = False

    def flipped(self) -> "Clash":
        how, mine, theirs, my_terms, their_terms, needs, sure = self
        return Clash(how, theirs, mine, their_terms, my_terms, needs, sure)


_CHANGED = (
    r"(?i)\b(?:moved|migrated|switch(?:ed|ing)|changed|renamed|relocated|upgraded|downgraded"
    r"|replac|dropped|ditched|left|swapped|abandoned|quit|supersede|formerly|previously|used to"
    r"|sold|gave up|gone\b|no longer|no more(?! than)|anymore|stopped|these days|nowadays"
    r"|from now on|retired|decommissioned|cancell?ed|deleted|uninstalled|raised|lowered|increased"
    r"|reduced|umgestellt|gewechselt|umgezogen|nicht mehr|cambi[óa]|migr[éoó]|pas+(?:é|ado|ato)"
    r"|mud[óo]|ya no|перен[её]с|переш|переех|больше не)|改[为成用到]|换[成到为]|迁|搬|切换"
    r"|弃用|不再|现在|移行|変更|乗り換|やめ|변경|이전|옮"
)
# What was left behind, in "moved from A to B" and its like.
_LEFT_BEHIND = (
    r"(?i)\b(?:mov|migrat|switch|chang|renam|relocat|upgrad|downgrad|rais|lower|increas"
    r"|reduc)\w* [^.;]{0,60}?\b(?:from|off) (.{1,50}?)(?= to |[;,]|\. |\.?$)"
    r"|\b(?:stopped|quit) (\w+ing\b[^;,.]{0,20}?)(?= (?:after|last|in|on|because)\b|[;,.]|$)"
    r"|\b(?:replaced|dropped|ditched|left|swapped|abandoned|quit) ([^;,]{1,40}?) (?:with|for"
    r"|in fav)|\b(?:replaces|replacing|supersedes|formerly|previously|used to be|gave up"
    r"|uninstalled|(?:deleted|cancell?ed|sold) (?:his|her|their|the)) ([^;,)]{1,40})"
    r"|([^;,:(]{1,40}?) (?:was|is|has been|were|are) (?:replaced|retired|decommissioned|superseded"
    r"|gone)|\b(?:von|de|da|с|со) ([^.;,]{1,30}?) (?:auf|zu|nach|a|à|vers|para|на) "
    r"|[从由]([^，。；]{1,24}?)(?:改|换|迁|搬|切)|弃用([^，。；]{1,24})|([^\s、。はを]{1,24})から"
    r"|(\S{1,24})에서"
)
_MOST_DENIALS = 20
_FURTHEST = 40  # amounts that are more times apart than this measure different things
_BOUNDS = "min, max\nstart, end, stop\nopen, close\nover, under"
_AFFIRMS = (
    "always enable allow immer siempre toujours sempre всегда включен включены 一律 总是 开启 启用"
)


def clashes(pair: Pair) -> Iterator[Clash]:
    a, b = pair.a, pair.b
    for one, other in pair.clause_pairs:
        yield from _in_values(pair, one, other)
        yield from _in_choices(pair, one, other)
        yield from _by_denial(pair, a, b, one, other)
        yield from map(Clash.flipped, _by_denial(pair, b, a, other, one))
    yield from _by_change(a, b)
    yield from map(Clash.flipped, _by_change(b, a))


def turned_round(a: Reading, b: Reading) -> Clash | None:
    """The same words to the opposite effect, as in "A, not B" against "B, not A"."""
    if len(a.clauses) != 1 or len(b.clauses) != 1 or a.whole.keys != b.whole.keys:
        return None
    one, other = a.clauses[0], b.clauses[0]
    ranks = "prefer" in one.said & other.said and roles_swapped(a, b)  # "tea to coffee"
    opposed = apart(lexicon.RIVALS, one.said, other.said)  # "before" and "after"
    if ranks or opposed or (one.denied and other.denied and one.denied.isdisjoint(other.denied)):
        return Clash("denial", one, other, one.content, other.content, 0)
    return None


def _in_values(pair: Pair, one: Part, other: Part) -> Iterator[Clash]:
    """Two values of a kind, each unknown to the other fact."""
    mine = [term for term in one.values if term.key not in pair.b.whole.keys][:8]
    theirs = [term for term in other.values if term.key not in pair.a.whole.keys][:8]
    for x in mine:
        for y in theirs:
            if x.kind != y.kind or x.kind in ("date", "month", "frequency"):
                continue
            if x.root in one.denied or y.root in other.denied or not _compete(x, y):
                continue
            beside = pair.weight(_neighbours(one, x) & _neighbours(other, y))
            if x.kind == "number" and not beside and min(len(x.key), len(y.key)) < 4:
                continue
            here, there = _phrase_with(one, x), _phrase_with(other, y)
            if apart(lexicon.SCOPES, here.keys, there.keys) or apart(
                _BOUNDS, here.said, there.said
            ):
                continue
            about = pair.weight(_around(pair.a, one) & _around(pair.b, other))
            rivals = sum(t.kind == x.kind for t in (*pair.a.whole.values, *pair.b.whole.values))
            # In log odds, to be added to those of the two facts' likeness.
            support = min(3, about) + min(3, pair.common(here, there)) + (rivals == 2) / 2
            support += 1 * _same_owner(here, x, there, y)
            support -= 0.4 * (_own_name(here, x, other) + _own_name(there, y, one))
            support += 2.5 * (_only_gives(pair.a, other) or _only_gives(pair.b, one))
            if about >= 0.75 and not (lists_things(one) and len(pair.a.whole.keys) <= 4):
                yield Clash("value", one, other, [x], [y], 1 / (1 + math.exp(support - 1.3)))


def _only_gives(reading: Reading, other: Part) -> bool:
    """Whether all that a fact does is to give a value to something that the other clause names."""
    words = keys(term for term in reading.whole.content if not term.is_value)
    return words <= other.keys and groups_of(lexicon.SCOPES).keys().isdisjoint(other.keys - words)


def _same_owner(here: Part, x: Term, there: Part, y: Term) -> bool:
    """Whether both values follow one name directly, as the versions of a product do."""
    mine, theirs = (p.tokens[: p.tokens.index(t)][-1:] for p, t in ((here, x), (there, y)))
    return bool(mine) and mine == theirs and mine[0].kind == "name"


def _own_name(phrase: Part, value: Term, other: Part) -> bool:
    """Whether the phrase gives its value to something that the other clause does not name."""
    owners = phrase.content[: phrase.content.index(value)]
    return any(term.kind in ("name", "code") and term.key not in other.keys for term in owners)


def _compete(x: Term, y: Term) -> bool:
    """Whether one could be a correction of the other."""
    if x.surface.startswith(("a ", "an ")) or y.surface.startswith(("a ", "an ")):
        return False  # mostly a rate, as in "twice a week"
    amounts = [re.fullmatch(r"-?(\d{1,15}(?:\.\d+)?)(?: \w+)?", term.key) for term in (x, y)]
    if amounts[0] and amounts[1]:
        low, high = sorted((float(amounts[0][1]), float(amounts[1][1])))
        if high > _FURTHEST * low > 0:
            return False
    # One path or version may be only a more exact form of the other.
    short, long = sorted((x.key, y.key), key=len)
    return not (long.startswith((short + "/", short + ".")) or long.endswith("/" + short))


def _around(reading: Reading, clause: Part) -> set[str]:
    return clause.roots.keys() | {term.root for term in reading.subject}


def _in_choices(pair: Pair, one: Part, other: Part) -> Iterator[Clash]:
    """Two settings that rule each other out, such as tabs and spaces."""
    for table, needs in ((lexicon.OPPOSITES, 0.02), (lexicon.RIVALS, 0.5)):
        found = apart(table, one.keys - pair.b.whole.keys, other.keys - pair.a.whole.keys)
        if not found:
            continue
        x = next(term for term in one.content if term.key == found[0])
        y = next(term for term in other.content if term.key == found[1])
        if x.root in one.denied or y.root in other.denied or lists_things(one):
            continue
        if not _neighbours(one, x).isdisjoint(_neighbours(other, y)):
            # One of the two says nothing but this, so it cannot be about something else.
            bare = one.keys - {x.key} <= other.keys or other.keys - {y.key} <= one.keys
            bare = bare and len(pair.a.clauses) == len(pair.b.clauses) == 1
            bare = bare and groups_of(lexicon.SCOPES).keys().isdisjoint(one.keys ^ other.keys)
            yield Clash("value", one, other, [x], [y], 0 if bare and needs < 0.5 else needs)


def _by_denial(pair: Pair, a: Reading, b: Reading, one: Part, other: Part) -> Iterator[Clash]:
    """One clause denies what the other asserts."""
    for denied in one.denials[:_MOST_DENIALS]:
        roots = {term.root: term.weight for term in denied}
        hit = [t for t in other.content if t.root in roots and t.root not in b.whole.denied]
        if not hit:
            continue
        share = sum(roots[root] for root in {term.root for term in hit}) / sum(roots.values())
        instead = _chosen_instead(one, denied)
        if any(term.key in b.whole.keys and term.root not in b.whole.denied for term in instead):
            continue
        mine, theirs = (one.keys | a.label.keys) - keys(instead), other.keys | b.label.keys
        if _is_conditional(one) and not instead and markers(one.tokens) != markers(other.tokens):
            continue
        if mine == theirs and not other.negative:
            alone = len(a.clauses) == len(b.clauses) == 1
            sure = alone and markers(one.tokens) == markers(other.tokens) == set()
            yield Clash("denial", one, other, denied, hit, 0 if alone else 0.3, sure)
        elif instead:
            rejected = _head(one, denied)
            if all(term.root in other.roots.keys() - b.whole.denied for term in rejected):
                named = all(_is_brand(term) for term in rejected)
                more = pair.weight(pair.shared.keys() - roots.keys()) >= 0.4
                more = more or (named and len(b.whole.keys) <= 5)
                needs = (0.01 if more else 0.3) if named else (0.15 if more else 0.35)
                yield Clash("denial", one, other, rejected, hit, needs)
        elif not _is_conditional(one):
            there = _phrase_with(other, hit[0])
            if there.negative:
                continue
            # Many a rule is put once as a ban and once as an order, so more must show.
            if not there.said.isdisjoint(keys_of(_AFFIRMS)) and share >= 0.3:
                yield Clash("denial", one, other, denied, hit, 0.35 - 0.3 * share)
            elif share > 0.99 and not b.whole.negative and _is_bare_denial(one, denied, there):
                yield Clash("denial", one, other, denied, hit, 0.7)


def _is_conditional(clause: Part) -> bool:
    """Whether a ban has a way out, as in "never unless" and "never without"."""
    conditions = markers(clause.tokens) & keys_of("unless until before if except only")
    return bool(conditions) or any(
        sum(term.kind == "denial" for term in phrase.tokens) > 1 for phrase in clause.phrases
    )


def _head(clause: Part, denied: list[Term]) -> list[Term]:
    """The denied words up to the first small one: "tables", in "not tables on the phone"."""
    following = clause.tokens[clause.tokens.index(denied[0]) :]
    named = list(takewhile(lambda term: term.kind == "name", following))
    return (named or list(takewhile(denied.__contains__, following)))[:3]


def _is_brand(term: Term) -> bool:
    return term.kind != "word" or term.key in groups_of(lexicon.RIVALS)


def _is_bare_denial(clause: Part, denied: list[Term], there: Part) -> bool:
    """Whether the clause is little but the denial, and the other has its words in a row."""
    in_a_row = len(denied) > 1 and (denied[0].root, denied[1].root) in there.pairs
    return in_a_row and len(clause.content) <= len(denied) + 2


def _chosen_instead(clause: Part, denied: list[Term]) -> list[Term]:
    """The A of "A, not B" and "A rather than B"."""
    tokens = clause.tokens
    for at, term in enumerate(tokens):
        if at > 0 and term.kind == "denial" and content(tokens[at:])[:1] == denied[:1]:
            word = term.surface.lower()
            contrasts = word in ("instead of", "rather than", "over", "statt", "вместо")
            if contrasts or (tokens[at - 1].kind == "pause" and word in lexicon.PLAIN_NOT.split()):
                return content(tokens[:at])[-1:]
    return []


@lru_cache(maxsize=1 << 12)
def tells_of_change(reading: Reading) -> bool:
    return re.search(_CHANGED, reading.text) is not None


def _by_change(a: Reading, b: Reading) -> Iterator[Clash]:
    """One fact says that something was left behind, and the other still holds to it."""
    if not tells_of_change(a):
        return
    for clause in a.clauses[:40]:
        old, new = _old_and_new(a, clause)
        if not old or not keys(new).isdisjoint(b.whole.keys):
            continue
        for other in b.clauses[:40]:
            hit = [t for t in other.content if t.key in keys(old) and t.root not in other.denied]
            if len(keys(hit)) * 2 > len(keys(old)) and not _old_and_new(b, other)[0]:
                yield Clash("change", clause, other, old, hit, 0.02 if _is_brand(old[0]) else 0.2)
                break


def _old_and_new(reading: Reading, clause: Part) -> tuple[list[Term], list[Term]]:
    text = clause.span.of(reading.text)[:1000]
    found = re.search(_CHANGED, text) and re.search(_LEFT_BEHIND, text)
    if not found:
        return [], []
    old = [term for term in clause.content if term.surface in found[found.lastindex or 0]]
    later = [term for term in clause.content if term.surface in text[found.end() :]]
    new = [term for term in later if term.kind != "word" and term not in old]
    return [term for term in old if term.kind != "word"] or old, new[:1]


def _neighbours(part: Part, term: Term) -> set[str]:
    phrase = _phrase_with(part, term).content
    at = phrase.index(term)
    return {near.root for near in phrase[max(0, at - 1) : at + 2] if not near.is_value}


def _phrase_with(part: Part, term: Term) -> Part:
    return next(phrase for phrase in part.phrases if term in phrase.content)
