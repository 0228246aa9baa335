"""Times the Overview through a real pseudo-terminal, with many memories and in a large project.

python -m benchmarks.overview_speed [--memories 30] [--facts 25] [--skills 150]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.app_speed import BARE_APP, OVERVIEW, first_frames, running, workbench
from benchmarks.brains import make_brain
from benchmarks.large_project import build
from benchmarks.timing import print_table


def filling_in(brain, home):
    """Keys are timed from the first frame on, while this memory and the others are being read."""
    started = time.perf_counter()
    with running(workbench(brain), home) as terminal:
        terminal.until(" tokens")
        own = (time.perf_counter() - started) * 1000
    with running(workbench(brain), home) as terminal:
        terminal.until(OVERVIEW)
        keys = []
        for _ in range(30):
            keys.append(terminal.timed("/", "done", 0.05))
            keys.append(terminal.timed("\r", "help", 0.05))
    return {
        "news, findings and costs in sight": own,
        "key to paint meanwhile": median(keys),
        "key to paint meanwhile, slowest": max(keys),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in (("memories", 30), ("facts", 25), ("skills", 150)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        for name in [name for name in os.environ if name.startswith(("HERMES_HOME", "XDG_"))]:
            del os.environ[name]
        brains = [
            make_brain(
                Path(home, ".hermes/profiles", f"p{number}"),
                facts=options.facts,
                skills=options.skills if number == 0 else 5,
                commits=0,
                seed=number,
            )
            for number in range(options.memories)
        ]
        project = Path(home, "project")
        build(project)
        in_project = ["env", "-C", project, sys.executable, "-m", "lucid"]
        programs = {
            "first frame": (workbench(brains[0]), OVERVIEW),
            "first frame in a large project": (in_project, OVERVIEW),
            "first frame of a bare Textual app": ([sys.executable, "-c", BARE_APP], "bare app"),
        }
        print_table("Overview", {"ms": first_frames(programs, home) | filling_in(brains[0], home)})


if __name__ == "__main__":
    main()
