"""Times search and the filter: python -m benchmarks.search_speed FACTS.txt [--facts N]

FACTS.txt holds a fact a line; lines repeat, numbered, to reach N. A cold search is a whole process
that reads the lines and searches them, with vectors cached. LUCID_MODEL=off times words alone.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from lucid.model import Fact, digest
from lucid.search.engine import SearchEngine
from lucid.search.list_filter import FactFilter

TODAY = "2027-01-02"
QUERIES = (
    "who developed the shuttle carrier?",
    "which country is he a citizen of",
    "baskteball teams",
    "2014",
    "what kind of music does the band play",
)
TYPED = ("associated with football", "citzen of serbia", "kind:fact store:arch baskteball", "is:p")


def read_facts(path: Path, count: int) -> tuple[Fact, ...]:
    lines = path.read_text(encoding="utf-8").splitlines()
    repeats = (f"{lines[n % len(lines)]} ({n})" for n in range(len(lines), count))
    return tuple(Fact(digest(text), "ARCHIVE", text) for text in (*lines[:count], *repeats))


def report(label: str, calls: list[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    print(f"{label:24} median {median(times):8.1f} ms, slowest {max(times):8.1f} ms")


def measure(facts: tuple[Fact, ...], root: str) -> None:
    search = partial(SearchEngine(Path(root)).facts, today=TODAY)
    report("first search ever", [partial(search, QUERIES[0], facts)])
    report("warm search", [partial(search, query, facts) for query in QUERIES * 20])
    report("search after a change", [partial(search, QUERIES[0], facts[n:]) for n in (1, 2, 3)])
    command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--once", root]
    report("cold search", [partial(subprocess.run, command, check=True)] * 5)
    narrowing = FactFilter(facts)
    report("warming the filter", [narrowing.warm])
    keys = [text[:size] for text in TYPED for size in range(1, len(text) + 1)]
    report("filter key", [partial(narrowing.matching, typed) for typed in keys])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--facts", type=int, default=1000)
    parser.add_argument("--once", type=Path, help="search once, with this folder's cache")
    options = parser.parse_args()
    facts = read_facts(options.lines, options.facts)
    if options.once:
        SearchEngine(options.once).facts(QUERIES[0], facts, TODAY)
    else:
        with tempfile.TemporaryDirectory() as root:
            measure(facts, root)


if __name__ == "__main__":
    main()
