"""The process that dreams for the workbench, so that no dream ever slows a key.

Each byte on stdin asks for a dream, and ends any that is under way. It answers in pickles.
"""

import copyreg
import os
import pickle
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

from lucid.brain import Brain
from lucid.model import Blob
from lucid.tui.jobs import explained

LENGTH_BYTES = 8


class _SupersededError(Exception):
    pass


def _listen(requests: SimpleQueue[int]) -> None:
    """The end of stdin is the end of the workbench, however it came."""
    number = 0
    while os.read(0, 1):
        requests.put(number := number + 1)
    os._exit(0)


def serve(root: Path) -> None:
    os.nice(10)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    copyreg.pickle(Blob, lambda blob: (Blob.of, (blob.read(), blob.executable)))
    brain, asked, told = Brain(root), 0, ("", 0.0)
    requests: SimpleQueue[int] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()

    def send(kind: str, value: object) -> None:
        data = pickle.dumps((asked, kind, value))
        answers.write(len(data).to_bytes(LENGTH_BYTES) + data)
        answers.flush()

    def progress(stage: str, share: float) -> None:
        nonlocal told
        if not requests.empty():
            raise _SupersededError
        if told != (now := (stage, round(share, 2))):
            send("progress", told := now)

    while asked := requests.get():
        try:
            if requests.empty():
                send("proposals", brain.review.dream(progress))
        except _SupersededError:
            continue
        except Exception as error:
            send("failure", str(explained(error)))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
