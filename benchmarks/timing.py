"""Timing, and printing the results as Markdown tables."""

import subprocess
import time
from statistics import median


def milliseconds(call, runs=5):
    """The median of `runs` calls, after one that fills the caches."""
    call()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    return median(times)


def process(*command, feed="", env=None):
    """Run a whole process. A failure stops the benchmark: it would be timed as a success."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=feed, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)[:200]} failed: {done.stderr[-600:]}")
    return done.stdout


def print_table(title, columns):
    """`columns` maps each heading to its figures by row."""
    rows = dict.fromkeys(row for figures in columns.values() for row in figures)
    print(f"\n| {title} | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")
    for row in rows:
        values = (figures.get(row) for figures in columns.values())
        cells = ("–" if v is None else f"{v:,.0f}" if v >= 10 else f"{v:.1f}" for v in values)
        print(f"| {row} | {' | '.join(cells)} |", flush=True)
