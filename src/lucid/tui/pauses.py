"""Collecting garbage while the person pauses: it takes 10 to 90 ms, which a key cannot spare."""

import gc
from time import monotonic

PAUSE = 1.0
_WORTH_COLLECTING = 10_000  # new objects
_TOO_MANY_TO_WAIT = 500_000
_YOUNG_FOR_EACH_FULL = 50


class Collector:
    def __init__(self) -> None:
        self._last_key = monotonic()
        self._started = False

    def key_pressed(self) -> None:
        self._last_key = monotonic()

    def collect_if_paused(self) -> None:
        new, _, young_collections = gc.get_count()
        if new < _WORTH_COLLECTING or monotonic() - self._last_key < PAUSE:
            return
        if self._started:
            gc.collect(2 if young_collections > _YOUNG_FOR_EACH_FULL else 1)
        else:  # what starting up made is here to stay, and the first key is about to come
            gc.freeze()
            self._started = True


def leave_collecting_to_pauses() -> None:
    gc.set_threshold(_TOO_MANY_TO_WAIT)
