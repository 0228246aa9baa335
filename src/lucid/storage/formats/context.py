"""What the blocks around a fact in a Markdown file add to its meaning.

A bullet under "Do not:" says the opposite of its own words, the third step of a list makes sense
only after the second, and a line between a program's markers is that program's to rewrite.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lucid.model import HIDDEN, Fact, Role, without_annotations
from lucid.storage.formats.outline import Block, Outline, is_tag_line, lines_of, marker_of

_LONGEST_LABEL = 200
_LONGEST_TITLE = 80
_MOST_POINTER_WORDS = 6

_BOLD_LINE = re.compile(r"[^\w*]{0,4}(\*\*|__)(?:(?!\1).)++\1\s*+(?:\([^()]*+\))?[:：]?")
_ENDS_IN_COLON = re.compile(r"[:：][*_`\s]*+\Z")
_ENDS_A_SENTENCE = re.compile(r"[.!。！;；][*_`\"')\]\s]*+\Z")
_POINTS_AHEAD = re.compile(
    r"\b(?:following|as follows|below|(?:any|all|none|each|one) of (?:these|this\W*+\Z)"
    r"|these\W*+\Z)|\A\W*+here are\b|以下|如下|下列|次の|다음",
    re.IGNORECASE,
)
# These point ahead less surely, so they count only in a sentence that forbids or restricts.
_MAY_POINT_AHEAD = re.compile(
    r"\b(?:these|this list|what follows|listed here|do this\W*+\Z)|\A\W*+things\b", re.IGNORECASE
)
_FORBIDDING = (
    r"\b(?:no|not|never|cannot|dont|don'?ts|avoid\w*|forbid\w*|prohibit\w*|banned|disallow\w*"
    r"|off.limits|red.lines?|out.of.scope|non.goals?|anti.?patterns?"
    r"|nicht|nie|niemals|keine?|verboten|vermeiden|jamais|pas|interdit\w*|éviter|nunca|não|evitar"
    r"|prohibido|proibido|non|mai|vietato|niet|nooit|не|нельзя|никогда|запрещ\w+|không|jangan)\b"
    r"|n['’]t\b|[不勿禁别別❌🚫⛔✗✘]|避免|ない|금지|말 것|않"
)
_RESTRICTING = (
    r"\b(?:without|pitfalls?|mistakes?|wrong|bad|dislikes?|hates?|allerg\w+"
    r"|deprecated|obsolete|outdated|superseded|retired|revoked|inactive|stale|rejected"
    r"|unless|except|only|if|when|ask|approval|permission)\b"
)
_PROHIBITION = re.compile(_FORBIDDING, re.IGNORECASE)
# Words by which a heading or lead-in forbids, retires or restricts what stands under it.
_QUALIFIER = re.compile(f"{_FORBIDDING}|{_RESTRICTING}", re.IGNORECASE)
# Words that a prohibition can have without naming what it prohibits, as in "Strictly not allowed".
_EMPTY_WORDS = re.compile(
    r"\b(?:do|ever|allowed|permitted|strictly|absolutely|must|you|we|actions)\b|[\W_]",
    re.IGNORECASE,
)
_LIST_WORDS = re.compile(
    r"\b(?:any|of|the|these|this|following|below|things|to|what|please|should|may|are|is)\b",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[^:：\n]{1,40}[:：][*_]*+(?:\s|\Z)")
_SUMMARY = re.compile(r"<summary\b[^<>]*+>(.*?)</summary>", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*+)[^<>]*+>")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_RULE = re.compile(r"\s*+([-*_])(?:\s*+\1){2,}\s*+")
_EMPHASIS = re.compile(r"\*\*++|(?<!\w)__|__(?!\w)|`")

_OPENING_WORD = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])|>>>")
_CLOSING_WORD = re.compile(r"(?<![a-z])(?:end|stop)(?![a-z])|<<<|\A\s*+/")
_SAYS_GENERATED = re.compile(
    r"auto(?:matically)?[- ]?generated|generated automatically|@generated|will be overwritten"
    r"|(?:generated|managed|synced).*(?:do not|don't) (?:edit|modify)"
    r"|(?:do not|don't) (?:edit|modify)(?:\W*+\Z|.*(?:generated|managed|synced|by hand|manually))"
)

_NOTE = r"[\w./~-]++(?<=\.md)"
_LINK_TO_NOTE = r"\[[^\[\]\n]*+\]\((?!\w+://)[^()\n]*?\.md(?:#[^()\n]*+)?\)|\[\[\w[^\[\]\n]*+\]\]"
_INDEX_LINE = re.compile(rf"[*_`]*+(?:{_LINK_TO_NOTE}|{_NOTE})[*_`]*+(?:\s*+[—–:|(-].*)?\.?")
_REFERENCE = re.compile(
    r"(?:(?:→|->|=>|(?<!\w)(?:see(?: also)?|details?(?: in)?|more in)\b|详见|参见|参照)[:：\s]*+"
    rf"|[:：]\s*+)[*_`]*+(?:{_LINK_TO_NOTE}|{_NOTE})[*_`]*+(?: for (?:\w+ )?details)?[.。)]*+\Z",
    re.IGNORECASE,
)


class BlockContext(NamedTuple):
    """How one block is to be read. The positions are those of other blocks in the same file."""

    labels: tuple[str, ...] = ()  # the headings, bold title and lead-ins above it, as plain text
    lead_in: str = ""  # the nearest bold title or lead-in, as it is written
    role: Role = ""
    governors: tuple[int, ...] = ()  # the positions of the bold title and lead-ins above it
    opener: str = ""  # the words with which it governs the blocks below it, if it does


def contexts_of(blocks: Sequence[Block]) -> list[BlockContext]:
    """Return the context of each block, in the same order."""
    generated = generated_positions(blocks)
    file_title = Outline(tuple(blocks), "").title
    contexts = []
    headings: dict[int, str] = {}
    elements: list[int] = []  # the tags that are open, such as <details> or <production>
    outer: list[int] = []  # a lead-in that introduces bold titles
    title: list[int] = []  # the bold title in force, if there is one
    lead_ins: list[int] = []
    openers: dict[int, str] = {}  # by position: the words with which a block governs others
    labels: dict[int, str] = {}
    previous = -1
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            headings = {level: name for level, name in headings.items() if level < block.level}
            is_file_title = file_title and block.level == 1 and not qualifies(block.words)
            headings[block.level] = "" if is_file_title else label_of(block.words)
        opener = _opener(block, _next_block(blocks, at))
        own_line = block.text if block.kind == "paragraph" else opener
        is_tag = block.kind == "prose" and is_tag_line(block.source)
        is_flat_label = _is_flat_label(block)
        is_title = _is_title(without_annotations(own_line)) and not is_flat_label
        if is_flat_label and lead_ins and _is_flat_label(blocks[lead_ins[-1]]):
            lead_ins = lead_ins[:-1]  # "- Do:" ends the list that "- Don't:" began
        is_right_under = lead_ins[-1:] == [previous]
        if block.kind == "heading":
            elements = []
        elif is_tag and block.source.startswith("</"):
            elements = elements[:-1]
        if (
            block.kind == "heading"
            or _RULE.fullmatch(block.source)
            or (is_tag and not is_right_under)
        ):
            outer, title, lead_ins = [], [], []
        elif is_title:
            outer, title, lead_ins = lead_ins[-1:] if is_right_under else outer, [], []
        elif block.kind == "paragraph" and not is_right_under:
            if outer and title != [previous]:
                outer, title = [], []
            lead_ins = []

        governors = tuple(sorted((*elements, *outer, *title, *lead_ins)))
        above = (*headings.values(), *(labels[position] for position in governors))
        lead_in = openers[governors[-1]] if governors else ""
        role = "generated" if at in generated else _role(block, opener)
        contexts.append(BlockContext(tuple(filter(None, above)), lead_in, role, governors, opener))

        if opener:
            openers[at], labels[at] = opener, label_of(opener)
        if opener and is_tag:
            elements = [*elements, at]
        elif opener and is_title:
            title = [at]
        elif opener:
            # Only a lead-in that stands right under another is a part of it.
            lead_ins = [*lead_ins[-1:], at] if is_right_under else [at]
        if block.kind != "comment":
            previous = at
    return contexts


def label_of(text: str) -> str:
    """Return a heading or lead-in as one plain line. Of a long one, the last sentences are kept."""
    sentences = _SENTENCE_BREAK.split(_EMPHASIS.sub("", without_annotations(text)))
    label = ""
    for sentence in reversed(sentences):
        if label and len(label) + len(sentence) > _LONGEST_LABEL:
            break
        label = " ".join(f"{sentence} {label}".split())
    if label != " ".join(" ".join(sentences).split()) or len(label) > 2 * _LONGEST_LABEL:
        from lucid.text.secrets import find_secrets

        # Without the words before it, a credential might no longer be recognised.
        for secret in find_secrets(text):
            label = label.replace(secret.value, HIDDEN)
    return "".join(filter(str.isprintable, label[-2 * _LONGEST_LABEL :]))


def qualifiers_in(text: str) -> list[str]:
    """Return the words of a text that forbid, retire or restrict, in order."""
    return _QUALIFIER.findall(text.casefold())


def qualifies(label: str) -> bool:
    """Return whether a heading or lead-in may turn what stands under it into its opposite."""
    return _QUALIFIER.search(label) is not None


def forbids(label: str) -> bool:
    """Return whether a heading or lead-in has a word that prohibits, such as "never"."""
    return _PROHIBITION.search(label) is not None


def _is_forbidden(fact: Fact) -> bool:
    """Return whether a fact is a prohibition, by its opening words or by what it stands under."""
    return forbids(" ".join(fact.text.split()[:2])) or any(map(forbids, fact.context))


def new_qualifiers(labels: Iterable[str], fact: Fact) -> list[str]:
    """Return the labels that would forbid or restrict a fact, and that it does not say already."""
    taken_along = fact.text.rpartition(":")[0]
    return [
        label
        for label in labels
        if qualifies(label) and label not in fact.context and label.rstrip(":：") not in taken_along
        if not (forbids(label) and _is_forbidden(fact))
    ]


def is_bare_prohibition(lead_in: str) -> bool:
    """Return whether a lead-in forbids its list and says nothing else, as "Never do these:"."""
    return _only_forbids(_LIST_WORDS.sub(" ", lead_in))


def _only_forbids(words: str) -> bool:
    """Return whether the words prohibit without saying what, as "Do not" and "Forbidden" do."""
    rest = _PROHIBITION.sub(" ", words)
    return rest != words and not _EMPTY_WORDS.sub("", rest)


def is_pointer(text: str) -> bool:
    """Return whether the text only sends its reader to another note."""
    if "\n" in text or (".md" not in text and "[[" not in text):
        return False
    words = without_annotations(text)
    if _INDEX_LINE.fullmatch(words):
        return True
    reference = _REFERENCE.search(words[-2 * _LONGEST_LABEL :])
    if reference is None:
        return False
    subject = words.removesuffix(reference[0])
    return len(subject.split()) <= _MOST_POINTER_WORDS and len(subject) <= _LONGEST_TITLE


def is_step(block: Block) -> bool:
    """Return whether the block is an item of an ordered list."""
    return block.kind == "bullet" and marker_of(block.source).strip()[:1].isdigit()


def lead_in_after(blocks: Sequence[Block], contexts: Sequence[BlockContext], at: int) -> str:
    """Return the lead-in that would govern a bullet put right after a block, if any."""
    block = blocks[at]
    if block.kind == "heading":
        return ""
    opener = _opener(block, Block("bullet", "- x", text="x"))
    return opener or contexts[at].opener or contexts[at].lead_in


def generated_positions(blocks: Sequence[Block]) -> set[int]:
    """Return the positions of the blocks that a program regenerates, with their markers.

    They lie between two comments such as `<!-- BEGIN name -->` and `<!-- END name -->`. A comment
    that only says "auto-generated" covers the rest of its section, or all of a file that it opens.
    """
    positions: set[int] = set()
    waiting: dict[str, int] = {}  # by name: the markers that nothing has closed yet
    notices = []
    for at, block in enumerate(blocks):
        if block.kind != "comment":
            continue
        words = block.source.strip().removeprefix("<!--").removesuffix("-->").casefold()
        name = _marker_name(words)
        if _CLOSING_WORD.search(words) and (name in waiting or "" in waiting):
            start = waiting.pop(name if name in waiting else "")
            positions.update(range(start, at + 1))
            waiting = {key: position for key, position in waiting.items() if position < start}
            continue
        waiting[name] = at
        if _OPENING_WORD.search(words):
            waiting[""] = at  # a closing marker need not repeat the name
        if _SAYS_GENERATED.search(words):
            notices.append(at)
    for at in notices:
        if at not in positions:
            positions.update(range(at, _end_of_notice(blocks, at)))
    return positions


def _marker_name(words: str) -> str:
    bare = _CLOSING_WORD.sub(" ", _OPENING_WORD.sub(" ", words))
    return " ".join(re.findall(r"[^\W_]+", bare)[:3])


def _end_of_notice(blocks: Sequence[Block], start: int) -> int:
    if not any(block.text or block.level > 1 for block in blocks[:start]):
        return len(blocks)
    later = range(start + 2, len(blocks))  # a heading right under the notice is its own
    return next((at for at in later if blocks[at].kind == "heading"), len(blocks))


def _next_block(blocks: Sequence[Block], at: int) -> Block | None:
    later = (blocks[position] for position in range(at + 1, len(blocks)))
    following = next((block for block in later if block.kind != "comment"), None)
    if following is None or following.kind == "heading" or _RULE.fullmatch(following.source):
        return None
    return following


def _opener(block: Block, following: Block | None) -> str:
    """Return the words with which a block introduces what follows it, or "" if it does not."""
    if following is None:
        return ""
    if block.kind == "prose":
        return _element_name(block.source)
    if block.kind == "quotation":
        return _quoted_opener(block, following)
    if not block.text:
        return ""
    if block.kind == "bullet":
        return _bullet_opener(block, following)
    words = without_annotations(block.text)
    if _is_title(words):
        return "" if following.kind == "paragraph" and _is_title(following.text) else block.text
    if _ENDS_IN_COLON.search(words):
        return "" if _is_sibling(words, following) else block.text
    if following.kind == "paragraph":
        return ""
    last_sentence = _SENTENCE_BREAK.split(words)[-1] or words
    is_label = len(words) <= _LONGEST_TITLE and not _ENDS_A_SENTENCE.search(words)
    starts_with_title = _BOLD_LINE.fullmatch(words.partition("\n")[0].strip())
    is_label = is_label and not re.search(r"[:：][*_]*+\s*+\S", words)  # "Name: Sam" is whole
    introduces = is_label or starts_with_title or _points_ahead(last_sentence)
    return block.text if introduces and following.kind != "prose" else ""


def _points_ahead(sentence: str) -> bool:
    """Return whether a whole sentence is about what comes after it."""
    if _POINTS_AHEAD.search(sentence) or _only_forbids(sentence):
        return True
    return qualifies(sentence) and _MAY_POINT_AHEAD.search(sentence) is not None


def _element_name(source: str) -> str:
    """Return the name that a line of tags gives to what follows: its summary, or its own name."""
    if not is_tag_line(source):
        return ""
    if summary := _SUMMARY.search(source):
        return _TAG.sub("", summary[1]).strip()
    tag = _TAG.match(source)
    if tag is None or tag[1] or tag[2].lower() == "details":
        return ""
    return tag[2].replace("_", " ")


def _quoted_opener(block: Block, following: Block) -> str:
    """Return the last line of a quotation, if that introduces the list after it."""
    line = lines_of(block.source)[-1].lstrip("> \t").strip()
    introduces = _ENDS_IN_COLON.search(line) or _points_ahead(line)
    return line if introduces and following.kind == "bullet" else ""


def _is_flat_label(block: Block) -> bool:
    """Return whether the block is a bullet that only holds a label, such as "- Don't:"."""
    if block.kind != "bullet" or "\n" in block.text or len(block.text) > _LONGEST_TITLE:
        return False
    if _ENDS_IN_COLON.search(block.text):
        return True
    is_one_word = len(block.text.split()) == 1
    return _is_title(block.text) and (is_one_word or _only_forbids(block.text))


def _is_sibling(lead_in: str, following: Block) -> bool:
    """Return whether the next block is a lead-in of the same style, so no part of this one."""
    if following.kind != "paragraph" or not _ENDS_IN_COLON.search(following.text):
        return False
    return bool(_BOLD_LINE.fullmatch(lead_in)) == bool(_BOLD_LINE.fullmatch(following.text))


def _bullet_opener(block: Block, following: Block) -> str:
    first_line, *more_lines = lines_of(block.source)
    # Markdown joins a line that follows a bullet with no blank line to it. Its writer did not.
    if more_lines and not more_lines[-1][0].isspace():
        last_line = more_lines[-1].strip()
        if _ENDS_IN_COLON.search(last_line) or _is_title(last_line):
            return last_line
    if _is_flat_label(block) and following.kind == "bullet":
        # "- Allergies:" above "- City: Oslo" is a field that was left empty.
        is_form = _FIELD.match(following.text) is not None
        if _only_forbids(block.text) or (qualifies(block.text) and not is_form):
            return block.text
    if not _ENDS_IN_COLON.search(without_annotations(block.text)):
        return ""
    if following.kind != "bullet":
        return block.text if following.kind in ("code", "table", "quotation") else ""
    # Among its own kind, "- Name:" is a field that was left empty.
    is_indented = _indent(following.source) > _indent(first_line)
    return block.text if is_indented or is_step(following) != is_step(block) else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_title(words: str) -> bool:
    """Return whether the words are a bold line that stands in for a heading."""
    if len(words) > _LONGEST_LABEL or not _BOLD_LINE.fullmatch(words):
        return False
    return not _ENDS_A_SENTENCE.search(words) and not _ENDS_IN_COLON.search(words)


def _role(block: Block, opener: str) -> Role:
    if opener and block.text:
        return "lead-in"
    if is_step(block):
        return "step"
    return "pointer" if is_pointer(block.text) else ""
