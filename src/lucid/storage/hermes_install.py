"""Finding the Python that runs Hermes Agent on this machine."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lucid.storage.hermes import default_home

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


def hermes_python() -> str | None:
    """None if Hermes is not installed. A brain's own folder is never searched for a program."""
    if named := os.environ.get(PYTHON_VARIABLE):
        return None if named == "off" else os.path.abspath(os.path.expanduser(named))
    return next((path for path in _candidates() if os.access(path, os.X_OK)), None)


def _candidates() -> Iterator[str]:
    for folder in filter(os.path.isabs, os.get_exec_path()):
        yield from _behind(f"{folder}/hermes")
    for environment in (f"{default_home()}/hermes-agent/venv", *_ENVIRONMENTS):
        yield os.path.abspath(os.path.expanduser(environment)) + "/bin/python"


def _behind(launcher: str) -> Iterator[str]:
    """The interpreter of a `hermes` command: a Python script, or a shell script that runs one."""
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
