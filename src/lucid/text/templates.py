"""Find facts that are only an unfilled template: labels with no value, and placeholders.

These get a one-key suggestion, so the check claims only what the shape of the text proves. A value
that might be an answer, such as "none", "TBD" or `<ticket>`, counts as a value.
"""

import re
from collections.abc import Sequence

from lucid.model import Fact
from lucid.text.words import fold

_LONGEST = 600  # characters; a longer text is a document, whatever blanks it has
_MOST_LABEL_WORDS = 5

_LABEL = r"[*_]{0,2}([^\W\d_][^\d:：*_`.,;!?()\[\]{}<\n]{0,60})[*_]{0,2}:[*_]{0,2}\s*"
_BOLD_LABEL = r"(?:\*\*|__)[^*:：\n]{1,60}(?:[:：](?:\*\*|__)|(?:\*\*|__)[:：])"
_BRACKETED = r"\(([^()]*)\)|\[([^\[\]]*)\]|\{\{([^{}]*)\}\}|<!--(.*)-->|<([^<>]*)>"

# The whole of what brackets hold, where they ask to be replaced.
_REQUEST = (
    r"optional|todo|tbd|tba|empty|blank|placeholder|(?:none|nothing(?: here)?|no \w+) yet"
    r"|not (?:yet )?(?:set|filled(?: in)?)(?: yet)?|to be (?:filled(?: in)?|added|completed)"
    r"|fill(?: this| me| it)?(?: in| out)?(?: later| here)?|your \w+(?: \w+)? here"
    r"|(?:add|insert|enter|write|describe|list)(?: [a-z]+){0,3} (?:here|below(?: this line)?)"
    r"|(?:[a-z]+ ){1,3}goes here|opcional|opzionale|optionnel|facultatif|необязательно"
    r"|(?:noch )?leer|ausfüllen|vacío|vazio|por completar|a preencher|à (?:compléter|remplir)"
    r"|(?:пока )?пусто|заполнить|可选|选填|待(?:补充|填写|填)|(?:在此|此处)(?:填写|输入)\w{0,4}"
    r"|任意|未記入|ここに\w{0,6}(?:記入|入力)|선택 ?사항|여기에 [\w ]{0,8}입력"
)
# A form's own guidance, which is set in italics: how to go on filling it, or a row of questions.
_GUIDANCE = (
    r"\b(?:update|build|building|fill) this (?:in )?(?:as you go|over time)"
    r"|^\((?:(?:what|who|how|which|where|when)\b[^?\d]{1,80}\? ?){2,}\)$"
)


def unfilled_templates(facts: Sequence[Fact]) -> list[Fact]:
    """Return the facts that are unfilled templates.

    Pass whole stores in their own order: whether a bare label is empty depends on what follows it.
    """
    return [
        fact
        for index, fact in enumerate(facts)
        if is_placeholder(fact.text) or (_is_bare_label(fact.text) and _has_no_body(facts, index))
        if not fact.lead_in  # under "Each report has these fields:", a blank is the point
    ]


def is_placeholder(text: str) -> bool:
    """Return whether the text has a blank to fill in, and besides only labels and headings."""
    if len(text) > _LONGEST:
        return False
    fields = [_split_field(line) for line in re.split(r"\n| \| |(?<=___) ", fold(text))]
    values = [(label, value) for label, value in fields if value]
    return bool(values) and all(_is_blank(label, value) for label, value in values)


def _split_field(line: str) -> tuple[str, str]:
    """Return a line's label and its value. A short heading is a label with no value."""
    line = re.sub(r"^[-*•+](?:\s+|$)", "", line.strip())
    if re.fullmatch(r"#{1,6}(?: [^\W\d]+(?:\.md)?){1,2}", line):
        return line, ""
    # An import may have put a heading before the field's own label.
    line = re.sub(rf"^[^\W\d][\w >]{{0,60}}: (?={_BOLD_LABEL})", "", line)
    found = re.match(_LABEL, line)
    if not found or len(found[1].rpartition(">")[2].split()) > _MOST_LABEL_WORDS:
        return "", line
    return found[1], line[found.end() :]


def _is_blank(label: str, value: str) -> bool:
    if re.fullmatch(r"_{3,}", value):
        return bool(label)
    plain = value.strip("*_ ")
    is_italic = re.fullmatch(r"([*_])[^*_]+\1", value) is not None
    if is_italic and re.search(_GUIDANCE, plain):
        return not re.search(r"[\d`/:]", plain)
    bracketed = re.fullmatch(_BRACKETED, plain)
    if not bracketed:
        return False
    inside = "".join(bracketed.groups("")).replace("_", " ").strip(" .…")
    # A slot that only repeats its label, as in "Name: [your name]", says nothing.
    repeats_label = bool(label) and inside.removeprefix("your ") == label.strip()
    return repeats_label or re.fullmatch(_REQUEST, inside) is not None


def _is_bare_label(text: str) -> bool:
    if not text.rstrip("*_ ").endswith((":", "：")) or "\n" in text:
        return False
    label, value = _split_field(fold(text))
    # Without bold it is as likely to be the start of a sentence as a field of a form.
    return bool(label) and not value and re.search(_BOLD_LABEL, text) is not None


def _has_no_body(facts: Sequence[Fact], index: int) -> bool:
    """Return whether the bare label at `index` is a field of a form, with nothing under it."""
    fact = facts[index]
    if fact.role == "lead-in":
        return False

    def neighbour(offset: int) -> str:
        other = facts[index + offset] if 0 <= index + offset < len(facts) else None
        is_beside = other and (other.store, other.context) == (fact.store, fact.context)
        return other.text if other and is_beside else ""

    before, after = neighbour(-1), neighbour(1)
    if not after or is_placeholder(after) or _is_bare_label(after):
        return True
    if not re.match(_BOLD_LABEL, before):
        return False
    # Where headings have become prefixes, two facts with one prefix begin another section.
    prefix = _split_field(fold(after))[0]
    starts_section = bool(prefix) and prefix == _split_field(fold(neighbour(2)))[0]
    return starts_section or re.match(_BOLD_LABEL, after) is not None
