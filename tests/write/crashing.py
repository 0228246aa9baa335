"""Programs that the fault tests run, and kill."""

import os
import signal
import sys

from lucid.brain import Brain
from lucid.model import LucidError

_CHANGES_THE_DISK = {"os.rename", "os.remove", "os.chmod", "subprocess.Popen"}


def move_and_die(root, fact_id, store, fatal_step):
    """Move a fact between stores, and be killed with git just before one step of the write."""
    brain, steps = Brain.open(root), iter(range(1000))
    brain.facts, brain.workspace.head()

    def watch(event, _):
        if event in _CHANGES_THE_DISK and next(steps) == int(fatal_step):
            os.killpg(0, signal.SIGKILL)

    sys.addaudithook(watch)
    brain.edits.move([fact_id], store)


def move_forever(root, *fact_ids):
    brain = Brain.open(root)
    while True:
        brain.edits.move(
            fact_ids, "USER" if brain.fact(fact_ids[0]).store == "MEMORY" else "MEMORY"
        )
        print(flush=True)


def add_all(root, *texts):
    brain = Brain.open(root)
    for text in texts:
        try:
            print(brain.add(text).text, flush=True)
        except LucidError as error:
            print(error, file=sys.stderr)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
