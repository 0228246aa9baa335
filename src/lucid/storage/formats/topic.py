"""A topic file together with its line in the index, which is all that a fact's form holds."""

from typing import Any, NamedTuple

from lucid.model import Fact
from lucid.storage.formats import memory_index as index
from lucid.storage.formats.base import NOTE_SEPARATOR
from lucid.storage.formats.context import is_pointer, label_of
from lucid.storage.formats.topic_file import TopicFile, link_key

_LONGEST_OPENING = 150


class Topic(NamedTuple):
    """A topic file, with its line in the index."""

    file: TopicFile
    row: str  # its line in the index; empty if it has none of its own
    shared: str = ""  # or else its link and hook, in a line that it shares with other files

    @property
    def form(self) -> str:
        parts = (self.file.name, self.row, self.file.header)
        return NOTE_SEPARATOR.join((*parts, self.shared) if self.shared else parts)

    @property
    def entry(self) -> str:
        """Return what the index says of it."""
        return self.row or self.shared

    @property
    def title(self) -> str:
        """Return the first of its link's words, its name and its heading that is no file name."""
        first_line = self.file.text.partition("\n")[0]
        heading = first_line.lstrip("# ") if first_line.startswith("#") else ""
        names = (index.title_in(self.row), self.file.link_name, heading)
        own = (name for name in names if name and self.file.name not in (name, f"{name}.md"))
        return label_of(next(own, self.file.link_name))

    @property
    def fields(self) -> dict[str, Any]:
        """Return the fields of the fact that its file and its line in the index decide."""
        text = self.file.text
        title = label_of(index.title_in(self.row) or self.file.link_name)
        # A title that Lucid made from the fact's first words adds nothing to them.
        is_opening = link_key(label_of(text[:_LONGEST_OPENING])).startswith(link_key(title))
        return {
            **self.file.fields,
            **self.file.stamps,
            "context": () if is_opening else (title,),
            "role": "pointer" if is_pointer(text) else "",
        }

    @classmethod
    def read(cls, fact: Fact) -> "Topic | None":
        """Return the file that a fact's form describes, holding the fact's text."""
        parts = fact.form.split(NOTE_SEPARATOR, 3)
        if len(parts) < 3 or "/" in parts[0] or not parts[0].endswith(".md"):
            return None
        name, row, header, *shared = parts
        body = f"\n{fact.text}\n" if header else f"{fact.text}\n"
        return cls(TopicFile(name, header, body), row, *shared)

    def edited(self, version: "Topic | None", text: str) -> "Topic":
        """Return the topic with a new text. `version` is what that text's own form describes."""
        file = self.file.with_text(text)
        # A version from elsewhere brings its own header and row.
        if version and (version.row, version.file.header) != (self.row, self.file.header):
            header = version.file.header or file.header
            return Topic(file._replace(header=header), version.row or self.row, self.shared)
        row, shared = (
            index.row_after_edit(entry, file.name, self.file.text, text)
            for entry in (self.row, self.shared)
        )
        return Topic(file, row, shared)
