"""A fact, and its text without annotations or with its context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from lucid.model.common import MAX_FACT_CHARS, today

KINDS = ("constraint", "identity", "preference", "lesson", "project", "fact", "episode")

# Code is matched so that it is passed over: a comment in an example is part of what a fact says.
_CODE_OR_ANNOTATION = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*+`)"
    r"|[ \t]?<!--(?:(?!<!--).)*?-->"
    r"|[ \t]\[\w[\w.-]*+=[^\s\[\]]*+(?:[ ,;]++\w[\w.-]*+=[^\s\[\]]*+)++\](?=\s*+(?:<!--|\Z))",
    re.DOTALL,
)


def without_annotations(text: str) -> str:
    """Return the text less its HTML comments, and less a tail such as `[score=0.9 hits=4]`."""
    if "<!--" not in text and "=" not in text:
        return text
    return _stripped(text)


@lru_cache(maxsize=1 << 12)  # `Fact.words` is read again and again
def _stripped(text: str) -> str:
    return _CODE_OR_ANNOTATION.sub(lambda found: found["code"] or "", text).strip() or text


def labelled(labels: Sequence[str], text: str) -> str:
    """Return the text after its headings and lead-ins, as in "Git / Do not: Push to main"."""
    names = [name for label in labels if (name := label.rstrip(":： "))]
    while names and not text.startswith(f"{' / '.join(names)}:"):
        if not text.startswith(f"{names[-1]}:"):
            return f"{' / '.join(names)}: {text}"
        names.pop()  # the text says that one itself
    return text


# "lead-in": other facts, a code block or a table depend on it. "step": an item of an ordered list.
# "generated": a program rewrites the block that it is in. "pointer": it only names another note.
Role = Literal["", "lead-in", "step", "generated", "pointer"]


@dataclass(frozen=True, slots=True)
class Fact:
    id: str  # empty for a fact that a change is about to add
    store: str
    text: str
    kind: str = "fact"
    topic: str = ""
    created: str | None = None
    updated: str | None = None
    confirmed: str | None = None  # when a person last said that it is still true
    source: str = ""  # the harness or person that last wrote the text
    session: str = ""
    expires: str | None = None  # the last day on which it holds
    pinned: bool = False
    supersedes: tuple[str, ...] = ()
    # The store format's own note of how the fact is written, such as its file and header.
    form: str = field(default="", compare=False, repr=False)
    # The next four come from the file around the fact on each read, and are never stored.
    # The headings (outermost first), bold title and lead-in above it, as plain text. The file's own
    # title is left out, and a status such as "superseded" from its comment comes last.
    context: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # The lead-in or bold title that governs it, as it is written.
    lead_in: str = field(default="", compare=False, repr=False)
    role: Role = field(default="", compare=False, repr=False)
    # The comments on lines of their own that belong to it.
    comments: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def statement(self) -> str:
        """Return the text after its context, so that it can be read away from its file."""
        return labelled(self.context, self.text) if self.context else self.text

    @property
    def words(self) -> str:
        """Return the text less the comments and machine tails that programs add to it."""
        return without_annotations(self.text)

    @property
    def oversized(self) -> bool:
        """Return whether another program has made it longer than Lucid serves or compares."""
        return len(self.text) > MAX_FACT_CHARS

    @property
    def protected(self) -> bool:
        return self.pinned or self.kind == "constraint"

    def expired(self, today: str) -> bool:
        return self.expires is not None and self.expires < today

    def renewed(self) -> "Fact":
        """Return the fact as said anew, without an expiry that has passed."""
        return replace(self, expires=None) if self.expired(today()) else self
