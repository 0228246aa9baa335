"""The guard on merges: whether one text says all that another does."""

import re
from collections import Counter
from itertools import groupby, pairwise
from typing import Literal

from lucid.text import lexicon
from lucid.text.frames import roles_swapped
from lucid.text.reading import Part, Reading
from lucid.text.terms import Term, groups_of, keys, keys_of

Certainty = Literal["sure", "maybe"] | None
# Prepositions and verbs that the terms leave out, but which can turn a sentence round.
_DIRECTIONS = "from to by for with my your their our i you we they"
_TURNING = _DIRECTIONS + " into at on in than has have did been"
_LIKING = "prefer like"
_MOST_WORK = 40_000  # pairs of phrases; facts so huge are the same only word for word


def plain(text: str) -> str:
    """The text less what never matters: spacing, emphasis, a first capital and a final stop."""
    text = " ".join(text.replace("**", "").replace("`", "").split()).rstrip(".。!")
    return text[:1].lower() + text[1:]


def holds(big: Reading, small: Reading) -> Certainty:
    """Whether `big` says all that `small` does, so that `small` could go."""
    if plain(big.text) == plain(small.text):
        return "sure"
    mine, wanted = big.whole.keys, small.whole.keys
    if not wanted or not wanted <= mine or len(small.phrases) * len(big.phrases) > _MOST_WORK:
        return None
    # With one word of content, the verb is half of what is said.
    if len(wanted) == 1 and (
        mine != wanted
        or (big.whole.said ^ small.whole.said) - keys_of(_LIKING + " use" * small.whole.negative)
    ):
        return None
    hosts = _hosts(big, small)
    kept = (
        not lost_terms(small.whole, big)
        and _same_footing(big, small, hosts)
        and _same_denials(small, hosts)
        and (_same_counts(big, small) if mine == wanted else _only_adds(big, small, hosts))
        and not _turned(hosts, small, _DIRECTIONS)
        and not roles_swapped(small, big)
        and _values_stay_put(big, small)
    )
    if not kept:
        return None
    return "sure" if _word_for_word(small, hosts) and _in_its_place(big, small, hosts) else "maybe"


def lost_terms(part: Part, other: Reading) -> list[Term]:
    """The values, names and identifiers of the part that the other fact does not hold."""
    return [
        term
        for term in part.content
        if term.kind != "word"
        and (
            term.key not in other.whole.keys
            or (term.kind == "name" and term.surface.casefold() not in other.surfaces)
        )
    ]


def _hosts(big: Reading, small: Reading) -> list[Part]:
    """The phrases of `big` that say what `small` does: a few that cover it."""
    hosts: list[Part] = []
    for phrase in (small.label, *small.phrases):
        wanted = phrase.keys
        while wanted:
            best = max((*big.phrases, big.label), key=lambda part: len(part.keys & wanted))
            wanted -= best.keys
            hosts += [best] * (best not in hosts)
    return hosts


def _same_footing(big: Reading, small: Reading, hosts: list[Part]) -> bool:
    """Whether no "only", "unless", "before" or "was" sets one of them apart."""
    clauses = [clause for clause in big.clauses if clause.keys & small.whole.keys]
    mine = _markers([big.label, *hosts])
    conditions = _markers(clauses) & keys_of(lexicon.CONDITIONS)
    return mine | conditions == _markers([small.whole])


def _markers(parts: list[Part]) -> set[str]:
    found = {term.key for part in parts for term in part.tokens if term.kind == "marker"}
    return found - keys_of("about per both out up")


def _only_adds(big: Reading, small: Reading, hosts: list[Part]) -> bool:
    """Whether the rest of `big` adds to `small`, and gives it no other subject or scope."""
    wanted = small.whole.keys
    if any(
        term.weight > 0.5 or term.kind != "word"
        for term in big.label.content
        if term.key not in wanted
    ):
        return False
    # "The school of Vienna is in Vienna" is not inside "The school of Vienna is in Graz".
    if _tally(small.whole) - _tally(big.whole):
        return False
    # Words that are strewn over several clauses say something else.
    for phrase in small.phrases:
        if not any(phrase.keys <= clause.keys | big.label.keys for clause in big.clauses):
            return False
    # A later clause speaks of what the first one named.
    if (
        big.phrases
        and big.phrases[0] not in hosts
        and not big.label.content
        and not _stands_alone(big, hosts)
    ):
        return False
    return all(_ends_with_the_rest(host, wanted) for host in hosts if host is not big.label)


def _ends_with_the_rest(host: Part, wanted: frozenset[str]) -> bool:
    """Whether all else in a phrase follows the wanted keys, and does not narrow the last one."""
    extra = [term for term in host.content if term.key not in wanted]
    if not extra:
        return True
    if host.content[-len(extra) :] != extra or keys(extra) & groups_of(lexicon.SCOPES).keys():
        return False
    # "Coffee" is in "coffee with milk", but not in "coffee cake" or "coffee of Kenya".
    joint = host.tokens[host.tokens.index(extra[0]) - 1]
    return joint not in host.content and joint.key != "of"


def _tally(part: Part) -> Counter[str]:
    """How often each key is there. Two in a row, as in "TTS voice", are one."""
    return Counter(key for key, _ in groupby(term.key for term in part.content))


def _stands_alone(big: Reading, hosts: list[Part]) -> bool:
    return any(clause.phrases[0] in hosts for clause in big.clauses) or not any(
        term.kind in ("name", "code") for term in big.subject
    )


def _values_stay_put(big: Reading, small: Reading) -> bool:
    """Whether values of one kind go with the same words, and in the same order, in both."""
    kinds = [term.kind for term in small.whole.values]
    for phrase in small.phrases:
        rivals = [term.key for term in phrase.values if kinds.count(term.kind) > 1]
        if rivals and not any(
            phrase.keys <= host.keys | big.label.keys
            and [term.key for term in host.values if term.key in rivals] == rivals
            for host in big.phrases
        ):
            return False
    return True


def _turned(hosts: list[Part], small: Reading, words: str) -> bool:
    """Whether each side has one of these small words that the other lacks."""
    mine = set(words.split()) & {term.key for host in hosts for term in host.tokens}
    theirs = set(words.split()) & {term.key for term in small.whole.tokens}
    return bool(mine - theirs and theirs - mine)


def _same_counts(big: Reading, small: Reading) -> bool:
    """Whether each name and value is there as often in one as in the other."""
    mine, theirs = _tally(big.whole), _tally(small.whole)
    return all(mine[t.key] == theirs[t.key] for t in small.whole.content if t.kind != "word")


def _same_denials(small: Reading, hosts: list[Part]) -> bool:
    def count(parts: list[Part]) -> int:
        return sum(term.kind in ("denial", "off") for part in parts for term in part.tokens)

    denied = frozenset(root for host in hosts for root in host.denied if root in small.whole.roots)
    return denied == small.whole.denied and count(hosts) == count([small.whole])


def _word_for_word(small: Reading, hosts: list[Part]) -> bool:
    """Whether `small` is the whole of these phrases, but for their order and spelling."""
    said = frozenset(key for host in hosts for key in host.said)
    if (said ^ small.whole.said) - keys_of("note rule important remember please also"):
        return False
    # A capital may open a sentence or be a name, and Robert is not Roberts.
    capitals = {t.key: t.surface for host in hosts for t in host.content if t.surface.istitle()}
    if any(
        term.surface.istitle() and capitals.get(term.key, term.surface) != term.surface
        for term in small.whole.content
        if term.kind == "word" and term.weight == 1
    ):
        return False
    # "Test data" is not "data test".
    pairs = frozenset(pair for host in hosts for pair in host.pairs)
    return not _turned(hosts, small, _TURNING) and not any(
        (y.root, x.root) in pairs and (x.root, y.root) not in pairs
        for phrase in small.phrases
        for x, y in pairwise(phrase.content)
        if not (x.is_value or y.is_value)
    )


def _in_its_place(big: Reading, small: Reading, hosts: list[Part]) -> bool:
    """Whether `big` opens with it, and has its code, its quantities and its mood as they are."""
    code = re.findall(r"`([^`]+?)/?`", small.text)
    if not all(piece in big.text for piece in code) or ("?" in small.text) != ("?" in big.text):
        return False
    # A month is not quite 30 days, nor a year 365.
    loose = [
        {t.key for t in side.whole.values if re.search("month|year", t.surface)}
        for side in (big, small)
    ]
    return (not big.phrases or big.phrases[0] in hosts) and not (
        loose[0] ^ loose[1]
    ) & small.whole.keys
