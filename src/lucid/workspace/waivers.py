"""Findings that a team has waived, by a comment in the file or by a line in `.lucidignore`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.detection import text_of
from lucid.model import LucidError
from lucid.storage.checkouts import real_path

IGNORE_FILE = ".lucidignore"

_COMMENT = re.compile(
    r"(?P<code_span>`[^`\n]*+`)"  # matched so that an example is passed over
    r"|<!--\s*+lucid:?\s*+ignore(?P<file>-file)?(?![\w-])"
    r"(?P<codes>(?:[ ,]++[a-z]++(?:-[a-z]++)*+)*+)[^>]*?-->",
    re.IGNORECASE,
)
_IGNORE_LINE = re.compile(r'(?:"(?P<quoted>[^"]++)"|(?P<plain>[^\s"#]\S*+))(?P<codes>[^#]*+)')
# A proposal's kind stands for the findings that it would mend.
_KIND_OF_CODE = {"expired": "stale", "oddity": "repair"}


class Waiver(NamedTuple):
    codes: frozenset[str]  # if it is empty, it is for all but credentials
    lines: range | None = None  # None for the whole file

    def covers(self, code: str, line: int | None) -> bool:
        is_named = _KIND_OF_CODE.get(code, code) in self.codes if self.codes else code != "secret"
        return is_named and (self.lines is None or line in self.lines)


class Waivers:
    """The waivers of the files below a top folder. Each file is read when it is first asked for."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._by_file: dict[Path, list[Waiver]] = {}

    def covers(self, code: str, file: Path | None, line: int | None = None) -> bool:
        """Return whether a finding is waived. With no line, only a whole file's waiver counts."""
        if file is None:
            return False
        if file not in self._by_file:
            self._by_file[file] = [*self._listed(file), *waivers_in(text_of(file))]
        return any(waiver.covers(code, line) for waiver in self._by_file[file])

    def _listed(self, file: Path) -> Iterator[Waiver]:
        inside = [name for name in (file, real_path(file)) if name.is_relative_to(self._top)]
        paths = [name.relative_to(self._top).as_posix() for name in inside]
        for pattern, waiver in self._patterns:
            if any(fnmatchcase(p, pattern) or fnmatchcase(p, f"{pattern}/*") for p in paths):
                yield waiver

    @cached_property
    def _patterns(self) -> list[tuple[str, Waiver]]:
        patterns = []
        for number, line in enumerate(text_of(self._top / IGNORE_FILE).splitlines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            found = _IGNORE_LINE.match(line.strip())
            if found is None:
                raise LucidError(f"{IGNORE_FILE}:{number}: a path's quotation marks do not close")
            pattern = (found["quoted"] or found["plain"]).removeprefix("./").strip("/")
            waiver = Waiver(_codes(found["codes"]))
            patterns.append((pattern, waiver))
            if pattern.startswith("**/"):  # as in git, that takes in the top folder
                patterns.append((pattern.removeprefix("**/"), waiver))
        return patterns


def _codes(written: str) -> frozenset[str]:
    codes = written.lower().replace(",", " ").split()
    return frozenset(_KIND_OF_CODE.get(code, code) for code in codes)


def waivers_in(content: str) -> Iterator[Waiver]:
    """Yield the waivers that a file's comments make.

    A comment inside a bullet or a paragraph is for all of it. One that stands alone is for the
    block below it, and for a whole section if that is a heading.
    """
    if not any(found["codes"] is not None for found in _COMMENT.finditer(content)):
        return
    from lucid.storage.formats.outline import end_of_section, lines_of, outline_of

    outline = outline_of(content)
    blocks, starts = outline.blocks, outline.first_lines()
    for at, block in enumerate(blocks):
        for found in () if block.kind == "code" else _COMMENT.finditer(block.source):
            if found["code_span"]:
                continue
            stands_alone = block.kind == "comment" and block.source.rstrip().endswith("-->")
            later = (n for n in range(at + 1, len(blocks)) if blocks[n].kind != "comment")
            first = last = next(later, at) if stands_alone else at
            if blocks[first].level:
                last = end_of_section(blocks, first, deep=True) - 1
            end = starts[last] + len(lines_of(blocks[last].source))
            lines = None if found["file"] else range(starts[first], end)
            yield Waiver(_codes(found["codes"]), lines)
