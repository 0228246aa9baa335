"""Turn a text into the terms by which it is indexed, and find the words that a typo may mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from lucid.text.words import fold, stem, words

# Words of asking and of small talk. They may rank a hit, but they say too little to make one.
_FILLER = """able actually afternoon agent allow alright already always amazing another anyone
anything around ask assist assistance assistant available awesome awhile back bad based best better
bit bye cheers come continue cool could current currently day detail detailed different don done
doesn didn easy else enable even evening ever every everything excellent feel few find fine first
get give go going good goodbye got great haha happen happy hello help helpful hey hi hmm hope
include info information interested isn keep kind kindly know last later let like little lol look
lot love made make many may maybe mean mind moment morning need never new next nice night nothing
now offer oh ok okay one particular perfect possible pretty provide put question quick quite ready
really regard related remember right said say see show skill someone something soon sorry sound
specific specifically start still stuff sure take talk tell thank thanks thing think time today
tomorrow tonight tool try two understand use used useful user using various wait want way welcome
well wonder work wow yeah yep yes yesterday yet
你好 谢谢 今天 什么 怎么 可以 一下 一个 这个 那个 我们 我的 帮我 です ます して した ください"""
# Everyday words, which two texts on different subjects often share by chance.
_EVERYDAY = """access add answer area back begin big bring build call case change check choose close
content create data end example explain fact file find fix follow form free full generate group hand
hard high hold home hour idea issue item large learn leave level life line list live long low manage
minute month move name number old open option order page part people person pick place plan play
point problem process read real reason recommend request result return run save search second send
service set share short simple small step stop style suggest support system task text top topic
turn type update view week word world write year"""
_COMMON = frozenset((*_FILLER.split(), *_EVERYDAY.split()))
_COMMON_BY_STEM = {stem(word): word for word in sorted(_COMMON, reverse=True)}
_INFLECTION = re.compile(r"(?:[^s]s|ed|ing)\Z")

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HUMPED_WORD = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ACCENT = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Return a folded text without the accents and curly quotes that people do not type."""
    if text.isascii():
        return fold(text)
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", fold(text)))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def split_humps(text: str) -> str:
    return _HUMP.sub(" ", text)


def spellings(text: str) -> list[str]:
    """Return the content words of a text. A word in CamelCase gives its parts too."""
    found = words(text)
    if _HUMPED_WORD.search(text):
        whole = set(found)
        found += [part for part in words(split_humps(text)) if part not in whole]
    return found


@lru_cache(maxsize=1 << 17)
def term(word: str) -> str:
    """Return the stem by which a word is indexed, whatever accents it was typed with.

    A word that only shares its stem with a common one, as "Excel" does with "excellent" and
    "wellness" with "well", names a subject of its own, and so stays apart from it.
    """
    word = plain(word)
    common = _COMMON_BY_STEM.get(stem(word))
    if common is None:
        return stem(word)
    is_inflected = _INFLECTION.search(word) is not None and len(word) <= len(common) + len("ning")
    return common if is_inflected or word in _COMMON else word.removesuffix("s")


FILLER = frozenset(map(term, _FILLER.split()))
EVERYDAY = frozenset(map(term, _EVERYDAY.split()))


def subject_terms(text: str) -> set[str]:
    return set(map(term, words(text))) - FILLER


def is_telling(text: str) -> bool:
    """Return whether a text names any subject at all."""
    return bool(subject_terms(text))


_SHORTEST = 4
_LONG = 8  # from here on a word may hold two slips
_LONGEST = 40


def near_words(word: str, vocabulary: Sequence[str], unfinished: bool = False) -> list[str]:
    """Return the closest words within a slip or two; an `unfinished` word may be just their start.

    A word with a digit is a value, and a value that differs is another value.
    """
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA, LCSseq

    slips = 1 if len(word) < _LONG else 2
    candidates = process.extract(
        word, vocabulary, scorer=LCSseq.similarity, score_cutoff=len(word) - slips, limit=None
    )
    sizes = range(len(word) - slips, len(word) + slips + 1) if unfinished else [_LONGEST + slips]
    distances = {
        known: min(OSA.distance(word, known[:size]) for size in sizes)
        for known, _, _ in candidates
        if word[0] in known[:2] or word[1] in known[:2] or word[2] == known[2]
    }
    closest = min(slips, min(distances.values(), default=0))
    return [known for known, distance in distances.items() if distance == closest]
