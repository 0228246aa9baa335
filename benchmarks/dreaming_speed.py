"""Time `lucid dream`, whole process, from nothing and with vectors cached.

    python benchmarks/dreaming_speed.py [FACTS]

FACTS is a file with a fact a line, such as MemoryAgentBench's FactConsolidation. Its first
10,000 lines are the largest brain, and are also compared with all-pairs `token_set_ratio`.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz import fuzz, process
from score_dreaming import load, texts

from lucid.text.clauses import split_fact

SAMPLED_ROWS = 500  # all-pairs is timed on this many rows, and scaled up


def compound_facts(count):
    """Facts of two to four clauses, drawn from the labelled homes."""
    homes = sorted((Path(__file__).parent / "homes").glob("*.json"))
    facts = [text for path in homes for text in texts(load(path)).values() if text.isascii()]
    clauses = [part for text in facts if "\n" not in text for part in split_fact(text)]
    rng = random.Random(0)
    return [" ".join(rng.sample(clauses, rng.randint(2, 4))) for _ in range(count)]


def run(brain, *arguments, model=True):
    """Seconds, and the peak of memory in MB."""
    env = {**os.environ, "XDG_STATE_HOME": str(brain.parent)}
    env |= {} if model else {"LUCID_MODEL": "off"}
    command = [sys.executable, "-m", "lucid", "--brain", str(brain), *arguments]
    start = time.perf_counter()
    child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"lucid {' '.join(arguments)} failed")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - start, usage.ru_maxrss / megabyte


def measure(name, facts):
    with tempfile.TemporaryDirectory() as scratch:
        brain = Path(scratch, "brain")
        (brain / "memories").mkdir(parents=True)
        (brain / "memories/MEMORY.md").write_text("\n§\n".join(facts), encoding="utf-8")
        run(brain, "init")
        runs = [run(brain, "dream", "--json", model=model) for model in (True, True, False)]
    seconds = " | ".join(f"{seconds:.2f} s" for seconds, _ in runs)
    print(f"| {name} | {seconds} | {max(peak for _, peak in runs):.0f} MB |", flush=True)
    return runs[2][0]


def main():
    print("| brain | from nothing | vectors cached | without the model | peak memory |")
    print("| --- | --- | --- | --- | --- |")
    measure("50 facts", compound_facts(50))
    measure("1,000 compound facts", compound_facts(1000))
    if sys.argv[1:]:
        lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()[:10_000]
        seconds = measure(f"{len(lines):,} one-line facts", lines)
        start = time.perf_counter()
        process.cdist(lines[:SAMPLED_ROWS], lines, scorer=fuzz.token_set_ratio)
        # Halved, because each pair need be scored only once.
        all_pairs = (time.perf_counter() - start) * len(lines) / SAMPLED_ROWS / 2
        print(f"\nAll pairs: {all_pairs:.0f} s, or {all_pairs / seconds:.1f} times as long")


if __name__ == "__main__":
    main()
