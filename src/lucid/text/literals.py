"""The literals of a text: numbers, paths, addresses and identifiers, which must be kept exactly."""

import re
from dataclasses import dataclass

from lucid.text.tokens import NAME, STOP, WORD, tokens

_CHUNK = re.compile(r"[-+~$€£#/.@]{0,3}[A-Za-z0-9_][A-Za-z0-9_~%+#@/\\:.,=?&*$-]*")
_ENUMERATOR = re.compile(r"(?:^|[\s(;；：，。]|(?<!\d):)\d{1,2}[.)）](?!\d)")
_SEPARATOR = re.compile(
    r"[/=]|(?<=.)\+|,(?!\d{3}(?!\d))"
    r"|(?<=[A-Za-z]):(?!\d)|(?<=\d)-(?=\d{1,3}(?![\d-]))"
)
_IS_PLACE = re.compile(
    r"^[~./$@]*[/@](?![A-Z]\w*$)|^\.\w|^\w+://|^[A-Za-z]:\\|/.*\.[A-Za-z]|/$|^\d{4}[-/]\d"
)
_IS_VALUE = re.compile(r"\d|\w[._@\\]\w\w|^--\w|[a-z][A-Z]")
_NUMBER = re.compile(r"[-+~$€£#v]*(\d[\d.,:]*)(?:[A-Za-z%]{0,7})")
_NEXT_WORD = re.compile(r" ?(?:[A-Za-z]+|%|°\w?)")


@dataclass(frozen=True)
class Literal:
    text: str
    start: int
    key: str  # equal for two spellings of one value, such as "9 pm" and "21:00"
    number: str = ""  # its digits, if it is a quantity
    has_unit: bool = False

    @property
    def is_distinctive(self) -> bool:
        """Return whether it means one thing anywhere, as a path does and a number does not."""
        return not self.number or len(self.number) > 4

    def is_same(self, other: "Literal") -> bool:
        if self.key == other.key:
            return True
        both_have_units = self.has_unit and other.has_unit
        return bool(self.number) and self.number == other.number and not both_have_units

    def is_written_in(self, text: str) -> bool:
        """Return whether the text has it as a part of something longer, or spelt out in words."""
        if self.number:
            spelt = re.sub(r"\S*\d\S*", " ", text)
            return any(token.key in (self.key, self.number) for token in tokens(spelt))
        pattern = rf"(?<![A-Za-z0-9_]){re.escape(self.text.rstrip('/'))}(?![A-Za-z0-9_]|[.-]\w)"
        return re.search(pattern, text, 0 if "/" in self.text else re.IGNORECASE) is not None


def literals(text: str) -> list[Literal]:
    """Return the text's literals in order. The numbers of a list's items are none."""
    plain = _ENUMERATOR.sub(lambda found: " " * len(found[0]), text)
    found = []
    for chunk in _CHUNK.finditer(plain):
        written = chunk[0].rstrip(".,:=?&*+-")
        if _IS_PLACE.search(written) and not re.search(r",(?!\d)|=[~/]", written):
            found.append(Literal(written, chunk.start(), _key(written) or written.rstrip("/")))
            continue
        start = chunk.start()
        assigns_a_path = re.search(r"=[~/]", written)
        for piece in re.split(r"[,=]", written) if assigns_a_path else _SEPARATOR.split(written):
            if _IS_VALUE.search(piece) or _IS_PLACE.search(piece):
                found.append(_literal(text, piece, start))
            start += len(piece) + 1
    return found


def _literal(text: str, piece: str, start: int) -> Literal:
    number = _NUMBER.fullmatch(piece)
    if not number:
        return Literal(piece, start, piece.casefold().rstrip("/"))
    digits = number[1].replace(",", "").rstrip(".:")
    sign = "-" if piece.startswith("-") else ""
    following = _NEXT_WORD.match(text, start + len(piece))
    joined = _key(piece + following[0]) if following else ""
    if following and joined not in ("", _key(piece)):
        return Literal(piece + following[0], start, sign + joined, sign + digits, has_unit=True)
    has_unit = bool(re.search(r"[$€£%]|\d[A-Za-z]", piece))
    return Literal(piece, start, sign + (_key(piece) or piece), sign + digits, has_unit)


def _key(written: str) -> str:
    """Return the tokeniser's one spelling of a value, if it takes the text for one value."""
    found = tokens(written)
    is_one_value = len(found) == 1 and found[0].kind not in (WORD, NAME, STOP)
    return found[0].key if is_one_value else ""
