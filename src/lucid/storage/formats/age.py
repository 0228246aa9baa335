"""The private store: a line a fact, `ID BASE64`, each encrypted alone so that it still merges."""

import json
import re
from collections.abc import Sequence
from typing import Any

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.disk import decode
from lucid.storage.formats.base import Entry, Files, Format, SealedError
from lucid.storage.keys import identities, key_path
from lucid.storage.metadata import fields_of, from_json

_BLOCK = 64  # padding, so that a line's length tells little
_LINE = re.compile(r"\w+ YWdlLWVuY3J5cHRpb24[A-Za-z0-9+/=]*")  # an id, and base64 of an age header


class Age(Format):
    holds_metadata = True

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        content = decode(files.get(spec.path, b""), spec.path)
        numbered = enumerate(content.splitlines(), 1)
        lines = {number: " ".join(line.split()) for number, line in numbered if line.strip()}
        for number, line in lines.items():
            if not _LINE.fullmatch(line):  # taken for a sealed fact, it would go into git
                raise LucidError(f"line {number} of {spec.path} is not encrypted: take it out")
        try:
            keys = _keys() if lines else []
            opened = {number: _decrypt(line, keys) for number, line in lines.items()}
            if lines and not any(opened.values()):
                raise LucidError(f"the key at {key_path()} does not open it")
        except (LucidError, OSError) as error:
            sealed = [Entry(line, line, {"id": line.partition(" ")[0]}) for line in lines.values()]
            raise SealedError(f"{spec.path} is locked: {error}", sealed) from None
        if damaged := [number for number, fields in opened.items() if not fields]:
            raise LucidError(
                f"line {damaged[0]} of {spec.path} is damaged, or is for another key: take it "
                "out, or restore the file from git"
            )
        return [Entry(fields.pop("text"), lines[n], fields) for n, fields in opened.items()]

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
    from base64 import b64decode

    import pyrage

    try:
        fact_id, _, message = line.partition(" ")
        return from_json(json.loads(pyrage.decrypt(b64decode(message), keys))) | {"id": fact_id}
    except (pyrage.DecryptError, ValueError):
        return {}


def _line(fact: Fact, keys: list[Any]) -> str:
    """Return a fact's line. An unchanged fact keeps it, as ciphertext differs each time."""
    if fact.text == fact.form:
        return fact.form  # sealed
    from base64 import b64encode

    import pyrage

    if (was := _decrypt(fact.form, keys)) and Fact(store=fact.store, **was) == fact:
        return fact.form
    plain = json.dumps({"text": fact.text, **fields_of(fact)}).encode()
    padded = plain + b" " * (-len(plain) % _BLOCK)
    return f"{fact.id} {b64encode(pyrage.encrypt(padded, [keys[0].to_public()])).decode()}"


FORMAT = Age()
