"""Finds the Hermes that is installed here, and asks its scanner which entries it blocks."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lucid.harnesses.hermes.home_folder import default_home
from lucid.model import LucidError, Store, digest
from lucid.storage.disk import unix_newlines
from lucid.storage.folder import signature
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
    """Return the entries that Hermes finds in a file. It is stricter, and keeps a BOM."""
    content = unix_newlines(store.files.get(store.spec.path, b"").decode())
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
_CACHE = "hermes-scan"
_SPARE_ANSWERS = 500  # of entries that are gone, so that an undo or a preview need not ask again
_UNKNOWN = "so facts that its scanner would block are not marked"

# Runs in Hermes's Python. Each entry is loaded as a whole store, which is the one way to the
# scanner that does not depend on the version's private names.
_QUESTION = """
import json, os, pathlib, sys
from tools.memory_tool import MemoryStore
folder = pathlib.Path(os.environ["HERMES_HOME"], "memories")
folder.mkdir(exist_ok=True)
shown = []
for name, entry in json.load(sys.stdin):
    (folder / f"{name}.md").write_bytes(entry.encode())
    store = MemoryStore()
    store.load_from_disk()
    shown.append(store.format_for_system_prompt(name.lower()).split("\\n", 3)[3])
    (folder / f"{name}.md").unlink()
files = [getattr(m, "__file__", None) for n, m in sys.modules.items() if n.startswith("tools.")]
print("\\n" + json.dumps([shown, list(filter(None, files))]))
"""

Entry = tuple[str, str]  # a store's name, and a text


class Verdicts(NamedTuple):
    blocked: dict[Entry, str]  # the notice that Hermes shows in the entry's place
    problem: str = ""  # why some entries could not be asked about
    installed: bool = True


class _Known(NamedTuple):
    """What one installation has answered. It lapses when that installation's code changes."""

    python: str
    code: dict[str, str]  # each file of the scanner, and its signature
    notices: dict[str, str]  # by an entry's digest; empty for one that passes
    failure: list[str]  # the last question that got no answer, and why


def ask_scanner(stores: Iterable[Store], local: Local, retry: bool = False) -> Verdicts:
    """Return what Hermes blocks. Start it only for new entries, and after a failure on `retry`."""
    if (python := hermes_python()) is None:
        advice = f"set {PYTHON_VARIABLE} to its Python if it is"
        return Verdicts({}, f"Hermes is not installed here ({advice}), {_UNKNOWN}", False)
    entries = [(s.spec.name, text) for s in stores if not s.problem for text in entries_of(s)]
    keys = {entry: digest("\0".join(entry)) for entry in entries}
    known, problem = _recalled(local, python), ""
    if new := [entry for entry in entries if keys[entry] not in known.notices]:
        question = digest("".join(map(keys.__getitem__, new)))
        if retry or known.failure[:1] != [question]:
            try:
                shown, files = _ask(python, new)
            except LucidError as error:
                known = known._replace(failure=[question, str(error)])
            else:
                notices = dict(list(known.notices.items())[-_SPARE_ANSWERS:])
                notices |= {key: known.notices.get(key, "") for key in keys.values()}
                notices |= {keys[e]: t for e, t in zip(new, shown, strict=True) if t != e[1]}
                known = _Known(python, _signatures(files), notices, [])
            local.cache(_CACHE, known)
        if known.failure:
            problem = f"Hermes did not answer ({known.failure[1]}), {_UNKNOWN}"
    return Verdicts({e: notice for e in entries if (notice := known.notices.get(keys[e]))}, problem)


def _recalled(local: Local, python: str) -> _Known:
    with suppress(TypeError):
        known = _Known(*local.cached(_CACHE))
        if known.python == python and known.code == _signatures(known.code):
            return known
    return _Known(python, {}, {}, [])


def _signatures(paths: Iterable[str]) -> dict[str, str]:
    return {path: signature(os.stat(path)) for path in paths if os.path.exists(path)}


def _ask(python: str, entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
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
