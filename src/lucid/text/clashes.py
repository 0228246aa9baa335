"""The ways in which a clause of one fact can deny a clause of another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lucid.text import lexicon
from lucid.text.frames import Gap, apart, content, gaps, lists_things
from lucid.text.likeness import Pair
from lucid.text.reading import Part, Reading
from lucid.text.terms import SILENT, Term, keys_of


class Clash(NamedTuple):
    how: str  # "value", "choice", "denial" or "change"
    mine: Part  # the clause of the first fact
    theirs: Part
    my_terms: list[Term]  # where they part
    their_terms: list[Term]
    needs: float  # the likeness from which it counts; 0 where the wording alone shows it
    sure: bool = False

    def flipped(self) -> "Clash":
        how, mine, theirs, my_terms, their_terms, needs, sure = self
        return Clash(how, theirs, mine, their_terms, my_terms, needs, sure)


# What was left behind, in "moved from A to B" and its like.
_LEFT_BEHIND = (
    r"(?i)\b(?:mov|migrat|switch|chang|renam|relocat|upgrad|downgrad|transition|went|rais|lower"
    r"|increas|reduc)\w* [^.;]{0,60}?\b(?:from|off) ([^.;,]{1,50}?)(?= to | over to |[;,]|\. |\.?$)"
    r"|\b(?:replaced|dropped|ditched|left|swapped|abandoned|quit) ([^.;,]{1,40}?) (?:with|for|by|in fav)"
    r"|\b(?:replaces|replacing|supersedes|formerly|previously|used to be|gave up|no longer \w+) ([^.;,)]{1,40})"
    r"|([^.;,:]{1,40}?) (?:was|is|has been|were|are) (?:replaced|retired|decommissioned|superseded)"
    r"|\b(?:von|de|da|с|со) ([^.;,]{1,30}?) (?:auf|zu|nach|a|à|vers|para|на) "
    r"(?<=.)|[从由]([^，。；]{1,24}?)(?:改|换|迁|搬|切)|([^\s、。はを]{1,24})から|(\S{1,24})에서"
)
CHANGED = (
    r"(?i)\b(?:moved|migrat|switch|changed|renamed|relocat|upgraded|downgraded|transition|replac"
    r"|dropped|ditched|left|swapped|abandon|quit|supersed|formerly|previously|used to|gave up|went from"
    r"|no longer|retired|decommission|raised|lowered|increased|reduced|now\b|these days|any ?more"
    r"|umgestellt|gewechselt|umgezogen|jetzt|cambi|ahora|migr[éeoó]|pass[éeo]u?\b|désormais|mud[oa]|agora"
    r"|перен[её]с|переш|переех|теперь)|改[为成用到]|换[成到为]|迁|搬|切换|移行|変更|乗り換|변경|이전|옮"
)


def clashes(pair: Pair) -> Iterator[Clash]:
    a, b = pair.a, pair.b
    theirs = pair.touching(b.clauses) if not pair.weight(b.label.roots) else b.clauses[:40]
    mine = pair.touching(a.clauses) if not pair.weight(a.label.roots) else a.clauses[:40]
    for one in mine:
        for other in theirs:
            yield from _in_values(pair, one, other)
            yield from _in_choices(pair, one, other)
            yield from _by_denial(pair, a, b, one, other)
            yield from map(Clash.flipped, _by_denial(pair, b, a, other, one))
    yield from _by_change(a, b)
    yield from map(Clash.flipped, _by_change(b, a))


def in_one_place(a: Reading, b: Reading) -> Clash | None:
    """A clause that both facts word alike, but for what fills one place in it."""
    for one in a.clauses[:40]:
        for other in b.clauses[:40]:
            if one.said.isdisjoint(other.said) and not a.label.keys & b.label.keys:
                continue
            mine, theirs = _framed(a, one), _framed(b, other)
            matched, places = gaps(mine, theirs)
            places = [gap for gap in places if content(gap.mine) or content(gap.theirs)]
            if matched and len(places) == 1 and one.negative == other.negative:
                before = mine[: mine.index(places[0].mine[0])] if places[0].mine else []
                sure = _fills_one_slot(a, b, one, before, places[0])
                if sure is not None:
                    parted = content(places[0].mine), content(places[0].theirs)
                    alone = len(a.clauses) == len(b.clauses) == 1 or _same_subject(a, b)
                    sure = sure and alone and one.said - other.said <= _keys(places[0].mine)
                    yield_needs = 0 if alone or len(content(before)) > 1 else 0.2
                    return Clash("value", one, other, *parted, yield_needs, sure)
    return None


def _framed(reading: Reading, clause: Part) -> list[Term]:
    tokens = (*reading.label.tokens, *clause.tokens)
    return [t for t in tokens if t.kind not in SILENT or t.kind == "link" or t.key in _PLACING]


_PLACING = frozenset("at in on to for of".split())


def _fills_one_slot(
    a: Reading, b: Reading, clause: Part, before: list[Term], gap: Gap
) -> bool | None:
    """None if both fillings can hold at once; else whether it is sure that they cannot."""
    mine, theirs = content(gap.mine), content(gap.theirs)
    if not (mine and theirs) or max(len(mine), len(theirs)) > 5 or clause.negative:
        return None
    if _keys(mine) <= b.whole.keys or _keys(theirs) <= a.whole.keys:
        return None
    lead = _keys(before)
    singular = bool(lead & keys_of(lexicon.SINGULAR) - keys_of("prefer")) or "Preferred" in a.text
    linked = any(term.kind == "link" for term in before)
    sets = linked or bool(lead & keys_of(lexicon.SETTING))
    listed = lists_things(clause) or lists_things(a.label)
    last = (
        not content(clause.tokens[clause.tokens.index(mine[-1]) + 1 :])
        if mine[-1] in clause.tokens
        else False
    )
    single = len(mine) == len(theirs) == 1
    if mine[-1] in a.label.tokens:
        return None
    if all(term.is_value for term in (*mine, *theirs)):
        kind = mine[0].kind
        names_subject = kind in _IDENTIFYING and not last and not linked and not sets
        if kind != theirs[0].kind and {kind, theirs[0].kind} != {"number", "version"}:
            return None
        counted = kind == "number" and not last and before[-1:] and before[-1].kind != "word"
        if (names_subject and not counted) or not before:
            return None
        if listed and not (singular or sets or counted or kind not in _IDENTIFYING):
            return None
        if kind in ("date", "month") and not (linked or singular):
            return None
        return single and not listed and (singular or (sets and kind not in ("weekday", "path")))
    if listed:
        return None
    if apart(lexicon.OPPOSITES, _keys(mine), _keys(theirs)) and before:
        return single and (singular or "prefer" in lead or linked)
    if apart(lexicon.RIVALS, _keys(mine), _keys(theirs)) and before:
        return single and singular and linked
    if not last or not content(before) or apart(lexicon.SCOPES, _keys(mine), _keys(theirs)):
        return None if not (last and singular and linked) else False
    named = all(side[0].kind != "word" for side in (mine, theirs))
    if singular and linked and before[-1].kind == "link":
        return single and named
    placed = before[-1].key in ("at", "in", "on", "for") and lead & keys_of(
        "work live base born host"
    )
    return False if named and (before[-1].kind == "link" or placed) else None


_IDENTIFYING = frozenset("number version date month weekday time ip host path email colour".split())


def _same_subject(a: Reading, b: Reading) -> bool:
    return _keys(a.subject) == _keys(b.subject)


def _keys(terms: list[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def _support(pair: Pair, one: Part, other: Part) -> float:
    """How much two parts share, counting what each fact's subject lends to its clauses."""
    mine = one.roots.keys() | {term.root for term in pair.a.subject}
    theirs = other.roots.keys() | {term.root for term in pair.b.subject}
    return (pair.weight(mine & theirs) + pair.common(one, other)) / 2


def _in_values(pair: Pair, one: Part, other: Part) -> Iterator[Clash]:
    """Two values of a kind, each unknown to the other fact."""
    mine = [term for term in one.values if term.key not in pair.b.whole.keys][:8]
    theirs = [term for term in other.values if term.key not in pair.a.whole.keys][:8]
    for x in mine:
        for y in theirs:
            if x.kind != y.kind or x.kind in ("date", "month"):
                continue
            if x.root in one.denied or y.root in other.denied:
                continue
            beside = not _neighbours(one, x).isdisjoint(_neighbours(other, y))
            if x.kind == "number" and not beside and min(len(x.key), len(y.key)) < 4:
                continue
            here, there = _phrase_with(one, x), _phrase_with(other, y)
            if apart(lexicon.SCOPES, here.keys, there.keys) or _bounds_differ(here, there):
                continue
            support = _support(pair, one, other) + pair.common(here, there) / 2 + 0.7 * beside
            if support >= 0.8:
                yield Clash("value", one, other, [x], [y], 0.45 / support**2)


def _bounds_differ(here: Part, there: Part) -> bool:
    return apart("min, max\nstart, end, stop\nopen, close", here.said, there.said) is not None


def _in_choices(pair: Pair, one: Part, other: Part) -> Iterator[Clash]:
    """Two settings that rule each other out, such as tabs and spaces."""
    for table, needs in ((lexicon.OPPOSITES, 0.15), (lexicon.RIVALS, 0.5)):
        found = apart(table, one.keys, other.keys)
        if not found or found[0] in pair.b.whole.keys or found[1] in pair.a.whole.keys:
            continue
        x, y = (
            next(t for t in p.content if t.key == k)
            for p, k in zip((one, other), found, strict=True)
        )
        if x.root in one.denied or y.root in other.denied or lists_things(one):
            continue
        if not _neighbours(one, x).isdisjoint(_neighbours(other, y)):
            yield Clash("choice", one, other, [x], [y], needs)


def _by_denial(pair: Pair, a: Reading, b: Reading, one: Part, other: Part) -> Iterator[Clash]:
    """One clause denies what the other asserts."""
    for denied in one.denials:
        asserted = [t for t in other.content if t.root not in b.whole.denied]
        hit = [term for term in asserted if any(term.root == d.root for d in denied)]
        if not hit or (
            other.negative and len(other.phrases) == 1 and "(" not in _keys(other.tokens)
        ):
            continue
        share = sum(t.weight for t in denied if t.root in other.roots) / sum(
            t.weight for t in denied
        )
        instead = _chosen_instead(one, denied)
        rest = one.keys | a.label.keys
        if share > 0.99 and other.keys | b.label.keys <= rest:
            exact = rest - _keys(instead) <= other.keys | b.label.keys
            if not instead or not _keys(instead) <= other.keys:
                sure = (
                    exact
                    and _markers(one) == _markers(other)
                    and len(a.clauses) == len(b.clauses) == 1
                )
                yield Clash("denial", one, other, denied, hit, 0 if exact else 0.1, sure)
        elif instead:
            if share > 0.6 and not any(
                t.key in b.whole.keys and t.root not in b.whole.denied for t in instead
            ):
                named = all(term.kind != "word" or term.weight >= 1 for term in denied)
                yield Clash("denial", one, other, denied, hit, 0.03 if named else 0.3)
        elif share >= 0.45 and not _markers(one) & keys_of("unless until before if except"):
            yield Clash("denial", one, other, denied, hit, 0.9 - 0.7 * share)


def _markers(part: Part) -> frozenset[str]:
    return _keys([term for term in part.tokens if term.kind == "marker"])


def _chosen_instead(clause: Part, denied: list[Term]) -> list[Term]:
    """The A of "A, not B" and "A rather than B"."""
    at = clause.tokens.index(denied[0]) if denied else 0
    if at < 2 or clause.tokens[at - 1].kind != "denial" or len(denied) > 4:
        return []
    contrast = " " in clause.tokens[at - 1].surface or clause.tokens[at - 2].kind == "pause"
    if not contrast or clause.tokens[at - 1].surface.lower() in ("no", "no longer", "without"):
        return []
    return content(clause.tokens[: at - 1])[-1:]


def _by_change(a: Reading, b: Reading) -> Iterator[Clash]:
    """One fact says that something was left behind, and the other still holds to it."""
    if not says_changed(a.text):
        return
    for clause in a.clauses[:40]:
        text = clause.span.of(a.text)
        for found in re.finditer(_LEFT_BEHIND, text[:1000]) if says_changed(text) else ():
            old = [t for t in clause.content if t.surface in found[found.lastindex or 0]]
            old = [term for term in old if term.kind != "word"] or old
            later = [t for t in clause.content if t.surface in text[found.end() :] and t not in old]
            new = [term for term in later if term.kind != "word"][:1]
            if not old or _keys(new) & b.whole.keys or says_changed(b.text):
                continue
            for other in b.clauses:
                hit = [
                    t for t in other.content if t.key in _keys(old) and t.root not in other.denied
                ]
                if len(_keys(hit)) * 2 > len(_keys(old)):
                    named = old[0].kind != "word"
                    yield Clash("change", clause, other, old, hit, 0.04 if named else 0.2)
                    break


def says_changed(text: str) -> bool:
    return re.search(CHANGED, text) is not None


def _neighbours(part: Part, term: Term) -> set[str]:
    phrase = _phrase_with(part, term).content
    at = phrase.index(term)
    return {t.root for t in phrase[max(0, at - 1) : at + 2] if not t.is_value and t is not term}


def _phrase_with(part: Part, term: Term) -> Part:
    return next(phrase for phrase in part.phrases if term in phrase.content)
