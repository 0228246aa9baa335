"""One of Claude Code's topic files: a header, and a body that is the fact."""

import json
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from lucid.model import Change, Fact, FactEdit
from lucid.storage.disk import newline_of, unix_newlines
from lucid.storage.formats.base import overriding
from lucid.storage.formats.context import qualifiers_in
from lucid.storage.formats.front_matter import field, split_front_matter, text_field, with_field
from lucid.storage.formats.outline import line_ends
from lucid.text.words import words

_KINDS = {"user": "identity", "feedback": "preference", "project": "project", "reference": "fact"}
_TYPES = {kind: name for name, kind in _KINDS.items()} | {
    "constraint": "feedback",
    "lesson": "feedback",
    "episode": "project",
}
_LONGEST_SUMMARY = 150
_LONGEST_TITLE = 40


class TopicFile(NamedTuple):
    name: str
    header: str
    body: str

    @classmethod
    def of(cls, name: str, content: str) -> "TopicFile":
        return cls(name, *split_front_matter(content))

    @classmethod
    def new(cls, text: str, kind: str, taken: Container[str]) -> "TopicFile":
        """Return a file for a new fact. `taken` holds the names in use, in lower case."""
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title_of(text)).lower())
        stem = slug = "-".join(words)[:_LONGEST_TITLE] or "note"
        number = 1
        while f"{slug}.md" in taken:
            slug = f"{stem}-{(number := number + 1)}"
        return cls(f"{slug}.md", _own_header(slug, text, _TYPES[kind]), f"\n{text}\n")

    @property
    def description(self) -> str:
        return text_field(self.header, "description").replace('\\"', '"')

    @property
    def text(self) -> str:
        return unix_newlines(self.body).strip() or self.description.strip()

    @property
    def first_line(self) -> int:
        """Return the line on which the text starts, from 1. It is 1 for a file with no body."""
        before, found, _ = self.body.partition(self.body.strip()[:1] or "\0")
        return 1 + line_ends(self.header + before) if found else 1

    @property
    def fields(self) -> dict[str, str]:
        kind = _KINDS.get(field(self.header, "type").partition("#")[0].strip().lower())
        return {"kind": kind} if kind else {}

    @property
    def stamps(self) -> dict[str, str]:
        """Return the dates and the session that the header gives, by their names in a fact."""
        found = {
            "created": self.day("created"),
            "updated": self.day("modified") or self.day("updated") or self.day("created"),
            "session": field(self.header, "originSessionId"),
        }
        return {name: value for name, value in found.items() if value}

    @property
    def link_name(self) -> str:
        return field(self.header, "name") or self.name.removesuffix(".md")

    @property
    def link_names(self) -> set[str]:
        """Return all that a [[link]] to it may say."""
        return {link_key(self.link_name), link_key(self.name)}

    def day(self, key: str) -> str | None:
        """Return a date in the header, if there is one under that key."""
        with suppress(ValueError):
            return date.fromisoformat(field(self.header, key)[:10]).isoformat()
        return None

    def with_kind(self, kind: str) -> "TopicFile":
        if overriding(self.fields, kind).get("kind", kind) == kind:
            return self
        return self._replace(header=with_field(self.header, "type", _TYPES[kind]))

    def with_text(self, text: str) -> "TopicFile":
        """Return the file with a new body. Its description is rewritten if it no longer holds."""
        from lucid.text.secrets import find_secrets

        header, newline = self.header, newline_of(self.header + self.body)
        own = header == _own_header(self.link_name, self.text, field(header, "type"))
        leaks = any(s.value in header and s.value not in text for s in find_secrets(self.text))
        if own or leaks or (self.description and is_outdated(self.description, self.text, text)):
            header = with_field(header, "description", _quoted(summary_of(text)))
        if not header and split_front_matter(text)[0]:
            header = f"---{newline}---{newline}"
        if header and header[-1] not in "\r\n":
            header += newline
        before, found, after = self.body.partition(self.body.strip() or "\0")
        lead, end = (before, after) if found else (newline, newline)
        return TopicFile(self.name, header, lead + text.replace("\n", newline) + end)


def link_key(name: str) -> str:
    """Return what all spellings of a [[link]] to one file have in common."""
    return re.sub(r"[\s_-]+", "-", name.strip().casefold().removesuffix(".md"))


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _own_header(name: str, text: str, type_name: str) -> str:
    description = _quoted(summary_of(text))
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {type_name}\n---\n"


def _shortened(line: str, longest: int) -> str:
    return line if len(line) <= longest else line[: longest + 1].rsplit(" ", 1)[0][:longest]


def summary_of(text: str) -> str:
    """Return the fact's opening on one line, with no credential, link or comment."""
    from lucid.text.secrets import mask

    paragraphs = (p for p in re.split(r"\n\s*\n", mask(text[:2000])) if p.strip())
    opening = next(paragraphs, "")
    if opening.startswith("#"):
        opening = f"{opening.lstrip('#')}: {next(paragraphs, '')}".removesuffix(": ")
    plain = re.sub(r"\[\[|\]\]|<!--|-{3,}", "", opening).replace("](", "] (")
    line = "".join(filter(str.isprintable, " ".join(plain.split())))
    short = _shortened(line, _LONGEST_SUMMARY)
    return line if short == line else short + "…"


def title_of(text: str) -> str:
    """Return a title for a fact, made of its first words."""
    clause = re.split(r"[.:;,!?](?:\s|$)|[。：；，]", re.sub(r"[][*`\\]", "", summary_of(text)))[0]
    return _shortened(clause.strip(), _LONGEST_TITLE) or "Note"


# Code is matched so that it is passed over: `[[ -f x ]]` and `[[table]]` are no links.
_CODE_OR_LINK = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*+`"
    r"|(?<![\w\]])\[\[(?P<name>\w[^\[\]|#\n,$=]*+)(?P<part>#[^\[\]|\n]*+)?"
    r"(?:\|(?P<alias>[^\[\]\n]*+))?\]\]",
    re.DOTALL,
)


def relinking(facts: Iterable[Fact], heirs: Mapping[str, tuple[str, str] | None]) -> Change:
    """Point each link named in `heirs` at that fact's id and name, or leave only its words."""
    from lucid.text.secrets import find_secrets

    def relinked(fact: Fact) -> str:
        def swap(link: re.Match[str]) -> str:
            if not link["name"] or (key := link_key(link["name"])) not in heirs:
                return link[0]
            if (heir := heirs[key]) is None or heir[0] == fact.id:
                return link["alias"] or link["name"]
            return f"[[{heir[1]}|{link['alias']}]]" if link["alias"] else f"[[{heir[1]}]]"

        return _CODE_OR_LINK.sub(swap, fact.text).strip()

    # A fact with a credential cannot be written, and must not hold the change up.
    linking = (fact for fact in facts if "[[" in fact.text and not find_secrets(fact.text))
    edits = (FactEdit(fact, replace(fact, text=relinked(fact))) for fact in linking)
    return tuple(edit for edit in edits if edit.before != edit.after)


_SENTENCE_BREAK = re.compile(r"(?<=[.!?。！？])\s+|\n")
_SUPERSEDES = re.compile(
    r"\b(?:instead|no longer|any ?more|used to|formerly|previously|until|now|was|were"
    r"|(?:moved|changed|switched) (?:to|from)|replaced)\b",
    re.IGNORECASE,
)


def names_dropped_word(summary: str, old: str, new: str) -> bool:
    """Return whether the summary has a word that the edit took out of its fact.

    A word counts as taken out of its sentence even if another sentence still has it.
    """
    went, came = (set(words(" ".join(side))) for side in _changed_sentences(old, new))
    return bool((went - came) & set(words(summary)))


def is_restated(summary: str, old: str, new: str) -> bool:
    """Return whether the edit keeps the summary's words but may make them say something else.

    It does if it reorders them, puts others between them, or says that they held in the past.
    """
    said = set(words(summary))
    went, came = _changed_sentences(old, new)
    sentences_now = [f" {' '.join(words(sentence))} " for sentence in _SENTENCE_BREAK.split(new)]
    for sentence in went:
        found = words(sentence)
        places = [at for at, word in enumerate(found) if word in said]
        if len(places) > 1 and 2 * len(places) >= len(said):
            stretch = " ".join(found[places[0] : places[-1] + 1])
            if not any(f" {stretch} " in now for now in sentences_now):
                return True
    related = " ".join(sentence for sentence in came if said.intersection(words(sentence)))
    return len(_SUPERSEDES.findall(related)) > len(_SUPERSEDES.findall(" ".join(went)))


def is_outdated(summary: str, old: str, new: str) -> bool:
    """Return whether a summary of the `old` text may say something that the `new` one does not."""
    had = set(words(old))
    is_rewritten = 2 * len(had - set(words(new))) > len(had)
    if is_rewritten or names_dropped_word(summary, old, new) or is_restated(summary, old, new):
        return True
    # "Deploy on Friday" loses no word by becoming "Never deploy on Friday".
    went, came = (_qualifiers_about(summary, side) for side in _changed_sentences(old, new))
    return went != came


def _qualifiers_about(summary: str, sentences: list[str]) -> list[str]:
    """Return the forbidding and restricting words of the sentences that the summary is about."""
    said = set(words(summary))
    related = (
        sentence for sentence in sentences if 2 * len(said & set(words(sentence))) >= len(said)
    )
    return sorted(word for sentence in related for word in qualifiers_in(sentence))


def _changed_sentences(old: str, new: str) -> tuple[list[str], list[str]]:
    """Return the sentences that only the old text has, and those that only the new one has."""
    before, after = (set(_SENTENCE_BREAK.split(text)) for text in (old, new))
    return sorted(before - after), sorted(after - before)
