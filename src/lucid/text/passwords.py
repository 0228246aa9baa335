"""Passwords that people chose. They are not random, so only their place in the text shows them.

The more a value looks like an ordinary word, the more plainly it must be labelled. Every search
here is bounded, so that the time grows no faster than the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lucid.text.credential_words import Label, any_of, word_list
from lucid.text.password_lists import below, in_column
from lucid.text.secret_values import (
    LONGEST_LINE,
    VALUE,
    Candidate,
    Span,
    is_description,
    is_literal,
    is_ordinary,
    is_placeholder,
    is_random,
    is_speakable,
    is_unmistakable,
    looks_chosen,
    password_shape,
    value_of,
)
from lucid.text.words import compiled_for

_PHRASE = r"[^\W\d_][\w'-]{0,24}(?: [\w'-]{1,24}){1,9}"
_CLAUSE_END = (
    r"[*_]{0,2}(?:[ \t]*(?:\r?\n|\Z|[|;(#—–，。；（、]|-->|</|- )|[.,!)](?:\s|\Z)|[\"'](?:\s|\Z)"
    r"| (?:and|but|for|on|since|now|und|y|et|e|и|so|until|because|which) "
    r"| ?(?:です|입니다|이다|예요|이에요|है))"
)
_REACH = 100  # how far from its label a password is looked for in a sentence
# Before a value these make it a place or an owner: "kept in Vault22", "for Office365".
_PLACING = (
    r"(?i)\b(?:in|on|at|for|of|under|from|see|via|by|since|named|called|uses|the|user(?:name)?:?)"
    r" \W?$"
)
_WITH_BOTH = r"[\w ]{0,30} (?:with|as) \S{2,60} (?:and|with) (\S{5,63}[^\s.,;])"
_TITLES = ("credential", "creds", "secret", "login", "logins", "wifi", "wi-fi")
_ENDS_TITLE = r"s?(?: [^\n]{1,40})?[*:：]*\r?\n"
_POINTING = (">", "->", "→", "—", "–", "-", "|")  # these join many things but values
_EXAMPLE = r"(?i)(?:\be\.g\.|\bexample\b|\bsuch as|\bfor instance|例如|❌)[^\n.]{0,40}$"
_HOST = r"(?:\d{1,3}(?:\.\d{1,3}){3}|[\w-]\.(?:lan|local|home|internal|com|net|org|io)|\w@[\w.-]+)"


class _Site(NamedTuple):
    """A label, and the way from it to what may be its value."""

    label: Label
    lead: str  # its line, up to the label
    match: re.Match[str]
    link: str  # the sign or verb before the value, in lower case
    owned: bool  # the text says whose password it is


def after_label(text: str, label: Label) -> Iterator[Span]:
    """Yield the passwords that a label names: beside it, in its column, or in the list below it."""
    lead, tail = _line_around(text, label)
    column = in_column(text, label, lead, tail)
    if column is not None:
        yield from column
        return
    if re.search(_EXAMPLE, lead[-60:]) or _has_other_sense(label, lead):
        return
    if span := _beside(text, label, lead) or _in_front(label, lead):
        yield span
    elif label.kind != "short_password":
        yield from below(text, label, lead, tail)
    if label.word not in word_list("ambiguous"):
        yield from _in_sentence(label, tail)


def _line_around(text: str, label: Label) -> tuple[str, str]:
    """Return the parts of the label's line before and after it."""
    floor = max(0, label.start - LONGEST_LINE)
    lead = text[floor : label.start].rpartition("\n")[2]
    tail = text[label.end : label.end + LONGEST_LINE].partition("\n")[0]
    return lead, tail


def _has_other_sense(label: Label, lead: str) -> bool:
    """Tell whether the word before "pass" makes it a ticket or a round of work."""
    before = lead[-20:].lower().split()[-1:]
    return label.word == "pass" and lead.endswith(" ") and bool(word_list("passes") & {*before})


def _in_sentence(label: Label, tail: str) -> Iterator[Span]:
    """Yield the unmistakable passwords in the rest of the label's sentence, in any grammar."""
    sentence = re.split(r"[.!?;] |[。；|]", tail[:_REACH], maxsplit=1)[0]
    if not re.search(r"\d", sentence) or re.match(r"[_./(\[\"'`=-]", sentence):
        return
    values = compiled_for(tail, rf"(?<![A-Za-z\d_./:@$#=-]){VALUE}")
    for match in values.finditer(tail[: _REACH + 30]):
        if match.start() >= len(sentence):
            break
        value, before = value_of(match), tail[: match.start()]
        if not value or not is_unmistakable(value.text):
            continue
        start, end = value.span
        is_subject = re.match(rf"[\"'`]?(?::| {any_of('verbs')} (?!\w+ly))", tail[end:])
        is_owner = is_subject and tail[end : end + 4] not in (" on ", " to ", " है")
        if not (is_owner or re.search(_PLACING, before) or re.search(_EXAMPLE, before)):
            yield label.end + start, label.end + end


@cache
def _links() -> list[str]:
    """Return the patterns of the ways from a label to its value, the shortest first."""
    closing = r"(?:\\?[\"'`*_\]]){0,3}"
    changed = r"(?:(?:is|was|has been|got) )?(?:changed|reset|set|updated) to"
    verb = rf"(?:'s|[ \t](?:{changed}|{any_of('verbs')}))(?: {any_of('fillers')})?:?(?=\s)"
    particle = rf" ?{any_of('particles')}[:：]?"
    sign = r"[ \t]{0,20}(?:=>|:=|[:：=]|->|→|\||(?<= )[—–-](?= )|>)(?:\*\*(?=\s))?"
    link = rf"{closing}(?P<link>(?i:{verb})|{particle}|{sign})[ \t]{{0,20}}"
    owner = (
        rf"(?: ?[(（][^()（）\n]{{1,40}}[)）]|, [\w ]{{1,30}},"
        rf"|(?i:[ _]{any_of('systems')})(?: \w{{1,20}}(?= ?:))?"
        rf"| (?i:{any_of('prepositions')} |[dl]['’])(?:[\w@'’/-]|\.\w| (?! )){{1,50}}?)"
    )
    other = r"(?P<loose>(?: [\w-]{1,20}){1,2}|_[A-Za-z\d]{1,12})"
    gaps = (link, owner + link, other + link, rf"{closing}(?P<link>)[ \t]{{0,3}}")
    return [gap + VALUE for gap in gaps]


def _beside(text: str, label: Label, lead: str) -> Span | None:
    """Return the span of the password that follows the label on its line."""
    if label.kind == "passwords":
        return None
    has_owner = re.search(rf"(?i)(?<![a-z]){any_of('systems')}(?:'s)?[ -]$", lead[-20:])
    for pattern in _links():  # Each is slow to compile, and the first mostly fits.
        if not (match := compiled_for(text, pattern).match(text, label.end)):
            continue
        link = match["link"].strip(" \t*").lower()
        is_said = any(map(str.isalpha, link))
        site = _Site(label, lead, match, link, bool(has_owner) and link != "=")
        value = value_of(match, owned=site.owned or is_said)
        if match.groupdict().get("loose") or not link:
            found = value.span if value and _fits_loosely(text, site, value) else None
        else:
            found = value.span if value and _fits(text, site, value) else _passphrase(text, site)
            found = found or _stated(text, site)
        if found:
            return found
    return None


def _stated(text: str, site: _Site) -> Span | None:
    """Return the span of whatever a plain "password: …" states, unless it points or describes."""
    label, lead, match = site.label, site.lead, site.match
    is_plain = site.link in (":", "：") or (site.link.isalpha() and not _is_weak_link(site))
    # A key in a program or a settings file is joined to a name, quoted, or in lower case alone.
    is_key = re.search(r"[\w.\"'{-]$", lead, re.ASCII) or (
        text[label.start] == "p" and site.link == ":" and not re.search(r"\w $", lead)
    )
    if label.word in word_list("ambiguous") or not is_plain or is_key:
        return None
    start = match.start("quoted" if match["quoted"] else "bare")
    written = match["quoted"] or match["bare"].rstrip(".,;")
    end = start + len(written)
    ends_clause = re.compile(_CLAUSE_END).match
    # A maker's default is an ordinary word, but is the password where the text says whose.
    is_default = site.owned and site.link in (":", "is") and written in word_list("defaults")
    if (is_default or is_literal(written)) and ends_clause(text, end + bool(match["quoted"])):
        return start, end
    phrase = re.compile(_PHRASE).match(text, start)
    if not phrase or site.link.isalpha() or not ends_clause(text, phrase.end()):
        return None
    words = phrase[0].removeprefix("I ").split()
    inner = [word for word in words[1:-1] if word not in ("my", "the", "a")]
    is_talk = is_description(words[0]) or any(map(is_ordinary, [words[0], *inner, words[-1]]))
    is_own = phrase[0].startswith("I ") or (phrase[0].istitle() and words[-1].isdecimal())
    is_name = site.owned and phrase[0].istitle()
    return phrase.span() if (is_own or is_name) and not is_talk and len(words) < 6 else None


def _in_front(label: Label, lead: str) -> Span | None:
    """Return the span of the value in "X is the wifi password" or "use X as the password"."""
    naming = r" (?:is (?:the|my|our) |as (?:the |my |our )?|\((?=\w+ $|$))(?:\w+ ){0,2}$"
    if label.word in word_list("ambiguous") or not re.search(naming, lead[-50:]):
        return None
    match = compiled_for(lead, rf"(?<!\S){VALUE}{naming}").search(lead)
    value = match and value_of(match)
    is_quoted = value and value.quoted and "`" not in lead and not lead.endswith("(")
    if not value or not (looks_chosen(value.text) or is_quoted):
        return None
    line_start = label.start - len(lead)
    return line_start + value.span[0], line_start + value.span[1]


def _fits_loosely(text: str, site: _Site, value: Candidate) -> bool:
    """Tell whether it is a password, where a mere space or unknown words part it from the label."""
    label, lead = site.label, site.lead
    between = site.match.groupdict().get("loose") or ""
    start, end = value.span
    if start == label.end and label.word.isascii():
        return False
    if re.search(r"(?i)hash|file|path|name|id|url|reset|item|entry", between):
        return False
    # "User hates password prompts" names no user, and "user: nora password tulip" does.
    user = r"\w+" if label.kind != "password" else r"(?:login|username|user:)"
    follows_user = re.search(rf"(?i){user}:? \S+,? $", lead[-70:]) and _names_a_user(lead)
    if label.word == "pass" and not _names_a_user(lead):
        return False
    if between and site.link.isalpha() and label.word.startswith("pass"):
        # In "password column is …" the sentence is about the other noun.
        is_telling = is_unmistakable(value.text) or is_random(value.text, 8)
        return is_telling and not _is_weak_link(site)
    if looks_chosen(value.text) or re.fullmatch(r"[A-Za-z]{4,}\d", value.text):
        return True
    if re.fullmatch("[a-z]{16}", value.text) and not is_speakable(value.text):
        return True  # mail providers make these for apps
    if lead.endswith("--"):
        return value.shape == "mixed"
    if value.quoted:
        return not between and text[start - 1] not in "`*" and label.kind == "password"
    ends_clause = re.compile(_CLAUSE_END).match(text, end)
    if not ends_clause or is_description(value.text):
        return False
    # Latin letters or digits after a label in another script are not part of the sentence.
    if not re.search("[a-z]", label.word) and value.text.isascii():
        return value.shape == "digits" or value.text.islower()
    if between:
        return False
    if value.shape == "digits":
        return len(value.text) >= 6 and label.kind == "password"
    return bool(follows_user) or lead.endswith(("with ", "with the "))


def _fits(text: str, site: _Site, value: Candidate) -> bool:
    """Tell whether it is a password, where a sign or a verb joins it to the label."""
    label, lead, link = site.label, site.lead, site.link
    start, end = value.span
    is_vague = label.kind != "password" and not (lead.endswith("_") and link == "=")
    has_owner = site.owned or _names_a_user(lead + site.match[0])
    if is_vague and label.word in word_list("ambiguous") and not has_owner:
        # "Second pass: …" is common, so the value must speak for itself.
        return looks_chosen(value.text)
    if value.shape == "mixed":
        return True
    if _is_weak_link(site):
        return False
    if re.search(rf"(?i)user\w*\W{{1,4}}{re.escape(value.text)}\W", lead[-60:]):
        return False  # a manual's default, which is the same as the user's name
    if link in _POINTING and not _is_alone(text, lead, end, link):
        return False
    if value.quoted:
        in_code = text[start - 1] == "`" and "_" in value.text
        is_caption = value.shape == "phrase" and re.match(r"[A-Z]\w* [a-z]", value.text)
        return not (in_code or is_caption)
    if link == "=":
        return _is_setting(text, site.match, end)
    if is_vague and link not in (":", "："):
        return False
    in_object = re.compile(r"[,;][ \t\r]*[\n}]").match(text, end)
    ends_clause = re.compile(_CLAUSE_END).match(text, end)
    describes = is_description(value.text, site.owned, english=link in ("is", "was"))
    return bool(ends_clause) and not in_object and not describes


def _is_weak_link(site: _Site) -> bool:
    """Tell "on" and "to" after an English label from the Finnish and Polish verbs."""
    if site.link == "to" and re.search(r"(?i)\b(?:(?:re)?set|changed?|updated?) ", site.lead[-40:]):
        return False
    return site.link in ("on", "to") and site.label.word.startswith(("pass", "pw"))


def _passphrase(text: str, site: _Site) -> Span | None:
    """Return the span of a password of several words, if the label is followed by one."""
    if site.label.kind != "password" or site.link in _POINTING or _is_weak_link(site):
        return None
    is_named = "phrase" in site.label.word
    if (quoted := site.match["quoted"]) is not None:
        is_sentence = " " in quoted and text[site.match.start("quoted") - 1] not in "`*"
        says_so = is_named and site.link.isalpha() and not is_placeholder(quoted)
        return site.match.span("quoted") if is_sentence and says_so else None
    words = re.compile(_PHRASE).match(text, site.match.start("bare"))
    if site.link == "=" or not words or not re.compile(_CLAUSE_END).match(text, words.end()):
        return None
    parts = words[0].split()
    if len(parts) < (2 if is_named or site.owned else 3):
        return None
    if not (words[0].islower() or (is_named and words[0].istitle())):
        return None
    if is_description(parts[0]) or is_description(parts[-1], owned=True):
        return None
    return words.span() if password_shape(words[0]) == "phrase" else None


def _is_setting(text: str, match: re.Match[str], end: int) -> bool:
    """Tell `PASSWORD=word` in a settings file from `password=variable` in a program."""
    spaced = " " in match["link"]
    ending = r"[ \t]*(?:\r?\n|\Z)" if spaced else r"\s|\Z|[;&`\"']|\.(?:\s|\Z)"
    is_name = spaced and re.search(r"_|[a-z][A-Z]", match["bare"])
    return not is_name and bool(re.compile(ending).match(text, end))


def _is_alone(text: str, lead: str, end: int, link: str) -> bool:
    """Tell whether the line holds only a label and a value, as `| Password | tulip |` does."""
    rest = text[end : end + LONGEST_LINE].partition("\n")[0]
    if link == ">":
        return lead.endswith("<") and rest.startswith("</")
    return len(lead.split()) <= 3 and lead.count("|") <= 1 and not rest.strip(" `*|.\r")


def _names_a_user(lead: str) -> bool:
    return bool(re.search(rf"(?i)(?<![a-z]){any_of('account')}(?![a-z])", lead[-60:]))


@cache
def _pair_leads() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of what stands before the name in `name/password`."""
    account = rf"(?<![a-z]){any_of('account')}"
    both = rf"{account}\w{{0,4}} ?[/&+] ?(?:{any_of('password')}|{any_of('short_password')})"
    owner = rf"(?: {any_of('prepositions')} [\w .-]{{1,30}}| \([^()]{{1,30}}\)| \w{{1,20}}(?=:))?"
    link = rf"\**(?: {any_of('verbs')}| are| as| with|是|为| ?[:：=—–-])"
    labelled = rf"(?:(?P<both>{both})|{account}){owner}(?P<link>{link})?[ *`(]*$"
    host = rf"(?:{_HOST}|(?<![a-z.])(?:{any_of('systems')}|[a-z]{{2,12}}-?\d{{1,2}})(?![a-z]))"
    return re.compile(labelled), re.compile(rf"{host}(?::\d+)?/?[`)]?[ ,:(`—–-]+$")


def after_token_label(text: str, label: Label) -> Iterator[Span]:
    """Yield a value such as a person would choose, after "secret" or below "Credentials"."""
    if label.word in _TITLES and re.compile(_ENDS_TITLE).match(text, label.end):
        lead, tail = _line_around(text, label)
        yield from below(text, label, lead, tail.removeprefix("s"))
    if label.word.startswith(("log", "sign")):
        both = re.compile(_WITH_BOTH).match(text, label.end)
        if both and is_unmistakable(both[1]):
            yield both.span(1)
    if label.kind != "token":
        return
    match = compiled_for(text, _links()[0]).match(text, label.end)
    value = match and value_of(match)
    if value and re.fullmatch(r"[A-Z][a-z]{3,}\d{2,}[!#$%&*@^]*|\w+\d\w*[!#]", value.text):
        yield value.span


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
    match = compiled_for(text, rf" ?{VALUE}").match(text, at + 1)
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
        # With only a service's name before it, a word and a number may be a model or a folder.
        # A number, a word and then a capital or a sign is neither.
        is_odd = re.fullmatch(r"\d{1,4}[a-z]{4,}[A-Z!#$%&*@^][\dA-Z!#$%&*@^]{0,3}", written)
        start = match.start("quoted" if match["quoted"] else "bare")
        return (start, start + len(written)) if is_odd and name.islower() else None
    value = value_of(match)
    if not value or re.search(_EXAMPLE, lead[-60:]):
        return None
    if looks_chosen(value.text):
        is_folder = re.fullmatch(r"[a-z]+(?:[_-]\d+|(?:19|20)\d\d)", value.text)
        return None if is_folder and not (label and label["link"]) else value.span
    ends_clause = re.compile(_CLAUSE_END).match(text, value.span[1] + value.quoted)
    if not label or text[at] == ":" or not ends_clause or is_description(value.text):
        return None
    is_login = re.match(r"log|sign|cred|zugang|identifiants|логин|wi-?fi|wlan", label[0])
    is_lower = value.shape != "word" or value.text.islower()  # "Google / Apple" are ways to log in
    is_way = value.text in ("logout", "logoff", "signup", "register", "email", "oauth")
    clear = label["both"] or (is_login and is_lower and (spaced or value.shape == "mixed"))
    return value.span if clear and not is_way else None
