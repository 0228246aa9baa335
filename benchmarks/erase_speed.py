"""Time `lucid forget` in a long history: python -m benchmarks.erase_speed [--commits N]

Each case runs once, as a whole process, on a fresh copy of a brain of 1,000 facts whose commits
edit USER. Meanwhile this process takes the write lock again and again, as an agent's write would.
"""

import argparse
import os
import resource
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.brains import make_brain
from benchmarks.interfaces import LUCID
from benchmarks.timing import print_table, process
from lucid.brain import Brain
from lucid.storage.local import LOCK
from lucid.storage.locks import locked

CASES = {
    "a new fact": lambda brain: brain.add("The kettle in the hall is blue"),
    "a fact that every commit holds": lambda brain: brain.snapshot().stores["MEMORY"].facts[500],
    "a fact that every 12th rewords": lambda brain: brain.snapshot().stores["USER"].facts[0],
}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def erase(root, fact):
    lock = Brain.open(root).workspace.local.path(LOCK)
    cpu, start, longest_wait = cpu_seconds(), time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(process, LUCID, "--brain", root, "forget", fact.id, "--yes")
        while not running.done():
            asked = time.perf_counter()
            with locked(lock):
                longest_wait = max(longest_wait, time.perf_counter() - asked)
            time.sleep(0.02)
        running.result()
    seconds = {
        "in all": time.perf_counter() - start,
        "CPU": cpu_seconds() - cpu,
        "a write's longest wait": longest_wait,
    }
    if process("git", "-C", root, "log", "--all", "--oneline", "-S", fact.text):
        raise SystemExit("the fact is still in the history")
    return {name: 1000 * value for name, value in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, XDG_STATE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        made = make_brain(Path(scratch, "brain"), 1_000, commits=options.commits)
        figures = {}
        for name, choose in CASES.items():
            root = shutil.copytree(made.root, Path(scratch, name))
            figures[name] = erase(root, choose(Brain.open(root)))
    print_table("forget, ms", figures)


if __name__ == "__main__":
    main()
