"""Passwords that people chose. They are not random, so only their place in the text shows them.

The more a value looks like an ordinary word, the more plainly it must be labelled. Every search
here is bounded, so that the time grows no faster than the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lucid.text.credential_words import Label, any_of, word_list
from lucid.text.secret_values import Shape, is_description, is_random, is_speakable, password_shape

Span = tuple[int, int]

_LONGEST_LINE = 400
_BARE = r"[^\s\"'`“”‘’«»<>|\\\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]{1,128}"
_QUOTED = r"(?:\*\*|\\?[\"'`“‘„«「])(?P<quoted>[^\n\"'`“”’»」\\]{1,128}?)(?:\*\*|\\?[\"'`“”’»」])"
_VALUE = rf"(?:{_QUOTED}|(?P<bare>{_BARE}))"
_PHRASE = r"[^\W\d_][\w'-]{0,24}(?: [\w'-]{1,24}){1,9}"
_CLAUSE_END = (
    r"[*_]{0,2}(?:[ \t]*(?:\r?\n|\Z|[|;(#—–，。；（、]|-->|</|- )|[.,!)](?:\s|\Z)|[\"'](?:\s|\Z)"
    r"| (?:and|but|for|on|since|now|und|y|et|e|и) | ?(?:です|입니다|이다|예요|이에요|है))"
)
_TABLE_RULE = r"[ \t|:]*+-[ \t|:\r-]*+"
_EXAMPLE = r"(?i)(?:\be\.g\.|\bexample\b|\bsuch as|\bfor instance|例如|❌)[^\n.]{0,40}$"
_HOST = r"(?:\d{1,3}(?:\.\d{1,3}){3}|[\w-]\.(?:lan|local|home|internal|com|net|org|io)|\w@[\w.-]+)"
# Without any label, a value must look as chosen passwords do, and not as models or paths do.
_CHOSEN = r"[A-Za-z]{4,}[_-]?\d{2,}[A-Za-z]*|\d{2,}[A-Za-z]{4,}|(?=.*\d).*[!#$%&*@^].*"


class _Value(NamedTuple):
    span: Span
    text: str
    shape: Shape
    quoted: bool


def after_label(text: str, label: Label) -> Iterator[Span]:
    """Yield the passwords that a label names: beside it, in its column, or in the list below it."""
    floor = max(0, label.start - _LONGEST_LINE)
    lead = text[floor : label.start].rpartition("\n")[2]
    tail = text[label.end : label.end + _LONGEST_LINE].partition("\n")[0]
    if "|" in lead or "|" in tail:
        column = _in_column(text, label, lead, tail)
        if column is not None:
            yield from column
            return
    if span := _beside(text, label, lead):
        yield span
    elif label.kind != "short_password":
        yield from _below(text, label, lead, tail)


@cache
def _links() -> list[re.Pattern[str]]:
    """Return the ways from a label to its value, the shortest first."""
    closing = r"(?:\\?[\"'`*_\]]){0,3}"
    changed = r"(?:(?:is|was|has been|got) )?(?:changed|reset|set|updated) to"
    verb = rf"[ \t](?:{changed}|{any_of('verbs')})(?: {any_of('fillers')})?:?(?=\s)"
    particle = rf" ?{any_of('particles')}[:：]?"
    sign = r"[ \t]{0,20}(?:=>|:=|[:：=]|->|→|\||(?<= )[—–-](?= )|>)(?:\*\*(?=\s))?"
    link = rf"{closing}(?P<link>(?i:{verb})|{particle}|{sign})[ \t]{{0,20}}"
    owner = (
        rf"(?: ?[(（][^()（）\n]{{1,40}}[)）]|(?i:[ _]{any_of('systems')})"
        rf"| (?i:{any_of('prepositions')} |[dl]['’])(?:[\w@'’/-]|\.\w| (?! )){{1,50}}?)"
    )
    other = r"(?P<loose>(?: [\w-]{1,20}){1,2}|_[A-Za-z\d]{1,12})"
    gaps = (link, owner + link, other + link, rf"{closing}(?P<link>)[ \t]{{0,3}}")
    return [re.compile(gap + _VALUE) for gap in gaps]


def _beside(text: str, label: Label, lead: str) -> Span | None:
    if label.kind == "passwords":
        return None
    for pattern in _links():
        match = pattern.match(text, label.end)
        value = match and _value(match)
        if not (match and value) or re.search(_EXAMPLE, lead[-60:]):
            continue
        if span := _accepted(text, label, lead, match, value):
            return span
    return None


def _accepted(
    text: str, label: Label, lead: str, match: re.Match[str], value: _Value
) -> Span | None:
    """Return the password's span, if the label is clear enough for a value of that shape."""
    link, loose = match["link"].strip(" \t*"), match.groupdict().get("loose")
    start, end = value.span
    is_variable = lead.endswith("_") and link == "="
    is_vague = label.kind == "short_password" and not is_variable
    if is_vague and label.word == "pass" and not _names_a_user(lead):
        # "Second pass: …" and "tests pass" are common, so the value must speak for itself.
        return value.span if link and not loose and _looks_chosen(value.text) else None
    if loose or not link:
        touches = start == label.end and label.word.isascii()
        is_number = value.shape == "digits" and len(value.text) >= 6 and not (loose or is_vague)
        is_flag = lead.endswith("--") and value.shape == "mixed" and not is_vague
        named = loose and re.search(r"(?i)hash|file|path|name|id|url|reset|item|entry", loose)
        is_made = re.fullmatch("[a-z]{16}", value.text) and not is_speakable(value.text)
        fits = is_number or is_flag or is_made or _looks_chosen(value.text)
        return value.span if fits and not touches and not named else None
    if value.shape == "mixed":
        return value.span
    # "On" and "to" are verbs in Finnish and Polish, and not after an English label.
    if link.lower() in ("on", "to") and label.word.startswith(("pass", "pw")):
        return None
    if re.search(rf"(?i)user\w*\W{{1,4}}{re.escape(value.text)}\W", lead[-60:]):
        return None  # a manual's default, which is the same as the user's name
    if link in (">", "->", "→", "—", "–", "-", "|") and not _is_alone(text, lead, end, link):
        return None
    if value.quoted:
        in_code = text[start - 1] == "`" and "_" in value.text
        is_caption = value.shape == "phrase" and (value.text[0].isupper() and link in (":", "="))
        return None if in_code or is_caption else value.span
    if link == "=":
        return value.span if _is_setting(text, match, end) else None
    if is_vague and link not in (":", "："):
        return None
    if re.compile(_CLAUSE_END).match(text, end):
        in_object = text[end : end + 1] in (",", ";") and re.match(
            r".\s*[\n}]", text[end : end + 9]
        )
        return None if in_object or is_description(value.text) else value.span
    return _passphrase(text, label, start)


def _passphrase(text: str, label: Label, start: int) -> Span | None:
    words = re.compile(_PHRASE).match(text, start)
    if not words or not re.compile(_CLAUSE_END).match(text, words.end()):
        return None
    parts = words[0].split()
    fewest = 2 if "phrase" in label.word else 3
    if not words[0].islower() or len(parts) < fewest:
        return None
    if is_description(parts[0]) or password_shape(words[0]) != "phrase":
        return None
    return words.span()


def _is_setting(text: str, match: re.Match[str], end: int) -> bool:
    """Tell `PASSWORD=word` in a settings file from `password=variable` in a program."""
    spaced = " " in match["link"]
    ending = r"[ \t]*(?:\r?\n|\Z)" if spaced else r"\s|\Z|[;&`\"']|\.(?:\s|\Z)"
    is_name = spaced and re.search(r"_|[a-z][A-Z]", match["bare"])
    return not is_name and bool(re.compile(ending).match(text, end))


def _is_alone(text: str, lead: str, end: int, link: str) -> bool:
    """Tell whether the line holds only a label and a value, as `| Password | tulip |` does."""
    rest = text[end : end + _LONGEST_LINE].partition("\n")[0]
    if link == ">":
        return lead.endswith("<") and rest.startswith("</")
    return len(lead.split()) <= 3 and lead.count("|") <= 1 and not rest.strip(" `*|.\r")


def _names_a_user(lead: str) -> bool:
    return bool(re.search(rf"(?i)(?<![a-z]){any_of('account')}(?![a-z])", lead[-60:]))


def _looks_chosen(value: str) -> bool:
    return len(value) >= 6 and bool(re.fullmatch(_CHOSEN, value) or is_random(value, 8))


def _value(match: re.Match[str]) -> _Value | None:
    """Return the value that a pattern with `_VALUE` matched, less the punctuation after it."""
    quoted = match["quoted"] is not None
    group = "quoted" if quoted else "bare"
    written = match[group]
    if not quoted:
        written = re.split(r"[;&,](?=\w+[=:])", written)[0].rstrip(".,;:)]}*?")
        if written[:-1].isalpha():
            written = written.removesuffix("!")
    shape = password_shape(written)
    if shape is None and not quoted and re.match(_PHRASE, match.string[match.start(group) :][:60]):
        shape = "phrase" if written.lower() in ("my", "the", "i") else None
    start = match.start(group)
    return _Value((start, start + len(written)), written, shape, quoted) if shape else None


def _lines_after(text: str, at: int) -> Iterator[Span]:
    """Yield the span of each line after the one that holds the offset."""
    end = text.find("\n", at, at + _LONGEST_LINE)
    while 0 <= end < len(text) - 1:
        start = end + 1
        end = text.find("\n", start)
        yield start, len(text) if end < 0 else end


def _in_column(text: str, label: Label, lead: str, tail: str) -> list[Span] | None:
    """Return the passwords under a table's header, or None if the label is in no header."""
    rows = _lines_after(text, label.end)
    rule = next(rows, None)
    if not rule or not re.compile(_TABLE_RULE).fullmatch(text, *rule):
        return None
    rest = re.sub(r"\(.*\)", "", tail.partition("|")[0]).strip(" *`\r")
    if rest or label.word == "pass" or len(lead.rpartition("|")[2].split()) > 2:
        return []
    column, found = lead.strip().removeprefix("|").count("|"), []
    for start, end in rows:
        row = text[start:end]
        if "|" not in row or re.fullmatch(_TABLE_RULE, row):
            break
        cells = list(re.finditer(r"(?:^(?!\s*\|)|\|)[ \t]*((?:\\\||[^|])*)", row))
        if column < len(cells):
            cell = cells[column]
            found += _alone_in(text, start + cell.start(1), start + cell.end(1), plain=True)
    return found


def _below(text: str, label: Label, lead: str, tail: str) -> Iterator[Span]:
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
        if re.search(rf"(?i){any_of('password')}|{any_of('passwords')}", line[:_LONGEST_LINE]):
            return  # that label takes over, so no line is read twice


def _alone_in(text: str, start: int, end: int, plain: bool) -> list[Span]:
    """Return the value that fills a cell or a line, if any. `plain` lets a word or number count."""
    match = re.compile(rf"{_VALUE}(?: \([^()]{{0,60}}\))?\s*").fullmatch(text, start, end)
    value = match and _value(match)
    if not value:
        return []
    if plain:
        return [] if value.shape == "word" and is_description(value.text) else [value.span]
    return [value.span] if _looks_chosen(value.text) else []


@cache
def _pair_leads() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of what stands before the name in `name/password`."""
    account = rf"(?<![a-z]){any_of('account')}"
    both = rf"{account}\w{{0,4}} ?[/&+] ?(?:{any_of('password')}|{any_of('short_password')})"
    owner = rf"(?: {any_of('prepositions')} [\w .-]{{1,30}}| \([^()]{{1,30}}\))?"
    link = rf"\**(?: {any_of('verbs')}| are| as| with|是|为| ?[:：=—–-])"
    labelled = rf"(?:(?P<both>{both})|{account}){owner}(?P<link>{link})?[ *`(]*$"
    return re.compile(labelled), re.compile(rf"{_HOST}(?::\d+)?/?[`)]?[ ,:(`—–-]+$")


def in_pairs(text: str, labels: list[Label]) -> Iterator[Span]:
    """Yield the second half of each `name/password` that a label, a host or a usual name marks."""
    # Slashes are many, so only those are looked at that have a digit, a space or a label by them.
    likely = re.finditer(r"[/:](?:(?<=/)[ `]|(?=[^\s/]{6})[^\s/\d]{0,40}+\d)", text)
    places = {slash.start() for slash in likely}
    slashes = re.compile("/")
    for label in labels:
        if "password" in label.kind:
            places.update(
                slash.start() for slash in slashes.finditer(text, label.end, label.end + 80)
            )
    for at in sorted(places):
        before = text[max(0, at - 120) : at]
        name = re.compile(r"`? ?`?[\w.@+-]{2,60}(?![\w/.:@$~\\-])").match(before[::-1])
        if not name:
            continue
        lead = before[: -name.end()].rpartition("\n")[2].lower()
        if span := _second_half(text, at, name[0][::-1].strip(" `"), lead):
            yield span


def _second_half(text: str, at: int, name: str, lead: str) -> Span | None:
    match = re.compile(rf" ?{_VALUE}").match(text, at + 1)
    if not match or (text[at - 1] == " ") != (text[at + 1] == " "):
        return None
    written = (match["quoted"] or match["bare"]).rstrip(".,;:)]}*?")
    spaced = text[at - 1] == " "
    if "/" in written or (written.isalpha() and not spaced and not re.search("[/&+]", lead[-24:])):
        return None
    labelled, after_host = _pair_leads()
    label = labelled.search(lead[-70:])
    is_user = name.lower() in word_list("usual_users") or bool(re.fullmatch(r".+@.+\.\w+", name))
    if not (label or is_user or after_host.search(lead[-40:])):
        return None
    value = _value(match)
    if not value or re.search(_EXAMPLE, lead[-60:]):
        return None
    if _looks_chosen(value.text):
        return value.span
    if not label or text[at] == ":" or not re.compile(_CLAUSE_END).match(text, match.end()):
        ends_sentence = label and text[at] == "/" and match[0].endswith((".", ",", ")"))
        if not ends_sentence:
            return None
    assert label is not None
    is_login = re.match(r"log|sign|cred|zugang|identifiants|логин", label[0])
    clear = label["both"] or (is_login and (spaced or value.shape == "mixed"))
    return value.span if clear and not is_description(value.text) else None
