"""One of Claude Code's topic files: a header, and a body that is the fact."""

import json
import re
import unicodedata
from collections.abc import Container
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lucid.storage.disk import unix_newlines
from lucid.storage.formats.base import overriding
from lucid.storage.formats.front_matter import field, split_front_matter, text_field, with_field
from lucid.storage.formats.outline import newline_of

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
        """`taken` holds names in lower case, as some file systems fold it."""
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
        """All that a [[link]] to it may say."""
        return {link_key(self.link_name), link_key(self.name)}

    def day(self, key: str) -> str | None:
        """A date in the header, if there is one under that key."""
        with suppress(ValueError):
            return date.fromisoformat(field(self.header, key)[:10]).isoformat()
        return None

    def with_kind(self, kind: str) -> "TopicFile":
        if overriding(self.fields, kind).get("kind", kind) == kind:
            return self
        return self._replace(header=with_field(self.header, "type", _TYPES[kind]))

    def with_text(self, text: str) -> "TopicFile":
        """Return the file with a new body. Its description is rewritten if it no longer holds."""
        from lucid.storage.formats.summaries import is_outdated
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
    return re.sub(r"[\s_-]+", "-", name.strip().casefold().removesuffix(".md"))


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _own_header(name: str, text: str, type_name: str) -> str:
    description = _quoted(summary_of(text))
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {type_name}\n---\n"


def _shortened(line: str, longest: int) -> str:
    return line if len(line) <= longest else line[: longest + 1].rsplit(" ", 1)[0][:longest]


def summary_of(text: str) -> str:
    """The fact's opening on one line, with no credential, link or comment to leak or mislead."""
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
    clause = re.split(r"[.:;,!?](?:\s|$)|[。：；，]", re.sub(r"[][*`\\]", "", summary_of(text)))[0]
    return _shortened(clause.strip(), _LONGEST_TITLE) or "Note"
