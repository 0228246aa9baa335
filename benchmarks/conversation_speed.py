"""Generates transcripts in a new folder, and times their indexing, `why` and a search.

    python -m benchmarks.conversation_speed FOLDER [MEGABYTES [PERCENT_OF_TALK]]

There is a Hermes home, whose transcripts are one database, and a Claude Code project, with a file
for each session. Each gets the full size. What is not talk is tools' output.
"""

import os
import random
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.conversations import transcripts as made

TURNS = 100  # in a session
TURN_BYTES = 10_000
WORDS = re.findall(r"\S+", (Path(__file__).parents[1] / "docs/architecture.md").read_text())


class Texts:
    def __init__(self, percent: int) -> None:
        self._random, self._talk = random.Random(1), TURN_BYTES * percent // 100
        self._pool = " ".join(self._random.choices(WORDS, k=200_000))

    def turn(self) -> list[str]:
        """Return what the user says, what the agent says and what a tool prints."""
        sizes = (self._talk // 5, self._talk * 4 // 5, TURN_BYTES - self._talk)
        starts = (self._random.randrange(len(self._pool) - TURN_BYTES) for _ in sizes)
        return [self._pool[start : start + size] for start, size in zip(starts, sizes, strict=True)]


def fact(number: int) -> str:
    return f"Shelf {number} holds the jars of batch {number * 7}."


def hermes(texts: Texts, sessions: range) -> Path:
    root = Path.home() / ".hermes"
    (root / "memories").mkdir(parents=True, exist_ok=True)
    with closing(made.open_state(root)) as db:
        for number in sessions:
            turns = [
                made.said(user) + made.called("web", {}, output) + made.said(agent, "assistant")
                for user, agent, output in (texts.turn() for _ in range(TURNS))
            ]
            made.add_session(db, f"s{number}", 1, *turns, made.memory("add", fact(number)))
    (root / "memories/MEMORY.md").write_text("\n§\n".join(map(fact, range(20))))
    return root


def claude(texts: Texts, sessions: range) -> Path:
    project = Path.home() / "project"
    project.mkdir(exist_ok=True)
    for number in sessions:
        turns = [
            made.typed(user) + made.used("Read", {}, output) + made.typed(agent, type="assistant")
            for user, agent, output in (texts.turn() for _ in range(TURNS))
        ]
        write = made.rewrote(project / "CLAUDE.md", "#", f"#\n- {fact(number)}")
        made.claude(project, f"s{number}", 1, *turns, write)
    (project / "CLAUDE.md").write_text("".join(f"- {fact(number)}\n" for number in range(20)))
    return project


def timed(what: str, root: Path, *arguments: str, runs: int = 1) -> str:
    """Print the best of the runs of a command, and return its output."""
    results = []
    for _ in range(runs):
        began = time.perf_counter()
        command = [sys.executable, "-m", "lucid", "--brain", str(root), *arguments]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        printed, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
        results.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - began))
    cpu, wall = min(results)
    print(f"  {what:<24}{cpu:6.2f} s of CPU {wall:6.2f} s in all {usage.ru_maxrss >> 10:4} MB")
    return printed


def main(folder: Path, megabytes: int = 1000, percent: int = 20) -> None:
    folder.mkdir()
    os.environ.update(HOME=str(folder), XDG_STATE_HOME=str(folder / "state"), LUCID_MODEL="off")
    texts, count = Texts(percent), megabytes * 10**6 // (TURNS * TURN_BYTES)
    for generate in (hermes, claude):
        root = generate(texts, range(count))
        print(generate.__name__)
        fact_id = timed("list, to compare", root, "list", runs=5).split()[0]
        assert "s0" in timed("first why", root, "why", fact_id)
        timed("why", root, "why", fact_id, runs=5)
        generate(texts, range(count, count + 1))
        timed("why, with a new session", root, "why", fact_id)
        assert "s7" in timed("search", root, "search", "--conversations", "Shelf 7 holds 49.")
    for index in folder.glob("state/lucid/conversations/*.sqlite"):
        print(f"an index of {index.stat().st_size // 10**6} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *map(int, sys.argv[2:]))
