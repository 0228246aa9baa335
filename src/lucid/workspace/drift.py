"""Compares, rule by rule, the instruction files that different agents read in one folder.

Only files that are largely copies of each other count. A rule that names an agent is that agent's.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.registry import all_adapters
from lucid.storage.checkouts import real_path
from lucid.storage.formats.front_matter import split_front_matter
from lucid.workspace.instructions import Instructions
from lucid.workspace.rules import Rule, names_an_agent, rules_of

DRIFT = "drift"
_LIKENESS = 70  # of 100, from which two rules are two wordings of one
# Copies share at least this much of the shorter file's rules, and of the longer one's.
_SHARE_OF_SHORTER, _SHARE_OF_LONGER = 0.5, 0.25
_SHARE_OF_WORD_PAIRS = 0.15  # of the shorter file's, which copies share at the very least


class Side(NamedTuple):
    """One of two files that are compared."""

    file: Path
    name: str
    content: str
    agents: tuple[str, ...]  # the titles of those that read it, and not the other
    extra: tuple[Rule, ...]  # its rules that the other's agents get from no file
    import_line: str  # by which it would give all its agents the other file, if one would

    @property
    def audience(self) -> str:
        return " and ".join(self.agents)


class Drift(NamedTuple):
    """Two files that are largely copies, and how they differ, if they do."""

    first: Side
    second: Side
    same: tuple[tuple[Rule, Rule], ...]
    reworded: tuple[tuple[Rule, Rule], ...]


def drifts(instructions: Instructions) -> Iterator[Drift]:
    """Yield each pair of copies in the project, less the rules and files that are waived."""
    for first, second in _siblings(instructions):
        ours, theirs = instructions.readers[first], instructions.readers[second]
        # A link or an import gives one file all the readers of the other.
        if not (ours - theirs and theirs - ours):
            continue
        if any(instructions.waivers.covers(DRIFT, path) for path in (first, second)):
            continue
        if drift := _compare(instructions, first, second):
            yield drift


def missing_imports(instructions: Instructions) -> Iterator[tuple[Side, Side]]:
    """Yield each file that names a sibling which its agents do not load, with that sibling.

    It counts only where an adapter reports one of the two, and neither report is waived.
    """
    for pair in _siblings(instructions):
        for file, other in (pair, pair[::-1]):
            if other.name not in instructions.text(file):
                continue
            side = _side(instructions, file, other)
            reports = [f for f in instructions.findings if f.file and real_path(f.file) in pair]
            is_waived = any(instructions.waivers.covers(f.code, f.file, f.line) for f in reports)
            if side.import_line and reports and not is_waived:
                yield side, _side(instructions, other, file)


def _siblings(instructions: Instructions) -> Iterator[tuple[Path, Path]]:
    by_folder = defaultdict(list)
    for path in _team_files(instructions):
        by_folder[instructions.folder_of(path)].append(path)
    for paths in by_folder.values():
        yield from combinations(sorted(paths), 2)


def _team_files(instructions: Instructions) -> Iterator[Path]:
    for path, file in instructions.files.items():
        is_teams = (file.kind, file.scope) == ("instructions", "project")
        if is_teams and path.is_relative_to(instructions.project.top):
            yield path


def _side(instructions: Instructions, file: Path, other: Path) -> Side:
    readers = instructions.readers[file] - instructions.readers[other]
    agents = [adapter for adapter in all_adapters() if adapter in readers]
    relative = Path(os.path.relpath(other, file.parent)).as_posix()
    lines = {adapter.import_line(relative) for adapter in agents}
    # A header says when a file applies, and an import would go around that.
    has_header = any(split_front_matter(instructions.text(path))[0] for path in (file, other))
    line = lines.pop() if len(lines) == 1 and not has_header else ""
    titles = tuple(adapter.title for adapter in agents)
    return Side(file, instructions.name(file), instructions.text(file), titles, (), line)


def _compare(instructions: Instructions, first: Path, second: Path) -> Drift | None:
    texts = instructions.text(first), instructions.text(second)
    fewer, more = sorted(map(_word_pairs, texts), key=len)
    if len(fewer & more) <= _SHARE_OF_WORD_PAIRS * len(fewer):
        return None  # most files are plainly unlike, and need not be parsed
    ours, theirs = map(rules_of, texts)
    same = _same_pairs(ours, theirs)
    reworded = _like_pairs(_unpaired(ours, same, 0), _unpaired(theirs, same, 1))
    pairs = [*same, *reworded]
    shorter, longer = sorted((len(ours), len(theirs)))
    # Lines of one pattern are alike too, so likeness counts only beside equal rules.
    shared = len(same) + min(len(reworded), 2 * len(same) + 2)
    if shared < max(2, _SHARE_OF_SHORTER * shorter, _SHARE_OF_LONGER * longer):
        return None

    def is_own(rule: Rule, file: Path) -> bool:
        is_waived = instructions.waivers.covers(DRIFT, file, rule.line)
        return rule.is_generated or names_an_agent(rule) or is_waived

    def side(file: Path, other: Path, rules: Sequence[Rule]) -> Side:
        common = (rule for rule in rules if not is_own(rule, file))
        extra = tuple(rule for rule in common if not _is_told(instructions, rule, file, other))
        return _side(instructions, file, other)._replace(extra=extra)

    differing = [
        (one, two) for one, two in reworded if not is_own(one, first) and not is_own(two, second)
    ]
    return Drift(
        side(first, second, _unpaired(ours, pairs, 0)),
        side(second, first, _unpaired(theirs, pairs, 1)),
        tuple(same),
        tuple(differing),
    )


@lru_cache(maxsize=256)
def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(re.findall(r"\w+", text.casefold())))


def _unpaired(rules: Sequence[Rule], pairs: Sequence[tuple[Rule, Rule]], side: int) -> list[Rule]:
    paired = {pair[side].at for pair in pairs}
    return [rule for rule in rules if rule.at not in paired]


def _same_pairs(ours: Sequence[Rule], theirs: Sequence[Rule]) -> list[tuple[Rule, Rule]]:
    """Pair the rules that have the same words, first those under the same headings."""
    pairs: list[tuple[Rule, Rule]] = []
    for identity in (attrgetter("key", "labels"), attrgetter("key", "sense")):
        waiting = defaultdict(list)
        for rule in _unpaired(theirs, pairs, 1):
            waiting[identity(rule)].append(rule)
        for rule in _unpaired(ours, pairs, 0):
            if twins := waiting[identity(rule)]:
                pairs.append((rule, twins.pop(0)))
    return pairs


def _like_pairs(ours: Sequence[Rule], theirs: Sequence[Rule]) -> list[tuple[Rule, Rule]]:
    """Pair the rules that look like two wordings of one, the most alike first."""
    from rapidfuzz.distance import Indel

    candidates = []
    for one in ours:
        for two in theirs:
            if one.sense != two.sense or one.is_prose != two.is_prose:
                continue
            likeness = 100 * Indel.normalized_similarity(one.key, two.key)
            if likeness >= _LIKENESS:
                candidates.append((-likeness, one.at, two.at, one, two))
    pairs, taken_ours, taken_theirs = [], set(), set()
    for *_, one, two in sorted(candidates):
        if one.at not in taken_ours and two.at not in taken_theirs:
            pairs.append((one, two))
            taken_ours.add(one.at)
            taken_theirs.add(two.at)
    return sorted(pairs)


def _is_told(instructions: Instructions, rule: Rule, file: Path, other: Path) -> bool:
    """Return whether the readers of `other` get the rule from some file of the project anyway."""
    lacking = instructions.readers[other] - instructions.readers[file]
    folder = instructions.folder_of(file)
    for path in _team_files(instructions):
        is_loaded = instructions.files[path].when == "always"
        applies = is_loaded or folder.is_relative_to(instructions.folder_of(path))
        if not applies or lacking.isdisjoint(instructions.readers[path]):
            continue
        if any(told.says(rule) for told in rules_of(instructions.text(path))):
            lacking = lacking - instructions.readers[path]
    return not lacking
