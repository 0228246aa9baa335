"""A fact's label and clauses, and how to take some of them out."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lucid.text.wraps import flowed, is_in_doubt, unwrapped


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


# Nothing inside code, brackets or quotation marks is a boundary.
_ENCLOSED = (
    r"```[^`]{0,5000}```|`[^`\n]{0,400}`|\([^()\n]{0,300}\)|\[[^\[\]\n]{0,300}\]"
    r'|"[^"\n]{0,200}"|“[^“”\n]{0,200}”|（[^（）\n]{0,200}）|「[^「」\n]{0,200}」'
)
_CLAUSE_END = r"(?<=[.!?])(?<!\.\.)[ \t]+|;\s+|(?<=[。！？])|；|\n| \| "
# What follows such an opening holds only in that case, to the end of the sentence.
_CONDITION = r"(?i)(?:if|when(?:ever)?|while|unless|before|after|during|in|on|for)\b|如果|当|若"
_LIST_COMMA = r",\s+(?:and +)?|[，、]"
_DEPENDENT = r"(?i)(?:but|not|or|so|then|which|unless|except|if|when|because)\b|但|而|否则|就|才|再"
_ABBREVIATION = (
    r"(?i)(?:^|[\s(.])(?:[^\W\d]|vs|etc|approx|incl|excl|ca|cf|dr|mr|mrs|ms|prof|st|no|nr|ch|fig"
    r"|vol|inc|ltd|jr|bzw|ggf|usw|sr|sra|jan|feb|aug|sept?|oct|nov|dec)\.$|^\d{1,2}\.$"
)
_LABEL = r"[*_#\s]{0,6}[^\s:：.;。，`][^\n:：;。，`]{0,47}?(?::[*_]{0,2}(?:\s+|$)|：[*_]{0,2}\s*)"
_TABLE_RULE = r"(?=.*\|)(?=.*-)[-|: \t]+"
_BULLET = r"(?:[-*•+]|\d{1,2}[.)])\s+"
# A clause that starts so leans on the one before it.
_LEANING = (
    r"(?i)(?:it|its|they|their|them|this|that|these|those|both|such|so|then|only then|otherwise"
    r"|instead|but|and|or|also|because|hence|else|if so|if not|there|he|she|his|her)\b"
    r"|它|这|這|否则|所以|但|その|それ|これ|그"
)
# Wherever such a word stands in a clause, it may stand for something that an earlier one names.
_REFERENCE = (
    r"(?<![\w/.-])(?:[Ii]ts?|(?i:itself|this|these|those|them|both|the (?:same|former|latter|above)"
    r"|there(?! (?:is|are|was|were)\b|['’]s)"
    # "That" points back after a preposition or an opening verb, or near the end of the clause.
    r"|(?:to|in|on|at|of|for|from|with|as|by|via|into|after|before|do|use|and|but) that"
    r"|^(?:never |always |do not |don['’]t )?(?!note|ensure|remember|check)\w+ that"
    r"|that(?: \w+)?\W*$|^that"
    r"|dies(?:e[mnrs]?)?|dort|cela|celui-ci|esto|eso|isso|это|этот|эту|его|её|их|там))(?![\w/-])"
    r"|它|这|這|(?<![应應])[该該]|(?<![因如])此|上述|その|それ|これ|そこ|그것|이것|해당"
)
# In a clause that names the user, these are the user.
_PERSON = r"(?i)\b(?:he|him|his|she|her|they|their)\b|(?<!其)他|她"
# A clause that starts so is an order or speaks of the user, as most of a memory does.
_NO_SUBJECT = (
    r"(?i)(?:(?:strongly |also )?(?:prefers?|likes|dislikes|loves|hates|wants"
    r"|expects|speaks|lives|works (?:as|at|for|on)|uses?)\b|(?:always|never|do not|don['’]t|avoid"
    r"|keep|reply|respond|answer|ask|write|run)\b)"
)
_USER = r"(?i)(?:the )?user(?:['’]s)? |用户|ユーザー|사용자|пользователь"
_OWN_SUBJECT = r"(?i)(?:the|a|an|my|our|all|every|each|no) \w"


def label_of(text: str) -> str:
    """Return the leading `Label: ` with its spacing, or nothing."""
    found = re.match(_LABEL, text)
    if not found or len(found[0].split()) > 6 or re.search(r"[.!?] |[！？]| is | are ", found[0]):
        return ""
    return found[0] if found[0].count("(") == found[0].count(")") else ""


@lru_cache(maxsize=1 << 11)
def clause_spans(text: str) -> tuple[Span, ...]:
    """Return the sentences, lines and parts between semicolons that follow the label.

    A line that was wrapped, or may have been, ends no clause.
    """
    spans: list[Span] = []
    body, text = Span(len(label_of(text)), len(text)), flowed(text)
    for span in _cut(text, body, _CLAUSE_END):
        last = spans[-1] if spans else None
        if (
            last
            and text[last.end - 1 : span.start].rstrip(" ") == "."
            and re.search(_ABBREVIATION, text[max(last.start, last.end - 9) : last.end])
            and not _is_unit(text, last.end)
        ):
            spans[-1] = Span(last.start, span.end)
        else:
            spans.append(span)
    return tuple(spans)


def clause_texts(text: str) -> list[str]:
    """Return the words of each clause, as they would read if the text were not wrapped."""
    return [unwrapped(text, *span) for span in clause_spans(text)]


def is_anaphoric(clause: str) -> bool:
    """Return whether a clause makes no sense without the one before it."""
    return re.match(_LEANING, clause) is not None


def opens_with_reference(clause: str) -> bool:
    """Return whether a clause's subject is a word, such as "this", for something before it."""
    return is_anaphoric(clause) and re.match(_REFERENCE, clause) is not None


def _refers_back(clause: str) -> bool:
    """Return whether a clause has a word, such as "it", that may stand for something before it."""
    words = " ".join(re.sub(rf"^{_BULLET}|`[^`]*`", " ", clause).split())
    return bool(
        re.search(_REFERENCE, words) or (re.search(_PERSON, words) and not is_about_user(words))
    )


@lru_cache(maxsize=1 << 8)
def _reach_of_references(text: str) -> dict[Span, int]:
    """Return each clause that refers back, with the earliest position that it may refer to.

    That is the start of its paragraph or, if it opens one, the start of the paragraph before.
    """
    clauses, prose = clause_spans(text), flowed(text)
    return {
        clause: max(text.rfind("\n\n", 0, previous.start), 0)
        for previous, clause in pairwise(clauses)
        if _refers_back(clause.of(prose))
    }


def is_needed(text: str, spans: Sequence[Span]) -> bool:
    """Return whether what is left may refer back to one of these parts, or be a half of one."""
    if any(is_in_doubt(text, *span) for span in spans):
        return True
    return any(
        reach <= span.start < clause.start
        for clause, reach in _reach_of_references(text).items()
        if not any(span.start <= clause.start and clause.end <= span.end for span in spans)
        for span in spans
    )


def is_about_user(clause: str) -> bool:
    """Return whether a clause opens by naming the user."""
    return re.match(_USER, clause) is not None


def names_no_subject(clause: str) -> bool:
    """Return whether a clause is an order or about the user, and so introduces no new subject."""
    return is_about_user(clause) or re.match(_NO_SUBJECT, clause) is not None


def whole_clauses(text: str, spans: Sequence[Span]) -> list[Span]:
    """Return the clauses of the text that any of the spans reaches into."""
    return [
        clause
        for clause in clause_spans(text)
        if any(span.start < clause.end and clause.start < span.end for span in spans)
    ]


def can_cut(text: str, spans: Sequence[Span]) -> bool:
    """Return whether the rest of a text is whole sentences that keep their subject without these.

    The spans must be whole clauses. Steps, table rows, code and lead-ins are never cut out.
    """
    clauses = clause_spans(text)
    cut = set(spans)
    if not cut <= set(clauses):
        return False
    if len(cut) == len(clauses):
        return not is_in_doubt(text, 0, len(text))
    if is_needed(text, spans):
        return False
    label, text = label_of(text), flowed(text)
    first_kept = next(span for span in clauses if span not in cut)
    if label and "\n" in text[clauses[0].start : first_kept.start]:
        return False  # The label would stand alone on its line.
    for span, following in zip(clauses, [*clauses[1:], None], strict=True):
        if span not in cut:
            if following in cut and span.of(text).rstrip("*_").endswith((":", "：")):
                return False
        elif _is_structure(text, span):
            return False
        elif following and following not in cut:
            opens_the_fact = cut.issuperset(clauses[: clauses.index(span)]) and not label
            opens_its_item = re.match(_BULLET, span.of(text)) and text[span.end] != "\n"
            if _needs(following.of(text), span.of(text), opens_the_fact or bool(opens_its_item)):
                return False
    return True


def spare_phrases(text: str, clause: Span) -> list[Span]:
    """Return the items of a list in a clause, each of which can go and leave a whole sentence."""
    if is_needed(text, [clause]):
        return []
    text = flowed(text)
    first, *others = list(_cut(text, clause, _LIST_COMMA)) or [clause]
    # After "When in Rome," the next phrase is the sentence itself.
    if _is_structure(text, clause) or not names_no_subject(first.of(text)):
        return []
    phrases = [span.of(text) for span in others]
    return [] if any(re.match(_DEPENDENT, p) or _refers_back(p) for p in phrases) else others


def is_title(text: str, span: Span) -> bool:
    """Return whether the span is in a heading, or in a table's row of column names."""
    line, below = _lines_at(text, span)
    return bool(re.match(r"#{1,6} ", line) or ("|" in line and re.fullmatch(_TABLE_RULE, below)))


def _lines_at(text: str, span: Span) -> tuple[str, str]:
    """Return the line on which the span starts, and the line below it."""
    line, _, rest = text[text.rfind("\n", 0, span.start) + 1 :].partition("\n")
    return line.strip(), rest.partition("\n")[0].strip()


def _is_structure(text: str, span: Span) -> bool:
    line, _ = _lines_at(text, span)
    in_code = text.count("```", 0, span.start) % 2 == 1 or "```" in span.of(text)
    is_lead_in = span.of(text).rstrip("*_").endswith((":", "："))
    # A row may follow a label, or lack its outer bars.
    in_table = "|" in line and (line.endswith("|") or re.search(rf"(?m)^{_TABLE_RULE}$", text))
    is_marked = re.match(r"\||#{1,6} |\(?\d{1,2}[.)]\s", line)
    return bool(in_code or is_lead_in or in_table or is_marked)


def _needs(clause: str, previous: str, previous_opens: bool) -> bool:
    """Return whether a clause would be left without its subject if the one before it went."""
    clause = re.sub(rf"^{_BULLET}", "", clause)
    if is_anaphoric(clause):
        return True
    if re.match(_CONDITION, previous) and not previous.endswith((".", "。", "!")):
        return True
    if not previous_opens or names_no_subject(previous):
        return False
    return not (label_of(clause) or is_about_user(clause) or re.match(_OWN_SUBJECT, clause))


def split_fact(text: str) -> list[str]:
    """Return atomic facts in the text's own words, each under the shared label."""
    label = label_of(text)
    groups: list[Span] = []
    reaches = _reach_of_references(text)
    for span in clause_spans(text):
        clause = span.of(text)
        if span in reaches:
            # It stays with all that it may refer to.
            first = next(at for at, group in enumerate(groups) if group.end > reaches[span])
            groups[first:] = [Span(groups[first].start, span.end)]
        elif groups and (
            is_anaphoric(clause)
            or groups[-1].of(text).endswith((":", "："))
            or (re.match(_CONDITION, groups[-1].of(text)) and text[groups[-1].end] in ";；")
            or re.match(r"\d{1,2}[.)]\s|```", clause)  # steps and code belong to what leads them
            or not re.search(r"\w", clause)
        ):
            groups[-1] = Span(groups[-1].start, span.end)
        else:
            groups.append(span)
    if len(groups) < 2:
        return [text]
    shared = label.rstrip() + ("" if label.endswith("：") else " ") if label else ""
    parts = (re.sub(rf"^{_BULLET}", "", unwrapped(text, *group)) for group in groups)
    return [part if label_of(part) and not shared else shared + part for part in parts]


def without(text: str, spans: Sequence[Span]) -> str:
    """Return the text less these parts, mended at the cuts, or "" if only a label is left."""
    for span in sorted(spans, reverse=True):
        text = _without_one(text, span)
    return text if re.search(r"\w", text[len(label_of(text)) :]) else ""


def _without_one(text: str, span: Span) -> str:
    head, cut, tail = text[: span.start], span.of(text), text[span.end :]
    joint = r"[,;:，；、：]\s{0,9}(?:(?:and|but)\s+)?| [—–|-] |\s(?:and|but)\s+"
    before = re.search(rf"(?:{joint})\Z", head[len(label_of(text)) :][-24:])
    after = re.match(joint, tail)
    if before and not (after and ";" in before[0] and "," in after[0]):
        stop = cut[-1] if cut.endswith((".", "!", "?", "。")) else ""
        return (head[: len(head) - len(before[0])] + stop + tail).strip()
    tail = tail[after.end() :] if after else tail
    gap = tail[: len(tail) - len(tail.lstrip())]
    tail = tail.lstrip()
    marker = re.match(_BULLET, cut)
    if marker and tail and re.fullmatch(r" *(?:\n +)?", gap) and not re.match(_BULLET, tail):
        head += marker[0]  # The rest of a list item is still an item.
    elif gap.count("\n") >= max(head[len(head.rstrip()) :].count("\n"), 1):
        head = head.rstrip() + gap  # Of the gaps on either side, the wider one stays.
    if cut[:1].isupper() and re.match(r"[a-z]+[\s,]", tail) and not head.endswith(": "):
        tail = tail[0].upper() + tail[1:]
    return (head + tail).strip()


def _is_unit(text: str, end: int) -> bool:
    """A lone letter after a number, as in "5 W.", is no initial."""
    return re.search(r"\d ?°?\w\.$", text[max(0, end - 5) : end]) is not None


def _cut(text: str, whole: Span, boundary: str) -> Iterator[Span]:
    start = whole.start
    for found in re.compile(f"{_ENCLOSED}|({boundary})").finditer(text, whole.start, whole.end):
        if found.lastindex:
            yield from _trimmed(text, start, found.start())
            start = found.end()
    yield from _trimmed(text, start, whole.end)


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield Span(start, start + len(stripped))
