"""Leaving out of a snapshot what a harness has already."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from lucid.model import Fact, Snapshot
from lucid.prompt.access import rules_among


def keeping(snapshot: Snapshot, names: Iterable[str], keep: Callable[[Fact], bool]) -> Snapshot:
    """Of the named stores, only the facts to `keep`."""
    stores = dict(snapshot.stores)
    for name in stores.keys() & names:
        stores[name] = stores[name]._replace(facts=tuple(filter(keep, stores[name].facts)))
    return replace(snapshot, stores=stores)


def only_rules(snapshot: Snapshot, names: Iterable[str]) -> Snapshot:
    """Of a store that the harness has loaded, only the constraints are worth repeating."""
    rules = {fact.id for fact in rules_among(snapshot.facts)}
    return keeping(snapshot, names, lambda fact: fact.id in rules)
