"""Split a text in any script into words, and fold and stem them so that they can be compared."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

_ENGLISH = """a about after again all also am an and any are as at be because been before being both
but by can could d did do does doing during each for from had has have having he her here hers him
his how i if in into is it its itself just ll m me might more most much must my no nor not of off on
once only onto or other our ours out over own per please re s same shall she should so some such t
than that the their theirs them then there these they this those through to too under until up upon
us ve very via was we were what when whenever where whether which while who whom whose why will with
within would you your yours"""
# Function words of other languages, less those that are content words in English.
_OTHER = """der das dem den des ein eine einem einen einer und oder ist sind wird werden zu zum zur
im auf für von vom bei aus nach sich als auch wie soll sollen el la los las un una unos del al y en
es que por para con se su sus lo le les une du et est sont dans pour avec sur ce cette qui l de da
um uma em na ao é são il gli di della che è het een en zijn voor и в во на с со по к у о
из за для что это как от а об до при à si ou où ses leur mais o pelo pela como pero más il faut
avant après au aux noch dass sie"""
ENGLISH_WORDS, _OTHER_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER.split())
STOP_WORDS = ENGLISH_WORDS | _OTHER_WORDS

HAN_AND_HANGUL = "\u3400-\u9fff\uac00-\ud7af"
# Scripts that are written without spaces between words: Thai, kana, Han, and Hangul, whose
# particles are glued to the word.
UNSPACED = f"\u0e00-\u0e7f\u3040-\u30ff{HAN_AND_HANGUL}"
# `\w` leaves out the vowel signs of Indic scripts, and so would cut their words apart.
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"

# A stemmer is chosen by script, since a short text does not show its language.
_STEMMERS = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
}
_ACRONYM = re.compile(r"\b[A-Z]{2,4}\b")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ANY_WORD = rf"([{UNSPACED}]+)|({LETTER}+)"
_HAN_OR_HANGUL_BYTE = re.compile(rb"[\xe3-\xed]")  # in UTF-8, each of them starts with one


def compiled_for(text: str, pattern: str) -> re.Pattern[str]:
    """Return the pattern compiled for use on `text`, or on a part of it.

    Python compiles a range one character at a time, so each `HAN_AND_HANGUL` in a class takes
    milliseconds. It is left out for a text that has none of those characters.
    """
    return _compiled(pattern, not text.isascii() and _may_have_han_or_hangul(text))


@lru_cache(maxsize=4)  # a long text is asked about for each place in it
def _may_have_han_or_hangul(text: str) -> bool:
    return _HAN_OR_HANGUL_BYTE.search(text.encode(errors="replace")) is not None


@cache
def _compiled(pattern: str, is_whole: bool) -> re.Pattern[str]:
    return re.compile(pattern if is_whole else pattern.replace(HAN_AND_HANGUL, ""))


def fold(text: str) -> str:
    """Return the form in which texts are compared: no width, ligature or case differences."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """Return the folded content words, in order. Unspaced scripts give character pairs."""
    folded = fold(text)
    acronyms = _ACRONYM.findall(text)  # MIT and IT are no small words
    dropped = STOP_WORDS.difference(map(str.lower, acronyms)) if acronyms else STOP_WORDS
    if folded.isascii():
        return [word for word in _ASCII_WORD.findall(folded) if word not in dropped]
    found: list[str] = []
    for run, word in compiled_for(folded, _ANY_WORD).findall(folded):
        if run:
            found += bigrams(run)
        elif word not in dropped:
            found.append(word)
    return found


def is_english(text: str) -> bool:
    """Return whether the text is English, as far as letters and function words show."""
    if not text.isascii() and sum(c > "\x7f" and c.isalpha() for c in text) > len(text) / 50:
        return False
    found = text.lower().split()
    return sum(w in _OTHER_WORDS for w in found) <= sum(w in ENGLISH_WORDS for w in found)


def is_unspaced(character: str) -> bool:
    """Return whether the character is of one of the `UNSPACED` scripts."""
    ranges = zip(UNSPACED[::3], UNSPACED[2::3], strict=True)
    return any(first <= character <= last for first, last in ranges)


def bigrams(run: str) -> list[str]:
    """Return the overlapping pairs of characters, or a lone character as it is."""
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Return the Snowball stem of a folded word, which its inflections and relatives share."""
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    return str(_stemmer(_STEMMERS[script]).stemWord(word)) if script in _STEMMERS else word


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)  # `stem` has the cache
