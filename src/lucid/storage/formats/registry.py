"""The store formats, by their name in `lucid.toml`. Each is imported when a store needs it."""

from functools import cache
from importlib import import_module

from lucid.model import Store, StoreSpec
from lucid.storage.formats.base import Format

FORMATS = ("delimited", "age", "markdown", "claude")


@cache
def _named(name: str) -> Format:
    found: Format = import_module(f"lucid.storage.formats.{name}").FORMAT
    return found


def format_of(spec: StoreSpec) -> Format:
    return _named(spec.format)


def size_of(store: Store) -> int:
    return format_of(store.spec).size([fact.text for fact in store.facts])
