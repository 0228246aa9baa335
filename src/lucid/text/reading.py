"""A fact as the judge sees it: a label and clauses, each made of phrases of terms."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from lucid.text.clauses import Span, clause_spans, label_of, phrase_spans
from lucid.text.terms import SILENT, Groups, Term, content, keys, terms
from lucid.text.words import is_english


class Part:
    """A stretch of a fact: a phrase, a clause, the label or all of it."""

    def __init__(self, span: Span, tokens: list[Term], parts: Sequence["Part"] = ()) -> None:
        self.span = span
        self.tokens = tokens  # every term, in order
        self._parts = parts
        self.content = content(tokens)
        self.keys = keys(self.content)
        self.roots = {term.root: term.weight for term in self.content}

    @property
    def phrases(self) -> Sequence["Part"]:
        return self._parts or (self,)

    @cached_property
    def said(self) -> frozenset[str]:
        """The keys of its content and of its light words."""
        return frozenset([term.key for term in self.tokens if term.kind not in SILENT])

    @cached_property
    def values(self) -> list[Term]:
        return [term for term in self.content if term.is_value]

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """Roots that stand next to each other."""
        roots = [term.root for term in self.content]
        return frozenset(pairwise(roots))

    @cached_property
    def negative(self) -> bool:
        return any(term.kind in ("denial", "off") for term in self.tokens)

    @cached_property
    def denials(self) -> list[list[Term]]:
        """The content that each "not", "never" or "disabled" denies."""
        if not self.negative:
            return []
        if self._parts:
            return [denial for part in self._parts for denial in part.denials]
        found = []
        for stretch in _between_pauses(self.tokens):
            kinds = [term.kind for term in stretch]
            if "off" in kinds and _off_is_a_preposition(stretch, kinds.index("off")):
                kinds[kinds.index("off")] = "stop"
            if "off" in kinds and "denial" in kinds:  # "never switch it off"
                continue
            if "off" in kinds or "denial" in kinds:
                at = 0 if "off" in kinds else kinds.index("denial")
                # With nothing after it, as in "tabs are not allowed", it denies its subject.
                found.append(content(stretch[at:]) or content(stretch))
        return [denial for denial in found if denial]

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset(term.root for denial in self.denials for term in denial)


class Reading:
    def __init__(self, text: str, equivalents: Groups) -> None:
        self.text, self._equivalents = text, equivalents
        heading = label_of(text)
        self.label = Part(Span(0, len(heading)), terms(heading, equivalents) if heading else [])
        self.clauses = [_clause(text, span, equivalents) for span in clause_spans(text)]
        self.phrases = [phrase for clause in self.clauses for phrase in clause.phrases]
        parts = [self.label, *self.phrases] if heading else self.phrases
        self.whole = _joined(Span(0, len(text)), parts)

    def only(self, part: Part) -> "Reading":
        """One of its clauses or phrases, read as a fact of its own."""
        return read(part.span.of(self.text), self._equivalents)

    @cached_property
    def english(self) -> bool:
        return is_english(self.text)

    @cached_property
    def subject(self) -> list[Term]:
        """What the fact is about: its label, or else the words that open it."""
        if self.label.content or not self.phrases:
            return self.label.content
        opening: list[Term] = []
        for term in self.phrases[0].tokens[:12]:
            if term in self.phrases[0].content:
                opening.append(term)
            elif opening:
                break
        return opening[:3]

    @cached_property
    def opening(self) -> frozenset[str]:
        """The keys of its label and first phrase, where a scope would be named."""
        return self.label.keys.union(*(phrase.keys for phrase in self.phrases[:1]))

    @cached_property
    def surfaces(self) -> frozenset[str]:
        return frozenset(term.surface.casefold() for term in self.whole.content)


@lru_cache(maxsize=1 << 15)
def read(text: str, equivalents: Groups = ()) -> Reading:
    return Reading(text, equivalents)


def as_groups(equivalents: Iterable[Iterable[str]]) -> Groups:
    return tuple(map(tuple, equivalents))


def _clause(text: str, span: Span, equivalents: Groups) -> Part:
    phrases = [
        Part(phrase, terms(phrase.of(text), equivalents, opens=not at))
        for at, phrase in enumerate(phrase_spans(text, span) or [span])
    ]
    return _joined(span, phrases)


_PAUSE = Term(",", "pause", ",", ",", 0)


def _joined(span: Span, parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    tokens = [term for part in parts for term in (_PAUSE, *part.tokens)][1:]
    return Part(span, tokens, parts)


_SWITCHING = ("turn", "switch", "shut", "stay", "keep", "is")


def _off_is_a_preposition(stretch: list[Term], at: int) -> bool:
    """As in "read it off the label", and not in "turn off the light" or "it is off at night"."""
    switched = any(term.key in _SWITCHING for term in stretch[:at])
    governs = any(term.kind == "name" or term.key == "the" for term in stretch[at + 1 : at + 2])
    return stretch[at].key == "off" and governs and not switched


def _between_pauses(tokens: list[Term]) -> list[list[Term]]:
    stretches: list[list[Term]] = [[]]
    for term in tokens:
        if term.kind == "pause" or term.key in ("so", "because", "since"):
            stretches.append([])
        else:
            stretches[-1].append(term)
    return stretches
