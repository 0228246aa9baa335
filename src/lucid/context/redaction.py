"""Leaves out of a snapshot its credentials, and what a harness has already."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lucid.model import HIDDEN, NOT_SECRET, Blob, Fact, Snapshot, Store
from lucid.prompt.access import rules_among
from lucid.prompt.parts import Section
from lucid.storage.local import Local
from lucid.storage.scan_cache import rules_version

_SERVED = "served-private"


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


class _Scan(NamedTuple):
    store: Store
    vouched: str  # the marks of the values that a person said are no credentials
    places: dict[str, Any]


class Redactor:
    """Hides credentials from harnesses, and remembers where they stand."""

    def __init__(self, local: Local) -> None:
        self._local = local
        self._scanned: dict[str, _Scan] = {}

    def redacted(self, snapshot: Snapshot) -> tuple[Snapshot, set[str]]:
        """Return the snapshot with credentials hidden, and the ids of the facts that held them."""
        stores, hidden = dict(snapshot.stores), set()
        for name, store in snapshot.stores.items():
            is_open = store.spec.private and store.facts and not store.problem
            if is_open and not was_served(self._local, name):
                self._local.write(f"{_SERVED}-{name}", b"")
            is_plain = not store.spec.private and (store.files or store.facts)
            places = self._places(store, snapshot.marks) if is_plain else {}
            if places:
                from lucid.text.credentials import redacted_store

                stores[name] = redacted_store(store, places, HIDDEN)
                pairs = zip(store.facts, stores[name].facts, strict=True)
                hidden |= {fact.id for fact, served in pairs if fact != served}
        unchanged = all(stores[name] is store for name, store in snapshot.stores.items())
        return (snapshot if unchanged else replace(snapshot, stores=stores)), hidden

    def redacted_sections(self, sections: list[Section]) -> list[Section]:
        """Return a prompt's sections with credentials hidden, whichever files they came from."""
        texts = [section.text for section in sections]
        state = rules_version() + hashlib.sha256(json.dumps(texts).encode()).hexdigest()
        # Most prompts have none, and then even the detector's import is saved.
        if not self._local.memo("credentials-in-prompt", state, partial(_any_secret, texts)):
            return sections
        from lucid.text.secrets import find_secrets, replace_secrets

        return [
            section._replace(text=replace_secrets(section.text, find_secrets(section.text), HIDDEN))
            for section in sections
        ]

    def _places(self, store: Store, marks: Mapping[str, str]) -> dict[str, Any]:
        """Return where the store's credentials stand, or nothing if it has none.

        The answer is kept on disk too, as a scan would take longer than building the prompt.
        """
        name = store.spec.name
        vouched = "".join(sorted(mark for mark in marks if mark.startswith(NOT_SECRET)))
        known = self._scanned.get(name)
        if not known or known.store is not store or known.vouched != vouched:
            texts = "\0".join(
                f"{fact.text}\0{fact.topic}\0{fact.form}\0{fact.lead_in}\0{fact.context or ''}"
                for fact in store.facts
            )
            content = hashlib.sha256(f"{vouched}{list(store.files)}{texts}".encode())
            for data in store.files.values():
                content.update(b"%d\0%b" % (len(data), data))
            state = rules_version() + content.hexdigest()
            places = self._local.memo(f"credentials-{name}", state, partial(_scan, store, marks))
            known = self._scanned[name] = _Scan(store, vouched, places)
        return known.places


def was_served(local: Local, store: str) -> bool:
    """Return whether any process has had facts of this private store to give to a harness."""
    return local.read(f"{_SERVED}-{store}") is not None


def redacted_text(file: Blob, marks: Mapping[str, str]) -> str:
    """Return a file's text with its credentials hidden."""
    from lucid.text.credentials import scanned_text, secrets_in
    from lucid.text.secrets import replace_secrets

    return replace_secrets(scanned_text(file), secrets_in(file, marks), HIDDEN)


def _scan(store: Store, marks: Mapping[str, str]) -> dict[str, Any]:
    from lucid.text.credentials import holds_secret, secret_places, secrets_beside_facts

    in_facts = any(holds_secret(fact, {}) for fact in store.facts)
    return secret_places(store, marks) if in_facts or secrets_beside_facts(store, {}) else {}


def _any_secret(texts: Iterable[str]) -> bool:
    from lucid.text.secrets import find_secrets

    return any(map(find_secrets, texts))
