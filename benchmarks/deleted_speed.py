"""Time the search of deleted text, losses and news in a brain with 10,000 commits.

    python -m benchmarks.deleted_speed

Each figure is the CPU time of a new process, with its git processes.
"""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from lucid import Brain
from lucid.git.commits import Commit, commit_stream
from lucid.model import Blob

COMMITS, FACTS = 10_000, 20
STEPS = {
    "search, first": "brain.history.search_deleted('nowhere')",
    "search, no hit": "brain.history.search_deleted('nowhere')",
    "search, ten hits": "assert len(brain.history.search_deleted('shelf')) == 10",
    "search, an old hit": "assert brain.history.search_deleted('item00007')",
    "news, first": "brain.review.news()",
    "news, again": "brain.review.news()",
    "opening alone": "brain.facts",
}


def build(root: Path) -> None:
    """Make a brain in each of whose commits an agent evicts its oldest fact for a new one."""
    repository = Brain.init(root).workspace.require_repository()
    chance = random.Random(0)

    def word() -> str:
        return "".join(chance.choices("bdfgklmnprst", k=3)) + chance.choice(("ara", "ino", "ule"))

    facts = [
        f"{word()} {word()} {word()} item{n:05} shelf {word()}." for n in range(COMMITS + FACTS)
    ]
    commits = [
        (
            Commit("Outside", "outside", "outside", parents=(repository.head() or "",) * (n == 0)),
            {"memories/MEMORY.md": Blob.of("\n§\n".join(facts[n : n + FACTS]).encode())},
        )
        for n in range(COMMITS)
    ]
    stream = commit_stream(repository.branch() or "", "lucid@localhost", commits)
    repository.git.run("fast-import", "--quiet", feed=stream)
    repository.git.run("reset", "--hard")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        for name, code in STEPS.items():
            start = cpu_seconds()
            program = f"from lucid import Brain; brain = Brain.open({folder!r}); {code}"
            subprocess.run([sys.executable, "-c", program], check=True)
            print(f"{name:<20}{cpu_seconds() - start:6.2f} s")


if __name__ == "__main__":
    main()
