"""Cuts a phrase into terms: words by their stem, and values by their one spelling."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from lucid.text import lexicon
from lucid.text.values import (
    FREQUENCIES,
    HAN_DIGITS,
    Value,
    han_number,
    spelled_values,
    units,
    with_suffix,
    written_value,
)
from lucid.text.words import ENGLISH_WORDS, STOP_WORDS, UNSPACED, bigrams, stem

Groups = tuple[tuple[str, ...], ...]

# Any other kind is that of a value, such as "time" or "path".
SILENT = frozenset({"stop", "link", "pause", "denial", "off"})
LIGHT = frozenset({"filler", "marker"})
WORDLIKE = frozenset({"word", "name", "code"})
_UNSAID = SILENT | LIGHT
_NO_VALUE = _UNSAID | WORDLIKE


class Term(NamedTuple):
    key: str  # equal for terms that mean the same
    kind: str
    surface: str  # as it was written
    root: str  # equal for terms that are merely akin
    weight: float  # how much it says about the subject

    @property
    def is_value(self) -> bool:
        return self.kind not in _NO_VALUE


_APART = r"\s,;()\[\]{}\"“”„«»`*!?=|<>、。…→「」『』【】《》—–"
_SIGNS = r"!=|[,()=<>→—]|(?<!\S)\*(?!\S)"
_SHOUTED = re.compile(r"\b[A-Z]{2,}(?: [A-Z]+\b)+")
_USER = (
    "user users user's 用户 ユーザー 사용자 nutzer benutzer usuario utilisateur usuário"
    " пользователь"
)
_CONTINENTS = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/")
_PARTICLES = "了 在 和 与 都 也 就 把 被 请 会 は が を に で の と も です ます する します"
_KOREAN_ENDING = (
    r"(?<=..)(?:에서는|에서|으로|에는|입니다|합니다|한다|이다|[은는이가을를에의로도와과함])$"
)


def terms(phrase: str, equivalents: Groups = (), opens: bool = True) -> list[Term]:
    """Every term of the phrase, silent ones too. The capital that `opens` a clause is no name."""
    found = _plain_terms(phrase, opens)
    table = _phrase_table(equivalents)
    joined: list[Term] = []
    at = 0
    while at < len(found):
        term, size = found[at], 1
        for spelling, meaning in table.get(term.key, ()):
            run = found[at : at + len(spelling)]
            if [part.key for part in run] == spelling:
                surface = " ".join(part.surface for part in run)
                term, size = meaning._replace(surface=surface), len(spelling)
                break
        at += size
        if term.surface == "over" and any(said.key == "prefer" for said in joined):
            term = Term("not", "denial", "over", "not", 0)
        if joined and (quantity := _quantity(joined[-1], term)):
            joined[-1] = quantity
            if len(joined) > 1 and (half := _half_of(*joined[-2:])):
                joined[-2:] = [half]
        else:
            joined.append(term)
    return joined


def content(found: Iterable[Term]) -> list[Term]:
    """The terms that say what a text is about."""
    return [term for term in found if term.kind not in _UNSAID]


def keys(found: Iterable[Term]) -> frozenset[str]:
    return frozenset([term.key for term in found])


def markers(found: Iterable[Term]) -> frozenset[str]:
    return keys(term for term in found if term.kind == "marker")


@cache
def keys_of(words: str) -> frozenset[str]:
    """The keys of a table's words."""
    return frozenset(term.key for word in words.split() for term in terms(word))


@cache
def groups_of(table: str) -> dict[str, frozenset[str]]:
    """For each key in a table of groups, the other keys of its groups."""
    others: dict[str, frozenset[str]] = {}
    for group in _rows(table):
        members = frozenset("".join(term.key for term in terms(phrase)) for phrase in group)
        others |= {key: others.get(key, frozenset()) | members - {key} for key in members}
    return others


def _rows(table: str) -> Groups:
    return tuple(tuple(line.split(", ")) for line in table.strip().split("\n"))


def _plain_terms(phrase: str, opens: bool) -> list[Term]:
    plain = phrase.isascii()
    if not plain:
        phrase = unicodedata.normalize("NFKC", phrase).replace("’", "'").replace("−", "-")
    phrase = _SHOUTED.sub(_hushed, phrase)
    found: list[Term] = []
    for chunk in _chunk_pattern(plain).findall(phrase):
        found += _read_chunk(chunk, opens and not found)
    return found


def _hushed(run: re.Match[str]) -> str:
    """In a run of capitals, such as DO NOT GO TO IT, a small word is no acronym."""
    return " ".join(w.lower() if w.lower() in ENGLISH_WORDS else w for w in run[0].split())


@cache
def _chunk_pattern(plain: bool) -> re.Pattern[str]:
    runs, also = ("", "") if plain else (f"[{UNSPACED}]+|", UNSPACED)
    return re.compile(rf"{runs}(?:[^{_APART}{also}]+|(?<=\d),(?=\d))+|{_SIGNS}")


@lru_cache(maxsize=1 << 16)
def _read_chunk(chunk: str, opens: bool) -> tuple[Term, ...]:
    if not chunk.isascii() and re.match(f"[{UNSPACED}]", chunk):
        return tuple(_unspaced(chunk))
    if chunk in ",()—":
        return (Term(chunk, "pause", chunk, chunk, 0),)
    colon = (Term("is", "link", ":", "is", 0),) if chunk.endswith(":") else ()
    chunk = chunk.rstrip(".:'_").lstrip("'_:")
    if not chunk.strip("#-•·/~+"):
        return colon
    return (*((_word(chunk, opens),) if chunk.isalpha() else _compound(chunk, opens)), *colon)


def _compound(chunk: str, opens: bool) -> tuple[Term, ...]:
    """The terms of a chunk that is more than letters."""
    if len(chunk) > 300:
        return (Term(chunk, "code", chunk, chunk, 1),)
    lower = chunk.lower()
    if lower.endswith("n't"):
        return (_word("not", False)._replace(surface=chunk),)
    bare = re.sub(r"^https?://(?:www\.)?", "", chunk)
    if re.fullmatch(r"[A-Z][a-z]+/[A-Z][A-Za-z_]+", chunk) and chunk.startswith(_CONTINENTS):
        return (_value(Value("timezone", lower), chunk),)
    if value := written_value(bare):
        return (_value(value, chunk),)
    if address := re.fullmatch(r"([\w.-]*[a-z.][\w.-]*):(\d{2,5})(/.*)?", bare):
        parts = [address[1], "port", address[2], address[3] or ""]
    elif price := re.fullmatch(r"~?([$€£¥₽₹₩])(\d[\d,.]*)(k?)(/.*)?", lower):
        parts = [price[2], price[3], price[1], (price[4] or "")[1:]]
    elif amount := re.fullmatch(r"([+~-]?\d[\d,.:]*)-?([^\W\d_]+|%|°[cf]?|[€₽$])", lower):
        number = written_value(amount[1])
        if not (number and with_suffix(number, amount[2])) and "-" not in lower:
            return (Term(lower, "code", chunk, lower, 1.2),)
        parts = [amount[1], chunk[-len(amount[2]) :] if chunk.isascii() else amount[2]]
    elif "'" in chunk:
        parts = [part for part in chunk.split("'") if len(part) > 2 or part.isupper()]
    elif re.fullmatch(r"[^\W\d_]{2,}(?:-[^\W\d_]{2,})+|[\d:.]+(?:[ap]m)?-[\d:.]+\D{0,3}", lower):
        parts = chunk.split("-")
    elif "/" in chunk.strip("/") and "://" not in chunk:
        parts = chunk.split("/")
    elif re.search(r"[\d_.+#@:-]", chunk):
        key = chunk if chunk.startswith("-") else lower  # -v is not -V
        return (Term(key, "code", chunk, key, 1.2),)
    else:
        return (_word(chunk, opens),)
    parts = [part for part in parts if part]
    found = [t for n, part in enumerate(parts) for t in _read_chunk(part, opens and not n)]
    if len(found) == 2 and (quantity := _quantity(*found)):
        return (quantity._replace(surface=chunk),)
    return tuple(found)


def _word(surface: str, opens: bool) -> Term:
    lower = surface.casefold()
    if lower in STOP_WORDS and _is_name_after_all(surface, opens):
        return Term(surface, "name", surface, surface, 1)
    if value := spelled_values().get(lower):
        return _value(value, surface)
    key = stem(lower)
    kinds = _word_kinds()
    kind = kinds.get(lower) or ("filler" if kinds.get(key) == "filler" else "")
    if kind in SILENT:
        return Term({"link": "is", "denial": "not"}.get(kind, lower), kind, surface, lower, 0)
    if kind in LIGHT:
        return Term(key, kind, surface, key, 0.15)
    named = surface[1:] != lower[1:] if opens else not surface.islower()
    common = key in _common()
    root = _kindred().get(key) or key[: 6 if key.isascii() else 5]
    if named and lower != surface:
        return Term(key, "name", surface, root, 0.6 if common else 1.1)
    return Term(key, "word", surface, root, 0.45 if common else 1)


def _is_name_after_all(surface: str, opens: bool) -> bool:
    """Whether what is spelt like a small word is an acronym or a name: US, NAS, plan A, Will."""
    if len(surface) > 1 and surface.isupper():
        return _word_kinds()[surface.casefold()] == "stop"  # NOT and ONLY are emphasis
    return surface.istitle() and not opens and surface not in ("I", "The", "No", "Not")


def _value(value: Value, surface: str) -> Term:
    small = value.kind == "number" and len(value.key) == 1
    small = small or surface.lower().startswith(("a ", "an ", "half"))  # mostly a turn of phrase
    weight = 0.4 if small or value.kind in ("date", "month") else 1.2
    return Term(value.key, value.kind, surface, value.key, weight)


def _unspaced(run: str) -> Iterator[Term]:
    if "가" <= run[0] <= "힣":
        run = re.sub(_KOREAN_ENDING, "", run)
    # 的 may be put in or left out, and would otherwise change the pairs around it.
    for at, piece in enumerate(_unspaced_words().split(run.replace("的", ""))):
        if at % 2 and (piece in _word_kinds() or piece in spelled_values()):
            yield _word(piece, False)
        elif at % 2 and piece[0] in HAN_DIGITS + "两十":
            yield _value(Value("number", str(han_number(piece))), piece)
        elif piece:
            # Pairs of characters overlap, and most hiragana is grammar.
            weight = 0.15 if at % 2 or len(piece) == 1 or "ぁ" <= piece[0] <= "ゖ" else 0.55
            yield from (Term(pair, "word", pair, pair, weight) for pair in bigrams(piece))


@cache
def _unspaced_words() -> re.Pattern[str]:
    """Finds the words that the tables know inside a run of text with no spaces."""

    def either(words: list[str]) -> str:
        known = (word for word in words if re.match(f"[{UNSPACED}]", word))
        return "|".join(sorted(known, key=len, reverse=True))

    unit = either([*units(), "点", "時", "시", "万"])
    numeral = f"[{HAN_DIGITS}两十][{HAN_DIGITS}十百千]{{0,6}}"
    known = [word for word in (*_word_kinds(), *spelled_values()) if word not in "안못말"]
    return re.compile(
        f"(^[안못]$|{either(known)}|{numeral}(?={unit}|[个次条行人份张])"
        f"|(?:^|(?<=[{HAN_DIGITS}两十百千]))(?:{unit}))"
    )


def _quantity(first: Term, second: Term) -> Term | None:
    """One term for "5 km", "9 pm", "a month" or "twenty five"."""
    if first.kind in ("number", "time"):
        value = Value(first.kind, first.key)
    elif first.key in ("a", "an") and len(second.surface) > 3 and second.key != "second":
        value = Value("number", "1")
    else:
        return None
    unit = second.surface  # Mb are bits and MB are bytes
    joined = with_suffix(value, unit if unit in units() else unit.lower())
    spelled = second.kind == "number" and second.surface.isalpha() and len(second.key) == 1
    if spelled and first.surface.endswith("ty") and first.key.isdigit():
        joined = Value("number", str(int(first.key) + int(second.key)))
    return joined and _value(joined, f"{first.surface} {second.surface}")


def _half_of(first: Term, second: Term) -> Term | None:
    if first.surface.lower() != "half" or second.kind != "duration":
        return None
    seconds = float(second.key.split()[0]) / 2
    key = f"{seconds:.15g} duration"
    return Term(key, "duration", f"{first.surface} {second.surface}", key, 1.2)


@cache
def _word_kinds() -> dict[str, str]:
    kinds = dict.fromkeys((*STOP_WORDS, *_USER.split(), *_PARTICLES.split()), "stop")
    kinds |= {form: "filler" for word in lexicon.FILLERS.split() for form in (word, stem(word))}
    for kind, words in (
        ("marker", lexicon.MARKERS),
        ("link", lexicon.LINKS),
        ("denial", lexicon.DENIALS),
        ("off", lexicon.SWITCHED_OFF),
    ):
        kinds |= dict.fromkeys(words.split(), kind)
    return kinds


@cache
def _common() -> frozenset[str]:
    return frozenset(map(stem, lexicon.COMMON.split()))


@cache
def _kindred() -> dict[str, str]:
    return {stem(word): stem(group[0])[:6] for group in _rows(lexicon.KINDRED) for word in group}


@lru_cache(maxsize=8)
def _phrase_table(equivalents: Groups) -> dict[str, list[tuple[list[str], Term]]]:
    """By first key, longest first: the keys of a phrase, and the term that stands for its group."""
    meanings: dict[tuple[str, ...], Term] = {}
    for group in (*_rows(lexicon.EQUIVALENTS), *equivalents):
        spellings = [found for phrase in group if (found := _plain_terms(phrase, False))]
        if not spellings:
            continue
        spelt = [tuple(term.key for term in found) for found in spellings]
        meaning = spellings[0][0]
        if len(spelt[0]) > 1 or meaning.kind in ("name", "code"):
            name = "".join(spelt[0])
            meaning = Term(name, "word", "", name, 1.1)
        if group[0] in FREQUENCIES:
            meaning = meaning._replace(kind="frequency", weight=0.6)
        # A user's group that names a known phrase joins that phrase's group.
        meaning = next((meanings[key] for key in spelt if key in meanings), meaning)
        meanings |= dict.fromkeys(spelt, meaning)
    table: dict[str, list[tuple[list[str], Term]]] = {}
    for key in sorted(meanings, key=len, reverse=True):
        table.setdefault(key[0], []).append((list(key), meanings[key]))
    return table
