"""The filter that narrows a list of facts as a person types."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter

from lucid.model import Fact
from lucid.search.query import FIELDS, searched_text, split_filters
from lucid.search.terms import near_words, plain
from lucid.text.personal import personal_details

_SHORTEST_ID = 4  # fewer characters would match ids by chance
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_STATES: dict[str, Callable[[Fact], object]] = {
    "pinned": lambda fact: fact.pinned,
    "personal": lambda fact: personal_details(fact.text),
    "expiring": lambda fact: fact.expires,
}

_Step = tuple[str, tuple[str, ...]]  # a filter's key and values, or "" and one word


class FactFilter:
    """Each word narrows what the words before it left, so a key press costs one pass."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._facts = facts
        self._groups: dict[str, dict[str, list[int]]] = {}
        self._states: dict[str, list[int]] = {}
        self._trail: list[tuple[_Step, list[int]]] = []

    def warm(self) -> None:
        """Prepare now, as in a worker thread, what the first keys would wait for."""
        _ = self._texts, self._ids
        near_words("warm", self._vocabulary)
        for key in (*FIELDS, "is"):
            self._having(key, ("",))

    def matching(self, query: str) -> list[int]:
        """Return the indexes, in order, of the facts that pass every filter and hold every word."""
        parsed = split_filters(query, (*FIELDS, "is"))
        text, filters = parsed.text, parsed.filters
        steps: list[_Step] = [("is", (state,)) for state in filters.pop("is", ())]
        steps += [*filters.items(), *(("", (word,)) for word in plain(text).split())]
        known, trail = self._trail, []
        left = self._everything
        for depth, step in enumerate(steps):
            if depth < len(known) and known[depth][0] == step:
                left = known[depth][1]
            else:
                known, left = [], self._narrow(left, step)
            trail.append((step, left))
        self._trail = trail
        return list(left)

    def _narrow(self, left: list[int], step: _Step) -> list[int]:
        key, values = step
        if key:
            return _among(left, self._having(key, values))
        word, texts = values[0], self._texts
        found = [index for index in left if word in texts[index]]
        if len(word) >= _SHORTEST_ID and f"\0{word}" in self._ids:
            found = sorted({*found, *(i for i in left if self._facts[i].id.startswith(word))})
        if found or not left:
            return found
        near = near_words(word, self._vocabulary, unfinished=True)
        return _among(left, [self._holders[known] for known in near])

    def _having(self, key: str, starts: tuple[str, ...]) -> list[list[int]]:
        """Match values by their start, because they are still being typed."""
        if key == "is":
            return [self._in_state(state) for state in _STATES if state.startswith(starts)]
        if key not in self._groups:
            groups = defaultdict(list)
            for index, value in enumerate(map(attrgetter(key), self._facts)):
                groups[plain(value)].append(index)
            self._groups[key] = groups
        return [group for value, group in self._groups[key].items() if value.startswith(starts)]

    def _in_state(self, state: str) -> list[int]:
        if state not in self._states:
            self._states[state] = [i for i, fact in enumerate(self._facts) if _STATES[state](fact)]
        return self._states[state]

    @cached_property
    def _everything(self) -> list[int]:
        return list(range(len(self._facts)))

    @cached_property
    def _texts(self) -> list[str]:
        return [plain(searched_text(fact)) for fact in self._facts]

    @cached_property
    def _ids(self) -> str:
        return "".join(f"\0{fact.id}" for fact in self._facts)

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, text in enumerate(self._texts):
            for word in _LETTERS.findall(text):
                holders[word].append(index)
        return holders

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(self._holders)


def _among(left: list[int], groups: list[list[int]]) -> list[int]:
    wanted = set[int]().union(*groups)
    return [index for index in left if index in wanted]
