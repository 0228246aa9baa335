"""Two clauses worded alike but for what fills one place: can both fillings hold at once?"""

from typing import Literal

from lucid.text import lexicon
from lucid.text.clashes import Clash
from lucid.text.frames import Gap, apart, gaps, lists_things
from lucid.text.pair import Pair
from lucid.text.reading import Part, Reading
from lucid.text.terms import SILENT, Term, content, keys, keys_of, markers

Answer = Literal["surely not", "hardly"] | None

_WIDEST = 5  # terms that fill one place
_PLACING = frozenset(["at", "in", "on", "to", "for", "of", "has", "have"])
_MEANS = frozenset(["with", "via", "through", "by"])
_FRAMING = _PLACING | _MEANS
# Values that can name a thing, as in "room 12", and not only measure it.
_NAMING = frozenset(["number", "version", "date", "month", "weekday", "time", "ip", "host", "path"])
# Values of which a subject often has several.
_SEVERAL = frozenset(["weekday", "path", "email", "host", "month"])


def in_one_place(pair: Pair) -> Clash | None:
    a, b = pair.a, pair.b
    for one, other in pair.clause_pairs:
        if one.negative != other.negative or abs(len(one.content) - len(other.content)) > 6:
            continue
        if len(one.keys - other.keys - b.label.keys) > _WIDEST:
            continue
        mine, theirs = _framed(a, one), _framed(b, other)
        places = [g for g in gaps(mine, theirs)[1] if content(g.mine) or content(g.theirs)]
        if len(places) != 1 or not places[0].swaps:
            continue
        gap = places[0]
        fillings = content(gap.mine), content(gap.theirs)
        if keys(fillings[0]) <= b.whole.keys or keys(fillings[1]) <= a.whole.keys:
            continue
        before, after = mine[: gap.start], mine[gap.start + len(gap.mine) :]
        listed = lists_things(one) or lists_things(a.label)
        if markers(gap.mine) != markers(gap.theirs):  # "over 80" and "under 5"
            continue
        if one.negative or gap.start < len(a.label.content):
            continue
        if answer := _can_both_hold(before, gap, after, listed):
            # A later clause may be about something that only its own fact has named.
            anchored = (one is a.clauses[0] and other is b.clauses[0]) or bool(a.label.keys)
            same_rest = one.said - keys(gap.mine) == other.said - keys(gap.theirs)
            sure = answer == "surely not" and anchored and same_rest and not _is_loose(one, other)
            return Clash("value", one, other, *fillings, 0 if anchored else 0.6, sure)
    return None


def _framed(reading: Reading, clause: Part) -> list[Term]:
    tokens = (*reading.label.tokens, *clause.tokens)
    return [t for t in tokens if t.kind not in SILENT or t.kind == "link" or t.key in _FRAMING]


def _is_loose(one: Part, other: Part) -> bool:
    """Whether the wording allows for another beside it."""
    opening = keys(one.tokens[:2])
    return "there" in opening or not (one.said | other.said).isdisjoint(
        keys_of("was were had sometimes often can may also")
    )


def _can_both_hold(before: list[Term], gap: Gap, after: list[Term], listed: bool) -> Answer:
    mine, theirs = content(gap.mine), content(gap.theirs)
    if not before or max(len(mine), len(theirs)) > _WIDEST:
        return None
    lead = keys(before)
    linked = any(term.kind == "link" for term in before)
    one_only = keys_of(lexicon.SINGULAR + " preferred" * linked)
    singular = not lead.isdisjoint(one_only)
    prefers = "prefer" in lead
    single = len(mine) == len(theirs) == 1
    if all(term.is_value for term in (*mine, *theirs)):
        kind = mine[0].kind
        if kind != theirs[0].kind and {kind, theirs[0].kind} != {"number", "version"}:
            return None
        sets = linked or not lead.isdisjoint(keys_of(lexicon.SETTING))
        names_subject = kind in _NAMING and before[-1].kind in ("word", "name") and content(after)
        if (names_subject and not sets) or (listed and kind in _NAMING and not sets):
            return None
        if kind in ("date", "month") and not (linked or singular):
            return None
        firm = not names_subject and (singular or (sets and kind not in _SEVERAL))
        # "Sends a report at nine" is a habit, and no thing's setting.
        habit = len(content(before)) < 3 and before[0].key in keys_of(lexicon.SETTING)
        firm = firm and (
            linked or (lead.isdisjoint(keys_of(lexicon.SHARING)) and (singular or not habit))
        )
        return "surely not" if single and firm and not listed else "hardly"
    if apart(lexicon.OPPOSITES, keys(mine), keys(theirs)):
        return "surely not" if single and (singular or linked or prefers) else "hardly"
    if listed:
        return None
    # It is the noun before the link that says whether there can be several.
    head = keys(content(before)[-1:]) | (lead & keys_of("default preferred primary favourite"))
    settled = single and before[-1].kind == "link" and not head.isdisjoint(one_only)
    if apart(lexicon.RIVALS, keys(mine), keys(theirs)):
        return "surely not" if settled or (single and prefers) else "hardly"
    named = mine[0].kind != "word" and theirs[0].kind != "word"
    if prefers and named and single and keys(after[:1]) == {"for"}:  # two choices for one purpose
        return "hardly"
    if content(after) or not content(before):
        return None
    if singular and before[-1].kind == "link":
        return "surely not" if settled and named else "hardly"
    placed = before[-1].key in _PLACING and not lead.isdisjoint(keys_of("work live base born host"))
    placed = placed or (before[-1].key in _MEANS and len(content(before)) > 1 and single)
    return "hardly" if named and (before[-1].kind == "link" or placed) else None
