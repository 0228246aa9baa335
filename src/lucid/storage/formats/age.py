"""The private store: a line a fact, `ID BASE64`, each encrypted alone so that it still merges."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.disk import decode
from lucid.storage.formats.base import Entry, Files, Format, SealedError
from lucid.storage.keys import identities, key_path
from lucid.storage.metadata import fields_of, from_json

_BLOCK = 64  # padding, so that a line's length tells little


class Age(Format):
    holds_metadata = True

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        content = decode(files.get(spec.path, b""), spec.path)
        lines = [" ".join(line.split()) for line in content.splitlines() if line.strip()]
        if not lines:
            return []
        try:
            keys = _keys()
            opened = [_decrypt(line, keys) for line in lines]
        except (LucidError, OSError) as error:
            sealed = [Entry(line, line, {"id": line.partition(" ")[0]}) for line in lines]
            raise SealedError(f"{spec.path} is locked: {error}", sealed) from None
        return [Entry(f.pop("text"), line, f) for line, f in zip(lines, opened, strict=True)]

    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        if not facts and not files:
            return {}
        keys = _keys() if any(fact.text != fact.form for fact in facts) else []
        return {spec.path: "".join(_line(fact, keys) + "\n" for fact in facts).encode()}


def _keys() -> list[Any]:
    if keys := identities():
        return keys
    raise LucidError(f"there is no key at {key_path()}")


def _decrypt(line: str, keys: list[Any]) -> dict[str, Any]:
    import pyrage

    try:
        fact_id, _, message = line.partition(" ")
        return from_json(json.loads(pyrage.decrypt(b64decode(message), keys))) | {"id": fact_id}
    except (pyrage.DecryptError, ValueError):
        raise LucidError(f"the key at {key_path()} does not open the line {line[:12]}") from None


def _line(fact: Fact, keys: list[Any]) -> str:
    """Ciphertext differs each time, so a fact that has not changed keeps its line."""
    if fact.text == fact.form:
        return fact.form  # sealed
    import pyrage

    if fact.form.startswith(fact.id + " "):
        was = Fact(store=fact.store, **_decrypt(fact.form, keys))
        if was == replace(fact, form=""):
            return fact.form
    plain = json.dumps({"text": fact.text, **fields_of(fact)}).encode()
    padded = plain + b" " * (-len(plain) % _BLOCK)
    return f"{fact.id} {b64encode(pyrage.encrypt(padded, [keys[0].to_public()])).decode()}"


FORMAT = Age()
