"""Measure how time and memory grow with the input: python -m benchmarks.growth [SHAPE ...]

Each shape of memory is written as another program would write it, at a usual size and at ten
times that. Each command runs once on it, as a process of its own with no cache and no model.
The exit status is 1 if a command crashed, or grew more than the input did.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from benchmarks.timing import process

FACTOR = 10
MOST_GROWTH = 13  # the factor, and room for noise
MOST_SECONDS = 30
LUCID = (sys.executable, "-m", "lucid")
MARKDOWN = '[stores.MEMORY]\npath = "memories/MEMORY.md"\nformat = "markdown"\n'
COMMANDS = {
    "list": ["list"],
    "prompt": ["prompt", "--task", "deploy the shop"],
    "search": ["search", "deploy the shop"],
    "check": ["check"],
    "status": ["status"],
    "skills": ["skills", "list"],
    "export": ["export", "../exported"],
    "import": ["--brain", "../empty", "import", ".", "--yes"],
}


def entries(texts):
    return {"memories/MEMORY.md": "\n§\n".join(texts)}


def markdown(text):
    return {"memories/MEMORY.md": text, "lucid.toml": MARKDOWN}


def skill(name, header="", body="Deploy the shop.", folder=None):
    text = f"---\nname: {name}\ndescription: Deploy the shop {name}\n{header}---\n{body}\n"
    return {f"skills/{folder or name}/SKILL.md": text}


def merged(tables):
    return {path: text for table in tables for path, text in table.items()}


def sentence(number):
    return f"The shop w{number * 7919 % 5003} is deployed from v{number % 97} on port {number}."


def topic_files(count):
    header = "---\nname: n{0}\ndescription: Note {0}\ntype: project\n---\n"
    notes = {f"memories/n{k}.md": f"{header.format(k)}{sentence(k)} [[n0]]\n" for k in range(count)}
    index = "".join(f"- [n{k}](n{k}.md) — Note {k}\n" for k in range(count))
    settings = '[stores.MEMORY]\npath = "memories"\nformat = "claude"\n'
    return notes | {"memories/MEMORY.md": index, "lucid.toml": settings}


def aliases(count):
    lines = (f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(count))
    return "k0: &k0 x\n" + "".join(lines)


# Each shape has its usual size, and a function from a size to the files.
SHAPES = {
    "facts": (1_000, lambda n: entries(map(sentence, range(n)))),
    "identical-facts": (1_000, lambda n: entries([sentence(1)] * n)),
    "huge-fact": (200, lambda n: entries(["\n".join(map(sentence, range(n)))[:99_000]])),
    "huge-word": (9_000, lambda n: entries(["a" * n, "a." * (n // 2), "a" + " " * n + "b"])),
    "open-brackets": (1_500, lambda n: markdown("".join(f"- a {s * n}\n" for s in MARKUP))),
    "bullets": (1_000, lambda n: markdown("".join(f"- {sentence(k)}\n" for k in range(n)))),
    "headings": (500, lambda n: markdown("".join(f"## H{k}\n\n- Same\n\n" for k in range(n)))),
    "comments": (1_000, lambda n: markdown("Rules:\n\n" + "<!-- begin a -->\n\n" * n + "- b\n")),
    "nested-lists": (30, lambda n: markdown("".join(f"{'  ' * k}- a\n" for k in range(n)))),
    "topic-files": (150, topic_files),
    "alike-skills": (150, lambda n: merged(skill(f"s{k}", body=sentence(k)) for k in range(n))),
    "namesakes": (150, lambda n: merged(skill("s", folder=f"c{k}/s") for k in range(n))),
    "huge-skill": (3_000, lambda n: skill("s", body="\n".join(map(sentence, range(n))))),
    "huge-line": (3_000, lambda n: skill("s", f"note: {' '.join(map(sentence, range(n)))}\n")),
    "skill-markup": (5_000, lambda n: skill("s", body="\n".join(mark * n for mark in MARKUP))),
    "yaml-aliases": (100, lambda n: skill("s", aliases(n))),
    "yaml-depth": (10_000, lambda n: skill("s", f"k:\n{'- ' * n}x\n")),
    "deep-folders": (4, lambda n: skill("s", folder="c/" * n + "s")),
}
MARKUP = ("[", "[[", "[a](", "<!--", "`a", "**a", "@a ", "a=b ", "a", " ", "a-", "pw: ", "a:/")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    crashed: bool


def cost_of(arguments, root):
    """Run one command on the brain at `root`, with an empty state folder."""
    state = root.parent / "state"
    rmtree(state, ignore_errors=True)
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            [*LUCID, *arguments],
            cwd=root,
            env={**os.environ, "LUCID_BRAIN": str(root), "XDG_STATE_HOME": str(state)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS,) * 2),
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        crashed = child.returncode not in (0, 1) or b"Traceback" in errors.read()
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, crashed)


def costs_of(files, commands):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, XDG_CONFIG_HOME=scratch, XDG_STATE_HOME=scratch)
        root = Path(scratch, "brain")
        for folder in (root, Path(scratch, "empty")):
            folder.mkdir()
            (folder / "lucid.toml").write_text(files.get("lucid.toml", ""))
            process(*LUCID, "init", folder)
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        return {name: cost_of(COMMANDS[name], root) for name in commands}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)}")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    if strange := set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape {strange.pop()}")
    os.environ.update(LUCID_MODEL="off", LUCID_HERMES_PYTHON="off")
    print(f"| CPU seconds | {' | '.join(options.commands)} | most MB |")
    print(f"| --- |{' ---: |' * (len(options.commands) + 1)}")
    faults = []
    for shape in options.shapes or SHAPES:
        size, make = SHAPES[shape]
        usual, large = (costs_of(make(n), options.commands) for n in (size, size * FACTOR))
        cells = [f"{usual[name].seconds:.1f} → {large[name].seconds:.1f}" for name in usual]
        peaks = (max(cost.megabytes for cost in costs.values()) for costs in (usual, large))
        memory = " → ".join(f"{peak:.0f}" for peak in peaks)
        print(f"| {shape}, {size:,} | {' | '.join(cells)} | {memory} |", flush=True)
        for name, before in usual.items():
            after = large[name]
            growth = max(after.seconds / before.seconds, after.megabytes / before.megabytes)
            if growth > MOST_GROWTH or before.crashed or after.crashed:
                faults.append(f"{name} on {shape}")
    if faults:
        raise SystemExit(f"Crashed, or grew faster than the input: {', '.join(faults)}")


if __name__ == "__main__":
    main()
