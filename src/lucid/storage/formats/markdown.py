"""Markdown as people write it: a top-level bullet or a paragraph is a fact, under its heading."""

from collections.abc import Sequence

from lucid.model import Fact, StoreSpec
from lucid.storage.disk import decode, encoded_like
from lucid.storage.formats.base import Entry, Files, Format
from lucid.storage.formats.bullets import Written, as_bullet, landmark, reads_back, subject_of
from lucid.storage.formats.context import contexts_of
from lucid.storage.formats.outline import outline_of
from lucid.storage.formats.sections import rewritten

_AROUND_A_BULLET = len("- \n")


class Markdown(Format):
    holds_prose = True
    has_headings = True

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        outline = outline_of(decode(files.get(spec.path, b""), spec.path))
        title, entries = outline.title, []
        contexts = contexts_of(outline.blocks)
        for at, block in enumerate(outline.blocks):
            if not block.text:
                continue
            above = outline.blocks[at - 1] if at else None
            written = Written(landmark(above), subject_of(block, title), block.source)
            fields = {
                "topic": block.topic,
                "context": contexts[at].labels,
                "lead_in": contexts[at].lead_in,
                "role": contexts[at].role,
            }
            entries.append(Entry(block.text, written.form, fields))
        return entries

    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        data = files.get(spec.path, b"")
        content = decode(data, spec.path)
        held = [(block.text, block.topic) for block in outline_of(content).facts]
        if held == [(fact.text, fact.topic) for fact in facts]:
            return files
        return {spec.path: encoded_like(data, rewritten(content, facts))}

    def refusal(self, text: str) -> str | None:
        if text[:1].isalnum() or reads_back(as_bullet(text, "- "), text):
            return None
        return "Markdown would take that text for a rule or for nothing, and not for a bullet"

    def subject(self, fact: Fact) -> str:
        written = Written.read(fact.form)
        return written.subject if written else fact.topic

    def size(self, texts: Sequence[str]) -> int:
        return sum(map(len, texts)) + _AROUND_A_BULLET * len(texts)


FORMAT = Markdown()
