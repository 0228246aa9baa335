"""Finding the names of files, scripts, targets, skills and jobs in Markdown."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote

from lucid.references.records import Kind
from lucid.text.words import UNSPACED, compiled_for

# How a name is set: as a link's target, as code, as an entry of a drawn tree, or as plain words.
Setting = Literal["link", "code", "tree", "prose"]

_LONGEST_LINE = 5_000  # A longer one is data.
_MOST_NAMES = 30  # of a line, and of the folders above an entry of a tree
_LONGEST_TITLE = 40
_ANY_NAME = re.compile(
    r"[/\\─]|\.[A-Za-z]|file|npm|yarn|bun|make|just|[Ss]kill|[Cc]ron|job|技能|定时"
)
_FENCE = re.compile(r"[\s>]*+(?:[-*+] +|\d+\. +)?(?P<marks>`{3,}+|~{3,}+)\s*+(?P<language>[^`]*)$")
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "powershell")
_DRAWINGS = ("", "text", "txt", "plain", "plaintext", "tree", "bash", "sh")
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_ITEM = re.compile(r"(\s*+)(?:(?:[-*+]|\d++[.)])\s|\|)")
_COMMENT = re.compile(r"(`[^`\n]*+`)|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_CODE = re.compile(r"`[^`]++`")
_LINK = re.compile(
    r"(?:\[[^\[\]]*+\]\(|^\s*\[[^\]^]++\]:\s++(?=\S++\s*$))"
    r"(?:<(?P<spaced>[^<>#]++)[^<>]*+>|(?P<plain>(?:[^\s()#?]|\([^\s()]*+\))++))"
)
# Chinese and Japanese put no space around a name, so a change of script ends one.
_LETTER = rf"[^\W{UNSPACED}]"
_WORD = (
    rf"(?:{_LETTER}|[-./\\~@$%+*:]|\{{[^\s{{}}]*+\}}|<[\w -]++>"
    r"|\[[\w.]++\](?!\()|(?<=/)\(\w++\)(?=/))++"
)
_QUOTED_PATH = re.compile(r"`(?P<name>[\w.-]++(?:/[\w.-][\w. -]*+)+/?)`")
_EMPHASIS = re.compile(r"([*_])(?P<name>[^*_][^*]*\.[a-z]+)\1[.:]?")
_LOCATION = re.compile(r"(?::\d[\d:-]*+|::?[A-Za-z_][\w:.]*+)$")
_SKILL_FOLDER = re.compile(r"^(?:\$\{?\w*SKILL\w*\}?|\{baseDir\}|\{skill\w*\}|<skill[\w -]*>)/")
_PATTERN = re.compile(r"(?P<folder>(?:[\w.-]++/){2,})[\w.-]*+(?:[{<]|\*(?!\*\W*$))")
_NO_PATH = re.compile(r"[*$%{}<>:]|\.\.\.|//|^-|YYYY|[Xx]{3}|NNN|path/to/")
_FILE_NAME = re.compile(r"(?:.\.[A-Za-z][A-Za-z0-9]{0,9}|^\.[a-z][\w-]{2,}+|^[A-Z][a-z]+file)$")
_TREE_ENTRY = re.compile(
    r"(?P<indent>[\s│├└─┬|`+\\-]*+)(?P<name>[\w.@\[(][\w./@\[\]()+-]*+)(?=$|\s\s|\s[#←<(—–/:-])"
)
_TASK = re.compile(
    r"(?<![\w./-])(?:"
    r"(?:npm run(?:-script)?|(?:pnpm|yarn|bun) run|(?P<short>pnpm|yarn))(?: -s| --silent)?"
    r" (?P<script>\w[\w:.-]*+)"
    r"|make(?: -j ?\d*+| -s| [A-Z_]++=\S++)*+ (?P<target>\w[\w./-]*+)"
    r"|just (?P<recipe>\w[\w-]*+))(?![*<{$=/:])"
)
_COMMAND_START = re.compile(r"(?:^|[`;&|($>]|\b[A-Z_]+=\S+|\bsudo)\s*$")
_NAME = r"[a-z0-9]++(?:[-_][a-z0-9]++)"
_SKILL = re.compile(
    rf"(?i:\bskills?(?:_view)?|技能)[\s:：(*]*+(?:name=)?"
    rf"(?:[`'\"](?P<a>{_NAME}*+)[`'\"]|(?P<b>{_NAME}++)(?![/.]\w))"
    rf"|(?:[`'\"]/?(?P<c>{_NAME}*+)[`'\"]|(?<![\w/.-])(?P<d>{_NAME}++))[\s*]*+(?i:skill\b|技能)",
    re.ASCII,
)
_JOB = re.compile(
    r"(?i:\bcron(?: ?job)?|\bscheduled job|定时任务)(?:"
    r"[^\n.;。；]{0,60}?(?<![\w/-])"
    r"(?P<id>(?=[a-f]*\d)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-)?[0-9a-f]{12})\b"
    r"|(?<=job) [`'\"](?P<name>\w[\w -]{2,60})[`'\"])",
    re.ASCII,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s|[。！？]")


class Mention(NamedTuple):
    kind: Kind
    name: str  # as it is to be looked up; an entry of a tree has its folders before it
    written: str  # the characters that stand in the text
    line: int  # from 1
    setting: Setting
    folders: tuple[str, ...]  # those that the text around it names, the nearest first
    sentence: str
    above: str  # the heading and the lead-in that govern it
    is_loose: bool = False  # whether the word may as well be a program or an everyday word

    @property
    def words(self) -> str:
        """Return all that the text says of the name."""
        return f"{self.above} {self.sentence}"


@dataclass
class _Scope:
    """A heading, lead-in, list item or drawn folder, which governs the lines below it."""

    depth: int
    text: str
    folders: list[str] = field(default_factory=list)


def mentions_in(text: str, sign: re.Pattern[str] = _ANY_NAME) -> Iterator[Mention]:
    """Yield all that looks like a name, existing or not, on the lines that have the `sign`."""
    lines = re.split(r"\r\n?|\n", _COMMENT.sub(_blanked, text) if "<!--" in text else text)
    scopes: list[_Scope] = []
    drawn: list[_Scope] = []
    fence = language = ""
    for at, line in enumerate(lines):
        if not line.strip() or len(line) > _LONGEST_LINE:
            continue
        marks = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if marks and (not fence or (marks["marks"].startswith(fence) and not marks["language"])):
            fence, language = "" if fence else marks["marks"], marks["language"].strip().lower()
            drawn = []
            continue
        if not fence:
            depth = _depth(line)
            is_continued = at and depth == 7 and lines[at - 1].strip() and not _ends(lines[at - 1])
            if not (is_continued and scopes):
                scopes = [scope for scope in scopes if scope.depth < depth]
                scopes.append(_Scope(depth, ""))
            scopes[-1].text = line
        if not sign.search(line):
            continue
        if not scopes:
            scopes.append(_Scope(7, ""))
        above = scopes if fence else scopes[:-1]
        lead_ins = [_lead_in(scope.text) for scope in above if scope.depth > 6]
        headings = [scope.text for scope in above if scope.depth <= 6]
        governing = " ".join((*headings[-1:], *lead_ins))
        entry = (
            _TREE_ENTRY.match(line) if "── " in line or (fence and language in _DRAWINGS) else None
        )
        found = list(_paths(line, bool(fence)))
        if entry:
            found = _with_tree_entry(entry, drawn, found)
        found += _tasks(line, is_shell=bool(fence) and language in _SHELLS)
        found += _skills_and_jobs(line)
        if not found:
            continue
        scopes[-1].folders[:0] = filter(None, map(_folder_named, found))
        del scopes[-1].folders[8:]
        folders = tuple(dict.fromkeys(f for scope in scopes[::-1] for f in scope.folders))
        for name in found[:_MOST_NAMES]:
            sentence = _sentence(lines, at, name.start, is_code=bool(fence))
            yield Mention(
                *(name.kind, name.name, name.written, at + 1, name.setting),
                *(folders, sentence, governing, name.is_loose),
            )


class _Name(NamedTuple):
    kind: Kind
    name: str
    written: str
    start: int
    setting: Setting
    is_loose: bool = False


def _blanked(found: re.Match[str]) -> str:
    return found[1] or "\n" * found[0].count("\n")


def _depth(line: str) -> int:
    """Return 1 to 6 for a heading, 7 for a paragraph, and more for list items as they nest."""
    if heading := _HEADING.match(line):
        return len(heading[1])
    item = _ITEM.match(line)
    return 8 + len(item[1]) if item else 7


def _lead_in(line: str) -> str:
    """Return the part of a line that introduces what is below it, if any does."""
    words = line.rstrip("* ")
    is_title = len(words) < _LONGEST_TITLE and not words.endswith(".")
    return _SENTENCE_END.split(words)[-1] if is_title or words.endswith((":", "：")) else ""


def _ends(line: str) -> bool:
    return bool(_HEADING.match(line) or _FENCE.match(line)) or line.strip() == "§"


def _sentence(lines: list[str], at: int, column: int, is_code: bool) -> str:
    """Return the sentence around a place, across wrapped lines. In code it is a line's comment."""
    before, after = lines[at][:column], lines[at][column:]
    previous = lines[at - 1] if at else ""
    if is_code:
        return f"{previous} {lines[at]}" if previous.lstrip().startswith(("#", "//")) else lines[at]
    if _depth(lines[at]) == 7 and not _ends(previous):
        before = f"{previous} {before}"
    if at + 1 < len(lines) and _depth(lines[at + 1]) == 7 and not _ends(lines[at]):
        after = f"{after} {lines[at + 1]}"
    return _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]


def _paths(line: str, is_code: bool) -> Iterator[_Name]:
    if "/" not in line and "." not in line and "file" not in line:
        return
    spans = [found.span() for found in _CODE.finditer(line)]

    def in_code(column: int) -> bool:
        return is_code or any(start < column < end for start, end in spans)

    for link in list(_LINK.finditer(line)):
        if in_code(link.end() - 1):
            continue
        written = link["spaced"] or link["plain"]
        name = _LOCATION.sub("", unquote(written))
        if not _NO_PATH.search(name) and name.isprintable():
            yield _Name("path", name, _LOCATION.sub("", written), link.start(), "link")
        line = line[: link.start()] + " " * len(link[0]) + line[link.end() :]
    for quoted in list(_QUOTED_PATH.finditer(line)):
        name = quoted["name"]
        is_unusual = not name.isascii() or (" " in name and not re.search(r"\.\w+ | -", name))
        if is_unusual and _FILE_NAME.search(name):
            yield _Name("path", name, name, quoted.start(), "code")
            line = line.replace(name, " " * len(name))
    for word in compiled_for(line, _WORD).finditer(line):
        emphasis = _EMPHASIS.fullmatch(word[0])
        plain = emphasis["name"] if emphasis else word[0]
        written = _LOCATION.sub("", plain.rstrip(".:*").removeprefix("**").rstrip(".:"))
        written = _SKILL_FOLDER.sub("", written)
        if pattern := _PATTERN.match(word[0].removeprefix("**")):
            written = pattern["folder"]
        is_pattern = not pattern and plain.endswith("*") and not plain.endswith("**")
        name = written.replace("\\", "/")
        if is_pattern or name.startswith("@") or _NO_PATH.search(name) or not name.strip("./~"):
            continue
        if "/" in name or _FILE_NAME.search(name):
            setting: Setting = "code" if in_code(word.start()) else "prose"
            yield _Name("path", name, written, word.start(), setting)


def has_extension(name: str) -> bool:
    """Return whether the last part of a path is plainly a file's name."""
    return bool(_FILE_NAME.search(posixpath.basename(name)))


def _with_tree_entry(entry: re.Match[str], drawn: list[_Scope], found: list[_Name]) -> list[_Name]:
    """Return a line's names, with the first under the folders that the drawing puts above it."""
    depth, written = len(entry["indent"]), entry["name"]
    drawn[:] = [scope for scope in drawn if scope.depth < depth][-_MOST_NAMES:]
    name = posixpath.join(*(scope.text for scope in drawn), written)
    is_nested = bool(drawn)
    if written.endswith("/") or "─" in entry["indent"] or written == ".":
        drawn.append(_Scope(depth, written))
    if not is_nested or _NO_PATH.search(name):
        return found
    others = [other for other in found if other.start >= entry.end()]
    return [_Name("path", name.removeprefix("./"), written, depth, "tree"), *others]


def _folder_named(name: _Name) -> str:
    if name.kind != "path" or name.setting == "tree":
        return ""
    return posixpath.dirname(name.name) if has_extension(name.name) else name.name.rstrip("/")


def _tasks(line: str, is_shell: bool) -> Iterator[_Name]:
    for task in _TASK.finditer(line):
        before = line[: task.start()]
        is_code = before.count("`") % 2 == 1 or (is_shell and "#" not in before)
        is_command = is_code and bool(_COMMAND_START.search(before))
        kinds: tuple[Kind, ...] = ("script", "target", "recipe")
        kind = next(kind for kind in kinds if task[kind])
        if is_command or " run" in task[0]:
            name = task[kind].rstrip(".:")
            is_loose = bool(task["short"]) or (kind == "script" and not task[0].startswith("npm"))
            yield _Name(kind, name, name, task.start(), "code" if is_code else "prose", is_loose)


def _skills_and_jobs(line: str) -> Iterator[_Name]:
    lowered = line.lower()
    if "skill" in lowered or "技能" in line:
        for skill in _SKILL.finditer(line):
            name = skill[skill.lastindex or 0]
            yield _Name("skill", name, name, skill.start(), "prose")
    if "cron" in lowered or "job" in lowered or "定时" in line:
        for job in _JOB.finditer(line):
            name = job["id"] or job["name"]
            yield _Name("job", name, name, job.start(), "prose", is_loose=not job["id"])
