"""Replay published memories' git histories, and list what Lucid raises as lost.

    python -m benchmarks.replay_losses LABELS.jsonl MIRRORS OUT.jsonl [--steps N]

Each version of a memory is written over the one before it, as its agent would have done,
together with the skills and notes that changed meanwhile, and committed. OUT gets a line for each
fact whose wording went: what was raised, if anything, and the facts that came with that change.
So does each rule that was raised as lost from a persona or an instruction file.
It holds other people's text, so keep it out of any repository.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from lucid import Brain, LucidError
from lucid.model import MarkEdit
from lucid.review.lost_facts import lost_facts
from lucid.services.deletions import gone_facts
from lucid.storage.passages import is_passage
from lucid.text.credentials import masked_text
from lucid.write.policy import Intent

Json = dict[str, Any]

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MOST_FILES = 300  # of one commit, beside the stores


def versions(home: Json, mirrors: Path, steps: int) -> Iterator[dict[str, bytes | None]]:
    """Yield the Markdown files that changed by each of the memory's last commits, oldest first.

    A deleted file is None. The first version leaves out the skills, of which there are hundreds.
    """
    git_dir = mirrors / home["repo"].replace("/", "+") / "repo"

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "--git-dir", git_dir, *arguments], capture_output=True).stdout

    top, stores, last = layout(home)
    revs = git("rev-list", "--first-parent", f"-n{steps + 1}", last, "--", *stores).decode().split()
    if len(revs) < 2:
        return
    for earlier, rev in pairwise([EMPTY_TREE, *reversed(revs)]):
        listed = git("diff-tree", "-r", "-z", "--name-status", earlier, rev, "--", top or ".")
        fields = listed.decode(errors="replace").split("\0")
        files: dict[str, bytes | None] = {}
        for status, path in zip(fields[::2], fields[1::2], strict=False):
            is_skipped = earlier == EMPTY_TREE and "skills/" in path
            is_wanted = path.endswith(".md") and not is_skipped and len(files) < MOST_FILES
            if (is_wanted or path in stores) and ".." not in Path(path).parts:
                name = stores.get(path, path.removeprefix(top))
                files[name] = None if status == "D" else git("show", f"{rev}:{path}")
        if home["kind"] == "openclaw" and earlier == EMPTY_TREE:
            files.setdefault("SOUL.md", b"# Soul\n")
        yield files


def layout(home: Json) -> tuple[str, dict[str, str], str]:
    """Return the home's folder in its repository, its stores' local names, and its last commit."""
    if home["kind"] == "hermes":
        stores = {file["path"]: f"memories/{store}.md" for store, file in home["files"].items()}
        first = next(iter(home["files"].values()))
        top = first["path"].removesuffix(Path(first["path"]).name).removesuffix("memories/")
        return top, stores, first["commit"]
    top = f"{home.get('folder', '')}/".lstrip("/")
    names = ["*.md"] if home["kind"] == "claude" else ["MEMORY.md", "USER.md"]
    return top, {top + name: name for name in names}, home["commit"]


def lay_out(files: dict[str, bytes | None], folder: Path) -> None:
    for name, data in files.items():
        if data is None:
            (folder / name).unlink(missing_ok=True)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)


def replay(home: Json, mirrors: Path, folder: Path, steps: int) -> Iterator[Json]:
    """Yield a record for each fact whose wording an outside change took away."""
    brain = None
    for step, files in enumerate(versions(home, mirrors, steps)):
        before = brain and brain.snapshot()
        lay_out(files, folder)
        if brain is None or before is None:
            brain = Brain.init(folder)
            continue
        after, known = brain.snapshot(), {fact.text for fact in before.facts}
        raised = {lost.old.text: lost for lost in lost_facts(brain.workspace) if not lost.rev}
        in_documents = [lost.old for lost in raised.values() if is_passage(lost.old)]
        for fact in (*gone_facts(before, after), *in_documents):
            lost = raised.get(fact.text)
            yield {
                "home": home["home"],
                "owner": home["repo"].split("/")[0],
                "kind": home["kind"],
                "step": step,
                "store": fact.store,
                "old": fact.statement,
                "lost": [term for each in lost.passages for term in each.terms] if lost else [],
                "rule": bool(lost and lost.is_rule),
                "now": masked_text(lost.now) if lost and lost.now else None,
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
    parser.add_argument("--steps", type=int, default=12, help="The most changes of one memory.")
    options = parser.parse_args()
    homes = map(json.loads, options.labels.read_text(encoding="utf-8").splitlines())
    counts: Counter[str] = Counter()
    with options.out.open("w", encoding="utf-8") as out:
        for home in homes:
            if home["kind"] == "project":  # Lucid never raises what a team has committed.
                continue
            with tempfile.TemporaryDirectory() as folder:
                try:
                    records = list(replay(home, options.mirrors, Path(folder), options.steps))
                except LucidError as error:
                    print(f"{home['home']}: {error}")
                    continue
            out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            in_documents = sum(record["store"].endswith(".md") for record in records)
            records = [record for record in records if not record["store"].endswith(".md")]
            counts.update(
                raised_in_documents=in_documents,
                memories=int(bool(records)),
                wordings_gone=len(records),
                raised=sum(bool(record["lost"]) for record in records),
                rules=sum(record["rule"] for record in records),
            )
    print(dict(counts), f"in {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
