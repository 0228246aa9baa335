"""Passwords that stand below their label: in a table's column, or in the list under a heading."""

import re
from collections.abc import Iterator
from itertools import islice

from lucid.text.credential_words import Label, any_of, word_list
from lucid.text.secret_values import (
    LONGEST_LINE,
    VALUE,
    Span,
    is_description,
    is_ordinary,
    is_unmistakable,
    looks_chosen,
    value_of,
)
from lucid.text.words import compiled_for

_ITEM = (
    r"[ \t]*(?P<bullet>[-*+] |\d+\. )?(?P<name>[^\n:：]{1,40}[:：]\**[ \t]+)?"
    r"(?P<user>[\w.@+-]{2,60} / )?"
)
_MOST_MIXED_LINES = 40  # how far a list under "Credentials" or "Login" is followed
_TABLE_RULE = r"[ \t|:]*+-[ \t|:\r-]*+"


def _lines_after(text: str, at: int) -> Iterator[Span]:
    """Yield the span of each line after the one that holds the offset."""
    end = text.find("\n", at, at + LONGEST_LINE)
    while 0 <= end < len(text) - 1:
        start = end + 1
        end = text.find("\n", start)
        yield start, len(text) if end < 0 else end


def in_column(text: str, label: Label, lead: str, tail: str) -> list[Span] | None:
    """Return the passwords under a table's header, or None if the label is in no header."""
    if "|" not in lead and "|" not in tail:
        return _in_csv_column(text, label, lead, tail)
    rows = _lines_after(text, label.end)
    rule = next(rows, None)
    if not rule or not re.compile(_TABLE_RULE).fullmatch(text, *rule):
        return None
    rest = re.sub(r"\(.*\)", "", tail.partition("|")[0]).strip(" *`\r")
    header = lead.rpartition("|")[2]
    if rest or len(header.split()) > 2:
        return []
    column, found = lead.strip().removeprefix("|").count("|"), []
    plain = _is_plain_header(label, lead + tail)
    for start, end in rows:
        row = text[start:end]
        if "|" not in row or re.fullmatch(_TABLE_RULE, row):
            break
        cells = list(re.finditer(r"(?:^(?!\s*\|)|\|)[ \t]*((?:\\\||[^|])*)", row))
        if column < len(cells):
            cell = cells[column]
            # Under "User / Password" a cell holds both.
            skipped = cell[1].find("/") + 1 if "/" in header else 0
            span = start + cell.start(1) + skipped, start + cell.end(1)
            found += _alone_in(text, *span, plain=plain)
    return found


def _in_csv_column(text: str, label: Label, lead: str, tail: str) -> list[Span] | None:
    """Return the passwords under a header such as `host,user,password`, or None if it is none."""
    separator = lead[-1:] or tail[:1]
    if separator not in (",", ";", "\t") or tail[:1] not in (separator, "", "\r"):
        return None
    names = (lead + label.word + tail).split(separator)
    if not all(re.fullmatch(r"\w[\w -]{0,30}\r?", name) for name in names):
        return None
    found = []
    for start, end in _lines_after(text, label.end):
        cells = text[start:end].split(separator)
        column = lead.count(separator)
        if len(cells) != len(names) or any(map(_is_label, cells)):
            break  # a further header takes over, so no row is read twice
        cell_start = start + sum(len(cell) + 1 for cell in cells[:column])
        plain = _is_plain_header(label, lead + tail)
        found += _alone_in(text, cell_start, cell_start + len(cells[column]), plain)
    return found


def _is_label(cell: str) -> bool:
    word = cell.strip().lower()
    return any(word in word_list(name) for name in ("password", "passwords", "short_password"))


def _is_plain_header(label: Label, others: str) -> bool:
    """Tell whether a column is surely of passwords. "Pass" is, beside a column of users."""
    return label.word != "pass" or bool(re.search(rf"(?i)\b{any_of('account')}\b", others))


def below(text: str, label: Label, lead: str, tail: str) -> Iterator[Span]:
    """Yield the values under a heading or a lead-in that ends in the label."""
    whose = rf"(?: \([^()]*\)| (?i:{any_of('prepositions')}) [\w .-]{{1,30}})?"
    if len(lead) > 50 or not re.fullmatch(rf"{whose}(?: is)?[ *:：\r]*", tail):
        return
    is_heading = bool(re.match(r"#{1,6} |\*\*", lead))
    if not is_heading and not re.search("[:：]", tail):
        return
    item = re.compile(_ITEM)
    most = None if "password" in label.kind else _MOST_MIXED_LINES
    for start, end in islice(_lines_after(text, label.end), most):
        line = text[start:end].strip()
        if not line or line.startswith("```"):
            continue
        match = item.match(text, start, end)
        assert match is not None  # every part is optional
        # A heading, or a line that may be the next lead-in, ends the list.
        if line.startswith(("#", "**")) or line.rstrip("*").endswith((":", "：")):
            return
        if match["name"]:
            # "Router: tulip" gives a password, and "Rotation: annual" says something of them all.
            owner = match["name"].strip("*:： \t").lower()
            is_talk = is_description(owner) or any(map(is_ordinary, owner.split()))
            is_owner = owner in word_list("systems") or not is_talk
            plain = label.kind == "passwords" and is_owner and len(lead.split()) <= 2
        else:
            plain = label.kind == "password" and (is_heading or bool(match["bullet"]))
        found = _alone_in(text, match.end(), end, plain)
        is_name = re.search(r"(?i)user|login|name|host|ssid|\bid\b", match["name"] or "")
        if "password" not in label.kind:  # other things than passwords are listed here too
            found = [span for span in found if is_unmistakable(text[slice(*span)])]
        if match["user"] or not is_name:
            yield from found
        if not match["bullet"] and not found:
            return
        if re.search(rf"(?i){any_of('password')}|{any_of('passwords')}", line[:LONGEST_LINE]):
            return  # that label takes over, so no line is read twice


def _alone_in(text: str, start: int, end: int, plain: bool) -> list[Span]:
    """Return the value that fills a cell or a line, if any. `plain` lets a word or number count."""
    alone = compiled_for(text, rf" ?{VALUE}(?: \([^()]{{0,60}}\))?\s*")
    match = alone.fullmatch(text, start, end)
    value = match and value_of(match)
    if not value:
        return []
    if plain:
        return [] if value.shape == "word" and is_description(value.text) else [value.span]
    return [value.span] if looks_chosen(value.text) else []
