"""Commits as Lucid writes and reads them. A message never holds a fact's text."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import NamedTuple

from lucid.git.runner import Git
from lucid.model import Blob, today

ACTION_TRAILER = "Lucid-Action: "
_FORMAT = "--format=%H%x1f%P%x1f%an%x1f%aI%x1f%B"
_LARGE_BYTES = 2**17
_LARGE_FILE = re.compile(rb"blob\ndata (\d+)\n")


class Commit(NamedTuple):
    """A commit, with what Lucid's trailers say of it."""

    summary: str
    author: str
    action: str = ""  # empty for a commit that Lucid did not make
    facts: tuple[str, ...] = ()
    session: str = ""
    reverts: str = ""
    final: bool = False  # it touched a credential, which git never held: it cannot be undone
    date: str = ""  # with the time and its offset
    rev: str = ""
    parents: tuple[str, ...] = ()
    clone: str = ""  # The clone that made it, if that is known.
    nonce: str = ""  # A commit that is given none gets a random one.
    origin: str = ""  # It is the same for a commit and for its replays in other brains.

    @property
    def parent(self) -> str:
        """Return the first parent, or "" for a root."""
        return self.parents[0] if self.parents else ""


def read_log(git: Git, *arguments: str) -> list[Commit]:
    """Return the commits that `git log` lists for these arguments."""
    output = git.run("log", "-z", _FORMAT, *arguments).decode(errors="replace")
    return [_parsed(*record.split("\x1f", 4)) for record in output.split("\0") if record]


def _parsed(rev: str, parents: str, author: str, when: str, message: str) -> Commit:
    trailers = dict(re.findall(r"^Lucid-(\w+): (.*)$", message, re.MULTILINE))
    return Commit(
        summary=message.partition("\n")[0],
        author=author,
        action=trailers.get("Action", ""),
        facts=tuple(trailers.get("Facts", "").split()),
        session=trailers.get("Session", ""),
        reverts=trailers.get("Reverts", ""),
        final="Final" in trailers,
        date=when,
        rev=rev,
        parents=tuple(parents.split()),
        clone=trailers.get("Clone", ""),
        origin=trailers.get("Origin") or trailers.get("Nonce") or rev,
    )


def _line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f<>\ud800-\udfff]", " ", text).split())


def _message(commit: Commit) -> str:
    trailers = {
        "Action": commit.action,
        "Facts": " ".join(commit.facts),
        "Session": commit.session,
        "Reverts": commit.reverts,
        "Final": "yes" if commit.final else "",
        "Clone": commit.clone,
        "Origin": commit.origin,
        # It names the commit across an erasure, which changes its id.
        "Nonce": commit.nonce or os.urandom(6).hex(),
    }
    lines = "".join(f"Lucid-{key}: {_line(value)}\n" for key, value in trailers.items() if value)
    return f"{_line(commit.summary)}\n\n{lines}".rstrip() + "\n"


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def blob_command(content: bytes) -> bytes:
    """Return the input with which `git fast-import` stores a file's content."""
    return b"blob\n" + _data(content)


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\n]', lambda m: b"\\%03o" % m[0][0], os.fsencode(path))


def file_mode(blob: Blob) -> bytes:
    return b"100755" if blob.executable else b"100644"


def commit_stream(
    branch: str, email: str, commits: Iterable[tuple[Commit, Mapping[str, Blob | None]]]
) -> bytes:
    """Return input for `git fast-import`. A commit with no parent follows the one before it.

    Large files come first, where `split_large_files` finds them.
    """
    parts, large_files = [], []
    for commit, files in commits:
        now = datetime.combine(date.fromisoformat(today()), datetime.now().time()).astimezone()
        when = datetime.fromisoformat(commit.date) if commit.date else now
        who = (
            f"{_line(commit.author) or 'unknown'} <{_line(email)}> {when.timestamp():.0f} {when:%z}"
        )
        parts.append(os.fsencode(f"commit refs/heads/{branch}\nauthor {who}\ncommitter {who}\n"))
        parts.append(_data(_message(commit).encode()))
        for index, parent in enumerate(commit.parents):
            if parent:
                parts.append(f"{'merge' if index else 'from'} {parent}\n".encode())
        for path, blob in files.items():
            if blob is None:
                parts.append(b"D %b\n" % _quoted(path))
                continue
            content = blob.read()
            if len(content) < _LARGE_BYTES:
                parts += [b"M %b inline %b\n" % (file_mode(blob), _quoted(path)), _data(content)]
            else:
                large_files.append(blob_command(content))
                name = Blob.of(content).id.encode()
                parts.append(b"M %b %b %b\n" % (file_mode(blob), name, _quoted(path)))
    return b"".join([*large_files, *parts])


def split_large_files(stream: bytes) -> tuple[list[bytes], bytes]:
    """Return the contents of a stream's large files, and the rest, which names them by id."""
    contents, at = [], 0
    while found := _LARGE_FILE.match(stream, at):
        end = found.end() + int(found[1])
        contents.append(stream[found.end() : end])
        at = end + 1
    return contents, stream[at:]
