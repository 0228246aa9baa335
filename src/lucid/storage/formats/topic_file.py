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
from lucid.storage.formats.front_matter import field, split_front_matter, text_field, with_field
from lucid.storage.formats.outline import line_ends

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
        """Return the file with a new body. Its description changes only as far as it must."""
        header, newline = self.header, newline_of(self.header + self.body)
        is_made = header == _own_header(self.link_name, self.text, field(header, "type"))
        description = summary_of(text)
        if not is_made and self.body.strip():
            description = summary_after(self.description, self.text, text)
        if description != self.description:
            header = with_field(header, "description", _quoted(description))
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


def summary_after(summary: str, old: str, new: str) -> str:
    """Return a description or hook that an author wrote, as an edit of its fact leaves it."""
    from lucid.storage.formats.summaries import is_obsolete, revised

    mended = revised(summary, old, new)
    return summary_of(new) if mended == summary and is_obsolete(summary, old, new) else mended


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
