"""Finds the Hermes that is installed here, and asks its scanner what it blocks."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lucid.harnesses.hermes.home_folder import default_home
from lucid.model import LucidError, Store, digest
from lucid.storage.disk import unix_newlines
from lucid.storage.folder import signatures
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.local import Local

PYTHON_VARIABLE = "LUCID_HERMES_PYTHON"
_ENVIRONMENTS = (
    "~/.hermes/hermes-agent/venv",
    "~/.hermes/hermes-agent/.venv",
    "~/.local/share/uv/tools/hermes-agent",
    "~/.local/share/pipx/venvs/hermes-agent",
    "~/.local/pipx/venvs/hermes-agent",
    "/usr/local/lib/hermes-agent/venv",
    "/opt/hermes/.venv",
)
_LAUNCHER_BYTES = 4096


def entries_of(store: Store) -> list[str]:
    return entries_in(store.files.get(store.spec.path, b""))


def entries_in(data: bytes) -> list[str]:
    """Return the entries that Hermes finds in a file. It is stricter, and keeps a BOM."""
    content = unix_newlines(data.decode())
    return list(dict.fromkeys(filter(None, map(str.strip, content.split(DELIMITER)))))


def hermes_python() -> str | None:
    """Return the Python that runs Hermes, or None. A brain's folder is never searched for it."""
    if named := os.environ.get(PYTHON_VARIABLE):
        return None if named == "off" else os.path.abspath(os.path.expanduser(named))
    return next((path for path in _candidates() if os.access(path, os.X_OK)), None)


def _candidates() -> Iterator[str]:
    for folder in filter(os.path.isabs, os.get_exec_path()):
        yield from _behind(f"{folder}/hermes")
    for environment in (f"{default_home()}/hermes-agent/venv", *_ENVIRONMENTS):
        yield os.path.abspath(os.path.expanduser(environment)) + "/bin/python"


def _behind(launcher: str) -> Iterator[str]:
    """Yield the interpreter of a `hermes` command, which is a Python or a shell script."""
    with suppress(OSError), open(launcher, "rb") as file:
        head = os.fsdecode(file.read(_LAUNCHER_BYTES))
        if not head.startswith("#!"):
            return  # another program of that name
        if named := re.match(r"#! *(/\S*/python[\d.]*)\s", head):
            yield named[1]
        wrapped = re.findall(r"""["' ](/[^"'\n]*?/bin)/(?:hermes|python[\d.]*)["'\s]""", head)
        for folder in (*wrapped, os.path.dirname(os.path.realpath(launcher))):
            if os.path.exists(f"{folder}/../pyvenv.cfg"):
                yield f"{folder}/python"


PATIENCE_SECONDS = 10.0
_CACHE = "hermes-verdicts"
_QUOTED = 30  # characters from each end of the words at fault
_SPARE_ANSWERS = 500  # of entries that are gone, so that an undo or a preview need not ask again
_UNKNOWN = "so facts and files that its scanner would block are not marked"

# Runs in Hermes's Python. Each entry is loaded as a whole store, which is the one way to the
# scanner that does not depend on the version's private names. The scanner does not say which
# words it objects to, so they are found by cutting the text down for as long as it is blocked.
_QUESTION = r"""
import bisect, json, logging, os, pathlib, re, sys
from tools.memory_tool import MemoryStore
folder = pathlib.Path(os.environ["HERMES_HOME"], "memories")
folder.mkdir(exist_ok=True)
logging.disable()

def notice(name, text):
    text = shown = text.strip()
    if name not in ("MEMORY", "USER"):
        from agent.prompt_builder import _scan_context_content
        shown = _scan_context_content(text, name)
        return "" if shown == text.removeprefix("\ufeff") else shown
    if text:
        (folder / f"{name}.md").write_bytes(text.encode())
        store = MemoryStore()
        store.load_from_disk()
        shown = store.format_for_system_prompt(name.lower()).split("\n", 3)[3]
        (folder / f"{name}.md").unlink()
    return "" if shown == text else shown

def faults(name, text):
    blocks = lambda start, end: bool(notice(name, "|" + text[start:end] + "|"))
    cuts = [0, *(word.end() for word in re.finditer(r"\w+|\W", text[:65536]))]
    if name not in ("MEMORY", "USER") and text.startswith("\ufeff"):
        del cuts[0]  # a file may begin with a BOM, though an entry may not
    spans = []
    while len(spans) < 5 and blocks(cuts[0], cuts[-1]):
        last = bisect.bisect(cuts, False, key=lambda end: blocks(cuts[0], end))
        first = bisect.bisect(cuts, False, hi=last, key=lambda at: not blocks(at, cuts[last])) - 1
        spans.append([cuts[first], cuts[last]])
        cuts = cuts[last:]
    return spans

shown = []
for name, text in json.load(sys.stdin):
    said = notice(name, text)
    shown.append([said, faults(name, text)] if said else [])
files = [getattr(m, "__file__", None) for n, m in sys.modules.items() if n.startswith("tools.")]
print("\n" + json.dumps([shown, list(filter(None, files))]))
"""

Entry = tuple[str, str]  # a store's or a file's name, and a text
_Answer = list[Any]  # the notice and the spans at fault, or nothing for an entry that passes


class Verdicts(NamedTuple):
    blocked: dict[Entry, str]  # the notice that Hermes shows in the entry's place
    problem: str = ""  # why some entries could not be asked about
    installed: bool = True
    faults: Mapping[Entry, list[list[int]]] = {}  # where the words that block it start and end


class _Known(NamedTuple):
    """What one installation has answered. It lapses when that installation's code changes."""

    python: str
    code: dict[str, str]  # each file of the scanner, and its signature
    answers: dict[str, _Answer]  # by an entry's digest
    failure: list[str]  # the last question that got no answer, and why


def ask_scanner(stores: Iterable[Store], local: Local, retry: bool = False) -> Verdicts:
    """Return the entries of the stores that Hermes blocks."""
    entries = [(s.spec.name, text) for s in stores if not s.problem for text in entries_of(s)]
    return verdicts_on(entries, local, retry)


def verdicts_on(entries: Sequence[Entry], local: Local | None, retry: bool = False) -> Verdicts:
    """Return what Hermes blocks. Start it only for new entries, and after a failure on `retry`."""
    if (python := hermes_python()) is None:
        advice = f"set {PYTHON_VARIABLE} to its Python if it is"
        return Verdicts({}, f"Hermes is not installed here ({advice}), {_UNKNOWN}", False)
    keys = {entry: digest("\0".join(entry)) for entry in entries}
    known, problem = _recalled(local, python), ""
    if new := [entry for entry in entries if keys[entry] not in known.answers]:
        question = digest("".join(map(keys.__getitem__, new)))
        if retry or known.failure[:1] != [question]:
            try:
                shown, files = _ask(python, new)
            except LucidError as error:
                known = known._replace(failure=[question, str(error)])
            else:
                answers = dict(list(known.answers.items())[-_SPARE_ANSWERS:])
                answers |= {key: known.answers.get(key, []) for key in keys.values()}
                answers |= zip(map(keys.__getitem__, new), shown, strict=True)
                known = _Known(python, signatures(files), answers, [])
            if local:
                local.cache(_CACHE, known)
        if known.failure:
            problem = f"Hermes did not answer ({known.failure[1]}), {_UNKNOWN}"
    blocked = {entry: answer for entry in entries if (answer := known.answers.get(keys[entry]))}
    notices = {entry: notice for entry, (notice, _) in blocked.items()}
    return Verdicts(notices, problem, faults={e: spans for e, (_, spans) in blocked.items()})


def quoted_fault(words: str, notice: str) -> str:
    """Return the words at fault as a message may show them."""
    from lucid.text.secrets import mask

    if "hardcoded_secret" in notice:
        return "what looks like a credential"
    if len(words) == 1 and not words.isprintable():
        return f"the invisible character U+{ord(words):04X}"
    line = " ".join(mask(words).split())
    return f"“{line[:_QUOTED]}…{line[-_QUOTED:]}”" if len(line) > 2 * _QUOTED else f"“{line}”"


def _recalled(local: Local | None, python: str) -> _Known:
    with suppress(TypeError):
        known = _Known(*local.cached(_CACHE) if local else ())
        if known.python == python and known.code == signatures(known.code):
            return known
    return _Known(python, {}, {}, [])


def _ask(python: str, entries: Sequence[Entry]) -> tuple[list[_Answer], list[str]]:
    import subprocess
    import tempfile

    try:
        with tempfile.TemporaryDirectory(prefix="lucid-scan-") as scratch:
            done = subprocess.run(
                [python, "-B", "-E", "-c", _QUESTION],  # -B: its code may live in the home
                input=json.dumps(entries).encode(),
                capture_output=True,
                cwd=scratch,
                env={**os.environ, "HERMES_HOME": scratch},
                timeout=PATIENCE_SECONDS,
            )
    except subprocess.TimeoutExpired:
        raise LucidError(f"{python} took over {PATIENCE_SECONDS:g} s") from None
    except OSError as error:
        raise LucidError(f"{python}: {error.strerror}") from None
    with suppress(ValueError, TypeError, IndexError):
        shown, files = json.loads(done.stdout.splitlines()[-1])
        if len(shown) == len(entries):
            return shown, files
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise LucidError(f"{python}: {last_words[:200] or 'it printed no result'}")
