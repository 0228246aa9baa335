"""Time Lucid on published memories: python -m benchmarks.real_speed LABELS.jsonl MIRRORS

LABELS and MIRRORS are those of `score_real.py`. Each memory is a whole checkout, with its skills,
notes and history. It prints only milliseconds, and none of their text.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks import app_speed, interfaces
from benchmarks.brains import Words
from benchmarks.timing import milliseconds, print_table
from lucid.brain import Brain
from lucid.search.model_files import find_model

QUERY = "deploy the server"
TO_ARCHIVE = ("--store", "ARCHIVE")  # the other stores may be full


def place_of(home):
    """Return the commit and the folder of a memory, or None if it is not in its agent's layout."""
    if home["kind"] != "hermes":
        return home["commit"], home.get("folder", "")
    file = next(iter(home["files"].values()))
    folder = Path(file["path"]).parent
    return (file["commit"], folder.parent) if folder.name == "memories" else None


def check_out(home, mirrors, checkout):
    commit, folder = place_of(home)
    mirror = mirrors / home["repo"].replace("/", "+") / "repo"
    subprocess.run(["git", "clone", "-qsn", "-c", "core.symlinks=false", mirror, checkout])
    # A mirror may lack large files, so the checkout may be partial.
    subprocess.run(["git", "-C", checkout, "checkout", "-qB", "main", commit], capture_output=True)
    return checkout / folder


def measure(root, scratch, words):
    def lucid(*arguments):
        """Return the time of one run. Only `check` may fail, as real memories have faults."""
        command = [interfaces.LUCID, "--brain", root, *arguments]
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        if "Traceback" in done.stderr or (done.returncode and arguments[0] != "check"):
            raise SystemExit(f"`lucid {arguments[0]}` failed in {root.relative_to(scratch)}")
        return (time.perf_counter() - started) * 1000

    def again(*arguments):
        lucid(*arguments)
        return min(lucid(*arguments) for _ in range(2))

    brain = Brain.open(root)
    figures = {
        "the first status": lucid("status"),
        "status": again("status"),
        "the first dream": lucid("dream"),
        "dream": again("dream"),
        "prompt": again("prompt"),
        "files": again("files"),
        "check": again("check"),
        "search": again("search", QUERY),
        "search --deleted": again("search", "--deleted", QUERY),
        "why": again("why", brain.facts[0].id),
        "skills list": again("skills", "list"),
    }
    app = ([interfaces.LUCID, "--brain", root], app_speed.OVERVIEW)
    figures |= app_speed.first_frames({"app: first frame": app}, scratch)
    figures["the first add, which starts the history"] = lucid("add", words.fact(), *TO_ARCHIVE)
    figures["add"] = lucid("add", words.fact(), *TO_ARCHIVE)
    figures["undo"] = lucid("undo")
    brain = Brain.open(root)
    figures["library: overview"] = milliseconds(brain.overview, 3)
    figures["library: add"] = milliseconds(lambda: brain.add(words.fact(), "ARCHIVE"), 3)
    served = interfaces.through_mcp(root, words, writes=False)
    return figures | {f"MCP: {tool}": taken for tool, taken in served.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("--each", type=int, default=5, help="memories of each kind")
    options = parser.parse_args()
    by_kind, words = defaultdict(list), Words(0)
    for home in map(json.loads, options.labels.read_text().splitlines()):
        if place_of(home):
            by_kind[home["kind"]].append(home)
    os.environ.update(LUCID_MODEL=str(find_model().tokenizer.parent), LUCID_HERMES_PYTHON="off")
    runs = defaultdict(list)
    for kind, homes in by_kind.items():
        for home in homes[:: max(len(homes) // options.each, 1)][: options.each]:
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder)
                for name in ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
                    os.environ[name] = str(scratch / name)
                root = check_out(home, options.mirrors, scratch / home["home"])
                runs[kind].append(measure(root, scratch, words))
                slow = {name: round(ms) for name, ms in runs[kind][-1].items() if ms > 1000}
                print(home["home"], kind, slow, file=sys.stderr, flush=True)
    rows = next(iter(runs.values()))[0]
    columns = {kind: {r: median(run[r] for run in runs[kind]) for r in rows} for kind in runs}
    every = [run for kind in runs for run in runs[kind]]
    print_table("ms", columns | {"slowest": {r: max(run[r] for run in every) for r in rows}})


if __name__ == "__main__":
    main()
