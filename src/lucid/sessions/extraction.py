"""Durable facts in what a user said, in their own words. The rules are narrow.

A missed fact costs one repetition; a wrong one misleads every later session. In languages other
than English, only a plain request to remember counts.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lucid.text.clauses import clause_spans, is_anaphoric
from lucid.text.personal import personal_details
from lucid.text.secrets import find_secrets
from lucid.text.words import words

_LONGEST_FACT = 400
_LONGEST_TYPED = 2000  # a longer turn is mostly pasted, and only its opening is the user's own


class Extracted(NamedTuple):
    """A fact that was found in a conversation. An extractor may return a plain tuple instead."""

    text: str
    kind: str = "fact"
    topic: str = ""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("'", "['’]"), re.IGNORECASE)


_FILLER = _pattern(
    r"(?:(?:ok(?:ay)?|oh|also|and|but|btw|by the way|fyi|actually|well|hi|hello|hey|thanks|no|yes"
    r"|please|just so you know|one more thing|important|correction|update)\b[,:!]?\s+){0,4}"
)
_ASKED_TO_KEEP = _pattern(
    r"(?:(?:can|could|would|will) you (?:please )?remember(?= that\b)|remember(?: this(?=:))?"
    r"|(?:keep|bear) in mind|don't forget(?= that\b|:)|make a note(?= that\b|:)"
    r"|for (?:future reference|the record)|note for (?:later|the future))"
    r"(?:[:,]\s*| that\b(?! (?:time|day|night|one)\b(?! (?:zone|is)\b)),?\s*"
    r"|\s+(?!(?:to|when|how|what|where|why|who|me|this|that|it)\b))"
    r"|(?:recuerda|lembre-se(?: de)?|souviens-toi|retiens|ricorda(?:ti)?) (?:que|che) "
    r"|(?:recuerda|retiens|ricorda|merke? dir|onthoud|запомни(?:те)?|覚えておいて|기억해 ?줘?)"
    r" ?[:：,、]\s*(?:dass |что )?|[请請]?[记記]住[:：，,]?\s*(?!了)"
)
_ASKED_AFTERWARDS = _pattern(
    r"(?:remember|don't forget) (?:that|this|it)(?: for (?:later|next time))?(?:,? please)?[.!]*"
)
# Where a statement runs on into what the user wants done.
_REQUEST = _pattern(
    r"(?:,? (?:and|so|but)|,| [-–—]) "
    r"(?:(?:can|could|would|will) you|please|help me|i need|i'd like|what|how)\b"
)
_RULE = _pattern(
    r"(?:from now on|going forward|in (?:the )?future)\b,? (?!(?:i|we|my|our)\b)"
    r"|(?:you (?:must|should) )?(?:never|always) "
    r"(?!(?:mind|again|before|ever\W*$|been|had|have i|seen|heard|thought|knew|got|a|an|the|in|so"
    r"|good|nice|happy|glad|fun|great)\b|\w+(?:[^e]ed|[^r]ing|[^su]s)\b)"
    r"|(?:do not|don't) ever |under no circumstances "
)
_ATTRIBUTE = (
    r"name|nickname|username|handle|pronouns|birthday|anniversary|time ?zone|address|email|number"
    r"|language|editor|shell|os|operating system|employer|job title|role|size|blood type|currency"
    r"|city|hometown|airport|id|budget|working hours"
)
_KINDS = {
    "constraint": _RULE,
    "preference": _pattern(
        r"(?:from now on,? )?(?:i|we) (?:(?:really|strongly|generally|usually|much|now) )?"
        r"(?:prefer|dislike|can't stand|(?:always|never|only) (?:use|want|take|drink|eat|work|fly)"
        r"|(?:do not|don't) (?:eat|drink)|like (?:my|our)) "
        r"|(?:my|our) (?:favou?rite|preferred|usual|default) [\w -]{1,40}? (?:is|are) "
        r"|my preference is "
    ),
    "identity": _pattern(
        rf"(?:my|our) (?:[\w-]{{1,20}}(?:'s)? ){{0,3}}(?:{_ATTRIBUTE}) (?:is|are) "
        r"(?!(?:not|too|so|very|still|being|broken|wrong|missing|down|slow|full|out|off|empty)\b"
        r"|(?-i:[a-z]{2,}(?:ing|ed))\b(?![/@.]\w))"
        r"|my \w+ is (?:called|named) |(?:you can )?call me (?-i:[A-Z])\w+\W*$"
        r"|(?!(?-i:[IW]e? (?:now )?live in (?!(?:an?|the) )[a-z]))"  # a place has a capital
        r"(?:i|we) (?:now )?(?:live in|work (?:at|for|as)|was born (?:in|on)) "
        r"|i(?:'m| am) (?:allergic to|based in|(?:a )?(?:vegan|vegetarian))\b"
    ),
}
# Said of this moment or this conversation, or not meant.
_PASSING = _pattern(
    r"\b(?:today|tonight|tomorrow|yesterday|for now|right now|at the moment|just kidding|maybe"
    r"|this (?:time|once|one|week|morning|afternoon|evening|session|chat|conversation|task|case)"
    r"|(?:that|first|second|third|last|other) (?:one|option|version|draft)|the (?:former|latter)"
    r"|not to (?:say|answer|tell|share|discuss|talk)"
    r"|(?:prefer|dislike|stand|use|want|do|say) (?:this|that|these|those|it|them|yours?)\b)"
)
_NOT_FOR_KEEPING = _pattern(
    r"\b(?:off the record|(?:do not|don't|never) (?:remember|save|store|record) (?:this|that|it)\b"
    r"|role-?play|pretend|hypothetical)"
)
_OPENING_TAG = re.compile(r"<(?P<name>[A-Za-z][\w:-]{0,60})(?P<attributes>\s[^<>]{0,500})?>")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:-]{0,60})")
# A line with which someone else's words begin: a mail, a letter or the log of a chat.
_OTHERS_TEXT = _pattern(
    r"[-=_—*]{2,}+ ?[^\W_].{0,60}[-=_—*]{2}$|_{8,}$"  # as in "--- Original message ---"
    r"|\W{0,2}(?:from|sent|subject|cc|reply-to|fwd?|von|betreff|de|objet|asunto|assunto|van"
    r"|от|тема|发件人|寄件者|差出人|보낸 ?사람)[* ]{0,2}[:：]"
    r"|(?:begin )?forwarded\b|dear [^,.!?]{1,40},$"
    r"|\[[\d/., -]{0,14}\d:\d\d[^\]]{0,8}\]|[\d/.]{6,10},? \d?\d:\d\d.{0,6} - "
    r"|(?-i:(?:[A-Z][\w.]*+ ++){1,3})[\[(]?\d?\d:\d\d(?: ?[ap]m)?[\])]?$"
)
_SPEAKER = re.compile(r"^([A-Z]\w*+(?: [A-Z]\w*+)?: )", re.MULTILINE)
_MATERIAL = "\ufffc"  # stands where something was pasted or attached
_NO_LABEL = "x: "  # ahead of a line, so that none of the line itself is taken for a label
_TIME_ENDS_SENTENCE = re.compile(r"(?<=[ap]\.m\.) (?=[A-Z][a-z ])(?!\w+days?\b)")


def durable_facts(user_turns: Sequence[str]) -> list[Extracted]:
    """Return what the user asked to have remembered, and their rules, preferences and details."""
    found: dict[str, Extracted] = {}
    for turn in user_turns:
        for fact in filter(None, (fact for _, fact in _read(turn))):
            found.pop(fact.text, None)  # what was said last is written last, and so wins
            found[fact.text] = fact
    return list(found.values())


def passing_remarks(turn: str) -> list[str]:
    """Return the user's own sentences, less their durable facts."""
    remarks = (said.partition(fact.text)[2] if fact else said for said, fact in _read(turn))
    return [remark.lstrip(", ") for remark in remarks if remark]


def _read(turn: str) -> Iterator[tuple[str, Extracted | None]]:
    """Yield each of the user's own sentences, with the durable fact in it, if there is one."""
    turn = _without_material(turn)
    if len(turn) > _LONGEST_TYPED:
        turn = turn[:_LONGEST_TYPED].partition("\n")[0]
    if _NOT_FOR_KEEPING.search(turn):
        return
    heading = listing = False  # the line before was "Remember:", or an item under it
    for line in _own_lines(turn):
        item = re.sub(r"^(?:[-*•]|\d{1,2}[.)])\s+", "", line)
        asked = heading or (listing and item != line)
        heading, listing = _ASKED_TO_KEEP.fullmatch(_bare(item)) is not None, asked
        for sentence, following in pairwise((*_sentences(item), "")):
            afterwards = _ASKED_AFTERWARDS.fullmatch(_bare(following)) is not None
            if _MATERIAL not in sentence:  # the rest of such a sentence is a fragment
                yield sentence, _durable(sentence, asked or afterwards)


def _without_material(turn: str) -> str:
    """Return the start of the turn, less what a harness wrapped in tags: pastes, files, notices."""
    closed = set(_CLOSING_TAG.findall(turn))
    kept, position = "", 0
    while len(kept) <= _LONGEST_TYPED:
        tag = _OPENING_TAG.search(turn, position)
        if tag is None:
            break
        kept += turn[position : tag.start()]
        name, attributes = tag["name"], tag["attributes"] or ""
        is_wrapper = attributes.count("=") or not kept.rpartition("\n")[2].strip()
        if attributes.endswith("/") or not (name in closed or is_wrapper):
            kept += tag[0]  # such as the placeholder in "branches are named fix/<ticket>"
            position = tag.end()
            continue
        # Material may hold a closing tag of its own. So a tag that repeats the opening's id ends
        # it, or else the last of its name does.
        end = turn.find(f"</{name}{attributes}>", tag.end()) if attributes else -1
        if end < 0:
            end = turn.rfind(f"</{name}>", tag.end())
        position = turn.index(">", end) + 1 if end >= 0 else len(turn)
        kept += _MATERIAL
    return kept + turn[position:]


def _own_lines(turn: str) -> Iterator[str]:
    """Yield the lines that the user wrote, less code and quotations.

    They end where a mail or a chat log begins, or after a line such as "Translate this:".
    """
    labels = Counter(_SPEAKER.findall(turn))
    repeated = (label for label, count in labels.items() if count > 1)
    speakers = tuple(
        label for label in repeated if _bare(label) and not _ASKED_TO_KEEP.match(label)
    )
    for prose in re.split(r'```|"""', turn)[::2]:
        for line in prose.splitlines():
            if not line.strip() or line.startswith(("    ", "\t", ">", "<")):
                continue
            if _OTHERS_TEXT.match(line.strip()) or line.startswith(speakers):
                return
            yield line.strip()
            if line.rstrip().endswith(":") and not _ASKED_TO_KEEP.match(_bare(line.strip())):
                return


def _sentences(line: str) -> Iterator[str]:
    line = _NO_LABEL + line
    start, spans = len(_NO_LABEL), clause_spans(line)
    for span in spans:
        if span is spans[-1] or line[span.end : span.end + 1] != ";":
            yield from _TIME_ENDS_SENTENCE.split(line[start : span.end].strip())
            start = span.end


def _bare(sentence: str) -> str:
    """Return the sentence without its opening fillers, such as "ok" and "by the way"."""
    return _FILLER.sub("", sentence, count=1)


def _durable(sentence: str, asked: bool) -> Extracted | None:
    """Return the fact in a sentence, or None. `asked` says that the user wants it kept."""
    text = _bare(sentence)
    request = _ASKED_TO_KEEP.match(text)
    if request:
        if text.lower().startswith(("can", "could", "would", "will")):
            text = text.removesuffix("?")
        text, asked = text[request.end() :], True
    if not (asked or _RULE.match(text)):
        text = _REQUEST.split(text, maxsplit=1)[0]
    if len(text) > _LONGEST_FACT or len(words(text)) < 2 or text.endswith(("?", "？", ":")):
        return None
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.match(text)), None)
    if not (asked or (kind and not _PASSING.search(text))):
        return None
    if find_secrets(sentence) or {"card", "bank"} & set(personal_details(sentence)):
        return None
    return None if is_anaphoric(text) else Extracted(text, kind or "fact")
