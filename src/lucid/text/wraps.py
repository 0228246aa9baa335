"""Tells a line that was wrapped in mid-sentence from one that ends a statement."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# The columns between which people wrap text.
_NARROWEST = 45
_WIDEST = 130
_SLACK = 12  # how far short of the longest line a wrapped one may end

_LIST_MARKER = r"(?:~~)?(?:[-*•+·]|\(?\d{1,3}[.)]|[a-z]\)|\[[ xX]\])\s+|\d{1,2}、"
# A heading, a row, a rule, a tag, a command, a setting, an import or a line all in bold.
_OWN_LINE = re.compile(
    r"#{1,6} |\||.*\|$|.* \| .* \| |[-=*_|: ]{3,}$|</?[a-z!][^>]*>$|<!--|-->$|\$ |[A-Z_]+=\S*$"
    r"|@\S*[./]\w+$|\*\*[^*]+\*\*[:：]?$"
)
_KEY = re.compile(r"\W{0,4}[^\s:：.;,，。`]+(?: [^\s:：.;,，。`]+){0,4}(?::[*_]{0,2}(?:\s|$)|：)")
_STOP = r"[.!?。！？][*_)\"”’]{0,3}"
_ENDS_SENTENCE = re.compile(rf"(?:{_STOP}|[;；])$")
_HAS_STOP = re.compile(rf"{_STOP}(?:\s|$)|[。！？]")
# No statement ends so.
_UNFINISHED = re.compile(
    r"(?:[,，、(（—–→&]|\s[-+=/]|\s->|(?<![\w./-])(?:a|an|the|and|or|but|nor|of|than|that|which|if"
    r"|when|unless|because|is|are|be|must|should|its|their|your|my|our|every|via|into|from|without"
    r"|as|at|never|always|e\.g\.|i\.e\.|vs\.|Dr\.|Mrs?\.|Ms\.))$"
)
# A statement seldom ends so, though one may be "logged in".
_PREPOSITION = re.compile(r"\s(?:in|on|to|for|with|by|under|before|after|about|not)$")
# With its capital, such a word stands only at the start of a statement.
_OPENING = re.compile(
    r"(?:The|An?|My|Our|All|Every|No|If|When|It|This|He|She|They|We|User|Always|Never|Do|Don['’]t"
    r"|Avoid|Keep|Ask|Run|Has|Is|(?:Use|Prefer|Like|Dislike|Want|Live|Work|Speak)s?)\b|用户"
    r"|\[?\d{4}-\d\d-\d\d\]?(?::| [-–—A-Z])|[☀-➿\U0001f300-\U0001faff]"
)


class Wrap(NamedTuple):
    """A line break inside a paragraph, with the indent or quotation mark that follows it."""

    start: int
    end: int
    is_sure: bool  # if not, the two lines may as well be two statements


class _Line(NamedTuple):
    start: int  # where its words start, after any indent or quotation mark
    text: str
    columns: int


@lru_cache(maxsize=1 << 11)
def wraps_in(text: str) -> tuple[Wrap, ...]:
    """Return the line breaks across which prose runs on, or may do so."""
    if "\n" not in text:
        return ()
    return tuple(wrap for lines in _paragraphs(text) for wrap in _wraps_between(lines))


def flowed(text: str) -> str:
    """Return the text with spaces in place of its wraps, so that every position stays the same."""
    pieces, start = [], 0
    for wrap in wraps_in(text):
        pieces += [text[start : wrap.start], " " * (wrap.end - wrap.start)]
        start = wrap.end
    return "".join(pieces) + text[start:]


def unwrapped(text: str, start: int, end: int) -> str:
    """Return a part of the text with one space for each sure wrap."""
    pieces = []
    for wrap in wraps_in(text):
        if wrap.is_sure and start <= wrap.start and wrap.end <= end:
            pieces.append(text[start : wrap.start])
            start = wrap.end
    return " ".join((*pieces, text[start:end]))


def is_in_doubt(text: str, start: int, end: int) -> bool:
    """Return whether a part of the text has a line break that may or may not end a statement."""
    return any(start <= wrap.start < end and not wrap.is_sure for wrap in wraps_in(text))


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    """Yield the lines of each paragraph and list item, and none of code, tables or headings."""
    lines: list[_Line] = []
    in_code = was_quoted = False
    for found in re.finditer(r"(?m)^([ \t>]*)(.*)", text):
        words, is_quoted = found[2].rstrip(), ">" in found[1]
        is_fence = words.startswith(("```", "~~~")) and "```" not in words[3:].lstrip("`")
        in_code ^= is_fence or words.count("```") == 1
        is_prose = words and not (in_code or is_fence or _OWN_LINE.match(words))
        if not is_prose or re.match(_LIST_MARKER, words) or (is_quoted and not was_quoted):
            yield lines
            lines = []
        if is_prose:
            wide = sum(char >= "\u2e80" for char in words) if not words.isascii() else 0
            lines.append(_Line(found.start(2), words, len(found[1]) + len(words) + wide))
        was_quoted = is_quoted
    yield lines


def _wraps_between(lines: Sequence[_Line]) -> list[Wrap]:
    """Return the wraps of one paragraph."""
    if len(lines) < 2:
        return []
    width = max((line.columns for line in lines if line.columns <= _WIDEST), default=0)
    last_stop = max((at for at, line in enumerate(lines) if _HAS_STOP.search(line.text)), default=0)
    # Notes of a statement a line have no stops, and all their lines open with a capital.
    are_notes = len(lines) > 2 and not last_stop and all(line.text[0].isupper() for line in lines)
    breaks = []
    for at, below in enumerate(lines[1:]):
        above = lines[at]
        reach = above.columns + 1 + len(below.text.split()[0])
        is_full = reach > max(width - _SLACK, _NARROWEST) and above.columns <= _WIDEST
        runs_on = _runs_on(above.text, below.text, is_full and not are_notes, at < last_stop)
        breaks.append((above, below, is_full, runs_on))
    # Where a paragraph is plainly wrapped in one place, its other full lines are wrapped too.
    is_wrapped = any(runs_on and is_full for _, _, is_full, runs_on in breaks)
    wraps = []
    for above, below, is_full, runs_on in breaks:
        is_wrap = runs_on or (is_wrapped and is_full and _may_be_a_wrap(above, below, runs_on))
        if is_wrap or runs_on is None:
            wraps.append(Wrap(above.start + len(above.text), below.start, bool(is_wrap)))
    return wraps


def _may_be_a_wrap(above: _Line, below: _Line, runs_on: bool | None) -> bool:
    """Return whether a break is in doubt, or follows a sentence that just filled its line."""
    return runs_on is None or bool(_ENDS_SENTENCE.search(above.text) and not _KEY.match(below.text))


def _runs_on(above: str, below: str, is_full: bool, stop_follows: bool) -> bool | None:
    """Return whether a sentence runs on from one line to the next, or None if it cannot be told."""
    above = re.sub(rf"^(?:{_LIST_MARKER})", "", above)
    first = below.lstrip("*_\"“'(")[:1]
    has_key = _KEY.match(above) is not None
    opens_key = _KEY.match(below) is not None
    if _UNFINISHED.search(above[-12:]) and not (has_key and opens_key and not is_full):
        return True
    if _is_left_open(above, below):
        return True
    if _ENDS_SENTENCE.search(above) or _OPENING.match(below):
        return False
    if opens_key and (not first.islower() or (has_key and not (is_full and stop_follows))):
        return None if is_full and _PREPOSITION.search(above) else False
    if above.rstrip("*_").endswith((":", "：")):
        return is_full and stop_follows
    if _PREPOSITION.search(above) and (is_full or stop_follows):
        return True
    if first.islower() and (stop_follows or (is_full and not above[:1].islower())):
        return True
    if below[0] in "`(—–" and is_full and stop_follows:
        return True
    changes_case = first.islower() and above[:1].isupper()
    return None if is_full or stop_follows or changes_case else False


def _is_left_open(above: str, below: str) -> bool:
    """Return whether a bracket, quotation or piece of code opens above and closes below."""
    in_brackets = above.count("(") > above.count(")") and below.count(")") > below.count("(")
    return in_brackets or any(above.count(mark) % 2 and below.count(mark) % 2 for mark in '`"')
