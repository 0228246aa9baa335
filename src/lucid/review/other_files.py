"""Looks for text that left a store in the skills and the other documents around the brain."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.model import MAX_SKILL_BYTES, Fact, digest
from lucid.review.dream_cache import code_version
from lucid.storage.folder import signature
from lucid.text.passages import Passage, rough_words
from lucid.workspace.loader import Workspace

_MOST_FOLDERS, _MOST_FILES = 1500, 150
# A copy that is only kept for the record is no new home for a fact.
_NO_HOME = re.compile(
    r"(?i)^(?:node_modules|venv|__pycache__|\.lucid|sessions|logs?|cache|cron|checkpoints|snapshots?)$"
    r"|backup|\.bak"
)
_FOR_AGENTS = ("skills", "rules", "instructions", "commands")  # what a hidden folder must hold
_SAID = 0.55  # the share of a clause's words with which a paragraph says it
_LEAST_WORDS = 3  # that they share, unless the clause has fewer
_LONGEST_PARAGRAPH = 80  # different words; a longer one has many by chance, and must have them all


class _Paragraph(NamedTuple):
    words: frozenset[str]
    text: str
    document: str  # the whole text that it stands in


def not_in_files(
    workspace: Workspace, losses: Sequence[tuple[Fact, Sequence[Passage]]]
) -> list[tuple[Passage, ...]]:
    """Return the passages of each fact that none of the latest Markdown files says."""
    files = _latest_documents(workspace)
    key = code_version() + digest(repr((losses, [(p, signature(s)) for p, s in files])))

    def find() -> list[list[int]]:
        paragraphs = {path: paragraphs_in(_text_of(Path(path))) for path, _ in files}
        left = []
        for fact, passages in losses:
            own = str(workspace.home.resolve() / fact.store)  # if it left a persona or the like
            others = [each for path in paragraphs if path != own for each in paragraphs[path]]
            left.append(unmoved(fact.text, passages, others))
        return left

    places = workspace.local.memo("lost-elsewhere", key, find)
    return [
        tuple(passages[at] for at in left)
        for (_, passages), left in zip(losses, places, strict=True)
    ]


def paragraphs_in(document: str) -> list[_Paragraph]:
    """Return the paragraphs, list items, headings and table rows of a Markdown text."""
    texts = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))", document)
    return [_Paragraph(rough_words(text), text, document) for text in texts]


def unmoved(text: str, passages: Sequence[Passage], paragraphs: Sequence[_Paragraph]) -> list[int]:
    """Return the places of a text's passages that the paragraphs do not say.

    Text is reworded as it moves. So where half of the passages are found, the others count as
    moved too, unless they are rules.
    """
    left = [at for at, each in enumerate(passages) if not _is_said(text, each, paragraphs)]
    has_moved = 2 * len(left) <= len(passages)
    return [at for at in left if passages[at].is_rule or not has_moved]


def _is_said(text: str, passage: Passage, paragraphs: Sequence[_Paragraph]) -> bool:
    """Return whether a paragraph has most of a passage's words, and a rule's negations and limits.

    Most of its values must stand in the same document.
    """
    from lucid.judge.wordings import limits_in
    from lucid.text.literals import literals

    clause, terms = passage.span.of(text), " ".join(passage.terms)
    wanted = rough_words(clause)
    gone, values = rough_words(terms) & wanted, literals(terms)
    enough = max(_SAID * len(wanted), min(_LEAST_WORDS, len(wanted)), 1)
    return any(
        len(gone & has) >= _SAID * len(gone)
        and (len(has) < _LONGEST_PARAGRAPH or wanted <= has)
        and (not passage.is_rule or limits_in(clause) <= limits_in(paragraph))
        and 2 * sum(value.is_written_in(document) for value in values) >= len(values)
        for has, paragraph, document in paragraphs
        if len(wanted & has) >= enough
    )


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8-sig", "replace")
    return ""


def _latest_documents(workspace: Workspace) -> list[tuple[str, os.stat_result]]:
    stores = {
        os.path.realpath(workspace.folder.locate(path))
        for store in workspace.load().stores.values()
        for path in store.files
    }
    top = workspace.home.resolve()
    beside = sorted({os.path.join(os.path.dirname(path), "skills") for path in stores})
    found = [
        (path, status)
        for path, status in _documents([str(top / "skills"), str(top), *beside])
        if path not in stores and status.st_size <= MAX_SKILL_BYTES
    ]
    return sorted(found, key=lambda file: (-file[1].st_mtime, file[0]))[:_MOST_FILES]


def _documents(tops: Sequence[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the Markdown files below the folders, nearest first, and none of another checkout."""
    waiting = deque(tops)
    met: set[str] = set()
    while waiting and len(met) < _MOST_FOLDERS:
        folder = waiting.popleft()
        if folder in met:
            continue
        met.add(folder)
        with suppress(OSError):
            entries = list(os.scandir(folder))
            if folder not in tops and any(
                entry.name in (".git", "lucid.toml") for entry in entries
            ):
                continue
            for entry in (entry for entry in entries if _may_be_home(entry)):
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif entry.name.endswith((".md", ".mdc")) and entry.is_file(follow_symlinks=False):
                    yield entry.path, entry.stat()


def _may_be_home(entry: os.DirEntry[str]) -> bool:
    if _NO_HOME.search(entry.name):
        return False
    is_hidden = entry.name.startswith(".")
    return not is_hidden or any(os.path.isdir(f"{entry.path}/{name}") for name in _FOR_AGENTS)
