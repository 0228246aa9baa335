"""Replay published memories' git histories, and list what Lucid raises as lost.

    python -m benchmarks.replay_losses LABELS.jsonl MIRRORS OUT.jsonl [--held-out] [--steps N]

Each version of a memory is written over the one before it, as its agent would have done, and
committed. OUT gets a line for each fact whose wording went: what was raised, if anything, and the
facts that came with that change. It holds other people's text, so keep it out of any repository.
A third of the owners, chosen by a hash of their names, are replayed only with --held-out.
"""

import argparse
import hashlib
import json
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lucid import Brain, LucidError
from lucid.model import MarkEdit
from lucid.review.lost_facts import lost_facts
from lucid.services.deletions import gone_facts
from lucid.text.credentials import masked_text
from lucid.write.policy import Intent

Json = dict[str, Any]


def is_held_out(home: Json) -> bool:
    owner = home["repo"].split("/")[0].lower()
    return int(hashlib.sha256(owner.encode()).hexdigest(), 16) % 3 == 0


def versions(home: Json, mirrors: Path, steps: int) -> Iterator[dict[str, bytes]]:
    """Yield the memory's files at each of its last commits, oldest first, by their local names."""
    git_dir = mirrors / home["repo"].replace("/", "+") / "repo"

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "--git-dir", git_dir, *arguments], capture_output=True).stdout

    if home["kind"] == "hermes":
        names = {file["path"]: f"memories/{store}.md" for store, file in home["files"].items()}
        last = next(iter(home["files"].values()))["commit"]
    else:
        folder, last = f"{home.get('folder', '')}/".lstrip("/"), home["commit"]
        wanted = ["MEMORY.md", "USER.md"] if home["kind"] == "openclaw" else ["AGENTS.md"]
        names = {folder + name: name for name in wanted}
    revs = git("rev-list", "--first-parent", f"-n{steps + 1}", last, "--", *names).decode().split()
    for rev in reversed(revs):
        files = {name: git("show", f"{rev}:{path}") for path, name in names.items()}
        if any(files.values()):
            yield files | ({"SOUL.md": b"# Soul\n"} if home["kind"] == "openclaw" else {})


def replay(home: Json, mirrors: Path, folder: Path, steps: int) -> Iterator[Json]:
    """Yield a record for each fact whose wording an outside change took away."""
    brain = None
    for step, files in enumerate(versions(home, mirrors, steps)):
        before = brain and brain.snapshot()
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        if brain is None or before is None:
            brain = Brain.init(folder)
            continue
        after, known = brain.snapshot(), {fact.text for fact in before.facts}
        raised = {lost.old.text: lost for lost in lost_facts(brain.workspace) if not lost.rev}
        for fact in gone_facts(before, after):
            lost = raised.get(fact.text)
            yield {
                "home": home["home"],
                "kind": home["kind"],
                "step": step,
                "old": fact.statement,
                "lost": [term for each in lost.passages for term in each.terms] if lost else [],
                "rule": bool(lost and lost.is_rule),
                "written": [masked_text(new) for new in after.facts if new.text not in known],
                "kept": [masked_text(old) for old in after.facts if old.text in known],
            }
        # Letting them go keeps each step's losses apart from those of the next.
        marks = tuple(MarkEdit(lost.mark, "2000-01-01") for lost in raised.values())
        brain.history.commit()
        brain.writer.write(marks, Intent("reject lost"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("labels", "mirrors", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--steps", type=int, default=12, help="The most changes of one memory.")
    options = parser.parse_args()
    homes = map(json.loads, options.labels.read_text(encoding="utf-8").splitlines())
    counts: Counter[str] = Counter()
    with options.out.open("w", encoding="utf-8") as out:
        for home in homes:
            if is_held_out(home) != options.held_out or home["kind"] == "claude":
                continue
            with tempfile.TemporaryDirectory() as folder:
                try:
                    records = list(replay(home, options.mirrors, Path(folder), options.steps))
                except LucidError as error:
                    print(f"{home['home']}: {error}")
                    continue
            out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            counts.update(
                memories=bool(records),
                wordings_gone=len(records),
                raised=sum(bool(record["lost"]) for record in records),
                rules=sum(record["rule"] for record in records),
            )
    print(dict(counts), f"in {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
