"""Passwords that stand below their label: in a table's column, or in the list under a heading."""

import re
from collections.abc import Iterator

from lucid.text.credential_words import Label, any_of
from lucid.text.secret_values import (
    LONGEST_LINE,
    VALUE,
    Span,
    is_description,
    looks_chosen,
    value_of,
)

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
    rows = _lines_after(text, label.end)
    rule = next(rows, None)
    if not rule or not re.compile(_TABLE_RULE).fullmatch(text, *rule):
        return None
    rest = re.sub(r"\(.*\)", "", tail.partition("|")[0]).strip(" *`\r")
    header = lead.rpartition("|")[2]
    if rest or len(header.split()) > 2:
        return []
    column, found = lead.strip().removeprefix("|").count("|"), []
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
            found += _alone_in(text, *span, plain=label.word != "pass")
    return found


def below(text: str, label: Label, lead: str, tail: str) -> Iterator[Span]:
    """Yield the values under a heading or a lead-in that ends in the label."""
    owner = rf"(?: \([^()]*\)| (?i:{any_of('prepositions')}) [\w .-]{{1,30}})?"
    if len(lead) > 50 or not re.fullmatch(rf"{owner}(?: is)?[ *:：\r]*", tail):
        return
    is_heading = bool(re.match(r"#{1,6} |\*\*", lead))
    if not is_heading and not re.search("[:：]", tail):
        return
    item = re.compile(r"[ \t]*(?P<bullet>[-*+] |\d+\. )?(?P<name>[^\n:：]{1,40}[:：]\**[ \t]+)?")
    for start, end in _lines_after(text, label.end):
        line = text[start:end].strip()
        if not line or line.startswith("```"):
            continue
        match = item.match(text, start, end)
        assert match is not None  # every part is optional
        # A heading, or a line that may be the next lead-in, ends the list.
        if line.startswith(("#", "**")) or line.rstrip("*").endswith((":", "：")):
            return
        plain = label.kind == "password" and not match["name"] and is_heading
        plain |= label.kind == "password" and not match["name"] and bool(match["bullet"])
        found = _alone_in(text, match.end(), end, plain)
        if not (match["name"] and re.search(r"(?i)user|login|name|host|ssid", match["name"])):
            yield from found
        if not match["bullet"] and not found:
            return
        if re.search(rf"(?i){any_of('password')}|{any_of('passwords')}", line[:LONGEST_LINE]):
            return  # that label takes over, so no line is read twice


def _alone_in(text: str, start: int, end: int, plain: bool) -> list[Span]:
    """Return the value that fills a cell or a line, if any. `plain` lets a word or number count."""
    match = re.compile(rf" ?{VALUE}(?: \([^()]{{0,60}}\))?\s*").fullmatch(text, start, end)
    value = match and value_of(match)
    if not value:
        return []
    if plain:
        return [] if value.shape == "word" and is_description(value.text) else [value.span]
    return [value.span] if looks_chosen(value.text) else []
