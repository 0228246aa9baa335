"""Times the workbench through a real pseudo-terminal: from a key's byte to the paint it causes.

python -m benchmarks.app_speed [--facts 10000] [--skills 150] [--commits 0]
"""

import argparse
import fcntl
import os
import pty
import random
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.brains import make_brain
from benchmarks.timing import print_table
from lucid.brain import Brain

COLUMNS, ROWS = 140, 40
LAUNCHES = 7
WRITES = 5
_PATIENCE = 40
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("bare app")
Bare().run()
"""
OVERVIEW = "What each prompt costs"
_ESCAPE = "\x1b"


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor

    def _read(self, seconds):
        ready = select.select([self._descriptor], [], [], max(seconds, 0))[0]
        return os.read(self._descriptor, 1 << 20) if ready else b""

    def until(self, text):
        seen, deadline = b"", time.monotonic() + _PATIENCE
        while text.encode() not in seen:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} was never painted")
            seen = seen[-200:] + self._read(1)

    def rest(self, seconds=0.1):
        """Take in what is painted meanwhile, so that it is not mistaken for the next answer."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def press(self, keys, rest=0.1):
        os.write(self._descriptor, keys.encode())
        self.rest(rest)

    def timed(self, keys, text, rest=0.1):
        """Milliseconds until `text` is painted."""
        started = time.perf_counter()
        os.write(self._descriptor, keys.encode())
        self.until(text)
        elapsed = (time.perf_counter() - started) * 1000
        self.rest(rest)
        return elapsed


@contextmanager
def running(command, home):
    """`home` keeps the program away from the user's own settings and state."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    folders = {f"XDG_{kind}_HOME": str(Path(home, kind)) for kind in ("CONFIG", "STATE", "DATA")}
    env = os.environ | folders | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    for name in ("PYTHONDONTWRITEBYTECODE", "NO_COLOR", "COLUMNS", "LINES"):
        env.pop(name, None)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(command, env=env, cwd=home, start_new_session=True, **streams)
    os.close(theirs)
    try:
        yield Terminal(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def workbench(brain):
    return [sys.executable, "-m", "lucid", "--brain", str(brain.root)]


def _go_to_facts(terminal, brain):
    terminal.until(OVERVIEW)
    terminal.timed("1", brain.facts[0].id, 0)


def first_frames(programs, home):
    """Each program's median time to paint its text. They take turns, after a run to warm up."""
    times = {label: [] for label in programs}
    for _ in range(LAUNCHES + 1):
        for label, (command, text) in programs.items():
            started = time.perf_counter()
            with running(command, home) as terminal:
                terminal.until(text)
                times[label].append((time.perf_counter() - started) * 1000)
    return {label: median(runs[1:]) for label, runs in times.items()}


def launch(brain, home):
    programs = {
        "first frame": (workbench(brain), OVERVIEW),
        "first frame of a bare Textual app": ([sys.executable, "-c", BARE_APP], "bare app"),
    }
    if posting := shutil.which("posting"):
        programs["first frame of posting"] = ([posting], "Collection")
    return first_frames(programs, home)


def browsing(brain, home):
    """Straight after opening, while the first dream is under way."""
    facts = brain.facts[: min(len(brain.facts) - 1, 80)]
    typed = " ".join(facts[-1].text.lower().split()[1:4])[:20]
    with running(workbench(brain), home) as terminal:
        _go_to_facts(terminal, brain)
        terminal.rest(1 + len(brain.facts) / 30_000)
        keys = sorted(terminal.timed("j", fact.id, 0.05) for fact in facts[1:])
        terminal.press("/", 0.3)
        count = f" of {len(brain.facts):,}"
        filters = []
        for key in typed:
            if key == " ":
                terminal.press(key)
            else:
                filters.append(terminal.timed(key, count))
    return {
        "key to paint": median(keys),
        "key to paint, 95th percentile": keys[len(keys) * 95 // 100],
        "filter key to paint": median(filters),
        "filter key to paint, slowest": max(filters),
    }


def writing(brain, home):
    """Each write is timed until it is committed, and the screen says so and shows the new sizes."""
    brain.add(brain.facts[0].text, "USER")  # a repeat, so that there is a merge to accept
    times = {"edit to paint": [], "accept to paint": [], "revert to paint": []}
    with running(workbench(brain), home) as terminal:
        _go_to_facts(terminal, brain)
        for _ in range(WRITES):
            terminal.press("3/merge\r", 0)
            terminal.until("Merge · ")
            terminal.press("g", 1)
            times["accept to paint"].append(terminal.timed("a", "✓ Accept"))
            terminal.press(_ESCAPE, 0.3)
            terminal.press("4g", 0.5)
            times["revert to paint"].append(terminal.timed("r", "✓ Revert"))
        for _ in range(WRITES):
            terminal.press("1je again", 1)
            times["edit to paint"].append(terminal.timed("\r", "✓ Edit"))
    return {label: median(runs) for label, runs in times.items()}


def history(brain, home):
    """One fact's history is that of the last one in USER, which `make_brain` edits."""
    newest = brain.history.log(1)[0]
    newest_about_it = brain.history.of_fact(brain.facts[-1].id)[0]
    pages, traces = [], []
    for _ in range(3):
        with running(workbench(brain), home) as terminal:
            _go_to_facts(terminal, brain)
            terminal.rest(2)
            pages.append(terminal.timed("4", newest.rev[:8]))
            terminal.press("1G", 0.5)
            traces.append(terminal.timed("H", newest_about_it.rev[:8]))
    return {"History's first page": median(pages), "one fact's history": median(traces)}


def through_the_app(root, parts=(launch, browsing, history, writing)):
    """Milliseconds by what was timed, on a brain from `make_brain`."""
    brain = Brain.open(root)
    with tempfile.TemporaryDirectory() as home:
        return {label: ms for part in parts for label, ms in part(brain, home).items()}


def main():
    parts = {part.__name__: part for part in (launch, browsing, history, writing)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in (("facts", 10_000), ("skills", 150), ("commits", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = vars(parser.parse_args())
    print(", ".join(f"{name} {options[name]}" for name in ("facts", "skills", "commits", "seed")))
    chosen = [parts[name] for name in options.pop("parts")]
    with tempfile.TemporaryDirectory() as folder:
        root = make_brain(Path(folder, "brain"), **options).root
        print_table("app", {"ms": through_the_app(root, chosen)})


if __name__ == "__main__":
    main()
