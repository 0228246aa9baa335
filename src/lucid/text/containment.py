"""Proofs that one text says, word for word, all that another says.

Nothing here goes by likeness. Tense, numbers and the punctuation inside them all count, so a false
answer only means that a person has to look.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lucid.model import Fact
from lucid.text.clauses import clause_spans, is_about_user, is_anaphoric, label_of, names_no_subject
from lucid.text.tokens import stems
from lucid.text.words import is_english, words

# A clause of this many content words says what it is about, wherever it stands.
_SELF_CONTAINED = 5
_EMPHASIS = re.compile(r"(?<![\w/*])\*\*(?=[^\s*/])([^\n]{1,300}?)(?<=[^\s*/])\*\*(?![a-z0-9/*])")
_BULLET = re.compile(r"^[-*•+]\s+")
# Words that narrow or take back what stands before them.
_QUALIFIER = re.compile(
    r"(?i)\b(?:unless|except|only|if|when|whenever|while|until|but|however|though|although|provided"
    r"|no longer|any ?more|formerly|previously|outdated|obsolete|deprecated|superseded|wrong"
    r"|actually|correction|update[d]?|now)\b|~~|除非|除了|但|仅|只|ただし|кроме|если|außer|salvo|exceto"
)
_NEGATION = re.compile(r"(?i)\b(?:no|not|never|none|nor|without|avoids?|cannot)\b|n['’]t\b")
_RETRACTION = re.compile(r"(?i)\b(?:rule|dropped|retired|revoked|cancell?ed|lifted|ended)\b")
_PREPOSITION = r"(?:in|on|at|for|to|from|with|under|within|during|after|before|since|per|via)\b"
_ADDITION = re.compile(rf"(?:,? and|,) (?!{_PREPOSITION})")
# A clause such as "For the old server." or "Notes about staging." sets the scope of what follows.
_SCOPE = re.compile(
    rf"(?i){_PREPOSITION}|(?:if|when|while)\b|"
    r"(?:\S+ ){1,2}(?:for|about|regarding) \D*$|\S+(?: \S+)?$"
)
# Under such a heading, bullets are steps, and one may well come twice.
_SEQUENCE = re.compile(r"(?i)\b(?:steps?|order|sequence|procedure|checklist|runbook)\b|步骤|流程")
# A heading made of these words sorts facts, and says nothing of what they are about.
_GENERIC = re.compile(
    r"memory|memories|md|long|term|core|key|important|general|misc|miscellaneous|notes?|facts?"
    r"|context|profile|user|human|preferences?|lessons?|learned|decisions|info|information|basics?"
    r"|details|overview|summary|curated|personal|about|your|my|the|and"
)


class Statements(NamedTuple):
    """A text's label and clauses, each in its normal form."""

    label: str
    clauses: tuple[str, ...]


@lru_cache(maxsize=1 << 12)
def normal_form(text: str) -> str:
    """Return the text less what never matters: spacing, bold, a first capital and a final stop."""
    text = " ".join(_EMPHASIS.sub(r"\1", text).replace("`", "").replace("’", "'").split())
    text = _BULLET.sub("", text)
    if text.endswith((".", "。", "!")) and not text.endswith((" .", "..")):
        text = text[:-1]
    # In "MB" or "PATH" the capital is part of a name.
    return text[:1].lower() + text[1:] if not text[1:2].isupper() else text


@lru_cache(maxsize=1 << 15)
def statements(text: str) -> Statements:
    """Split a text into its label and its clauses."""
    label = normal_form(label_of(text)).rstrip(":： ")
    clauses = (normal_form(span.of(text)) for span in clause_spans(text))
    return Statements(label, tuple(filter(None, clauses)))


def subject_of(fact: Fact) -> tuple[str, ...]:
    """Return the headings and lead-ins above a fact that add to what it says."""
    if _is_titled_note(fact):
        return ()
    headings = (normal_form(heading).rstrip(":： ") for heading in fact.context)
    return tuple(heading for heading in headings if not _is_generic(heading))


def _is_titled_note(fact: Fact) -> bool:
    """Return whether the fact is a whole file, whose title is a name for it and no heading."""
    return len(fact.context) == 1 and not (fact.topic or fact.lead_in)


@lru_cache(maxsize=1 << 12)
def _is_generic(heading: str) -> bool:
    return all(map(_GENERIC.fullmatch, re.findall(r"\w+", heading.casefold())))


def same_subject(one: Fact, other: Fact) -> bool:
    """Return whether two facts stand under the same headings, lead-in and topic."""
    if one.context or other.context:
        return subject_of(one) == subject_of(other)
    return len({one.topic.casefold(), other.topic.casefold()} - {""}) < 2


def says_all_of(host: Fact, fact: Fact) -> bool:
    """Return whether `host`, read in its context, says all that `fact` says in its own."""
    if not same_subject(host, fact) or any(map(_SEQUENCE.search, fact.context)):
        return False
    if not contains(host.words, fact.words):
        return False
    is_bare = fact.text == fact.words and not (fact.comments or fact.form)
    return is_bare or _words_around(fact) <= _words_around(host)


def _words_around(fact: Fact) -> set[str]:
    """Return the words of a fact and of its comments, or of a note's title and description."""
    is_note = _is_titled_note(fact) or (fact.form and not fact.context and "---" in fact.form)
    around = " ".join((fact.text, *fact.comments, fact.form if is_note else ""))
    return {stem for stem in stems(around) if stem.isalpha() and not _is_generic(stem)}


def is_same(one: str, other: str) -> bool:
    """Return whether two texts are the same but for spacing and emphasis."""
    return normal_form(one) == normal_form(other)


def contains(host: str, text: str) -> bool:
    """Return whether `host` says all of `text`, in the same words and of the same subject."""
    if "```" in text or re.search(r"\n[ \t]", text):  # in code, indentation has a meaning
        return host == text or (text in host and _holds_run(statements(host), statements(text)))
    outer, inner = statements(host), statements(text)
    return is_same(host, text) or _holds_run(outer, inner) or _holds_field(outer, inner)


def holds_clauses(host: str, text: str, clauses: Sequence[str]) -> bool:
    """Return whether `host` says these clauses of `text`, which are given in normal form.

    A clause is about whatever its fact is about, so the two facts must open alike, unless the
    clause names the user as its subject.
    """
    outer, inner = statements(host), statements(text)
    if not (outer.clauses and inner.clauses) or outer.label != inner.label:
        return False
    if outer.clauses[0] != inner.clauses[0] and not all(map(is_about_user, clauses)):
        return False
    return all(_holds_run(outer, Statements(inner.label, (clause,))) for clause in clauses)


def _holds_field(outer: Statements, inner: Statements) -> bool:
    """Return whether `inner` is one field, such as "Editor: Helix", of a list of fields."""
    if not (outer.label and inner.label and len(inner.clauses) == 1):
        return False
    fields = [statements(clause) for clause in outer.clauses[1:]]
    return inner in fields and all(field.label for field in fields)


def _holds_run(outer: Statements, inner: Statements) -> bool:
    if not inner.clauses or inner.label not in (outer.label, ""):
        return False
    *whole, last = inner.clauses
    for start in range(len(outer.clauses) - len(whole)):
        end = start + len(whole)
        if not outer.clauses[end].startswith(last) or list(outer.clauses[start:end]) != whole:
            continue
        following = outer.clauses[end + 1 : end + 2]
        if (
            _only_adds(outer.clauses[end], last)
            and not any(map(_takes_back, following))
            and _has_same_subject(outer, inner, start)
        ):
            return True
    return False


def _only_adds(clause: str, opening: str) -> bool:
    """Return whether the rest of a clause leaves its opening words as true as they are alone."""
    rest = clause.removeprefix(opening)
    if not rest:
        return True
    if not _ADDITION.match(rest) or _QUALIFIER.search(rest) or not is_english(clause):
        return False
    # "Never mix A" is more than "never mix A and B" says, and "5" is not in "between 5 and 9".
    return not (_NEGATION.search(clause) or re.match(r"\D{1,6}\d", rest))


def _takes_back(clause: str) -> bool:
    """Return whether a clause may narrow or withdraw the one before it."""
    if _QUALIFIER.search(clause[:24]) or re.match(rf"(?i)not\b|{_PREPOSITION}", clause):
        return True
    cues = (_QUALIFIER, _NEGATION, _RETRACTION)
    return is_anaphoric(clause) and any(cue.search(clause) for cue in cues)


def _has_same_subject(outer: Statements, inner: Statements, start: int) -> bool:
    """Return whether clauses that start at `start` of `outer` speak of what `inner` speaks of."""
    first, earlier = inner.clauses[0], outer.clauses[:start]
    if inner.label == outer.label and not earlier:
        return True
    if is_anaphoric(first) or any(clause.endswith((":", "：")) for clause in earlier):
        return False
    if any(_QUALIFIER.match(clause) for clause in earlier[-1:]):
        return False
    if inner.label != outer.label:
        return False
    if inner.label or is_about_user(first):
        return True
    if any(_SCOPE.match(clause) and not names_no_subject(clause) for clause in earlier):
        return False
    # "The port is 81" is about whatever was named before it.
    refers_back = re.match(r"(?i)the\b", first) or not is_english(first)
    return not refers_back or len(words(first)) >= _SELF_CONTAINED
