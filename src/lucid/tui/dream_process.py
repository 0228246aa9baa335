"""The process that dreams for the workbench, so that no dream ever slows a key.

Each byte on stdin asks for a dream, and ends any that is under way. It answers in pickles.
"""

import copyreg
import os
import pickle
import select
import sys
from contextlib import suppress
from pathlib import Path

from lucid.brain import Brain
from lucid.model import Blob
from lucid.tui.failures import explained

LENGTH_BYTES = 8


class _SupersededError(Exception):
    pass


def serve(root: Path) -> None:
    os.nice(5)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    copyreg.pickle(Blob, lambda blob: (Blob.of, (blob.read(), blob.executable)))
    brain, asked, told = Brain(root), 0, ("", 0.0)

    def send(kind: str, value: object) -> None:
        data = pickle.dumps((asked, kind, value))
        answers.write(len(data).to_bytes(LENGTH_BYTES) + data)
        answers.flush()

    def progress(stage: str, share: float) -> None:
        nonlocal told
        if select.select([0], [], [], 0)[0]:
            raise _SupersededError
        if told != (now := (stage, round(share, 2))):
            send("progress", told := now)

    while requests := os.read(0, 4096):
        asked += len(requests)
        try:
            with suppress(_SupersededError):
                send("proposals", brain.review.dream(progress))
        except Exception as error:
            send("failure", str(explained(error)))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
