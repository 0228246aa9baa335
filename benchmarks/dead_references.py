"""Replay repositories' histories to score the search for dead references.

    python -m benchmarks.dead_references LABELS.jsonl MIRRORS [--show]

LABELS and MIRRORS are those of `score_real.py`; only the repositories' names and kinds are used.
Old versions of each instruction file, memory and skill are checked against the latest commit, as
if nobody had kept them up. The truth comes from the two trees alone: a name is dead if a file or
folder had it when the text was current, and none has it now. A finding that the trees do not
confirm is not always wrong, since a name can be dead from the start: `--show` prints those and
the misses. That output is other people's text, so keep it out of any repository.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from lucid.git.project import Project
from lucid.references.dead import ReferenceCheck
from lucid.references.records import AgentAssets, SourceText
from lucid.text.secrets import mask

VERSIONS = 16  # of the commits that changed a text
MOST_TEXTS = 200  # whose commits are looked for
MOST_FILES = 20_000
TEXTS = re.compile(r"(?:^|/)(?:CLAUDE|AGENTS|TOOLS|MEMORY|USER|SKILL)\.md$|claude.memory/.*\.md$")
WORD = re.compile(r"[\w./()\[\]-]*[\w/]", re.ASCII)


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def tree(folder: Path, commit: str) -> dict[str, str]:
    """Return the id of each file that is no link, by its path."""
    rows = (row.split(None, 3) for row in git(folder, "ls-tree", "-rz", commit).split("\0")[:-1])
    return {path: blob if mode.startswith("100") else "" for mode, _, blob, path in rows}


def endings(paths: dict[str, str]) -> set[str]:
    """Return every way to name one of the files or their folders by its last parts."""
    found = set()
    for parts in (path.split("/") for path in paths):
        for end in range(1, len(parts) + 1):
            slash = "/" * (end < len(parts))
            found.update("/".join(parts[start:end]) + slash for start in range(end))
    return found


def names_in(line: str) -> set[str]:
    words = {word for part in line.split("](") for word in WORD.findall(part)}
    bare = {word.lstrip("([").removeprefix("./") for word in words}
    return {word for word in bare if "/" in word or "." in word}


def replay(checkout: Path, is_home: bool, show: bool) -> dict[str, Counter[str]]:
    """Return the counts for one repository, by the kind of text. A file counts a name once."""
    project, today = Project(checkout), tree(checkout, "HEAD")
    assert project.git
    alive = endings(today)
    texts = [path for path in today if TEXTS.search(path)][:MOST_TEXTS]
    commits = git(checkout, "rev-list", "--first-parent", "HEAD", "--", *texts).split()
    documents: dict[tuple[str, str], SourceText] = {}
    dead: dict[tuple[Path, str], str] = {}
    for commit in commits[:: -(len(commits) // VERSIONS + 1)]:
        then = tree(checkout, commit)
        gone = endings(then) - alive
        for path, blob in then.items():
            if not (blob and today.get(path) and TEXTS.search(path)):
                continue
            file, is_skill = checkout / path, path.endswith("SKILL.md")
            if (path, blob) not in documents:
                _, data = project.git.object(blob) or ("", b"")
                text = data.decode(errors="replace")
                documents[path, blob] = SourceText(file, text, is_skill)
            for line in documents[path, blob].text.split("\n"):
                for name in names_in(line):
                    own = os.path.normpath(f"{os.path.dirname(path) or '.'}/{name}")
                    # An agent's home holds many unrelated things, so only its own folder counts.
                    if name in gone and (own in then or not is_home):
                        dead[file, name] = line
    counts: dict[str, Counter[str]] = defaultdict(Counter)

    def count(file: Path, what: str, detail: str = "") -> None:
        kind = "skills" if file.name == "SKILL.md" else "homes" if is_home else "projects"
        counts[kind][what] += 1
        if show and detail:
            print(f"{what} {kind} {checkout.name}/{file.relative_to(checkout)}: {mask(detail)}")

    # Each version gets a name of its own, as findings are told apart by file and line.
    versions = {d.file.with_name(f"{n}.md"): d for n, d in enumerate(documents.values())}
    check = ReferenceCheck(project, AgentAssets(is_home=is_home))
    raised = set()
    for found in check.run(d._replace(file=alias) for alias, d in versions.items()):
        document, name = versions[found.file], found.name.removeprefix("./")
        if (document.file, name) in raised:
            continue
        raised.add((document.file, name))
        count(document.file, "raised")
        counts["all"]["certain"] += found.certain
        if (document.file, name) in dead:
            count(document.file, "confirmed")
            counts["all"]["certain and confirmed"] += found.certain
        else:
            line = document.text.split("\n")[found.line - 1].strip()[:160]
            count(document.file, "unconfirmed", f"{'! ' * found.certain}{found.message} | {line}")
    for (file, name), line in dead.items():
        count(file, "dead")
        if (file, name) not in raised:
            count(file, "missed", f"{name} | {line.strip()[:160]}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description="Score dead references on replayed histories.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("--show", action="store_true", help="print misses and unconfirmed findings")
    options = parser.parse_args()
    homes = map(json.loads, options.labels.read_text().splitlines())
    kinds = {home["repo"].replace("/", "+"): home["kind"] for home in homes}
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, kind in kinds.items():
        mirror = options.mirrors.resolve() / name / "repo"
        if len(tree(mirror, "HEAD")) > MOST_FILES:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            checkout = Path(scratch, name).resolve()
            git(Path(scratch), "clone", "-qsn", str(mirror), name)
            git(checkout, "read-tree", "HEAD")
            git(checkout, "checkout-index", "-a")  # This goes on past files that a mirror lacks.
            counts = replay(checkout, kind in ("hermes", "openclaw"), options.show)
        totals["all"]["repositories"] += 1
        for texts, counted in counts.items():
            totals[texts] += counted
    for texts, counted in sorted(totals.items()):
        print(
            f"{texts}:", ", ".join(f"{what} {number}" for what, number in sorted(counted.items()))
        )


if __name__ == "__main__":
    main()
