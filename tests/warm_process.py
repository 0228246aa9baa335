"""Runs each command in a fork of one Python that has imported Lucid already.

Importing is most of a command's time, and the tests run hundreds. The fork has its own
environment, folder and streams, and its parent never opens a brain.
"""

import atexit
import gc
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
from functools import cache
from importlib import import_module
from pathlib import Path

_STREAMS = ("stdin", "stdout", "stderr")
_turn = threading.Lock()


def _read_at_start(environment):
    return {k: v for k, v in environment.items() if k.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


_AT_START = _read_at_start(os.environ)


@cache
def _parent():
    pipe = subprocess.PIPE
    parent = subprocess.Popen([sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, text=True)
    atexit.register(parent.communicate)
    return parent


def run(arguments, stdin, environment):
    """Return the finished command, or None if it needs a Python of its own."""
    if _read_at_start(environment) != _AT_START or not _turn.acquire(blocking=False):
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in _STREAMS]
            streams[0].write_text(stdin)
            request = [arguments, environment, os.getcwd(), folder]
            print(json.dumps(request), file=_parent().stdin, flush=True)
            code = int(_parent().stdout.readline())
            output = (stream.read_text() for stream in streams[1:])
            return subprocess.CompletedProcess(arguments, code, *output)
    finally:
        _turn.release()


def _serve():
    import lucid.cli
    from lucid.cli.main import main

    for module in pkgutil.iter_modules(lucid.cli.__path__, "lucid.cli."):
        import_module(module.name)
    for name in ("upkeep.health", "upkeep.overview", "judge.pairs", "dreaming.dream", "agent.api"):
        import_module(f"lucid.{name}")
    gc.freeze()
    with open(os.dup(0)) as requests:
        while (request := requests.readline()) and (child := os.fork()):
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    if request:
        _take_on(*json.loads(request))
        main()


def _take_on(arguments, environment, working, folder):
    for number, name in enumerate(_STREAMS):
        flags = os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY
        os.dup2(os.open(Path(folder, name), flags), number)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(working)
    sys.argv = ["lucid", *arguments]


if __name__ == "__main__":
    _serve()
