"""Leaves out of a snapshot its credentials, and what a harness has already."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from lucid.model import HIDDEN, Blob, Fact, Snapshot, Store
from lucid.prompt.access import rules_among
from lucid.storage.local import Local
from lucid.storage.scan_cache import rules_version


def keeping(snapshot: Snapshot, names: Iterable[str], keep: Callable[[Fact], bool]) -> Snapshot:
    """Return the snapshot with only the facts to `keep` in the named stores."""
    stores = dict(snapshot.stores)
    for name in stores.keys() & names:
        stores[name] = stores[name]._replace(facts=tuple(filter(keep, stores[name].facts)))
    return replace(snapshot, stores=stores)


def only_rules(snapshot: Snapshot, names: Iterable[str]) -> Snapshot:
    """Return the snapshot with only the constraints in the named stores."""
    rules = {fact.id for fact in rules_among(snapshot.facts)}
    return keeping(snapshot, names, lambda fact: fact.id in rules)


_SERVED = "served-private"


class Guard:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._scanned: dict[str, tuple[Store, bool]] = {}

    def guarded(self, snapshot: Snapshot) -> tuple[Snapshot, set[str]]:
        """Return the snapshot with credentials hidden, and the ids of the facts that held them."""
        stores, hidden = dict(snapshot.stores), set()
        for name, store in snapshot.stores.items():
            is_open = store.spec.private and store.facts and not store.problem
            if is_open and not was_served(self._local, name):
                self._local.write(f"{_SERVED}-{name}", b"")
            if not store.spec.private and self._is_suspect(store):
                from lucid.text.credentials import redacted_store

                stores[name] = redacted_store(store, snapshot.marks, HIDDEN)
                pairs = zip(store.facts, stores[name].facts, strict=True)
                hidden |= {fact.id for fact, served in pairs if fact != served}
        unchanged = all(stores[name] is store for name, store in snapshot.stores.items())
        return (snapshot if unchanged else replace(snapshot, stores=stores)), hidden

    def _is_suspect(self, store: Store) -> bool:
        """Return whether the store may hold a credential.

        The answer is kept on disk too, as a scan would take longer than building the prompt.
        """
        name = store.spec.name
        if name not in self._scanned or self._scanned[name][0] is not store:
            texts = "\0".join(fact.text + fact.topic for fact in store.facts)
            content = hashlib.sha256(b"".join([texts.encode(), *store.files.values()]))
            state = rules_version() + content.hexdigest()
            found = self._local.memo(f"credentials-{name}", state, partial(_scan, store))
            self._scanned[name] = store, found
        return self._scanned[name][1]


def was_served(local: Local, store: str) -> bool:
    """Return whether any process has had facts of this private store to give to a harness."""
    return local.read(f"{_SERVED}-{store}") is not None


def guarded_text(file: Blob, marks: Mapping[str, str]) -> str:
    from lucid.text.credentials import scanned_text, secrets_in
    from lucid.text.secrets import replace_secrets

    return replace_secrets(scanned_text(file), secrets_in(file, marks), HIDDEN)


def _scan(store: Store) -> bool:
    from lucid.text.credentials import holds_secret, secrets_beside_facts

    in_facts = any(holds_secret(fact, {}) for fact in store.facts)
    return in_facts or bool(secrets_beside_facts(store, {}))
