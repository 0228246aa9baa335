"""Time adopting, dreaming and checking, each as a whole process, beside SleepSweet.

    python -m benchmarks.dreaming_speed [--home FOLDER]... [--notes FOLDER --sleepsweet PROGRAM]

Each folder is copied first, and is never written. Figures are medians of three fresh copies.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.score_dreaming import load, texts
from benchmarks.timing import print_table
from lucid.text.clauses import split_fact

RUNS = 3
NOT_COPIED = shutil.ignore_patterns(".git", ".lucid", "lucid.toml")
MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the units of `ru_maxrss`


def write_facts(folder, count):
    """Make a Hermes home whose facts each join two to four clauses of the labelled homes."""
    homes = sorted((Path(__file__).parent / "homes").glob("*.json"))
    facts = [text for path in homes for text in texts(load(path)).values() if text.isascii()]
    clauses = [part for text in facts if "\n" not in text for part in split_fact(text)]
    rng = random.Random(0)
    joined = (" ".join(rng.sample(clauses, rng.randint(2, 4))) for _ in range(count))
    (folder / "memories").mkdir(parents=True)
    (folder / "memories/MEMORY.md").write_text("\n§\n".join(joined), encoding="utf-8")
    return folder


def run(home, *command, findings_fail=False):
    """Return the milliseconds and the peak MB of a command, for a user whose home is `home`."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LUCID_MODEL": "off"}
    env |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), env=env, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if findings_fail else (0,)):
        sys.exit(f"{command} failed")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / MEGABYTE


def lucid(source, scratch):
    brain = shutil.copytree(source, scratch / "brain", ignore=NOT_COPIED, symlinks=True)
    program = (sys.executable, "-m", "lucid", "--brain", brain)
    runs = {
        "adopt": run(scratch, *program, "init"),
        "first dream": run(scratch, *program, "dream", "--json"),
        "dream again": run(scratch, *program, "dream", "--json"),
        "first check": run(scratch, *program, "check", findings_fail=True),
        "check again": run(scratch, *program, "check", findings_fail=True),
    }
    peak = max(megabytes for _, megabytes in runs.values())
    return {name: taken for name, (taken, _) in runs.items()} | {"peak MB": peak}


def sleepsweet(program, source, scratch):
    project = scratch / "project"
    project.mkdir()
    memory = scratch / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    shutil.copytree(source, memory, ignore=NOT_COPIED)
    command = (program, "run", "--json", "--project", project)
    first, again = (run(scratch, *command, findings_fail=True) for _ in range(2))
    return {"first dream": first[0], "dream again": again[0], "peak MB": first[1]}


def medians(measure, *arguments):
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as scratch:
            runs.append(measure(*arguments, Path(scratch)))
    return {row: median(figures[row] for figures in runs) for row in runs[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, action="append", default=[], help="an agent's home")
    parser.add_argument("--notes", type=Path, help="a memory folder of Claude Code")
    parser.add_argument("--sleepsweet", help="the peer's program, to run on the notes")
    parser.add_argument("--sizes", type=int, nargs="*", default=[50, 1000])
    options = parser.parse_args()
    columns = {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns[f"{size:,} facts"] = medians(lucid, write_facts(Path(scratch), size))
    for folder in filter(None, (*options.home, options.notes)):
        columns[folder.name] = medians(lucid, folder)
    if options.notes and options.sleepsweet:
        columns["SleepSweet"] = medians(sleepsweet, options.sleepsweet, options.notes)
    print_table("milliseconds", columns)


if __name__ == "__main__":
    main()
