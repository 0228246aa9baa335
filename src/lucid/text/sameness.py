"""The guard on merges: whether one text says all that another does."""

import re
from typing import Literal

from lucid.text import lexicon
from lucid.text.frames import roles_swapped
from lucid.text.reading import Part, Reading
from lucid.text.terms import Term, groups_of, keys_of
from lucid.text.words import fold

Certainty = Literal["sure", "maybe"] | None
# Prepositions and verbs that the terms leave out, but which can turn a sentence round.
_DIRECTIONS = frozenset("from to by for with my your their our".split())
_TURNING = _DIRECTIONS | frozenset("into at on in than has have did been".split())


def plain(text: str) -> str:
    """The text less what never matters: spacing, emphasis, a first capital and a final stop."""
    text = " ".join(text.replace("**", "").replace("`", "").split()).rstrip(".。!")
    return text[:1].lower() + text[1:]


def holds(big: Reading, small: Reading) -> Certainty:
    """Whether `big` says all that `small` does, so that `small` could go."""
    if plain(big.text) == plain(small.text):
        return "sure"
    if not small.whole.keys or not small.whole.keys <= big.whole.keys:
        return None
    if lost_terms(small.whole, big) or not _same_footing(big, small):
        return None
    same = big.whole.keys == small.whole.keys
    if len(small.whole.keys) == 1 and (big.whole.said ^ small.whole.said) - keys_of("prefer like"):
        return None
    if not same and (len(small.whole.keys) < 2 or not _only_adds(big, small)):
        return None
    hosts = _hosts(big, small)
    if _turned(hosts, small, _DIRECTIONS) or roles_swapped(small, big):
        return None
    if not _values_stay_put(big, small):
        return None
    if any(denied not in _denied(hosts) for denied in small.whole.denied):
        return None
    if _denied(hosts) & small.whole.roots.keys() - small.whole.denied:
        return None
    if _count_denials(hosts) != _count_denials([small.whole]):
        return None
    return "sure" if _beyond_doubt(big, small, hosts) else "maybe"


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


def _same_footing(big: Reading, small: Reading) -> bool:
    """Whether no "only", "unless", "before" or "was" sets one of them apart."""
    clauses = [clause for clause in big.clauses if clause.keys & small.whole.keys]
    mine = _markers([big.label, *_hosts(big, small)])
    conditions = _markers(clauses) & keys_of(lexicon.CONDITIONS)
    return mine | conditions == _markers([small.whole])


def _markers(parts: list[Part]) -> set[str]:
    found = {term.key for part in parts for term in part.tokens if term.kind == "marker"}
    return found - keys_of("about per both out up")


def _only_adds(big: Reading, small: Reading) -> bool:
    """Whether the rest of `big` adds to `small`, and gives it no other subject or scope."""
    wanted = small.whole.keys
    hosts = _hosts(big, small)
    if any(term.weight > 0.5 and term.key not in wanted for term in big.label.content):
        return False
    # Words that are strewn over several clauses say something else.
    for phrase in small.phrases:
        if not any(phrase.keys <= clause.keys | big.label.keys for clause in big.clauses):
            return False
    # A later clause speaks of what the first one named.
    opening = big.phrases[0]
    if opening not in hosts and not big.label.content and not _stands_alone(big, hosts):
        return False
    for host in hosts:
        extra = [term for term in host.content if term.key not in wanted]
        if not groups_of(lexicon.SCOPES).keys().isdisjoint(term.key for term in extra):
            return False
        last = max(at for at, term in enumerate(host.content) if term.key in wanted)
        if any(term.key not in wanted and term.weight > 0.5 for term in host.content[:last]):
            return False
        after = host.tokens[host.tokens.index(host.content[last]) + 1 :]
        if after and after[0] in extra:  # "coffee" is not "coffee cake"
            return False
    return True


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


def _turned(hosts: list[Part], small: Reading, words: frozenset[str]) -> bool:
    """Whether each side has one of these small words that the other lacks."""
    mine = words & {term.key for host in hosts for term in host.tokens}
    theirs = words & {term.key for term in small.whole.tokens}
    return bool(mine - theirs and theirs - mine)


def _denied(parts: list[Part]) -> frozenset[str]:
    return frozenset().union(*(part.denied for part in parts))


def _count_denials(parts: list[Part]) -> int:
    return sum(term.kind in ("denial", "off") for part in parts for term in part.tokens)


def _beyond_doubt(big: Reading, small: Reading, hosts: list[Part]) -> bool:
    """Whether `small` is whole phrases of `big`, word for word but for order and spelling."""
    tokens = [term for host in hosts for term in host.tokens]
    mine, theirs = frozenset().union(*(host.said for host in hosts)), small.whole.said
    if (mine ^ theirs) - keys_of("note rule important remember please also"):
        return False
    if _turned(hosts, small, _TURNING):
        return False
    capitals = {t.key: t.surface.casefold() for t in tokens if t.surface.istitle()}
    if any(
        term.kind == "word" and term.surface.istitle() and term.weight == 1
        and capitals.get(term.key, term.surface.casefold()) != term.surface.casefold()
        for term in small.whole.content
    ):  # fmt: skip
        return False
    code = re.findall(r"`([^`]+?)/?`", small.text)
    if not all(piece in big.text for piece in code) or ("?" in small.text) != ("?" in big.text):
        return False
    whole_clauses = all(any(c.phrases[0] is h for h in hosts) for c in big.clauses[:1])
    return (whole_clauses or fold(plain(small.text)) in fold(big.text)) and _same_order(
        hosts, small
    )


def _same_order(hosts: list[Part], small: Reading) -> bool:
    """Whether no two plain words have changed places: "test data" is not "data test"."""
    pairs = frozenset().union(*(host.pairs for host in hosts))
    return not any(
        (second.root, first.root) in pairs and not (first.is_value or second.is_value)
        for phrase in small.phrases
        for first, second in zip(phrase.content, phrase.content[1:], strict=False)
        if (first.root, second.root) not in pairs
    )
