"""What passes through here is served to harnesses.

A credential that another program left in a plain store is not passed on. A private store that is
served is noted, so that every other process knows that its readers may have seen it.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from lucid.model import HIDDEN, Blob, Snapshot, Store, not_secret_mark
from lucid.storage.local import Local

_SERVED = "served-private"

_Found = list[tuple[int, int, int]]  # a fact's place in its store, and a value's start and end


class Guard:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._scanned: dict[str, tuple[Store, _Found]] = {}

    def guarded(self, snapshot: Snapshot) -> tuple[Snapshot, set[str]]:
        """The snapshot with those values hidden, and the ids of the facts that held them."""
        stores, hidden = dict(snapshot.stores), set()
        for name, store in snapshot.stores.items():
            is_open = store.spec.private and store.facts and not store.problem
            if is_open and not was_served(self._local, name):
                self._local.write(f"{_SERVED}-{name}", b"")
            if store.facts and not store.spec.private and (found := self._found_in(store)):
                facts = list(store.facts)
                for at, start, end in sorted(found, reverse=True):
                    text = facts[at].text
                    if not_secret_mark(text[start:end]) not in snapshot.marks:
                        facts[at] = replace(facts[at], text=text[:start] + HIDDEN + text[end:])
                        hidden.add(facts[at].id)
                stores[name] = store._replace(facts=tuple(facts))
        return (replace(snapshot, stores=stores) if hidden else snapshot), hidden

    def _found_in(self, store: Store) -> _Found:
        """Kept on disk too: scanning every fact would take longer than building the prompt."""
        name = store.spec.name
        if name not in self._scanned or self._scanned[name][0] is not store:
            state = hashlib.sha256("\0".join(f.text for f in store.facts).encode()).hexdigest()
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


def _scan(store: Store) -> _Found:
    from lucid.text.credentials import secrets_in

    return [
        (at, secret.start, secret.end)
        for at, fact in enumerate(store.facts)
        for secret in secrets_in(fact.text, {})
    ]
