"""Time everything, on brains made from a fresh seed: python -m benchmarks [PART ...]

It prints Markdown tables of milliseconds.
"""

import argparse
import os
import random
import tempfile
from functools import cache
from pathlib import Path

from benchmarks import app_speed, interfaces, peers
from benchmarks.brains import Words, make_brain
from benchmarks.timing import print_table
from lucid.brain import Brain
from lucid.search.embedder import load_embedder
from lucid.search.engine import VECTORS
from lucid.search.model_files import model_missing

# Facts, skills and commits. The largest is only browsed and searched.
SIZES = {
    "50": (50, 150, 0),
    "1,000": (1_000, 150, 10_000),
    "10,000": (10_000, 1_500, 0),
    "100,000": (100_000, 150, 0),
}
LARGEST = "100,000"
PARTS = ("app", "peers", "commands", "library", "mcp")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--hermes", metavar="PYTHON", help="one that has hermes-agent")
    parser.add_argument("--mem0", metavar="PYTHON", help="one with mem0ai, onnxruntime, tokenizers")
    options = parser.parse_args()
    if strange := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {strange.pop()}")
    print(f"Seed {options.seed}; {model_missing() or 'with the model'}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_STATE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        run(options, Path(scratch))


def run(options, scratch):
    words = Words(options.seed)
    words.random.seed(options.seed + 1)  # the brains' vocabulary, and none of their facts

    @cache
    def brain(size):
        made = make_brain(scratch / size, *SIZES[size], seed=options.seed)
        if embedder := load_embedder(made.workspace.local.path(VECTORS)):
            embedder.embed([fact.text for fact in made.facts])  # as a brain in use has them
        return made.root

    for part in options.parts or PARTS:
        if part == "peers":
            pairs = peers.beside_python(Brain.demo().root)
            if options.hermes:
                pairs |= peers.beside_hermes(brain("1,000"), options.hermes)
            if options.mem0:
                pairs |= peers.beside_mem0(brain("1,000"), options.mem0, words)
            sides = enumerate(("Lucid", "peer"))
            print_table(
                part, {side: {k: pair[at] for k, pair in pairs.items()} for at, side in sides}
            )
        elif part == "mcp":
            sizes = (size for size in options.sizes if size != LARGEST)
            print_table(part, {size: interfaces.through_mcp(brain(size), words) for size in sizes})
        elif part == "app":
            browsing = (app_speed.launch, app_speed.browsing)
            parts = {size: (browsing,) if size == LARGEST else () for size in options.sizes}
            print_table(part, {s: app_speed.through_the_app(brain(s), *parts[s]) for s in parts})
        else:
            measure = {
                "commands": interfaces.through_the_command_line,
                "library": interfaces.through_the_library,
            }[part]
            print_table(part, {s: measure(brain(s), words, s != LARGEST) for s in options.sizes})


if __name__ == "__main__":
    main()
