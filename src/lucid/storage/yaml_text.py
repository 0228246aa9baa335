"""Loading YAML that other programs wrote, in time and memory that stay in step with its size."""

from typing import Any

import yaml

MAX_DEPTH = 100
# With its aliases written out, a document may be this many times its size, plus the allowance.
_GROWTH = 10
_ALLOWANCE = 100_000

_TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TYPED_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_yaml(text: str, typed: bool = True) -> Any:
    """Return the document. Unless `typed`, every value stays text, so `no` and `1.10` do too.

    Raise `yaml.YAMLError` if it is not valid, nests too deeply, or has aliases that multiply it.
    """
    _check_size(text)
    return yaml.load(text, _TYPED_LOADER if typed else _TEXT_LOADER)


def _check_size(text: str) -> None:
    """Measure the document from the parser's events, which builds nothing and never recurses."""
    limit = _GROWTH * len(text) + _ALLOWANCE
    size = 0
    anchor_sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []  # each collection's anchor, and the size before it
    for event in yaml.parse(text, _TEXT_LOADER):
        if isinstance(event, yaml.ScalarEvent):
            anchor_sizes[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            size += anchor_sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            anchor_sizes[event.anchor] = limit  # a collection that holds itself has no end
            unclosed.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = unclosed.pop()
            anchor_sizes[anchor] = size - size_before
        if len(unclosed) > MAX_DEPTH:
            raise _refusal(f"it is nested more than {MAX_DEPTH} levels deep", event.start_mark)
        if size > limit:
            raise _refusal(f"its aliases make it over {_GROWTH} times as large", event.start_mark)


def _refusal(problem: str, place: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place)
