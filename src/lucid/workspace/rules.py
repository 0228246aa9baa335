"""An instruction file as a list of rules that can be compared with another file's."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from lucid.harnesses.registry import all_adapters, project_files
from lucid.model import without_annotations

_RULE_KINDS = ("bullet", "paragraph", "code", "table", "quotation")
# A word keeps the marks inside it and before it, so that "-rf" is not "rf", nor "1.5" "1 5".
_WORD = re.compile(r"[-./$~]*+\w++(?:[-./:=+#@']++\w++)*+[+#%]*+|[<>=!≤≥]=|[<>≤≥]|[✅❌]|~~")
_FENCE = re.compile(r"(?m)^ *(?:```|~~~).*$")
_QUOTE_MARK = re.compile(r"(?m)^ *>+")


class Rule(NamedTuple):
    """A bullet, a paragraph, a code block, a table or a quotation."""

    at: int  # its position among the file's blocks
    line: int
    text: str
    key: str  # its words, less case, markup, spacing and punctuation
    labels: tuple[str, ...]  # the headings and lead-ins above it
    sense: tuple[str, ...]  # the words of those that forbid or restrict
    is_prose: bool  # a bullet or a paragraph, and so a fact
    is_generated: bool

    def says(self, other: "Rule") -> bool:
        """Return whether this rule has all the other's words as a sentence or more of its own."""
        if self.sense != other.sense or other.key not in self.key:
            return False
        sentences = [key_of(part) for part in re.split(r"(?<=[.!?;])\s+|[。\n]", self.text)]
        starts = (" ".join(sentences[at:]) + " " for at in range(len(sentences)))
        return any(start.startswith(f"{other.key} ") for start in starts)


def key_of(text: str) -> str:
    """Return a rule's words, less case, markup, spacing and punctuation."""
    return " ".join(_WORD.findall(without_annotations(text).replace("’", "'").casefold()))


@lru_cache(maxsize=256)
def rules_of(content: str) -> tuple[Rule, ...]:
    """Return the rules of a Markdown file, in order."""
    from lucid.storage.formats.context import contexts_of, qualifiers_in
    from lucid.storage.formats.outline import outline_of

    outline = outline_of(content)
    contexts, lines = contexts_of(outline.blocks), outline.first_lines()
    sense_of = cache(lambda labels: tuple(qualifiers_in(" / ".join(labels).lower())))
    rules = []
    for at, block in enumerate(outline.blocks):
        text = block.text or _QUOTE_MARK.sub("", _FENCE.sub("", block.source)).strip()
        if block.kind in _RULE_KINDS and (key := key_of(text)):
            labels, is_generated = contexts[at].labels, contexts[at].role == "generated"
            is_prose, sense = bool(block.text), sense_of(labels)
            rules.append(Rule(at, lines[at], text, key, labels, sense, is_prose, is_generated))
    return tuple(rules)


def is_faithful_copy(old: str, new: str, copied: Iterable[Rule]) -> bool:
    """Return whether a file has gained the rules as they were meant, and keeps its own so."""
    before, after = rules_of(old), rules_of(new)
    are_kept = {(r.key, r.labels) for r in before} <= {(r.key, r.labels) for r in after}
    return are_kept and {(r.key, r.sense) for r in copied} <= {(r.key, r.sense) for r in after}


def names_an_agent(rule: Rule) -> bool:
    """Return whether a rule or its heading names an agent, and so may be for that one alone."""
    return _agent_names().search(" ".join((*rule.labels, rule.text))) is not None


@cache
def _agent_names() -> re.Pattern[str]:
    """Return a pattern for the first word of each agent's name, its folder and its files."""
    words = [re.escape(adapter.title.split()[0]) for adapter in all_adapters()]
    names = [rf"\b(?:{word}|{word.upper()})\b|(?<!\w)\.{word.lower()}/" for word in words]
    names += [re.escape(file.path) for file in project_files()]
    return re.compile("|".join(names))
