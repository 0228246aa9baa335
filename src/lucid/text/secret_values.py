"""What a value looks like: random, made up by a person, a placeholder, or a pointer."""

import re
from typing import Literal, NamedTuple

from lucid.text.credential_words import any_of, word_list
from lucid.text.words import HAN_AND_HANGUL, STOP_WORDS

# "mixed" has letters with digits or symbols, so it is no word. The others need a clearer label.
Shape = Literal["mixed", "digits", "word", "phrase"]
Span = tuple[int, int]

LONGEST_LINE = 400
_BARE = rf"[^\s\"'`“”‘’«»<>|\\\u3000-\u30ff{HAN_AND_HANGUL}\uff00-\uffef]{{1,128}}"
_QUOTED = r"(?:\*\*|\\?[\"'`“‘„«「])(?P<quoted>[^\n\"'`“”’»」\\]{1,128}?)(?:\*\*|\\?[\"'`“”’»」])"
VALUE = rf"(?:{_QUOTED}|(?P<bare>{_BARE}))"
# Without any label, a value must look as chosen passwords do, and not as models or paths do.
_CHOSEN = r"[A-Za-z]{4,}[_-]?\d{2,}[A-Za-z]*|\d{2,}[A-Za-z]{4,}|(?=.*\d).*[!#$%&*@^].*"
_PLACEHOLDER = (
    r"(?i)xxx|example|your|dummy|placeholder|change[_-]?(?:me|it|this)|replace|redacted|withheld"
    r"|sample|fake|\.\.\.|…|\*\*\*|•|abcdef|0000000"
)
# "SecurePass123!", "myP@ssw0rd" and "s3cret" are how manuals write "a password".
_STOCK_PASSWORD = (
    r"(?i)(?:(?:my|test|some|new|old|the|a|very|super|top|s[e3]cur[e3]|str[o0]ng|valid|wrong|user"
    r"|db|dev|demo|temp|hashed|p[a@4][s$5]{2}(?:w[o0]?r?d|phrase)?|s[e3]cr[e3]t|pwd?)[_ -]?){1,5}"
    r"[!@#]?(?:1|12|123|1234|12345|456|789)?[!@#]?|abc123|hunter2|0?1234\d*"
)
# Symbols amid letters and digits, which start no variable, call or tag.
_SYMBOL_SOUP = r"(?=.*\d)(?=.*[A-Za-z])(?:[@*][A-Z]\w+|[A-Za-z\d]+[!#$%^]{1,3}[^\s/]*)"
_CODE = (
    r"^\$(?:[A-Z_][A-Z\d_]*+|[A-Za-z_]++|\d)(?![a-z\d])|^\$\w+[:$]|^%\w+%$|^%\w$|^[/~.@&*:+\\-]"
    r"|^#[\dA-Fa-f]{6}$|@[~^]?\d+\.|^wght@|^![a-z]+$|[(\[{}<>`|\\]|=[^=]|://|::|/.*[/.]|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"
    r"|^[\w@-]+(?:\??\.[A-Za-z_][\w-]*!?)+$|^(?i:env|op|vault|file|secrets?|keychain|ssm|arn):"
)
# What is no password even after a plain label: a variable, a blank, a path, a file or a call.
_POINTER = (
    r"^[\[{(]|^\$[{(A-Z_]+[A-Z\d_]*(?![a-z\d])|^%[A-Z\d_]+%|^~?\.{0,2}/.*[/.]|/.*/|:|\.\.\.|…|•"
    r"|\*\*\*|^[xX\W\d]+[xX]{3}|\.(?:env|txt|md|json|ya?ml|toml|conf|ini|kdbx|gpg|age|py|js|sh)$"
    r"|^[\w.]+[(\[][^)\]]*[)\]]?(?:\.\w+[(\[].*)?$"
)
_TECHNICAL = (
    r"(?i)^(?:1password|argon2|pbkdf2|sha-?\d|md5|base\d\d|aes-?\d|oauth|utf-?8|wpa\d|fido2|2fa"
    r"|[a-z]*v\d+(?:\.|$)|u?int\d|cve-|rfc-?\d)|^\d+[+-]\d*-?[a-z-]*$|^[\d.,/:+-]+$"
    r"|^\d+(?:ms|px|[kmg]b|min|chars?|bits?|days?|hours?|digits?|st|nd|rd|th|[a-z])$"
)


class Candidate(NamedTuple):
    """A piece of text that has the shape of a password."""

    span: Span
    text: str
    shape: Shape
    quoted: bool


def looks_chosen(value: str) -> bool:
    """Tell whether the value looks like a password even without a clear label."""
    if re.search(r"\.[a-z]{2,4}$", value):  # a file or a host
        return False
    return len(value) >= 6 and bool(re.fullmatch(_CHOSEN, value) or is_random(value, 8))


def value_of(match: re.Match[str], owned: bool = False) -> Candidate | None:
    """Return the value that a pattern with `VALUE` matched, less the punctuation after it."""
    quoted = match["quoted"] is not None
    group = "quoted" if quoted else "bare"
    written = match[group]
    if not quoted:
        written = re.split(r"[;&,](?=\w+[=:])", written)[0].rstrip(".,;:)]}*?")
        if written[:-1].isalpha():
            written = written.removesuffix("!")
    shape = password_shape(written, owned)
    start = match.start(group)
    return Candidate((start, start + len(written)), written, shape, quoted) if shape else None


def is_unmistakable(value: str) -> bool:
    """Tell a word with a number, as people choose, from a host, a ticket, a type or a product."""
    if re.fullmatch(r"[^\W\d_]{3,}[_-]?(?!0\d\b)\d{2,}[!#$%&*@^]*", value):
        is_name = value.isupper() or re.fullmatch(r"[a-z]+[_-]\d+|[a-z]{3}\d+", value)
        return not is_name and password_shape(value) == "mixed"
    has_symbol = re.search(r"[!#$%&*^]|@[^.]*$", value) and re.search(r"[a-z]", value)
    return bool(has_symbol) and looks_chosen(value) and password_shape(value) == "mixed"


def password_shape(value: str, owned: bool = False) -> Shape | None:
    """Return the kind of password that the value could be, or None if it is something else.

    `owned` says that the text names whose password it is, so that a weak one is no mere example.
    """
    if len(value) < 4 or re.search(_PLACEHOLDER, value):
        return None
    if re.fullmatch(_STOCK_PASSWORD, value):
        return "mixed" if owned and re.search(r"\d", value) else None
    if re.fullmatch(_SYMBOL_SOUP, value):
        return "mixed"
    if value.isdecimal():
        return "digits" if len(set(value)) > 1 else None
    if re.search(_CODE, value) or re.search(_TECHNICAL, value):
        return None
    if not re.search(r"[^\W\d_]", value) or _has_other_script(value):
        return None
    parts = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])", value)
    if len(parts) > 1 and _says_password(parts):
        return None
    if " " in value:
        return "phrase" if _is_passphrase(value.lower().split()) else None
    if re.search(r"\d|[!#$%&*@^+].", value):
        is_name = re.fullmatch(r"#?[\w/-]+", value) and all(map(is_ordinary, parts))
        return None if is_name and not re.search(r"\d\d", value) else "mixed"
    if is_random(value, 8):
        return "mixed"
    if len(parts) >= 3 and _is_passphrase([part.lower() for part in parts]):
        return "word"
    return None if "/" in value or any(map(is_ordinary, parts)) else "word"


def is_literal(value: str) -> bool:
    """Tell whether a value that looks like code, a path or an example is meant as it stands.

    A pointer or a placeholder is enclosed, is a path, or is made of words that say what it stands
    for. Whatever else follows a plain label is the password.
    """
    if len(value) < 4 or re.search(_POINTER, value) or _has_other_script(value):
        return False
    if not re.search(r"[^\W\d_]", value):
        return len(re.findall(r"\d", value)) >= 6 and len(set(value)) > 2
    if re.search(_TECHNICAL, value):
        return False
    if re.search(r"\d\d|\d.*[A-Za-z]|[a-z]\d!?$", value):
        return not re.fullmatch(r"[A-Z_]*(?:PASS|PW|SECRET|KEY)[A-Z\d]*_\w+", value)
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)
    is_dotted = re.fullmatch(r"[A-Za-z]{2,}(?:\.[A-Za-z]{3,})+", value)
    says_what = any(is_ordinary(part) for part in parts if part.lower() not in STOP_WORDS)
    return bool(is_dotted) and not is_placeholder(value) and not says_what


def _has_other_script(value: str) -> bool:
    """Tell whether it has Thai, a pictogram or an East Asian script, as no typed password does."""
    return any("\u0e00" <= each <= "\u0e7f" or "\u2190" <= each <= "\ud7af" for each in value)


def is_description(value: str, owned: bool = False, english: bool = False) -> bool:
    """Tell whether a word ends as those do that describe things, such as "expired"."""
    lists = ["ordinary_endings"] if owned else ["ordinary_endings", "doubtful_endings"]
    if not english:
        lists.append("foreign_endings")
    return any(re.search(rf"\w\w\w{any_of(name)}$", value.lower()) for name in lists)


def is_placeholder(value: str) -> bool:
    """Tell whether the value only shows where a real one would go."""
    return bool(re.search(_PLACEHOLDER + r"|^[\[<{$]", value))


def _says_password(parts: list[str]) -> bool:
    """Tell whether the words only describe a password, as those of "OwnerPassword2024" do."""
    last = parts[-1].lower()
    return last in ("password", "passwd") or (last == "pass" and all(map(is_ordinary, parts)))


def is_ordinary(word: str) -> bool:
    """Tell whether it is a small word, or one with which people talk about passwords."""
    word = word.lower()
    lists = (STOP_WORDS, word_list("ordinary"), word_list("passwords"))
    return any(word in words for words in lists) or word.endswith(tuple(word_list("password")))


def _is_passphrase(words: list[str]) -> bool:
    """Tell words that were strung together from a sentence about a password."""
    if not all(re.fullmatch(r"\w[\w!#'-]*", word) for word in words):
        return False
    small = sum(word in STOP_WORDS for word in words)
    telling = [word for word in words if word not in STOP_WORDS and is_ordinary(word)]
    is_pointer = words[0] in word_list("prepositions") or words[0] in ("see", "ask", "use", "check")
    return not is_pointer and small + len(telling) <= len(words) // 4


def is_random(value: str, shortest: int) -> bool:
    """Tell whether a long stretch of the value reads as no word, number or identifier would."""
    if len(value) < shortest:
        return False
    stretches = re.findall(rf"[A-Za-z0-9]{{{min(shortest, 12)},}}", value)
    if not any(map(_is_jumbled, stretches)):
        return False
    return not re.search(_PLACEHOLDER.replace("xxx", "xxxx") + "|123456|abc123", value)


def _is_jumbled(stretch: str) -> bool:
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", stretch)
    # A short name such as "r720xd01" is jumbled too, but is written in one case.
    cased = len(stretch) >= 12 or not (stretch.islower() or stretch.isupper())
    if not cased or len(pieces) <= 3 or len(set(stretch)) <= 5:
        return False
    return sum(len(piece) for piece in pieces if is_speakable(piece)) < 0.66 * len(stretch)


def is_speakable(piece: str) -> bool:
    """Tell whether the letters could be a word, or part of one."""
    awkward = r"(?i)[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyptc]|[^aeiounrdb][jxz]|^[^aeiouy]+$"
    return len(piece) > 2 and not re.search(awkward, piece)
