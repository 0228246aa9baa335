"""Works out what a tool call wrote to a memory: from two versions, a patch or a shell command."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

_MEMORY_FILE = re.compile(r"(?i)(\.(md|mdc|markdown|txt)|rules)$")
_SKILL_FILE = re.compile(r"([^/\s'\"]+)/SKILL\.md\b")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update) File: (.+)$")
_WORD = r"""(?>"[^"]*"|'[^']*'|[^\s<>|;&]+)"""
_REDIRECTION = rf"(?P<sign>>>?) *(?P<file>{_WORD})"
_DOCUMENT = r"""<<-? *['"]?(?P<end>\w+)['"]?"""
_BODY = r"[^\n]*\n(?P<body>.*?)\n\s*(?P=end)$"
_SHELL_WRITES = (
    rf"\bcat +{_REDIRECTION} *{_DOCUMENT}{_BODY}",
    rf"\bcat +{_DOCUMENT} *{_REDIRECTION}{_BODY}",
    rf"(?:^|&&|;) *(?:echo|printf)(?P<words>(?: +{_WORD})+) *{_REDIRECTION}",
)


class Write(NamedTuple):
    """A change to a memory file. `how` says what `old` and `new` are.

    entry: `new` is a whole fact, and `old` a piece of the one that it replaces. One may be empty.
    addition: `new` is a whole fact, and nothing was done if it was there already.
    lines: they are the whole lines that went, and those that came.
    fragment: `new` took the place of `old`, and neither need be a whole line.
    file: `new` is the whole file, and what that held before is not known.
    """

    file: str  # empty for a write through Lucid's own tools
    how: Literal["entry", "addition", "lines", "fragment", "file"]
    old: str
    new: str
    waits: bool = False  # it was kept for a person to approve


def may_be_memory(file: str) -> bool:
    return bool(_MEMORY_FILE.search(file))


def skill_read(path: str) -> str:
    """Return the name of the skill whose SKILL.md a path or a command names, or ""."""
    found = _SKILL_FILE.search(path)
    return found[1] if found else ""


def from_versions(file: str, before: str | None, after: str) -> Write:
    """Return the write that gave a file its content. `before` is None if it is not known."""
    if before is None:
        return Write(file, "file", "", after)
    old, new = before.splitlines(), after.splitlines()
    kept = set(old) & set(new)
    went, came = ("\n".join(line for line in side if line not in kept) for side in (old, new))
    return Write(file, "lines", went, came)


def from_diff(file: str, diff: str) -> Write:
    """Return the write that a unified diff of one file describes."""
    lines = re.sub(r"\A(?:[^@+-].*\n)*--- .*\n\+\+\+ .*\n", "", diff).splitlines()
    went, came = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
    return from_versions(file, went, came)


def from_patch(patch: str) -> list[Write]:
    """Return the writes of a patch that begins with `*** Begin Patch`."""
    pieces = _PATCHED_FILE.split(patch.partition("*** End Patch")[0])
    return [from_diff(f.strip(), diff) for f, diff in zip(pieces[1::2], pieces[2::2], strict=True)]


def from_command(command: str) -> Iterator[Write]:
    """Yield the writes of a shell command that applies a patch, or sends plain text to a file."""
    moves = re.findall(rf"(?m)(?:^|&&|;) *(?:cd|pushd) +({_WORD})", command)
    if len(moves) > 1 or (moves and not command.startswith("cd ")):
        return  # the folder that it writes in is not certain
    folder = moves[0].strip("'\"") if moves else ""
    if "apply_patch" in command:
        for write in from_patch(command):
            yield write._replace(file=os.path.join(folder, write.file))
        return
    for pattern in _SHELL_WRITES if ">" in command else ():
        for found in re.finditer(pattern, command, re.DOTALL | re.MULTILINE):
            command = command.replace(found[0], ";")  # a document's text is no command
            with suppress(ValueError):
                text = found.groupdict().get("body") or _printed(found.groupdict().get("words", ""))
                file = os.path.join(folder, shlex.split(found["file"])[0].replace("$HOME", "~"))
                yield from_versions(file, "" if found["sign"] == ">>" else None, text)


def _printed(words: str) -> str:
    printed = (word for word in shlex.split(words) if word not in ("-e", "-n", "--", r"%s\n"))
    return " ".join(printed).replace("\\n", "\n")


def from_lucid_tool(tool: str, arguments: Mapping[str, Any]) -> list[Write]:
    """Return the write of a call to Lucid's own `remember`, however the agent names that tool."""
    is_lucids = tool.endswith("remember") and "lucid" in tool
    return [Write("", "entry", "", arguments["text"], waits=True)] if is_lucids else []
