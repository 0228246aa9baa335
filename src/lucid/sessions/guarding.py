"""A credential that another program left in a plain store is not passed on to harnesses."""

import hashlib
from dataclasses import replace
from functools import partial

from lucid.model import Snapshot, Store, not_secret_mark
from lucid.storage.local import Local

HIDDEN = "[credential withheld]"


class Guard:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._scanned: dict[str, tuple[Store, list[int]]] = {}

    def guarded(self, snapshot: Snapshot) -> tuple[Snapshot, list[str]]:
        """The snapshot with those values hidden, and the ids of the facts that held them."""
        stores, hidden = dict(snapshot.stores), []
        for name, store in snapshot.stores.items():
            if store.facts and not store.spec.private and (suspects := self._suspects(store)):
                from lucid.text.secrets import find_secrets, replace_secrets

                facts = list(store.facts)
                for at in suspects:
                    found = find_secrets(facts[at].text)
                    if found := [
                        s for s in found if not_secret_mark(s.value) not in snapshot.marks
                    ]:
                        facts[at] = replace(
                            facts[at], text=replace_secrets(facts[at].text, found, HIDDEN)
                        )
                        hidden.append(facts[at].id)
                stores[name] = store._replace(facts=tuple(facts))
        return (replace(snapshot, stores=stores) if hidden else snapshot), hidden

    def _suspects(self, store: Store) -> list[int]:
        """Kept on disk too: scanning every fact would take longer than building the prompt."""
        name = store.spec.name
        if name not in self._scanned or self._scanned[name][0] is not store:
            state = hashlib.sha256(
                "\0".join(fact.text for fact in store.facts).encode()
            ).hexdigest()
            self._scanned[name] = (
                store,
                self._local.memo(f"suspects-{name}", state, partial(_scan, store)),
            )
        return self._scanned[name][1]


def _scan(store: Store) -> list[int]:
    from lucid.changes.withhold import secrets_in

    return [at for at, fact in enumerate(store.facts) if secrets_in(fact.text, {})]
