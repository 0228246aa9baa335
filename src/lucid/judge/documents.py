"""A fact as the judge reads it: clauses, each with the terms by which it is compared."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from lucid.judge import cues
from lucid.judge.cues import Denial
from lucid.text.clauses import Span, clause_spans, clause_texts, label_of
from lucid.text.tokens import NAME, STOP, WORD, Token, tokens

Equivalents = tuple[tuple[str, ...], ...]  # groups of phrases that mean the same

_REACH = 2  # clauses
_REJECTED_TERMS = 3
_TERM_CHARS = 6  # stems are cut to this, which joins forms that the stemmer does not know


class Segment:
    """A clause, a label or a heading."""

    def __init__(self, text: str, equivalents: Equivalents) -> None:
        self.text = _in_usual_words(text, equivalents)
        self.tokens = _tokens(_in_usual_words(self.text, cues.attributes()))
        self.sequence = _terms(self.tokens)
        # Rivals such as two editors share their category, so that they are compared.
        known = cues.categories()
        categories = [known[token.key] for token in self.tokens if token.key in known]
        self.terms = frozenset(self.sequence + categories)

    @cached_property
    def cues(self) -> frozenset[str]:
        return cues.cues_in(self.text)

    @cached_property
    def denials(self) -> list[frozenset[str]]:
        """Return the terms of each stretch that the segment denies."""
        denials = (frozenset(_terms(_tokens(denial.text))) for denial in self._denials)
        return [terms for terms in denials if terms]

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset().union(*self.denials)

    @cached_property
    def rejections(self) -> list[frozenset[str]]:
        """Return the first terms of each thing that is over, or is turned down for another."""
        found = []
        for denial in self._denials:
            if denial.is_rejection:
                terms = _terms(_tokens(denial.text))
                telling = [t for t in terms if t in self.terms and t not in light_terms()]
                found.append(frozenset(telling[:_REJECTED_TERMS]))
        return found

    @cached_property
    def replacements(self) -> frozenset[str]:
        """Return the terms next to a denial, which name what holds instead."""
        terms = list(map(term_of, self.content))
        denied = [at for at, term in enumerate(terms) if term in self.denied]
        if not denied:
            return frozenset()
        after = terms[denied[-1] + 1 :][:1] if "change" in self.cues else []
        return frozenset(after or terms[: denied[0]][-1:])

    @cached_property
    def _denials(self) -> list[Denial]:
        return cues.denials_in(self.text)

    @cached_property
    def content(self) -> list[Token]:
        """Return the tokens that are no function words."""
        return [token for token in self.tokens if token.kind != STOP]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(term_of(token) for token in self.tokens if token.kind == NAME)

    @cached_property
    def conditions(self) -> frozenset[str]:
        """Return the terms that say when the segment holds."""
        if "condition" not in self.cues:
            return frozenset()
        return frozenset(_terms(_tokens(" ".join(cues.conditions_in(self.text)))))


class Document:
    """A fact's text. Its label, if it has one, is read as part of its first clause."""

    def __init__(self, text: str, equivalents: Equivalents) -> None:
        self.text = text
        self._equivalents = equivalents
        label = label_of(text)
        self.label = segment(label, equivalents).terms
        self.spans = clause_spans(text) or [Span(0, len(text))]
        opening, *rest = clause_texts(text) or [text]
        written = [text[: self.spans[0].start] + opening, *rest]
        self.clauses = [Segment(clause, equivalents) for clause in written]
        self.sequence = [term for clause in self.clauses for term in clause.sequence]
        first, *others = (clause.terms for clause in self.clauses)
        self.terms = first.union(*others) if others else first

    def bare_clause(self, number: int) -> Segment:
        """Return a clause without the fact's label."""
        return segment(self.spans[number].of(self.text), self._equivalents)

    def terms_around(self, number: int) -> frozenset[str]:
        """Return the terms of a clause and its neighbours: in a long note, about a paragraph."""
        if len(self.clauses) <= _REACH + 1:
            return self.terms
        near = self.clauses[max(number - _REACH, 0) : number + _REACH + 1]
        return frozenset().union(*(clause.terms for clause in near))

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Return the numbers of the clauses that hold each term."""
        places = defaultdict(list)
        for number, clause in enumerate(self.clauses):
            for term in clause.terms:
                places[term].append(number)
        return places

    @cached_property
    def bigrams(self) -> frozenset[tuple[str, str]]:
        return frozenset(zip(self.sequence, self.sequence[1:], strict=False))

    @cached_property
    def values(self) -> frozenset[str]:
        """Return the numbers, dates, paths, identifiers and the like."""
        every = (token for clause in self.clauses for token in clause.tokens)
        return frozenset(token.key for token in every if token.kind not in (WORD, NAME, STOP))

    @cached_property
    def non_ascii(self) -> float:
        """Return the share of such characters. Facts in two scripts can share only a few terms."""
        return 1 - len(self.text.encode("ascii", "ignore")) / max(len(self.text), 1)


document = lru_cache(maxsize=1 << 14)(Document)
segment = lru_cache(maxsize=1 << 12)(Segment)


@lru_cache(maxsize=1)
def light_terms() -> frozenset[str]:
    return frozenset(stem[:_TERM_CHARS] for stem in cues.light_stems())


def term_of(token: Token) -> str:
    return token.key[:_TERM_CHARS] if token.kind in (WORD, NAME) else token.key


def _tokens(text: str) -> list[Token]:
    synonyms = cues.synonyms()
    found: list[Token] = []
    for token in tokens(text):
        if token.key in synonyms:
            found += tokens(synonyms[token.key])
        else:
            found.append(token)
    return found


def _terms(found: Iterable[Token]) -> list[str]:
    terms = []
    for token in found:
        if token.kind != STOP:
            terms.append(term_of(token))
        if token.parts:
            terms += [part[:_TERM_CHARS] for part in token.parts]
    return terms


def _in_usual_words(text: str, equivalents: Equivalents) -> str:
    """Return the text with each of the user's phrases replaced by the first of its group."""
    if not equivalents:
        return text
    pattern, usual = _replacements(equivalents)
    return pattern.sub(lambda found: usual.get(found[0].lower(), found[0]), text)


@lru_cache(maxsize=8)
def _replacements(equivalents: Equivalents) -> tuple[re.Pattern[str], dict[str, str]]:
    usual = {phrase.lower(): group[0] for group in equivalents for phrase in group if phrase}
    phrases = "|".join(map(re.escape, sorted(usual, key=len, reverse=True)))
    # Only Latin letters bound a phrase, since other scripts attach particles or have no spaces.
    return re.compile(rf"(?<![a-z\d])(?:{phrases})(?![a-z\d])", re.IGNORECASE), usual
