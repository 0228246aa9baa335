"""Builds an invented project: many files, a long history, and instruction files that name them.

    python -m benchmarks.large_project FOLDER [--files 50000] [--commits 10000] [--guides 30]

The same arguments give the same repository. One commit in twenty deletes a file and one in twenty
renames one, and each instruction file still names one file of either kind.
"""

import argparse
import random
import subprocess
from pathlib import Path

NOUNS = "order invoice basket coupon parcel refund ledger tariff courier voucher depot pallet"
VERBS = "validate archive publish throttle reconcile export translate schedule measure encrypt"
MOMENTS = "before a release|after a migration|on every push|during the nightly run|in each test"
RULES_IN_A_GUIDE = 40
FIRST_COMMIT_TIME = 1_600_000_000


def commit(number, changes):
    """Return a commit in the language of `git fast-import`."""
    when = FIRST_COMMIT_TIME + 3600 * number
    message = f"Change {number}"
    return (
        f"commit refs/heads/main\ncommitter Test <test@example.com> {when} +0000\n"
        f"data {len(message)}\n{message}\n{''.join(changes)}\n"
    )


def written(path, content):
    return f"M 644 inline {path}\ndata {len(content.encode())}\n{content}\n"


def guide(chance, title, live, gone):
    """Return an instruction file of plain rules, live paths and the paths in `gone`."""
    lines = [f"# {title}", "", "## Rules", ""]
    for number in range(RULES_IN_A_GUIDE):
        verb, noun = chance.choice(VERBS.split()), chance.choice(NOUNS.split())
        moment = chance.choice(MOMENTS.split("|"))
        where = f" in `{chance.choice(live)}`" if number % 4 == 0 else ""
        lines.append(
            f"- {verb.title()} each {noun} of type {chance.randrange(999)}{where} {moment}"
        )
    lines += ["", "## Layout", "", *(f"- Start reading at `{path}`" for path in gone)]
    return "\n".join(lines) + "\n"


def history(files, commits, guides):
    """Yield the commits of the whole repository."""
    chance, nouns = random.Random(1), NOUNS.split()
    packages = [f"packages/{nouns[n % len(nouns)]}{n}" for n in range(max(1, files // 500))]
    live = [
        f"{chance.choice(packages)}/src/part{n % 20}/{chance.choice(nouns)}_{n}.ts"
        for n in range(files + commits // 20)
    ]
    manifest = written("package.json", '{"scripts": {"test": "vitest", "build": "tsc"}}\n')
    yield commit(0, [manifest, *(written(p, f"// {p}\n") for p in live)])
    deleted, renamed = [], []
    for number in range(1, commits - 1):
        at = chance.randrange(len(live))
        if number % 20 == 0:
            deleted.append(live.pop(at))
            yield commit(number, [f"D {deleted[-1]}\n"])
        elif number % 20 == 10:
            renamed.append(live[at])
            live[at] = live[at].replace(".ts", "_next.ts")
            yield commit(number, [f"R {renamed[-1]} {live[at]}\n"])
        else:
            yield commit(number, [written(live[at], f"// {live[at]}, version {number}\n")])
    names = ["AGENTS.md", "CLAUDE.md", ".claude/rules/style.md", ".claude/rules/tests.md"]
    names += [f"{package}/{name}" for package in packages for name in names[:2]]
    changes = []
    for name in names[:guides]:
        # Two files in one folder are near copies, as they are in real projects.
        twin = name.replace("CLAUDE", "AGENTS")
        own = random.Random(twin)
        text = guide(own, twin, live, [own.choice(deleted), own.choice(renamed)])
        extra = "" if twin == name else f"- Ask before you touch the {chance.choice(nouns)} table\n"
        changes.append(written(name, text + extra))
    yield commit(commits, changes)


def build(folder, files=50_000, commits=10_000, guides=30):
    """Make the repository in `folder`, and check it out."""
    subprocess.run(["git", "init", "-qb", "main", folder], check=True)
    stream = "".join(history(files, commits, guides)).encode()
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, check=True)
    subprocess.run(["git", "-C", folder, "reset", "-q", "--hard"], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--guides", type=int, default=30)
    build(**vars(parser.parse_args()))
