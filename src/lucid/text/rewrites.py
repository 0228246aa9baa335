"""Compares texts with their rewrite: what it drops, invents or swaps."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import combinations, groupby

from lucid.text.clauses import clause_texts, label_of
from lucid.text.literals import Literal, literals
from lucid.text.tokens import stems
from lucid.text.words import UNSPACED, compiled_for, is_unspaced

_KEPT_SHARE = 0.3  # of a clause's words, under which it counts as dropped
_SHORTEST_CLAUSE = 2  # words
_QUOTED_CHARS = 48
_MOST_SWAPPED = 60  # values that are compared with each other
_NAME = (
    rf"(?<=[\w,)] )[A-ZÀ-ÞА-Я][a-zß-ÿа-я]{{2,}}\b"
    rf"|(?<![^\W{UNSPACED}])[A-Z]{{2,4}}(?![^\W{UNSPACED}])"
)
_CHUNK = rf"[{UNSPACED}]+|[^\s*{UNSPACED}]+"
_AROUND = ".,:;!?，。：；、"
_PHRASE_END = re.compile(r"[,，、:：(（)）→]| [—–-] ")


@dataclass(frozen=True)
class Difference:
    """What a rewrite changes, each item in the words of the text."""

    lost: tuple[str, ...] = ()  # values, names, negations, conditions, clauses and swaps
    invented: tuple[str, ...] = ()  # values that no source has


@dataclass(frozen=True)
class _Cue:
    family: str
    phrase: str  # the cue and what it governs, as written
    target: tuple[str, ...]  # the first words that it governs
    scope: frozenset[str]  # every word that it may govern


class _Clause:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(stems(self.text))

    @cached_property
    def values(self) -> list[Literal]:
        return literals(self.text)

    @cached_property
    def cues(self) -> list[_Cue]:
        found = list(compiled_for(self.text, _cue_pattern()).finditer(self.text))
        return [self._cue(match, found[at + 1 :]) for at, match in enumerate(found)]

    def _cue(self, match: re.Match[str], later: Sequence[re.Match[str]]) -> _Cue:
        """A cue governs what follows it, as far as the next one of its family."""
        family = match.lastgroup or ""
        end = next((other.start() for other in later if other.lastgroup == family), len(self.text))
        after = self.text[match.end() : end]
        lead = _PHRASE_END.split(self.text[: match.start()])[-1]
        governed = _PHRASE_END.split(after.lstrip(" :：*"), maxsplit=1)[0]
        target = plain_words(governed)[: 3 if governed.isascii() else 8]
        if not target:  # as in "English only"
            target, after, phrase = plain_words(lead)[-3:], lead, lead + match[0]
        else:
            phrase = match[0] + after[: after.index(governed) + len(governed)]
        # In Chinese, Japanese and Korean what is negated often stands first.
        scope = after if family == "negation" and lead.isascii() else f"{lead} {after}"
        return _Cue(family, _short(phrase), tuple(target), frozenset(stems(scope)))


class RemainingTexts:
    """Texts in which something that a rewrite drops may still be said."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, _Clause]]]:
        index = defaultdict(list)
        for text in self._texts:
            for clause in _clauses(text):
                for word in clause.words:
                    index[word].append((text, clause))
        return index

    def like(self, clause: _Clause, leaving_out: Sequence[str]) -> list[_Clause]:
        """Return the clauses of other texts that share the clause's rarest words."""
        known = sorted(clause.words & self._by_word.keys())
        known.sort(key=lambda word: len(self._by_word[word]))
        holders = (pair for word in known[:8] for pair in self._by_word[word][:8])
        return list({other: None for text, other in holders if text not in leaving_out})


def compare(
    old: Sequence[str],
    new: Sequence[str],
    kept: Sequence[str] = (),
    rest: RemainingTexts | None = None,
) -> Difference:
    """Return what is lost and invented where the texts `new` replace the texts `old`.

    `kept` are texts on the same subject that stay as they are, and `rest` is all else that the
    same readers get. Nothing counts as lost that one of those still says.
    """
    sources = [clause for text in (*old, *kept) for clause in _clauses(text)]
    results = [clause for text in (*new, *kept) for clause in _clauses(text)]
    was, now = ({clause.text for clause in side} for side in (sources, results))
    changed = [clause for clause in sources if clause.text not in now]
    written = [clause for clause in results if clause.text not in was]
    lost: list[str] = []
    for clause in changed:
        lost += _lost_of(clause, results, rest.like(clause, old) if rest else [])
        lost += _stripped_cues(clause, written)
    lost += _added_negations(written, sources)
    lost += _swaps(changed, written)
    invented = (
        value.text
        for clause in written
        for value in clause.values
        if not _is_held(value, sources)
        and not (rest and value.is_distinctive and _is_held(value, rest.like(clause, ())))
    )
    return Difference(tuple(dict.fromkeys(lost)), tuple(dict.fromkeys(invented)))


def unsaid_words(old: Sequence[str], staying: Sequence[str], named: Sequence[str]) -> list[str]:
    """Return the stretches of the old texts whose words none of the staying texts has.

    A cut writes nothing that could be a paraphrase, so its loss is known to the word. What is
    `named` as lost already is not named again.
    """
    # Both sides are read chunk by chunk, as "ten minutes" in one piece is another token.
    rest = " ".join((*staying, *named))
    said = {word for chunk in compiled_for(rest, _CHUNK).findall(rest) for word in stems(chunk)}

    def is_unsaid(chunk: re.Match[str]) -> bool:
        words = set(stems(chunk[0]))
        return 2 * len(words - said) >= len(words)

    found = []
    clauses = (each.text for text in old for each in _clauses(text) if each.text not in rest)
    cut = (clause for clause in clauses if _short(clause) not in named)
    for text in (part for clause in cut for part in re.split("[()（）]", clause)):
        chunks = (each for each in compiled_for(text, _CHUNK).finditer(text) if stems(each[0]))
        for run in (list(run) for is_gone, run in groupby(chunks, is_unsaid) if is_gone):
            found.append(_short(text[run[0].start() : run[-1].end()].strip(_AROUND)))
    return list(dict.fromkeys(found))


def keeps_cues(dropped: str, kept: str) -> bool:
    """Return whether each negation, demand and condition of one text is in the other too."""
    cues = (cue for clause in _clauses(dropped) for cue in clause.cues)
    return all(_still_governs(cue, _clauses(kept)) for cue in cues)


def cue_phrases(text: str) -> list[tuple[str, str]]:
    """Return the family of each negation, demand and condition, and its phrase as in `lost`."""
    return [(cue.family, cue.phrase) for clause in _clauses(text) for cue in clause.cues]


def _lost_of(clause: _Clause, results: Sequence[_Clause], others: Sequence[_Clause]) -> list[str]:
    # A bare number or a "never" in another fact is about something else, unless that says the same.
    restating = [other for other in others if _share(clause.words, other.words) >= 0.5]
    near = [*results, *restating]
    lost = [
        value.text
        for value in clause.values
        if not _is_held(value, near) and not (value.is_distinctive and _is_held(value, others))
    ]
    remaining = frozenset().union(*(other.words for other in near))
    everywhere = remaining.union(*(other.words for other in others))
    capitalised = compiled_for(clause.text, _NAME).findall(clause.text)
    names = (name for name in capitalised if plain_words(name.lower()))
    in_values = " ".join(value.text for value in clause.values)
    lost += (n for n in names if n not in in_values and not everywhere.issuperset(stems(n)))
    if len(clause.words) >= _SHORTEST_CLAUSE and _share(clause.words, remaining) < _KEPT_SHARE:
        return [*lost, _short(clause.text)]
    return lost + [cue.phrase for cue in clause.cues if not _still_governs(cue, near)]


def _stripped_cues(clause: _Clause, written: Sequence[_Clause]) -> Iterator[str]:
    """Yield the cues whose words are written again without them, whatever other facts say."""
    heir = max(written, key=lambda other: len(other.words & clause.words), default=None)
    if heir is None or _share(heir.words, clause.words) + _share(clause.words, heir.words) < 0.8:
        return
    spare = list(heir.cues)
    for cue in clause.cues:
        present = heir.words.intersection(cue.target)
        if 2 * len(present) <= len(cue.target):
            continue
        # "Never push without a review" needs two negations, so each serves only once.
        match = next((c for c in spare if c.family == cue.family and present & c.scope), None)
        if match:
            spare.remove(match)
        elif cue.family == "negation" or not _still_governs(cue, [heir]):
            yield cue.phrase


def _is_held(value: Literal, clauses: Sequence[_Clause]) -> bool:
    if any(value.is_same(other) for clause in clauses for other in clause.values):
        return True
    return value.is_written_in(" ".join(clause.text for clause in clauses))


def _still_governs(cue: _Cue, clauses: Sequence[_Clause]) -> bool:
    """Return whether a cue of the same family governs most of what is left of its words."""
    present = {word for word in cue.target if any(word in clause.words for clause in clauses)}
    for clause in clauses:
        for other in clause.cues:
            governed = present & other.scope
            is_enough = 2 * len(governed) > len(present) or not cue.target
            if other.family == cue.family and is_enough:
                return True
        # "On a crash: restart" is as much a condition as "if it crashes, restart".
        head, sign, _ = clause.text.replace("→", ":").replace("：", ":").partition(":")
        is_heading = sign and 2 * len(present.intersection(stems(head))) > len(present)
        if cue.family == "condition" and is_heading:
            return True
    return False


def _added_negations(written: Sequence[_Clause], sources: Sequence[_Clause]) -> Iterator[str]:
    for clause in written:
        for cue in clause.cues:
            if cue.family == "negation" and cue.target and not _still_governs(cue, sources):
                about = [source for source in sources if cue.target[0] in source.words]
                if about and not any(c.family == "negation" for s in about for c in s.cues):
                    yield f"adds: {cue.phrase}"


def _swaps(changed: Sequence[_Clause], written: Sequence[_Clause]) -> Iterator[str]:
    """Yield the pairs of values of which each now stands among the other's words."""
    was, now = _surroundings(changed), _surroundings(written)
    for one, other in combinations(sorted(was.keys() & now.keys())[:_MOST_SWAPPED], 2):
        crossed = len(was[one] & now[other]), len(was[other] & now[one])
        straight = len(was[one] & now[one]), len(was[other] & now[other])
        if crossed[0] > straight[0] and crossed[1] > straight[1]:
            yield f"{one} ↔ {other}"


def _surroundings(clauses: Sequence[_Clause]) -> dict[str, set[tuple[int, str]]]:
    """Return, for each value, the words just before it and just after it."""
    around: dict[str, set[tuple[int, str]]] = defaultdict(set)
    for clause in clauses:
        for value in clause.values:
            before = stems(clause.text[max(0, value.start - 40) : value.start])
            after = stems(clause.text[value.start + len(value.text) :][:30])
            around[value.text] |= {(-1, word) for word in before[-2:]}
            around[value.text] |= {(0, word) for word in before[-1:]}
            around[value.text] |= {(1, word) for word in after[:1]}
    return around


@lru_cache(maxsize=1 << 12)
def _clauses(text: str) -> tuple[_Clause, ...]:
    """Return a text's clauses. Its label is read as part of the first."""
    clauses = clause_texts(text)
    if not clauses:
        return (_Clause(text),)
    clauses[0] = label_of(text) + clauses[0]
    return tuple(_Clause(clause.rstrip(".。")) for clause in clauses)


def plain_words(text: str) -> list[str]:
    """Return the text's stems, less its negations, demands and conditions."""
    return stems(compiled_for(text, _cue_pattern()).sub(" ", text))


def _share(words: frozenset[str], among: frozenset[str]) -> float:
    return len(words & among) / max(len(words), 1)


def _short(text: str) -> str:
    """Return the start of a text, cut between words, so that it can be found there again."""
    text = text.strip(" .,*-")
    if len(text) <= _QUOTED_CHARS:
        return text
    return (text[:_QUOTED_CHARS].rpartition(" ")[0] or text[:_QUOTED_CHARS]) + "…"


@cache
def _cue_pattern() -> str:
    table = tomllib.loads(files("lucid.text").joinpath("rewrite_cues.toml").read_text("utf-8"))
    groups = []
    for family, languages in table.items():
        anywhere = [p for p in languages.values() if is_unspaced(p[0]) or re.match(r"\W", p)]
        spaced = "|".join(p for p in languages.values() if p not in anywhere)
        patterns = [rf"(?<![^\W{UNSPACED}]|[-/.])(?:{spaced})(?![^\W{UNSPACED}]|/)", *anywhere]
        groups.append(f"(?P<{family}>{'|'.join(patterns)})")
    return "(?i)" + "|".join(groups)
