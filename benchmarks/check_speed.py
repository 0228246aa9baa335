"""Times `lucid check` in a large and in a usual project, and beside it any other linter.

    python -m benchmarks.check_speed [--peer PROGRAM] [--runs 7] [FOLDER...]

With no folder, both projects are generated. Each program gets an empty home folder. The runs of
the programs alternate, so that a busy machine slows them alike.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.large_project import build
from benchmarks.timing import print_table


def measure(command, folder, home):
    """Return one run's milliseconds on the clock and of CPU, and its peak memory, git included."""
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, "."],
            cwd=folder,
            env=environment | {"HOME": str(home)},
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        errors.seek(0)
        # A linter exits with 1 for its findings, and Python does for a crash.
        if os.waitstatus_to_exitcode(status) not in (0, 1) or b"Traceback" in errors.read():
            raise SystemExit(f"{command} failed in {folder}")
    cpu = usage.ru_utime + usage.ru_stime
    return {"ms": elapsed * 1000, "CPU ms": cpu * 1000, "MB": usage.ru_maxrss / 1024}


def compare(commands, folders, home, runs):
    columns = {}
    for folder in folders:
        samples = {name: [] for name in commands}
        for _ in range(runs + 1):
            for name, command in commands.items():
                samples[name].append(measure(command, folder, home))
        for name, (_, *warm) in samples.items():
            for unit in warm[0]:
                figure = median(sample[unit] for sample in warm)
                columns.setdefault(f"{name}, {unit}", {})[folder.name] = figure
    print_table("project", columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--peer", type=Path, help="a program that takes the folder to check")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    commands = {"lucid": [sys.executable, "-m", "lucid", "check"]}
    if arguments.peer:
        commands[arguments.peer.name] = [arguments.peer.absolute()]
    with tempfile.TemporaryDirectory() as scratch:
        home, large, usual = (Path(scratch, name) for name in ("home", "large", "usual"))
        home.mkdir()
        if not arguments.folders:
            # In a process of its own, or the programs would inherit its peak memory.
            subprocess.run([sys.executable, "-m", "benchmarks.large_project", large], check=True)
            build(usual, files=1000, commits=500, guides=2)
        compare(commands, arguments.folders or [large, usual], home, arguments.runs)


if __name__ == "__main__":
    main()
