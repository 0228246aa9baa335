"""Credentials in a brain's facts and files, less those that a person said are none."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from typing import Any

from lucid.model import Blob, Fact, Store, not_secret_mark
from lucid.text.secret_values import Span
from lucid.text.secrets import MASK, Secret, find_secrets, replace_secrets, replace_spans

Marks = Mapping[str, str]

# A run of characters that is too long to come about by chance among the bytes of a picture.
_READABLE_RUN = r"[^\x00-\x08\x0e-\x1f\ufffd]{12,}"
_BINARY_SHARE = 0.05  # of characters that are not UTF-8, in a file that also has NUL bytes

_found_in = lru_cache(maxsize=2**17)(find_secrets)


def _encoding_of(data: bytes) -> tuple[str, str]:
    """Return the encoding and error handler that read a file and give its bytes back.

    UTF-16 is told apart here alone, because as UTF-8 it would hide a credential from the scan.
    """
    if data.startswith(codecs.BOM_UTF16_LE) or data[1:8:2] == bytes(4) != data[0:8:2]:
        return "utf-16-le", "replace"
    if data.startswith(codecs.BOM_UTF16_BE) or data[0:8:2] == bytes(4) != data[1:8:2]:
        return "utf-16-be", "replace"
    return "utf-8", "surrogateescape"


def scanned_text(blob: Blob) -> str:
    """Return the text that the offsets of a file's secrets refer to."""
    encoding, errors = _encoding_of(blob.read())
    if encoding != "utf-8":
        blob = Blob.of(blob.read().decode(encoding, errors).encode())
    return blob.text().replace("\0", "")


@lru_cache(maxsize=2**15)
def _found_in_blob(blob: Blob) -> list[Secret]:
    text = scanned_text(blob)
    is_binary = b"\0" in blob.read() and text.count("\ufffd") > len(text) * _BINARY_SHARE
    if not is_binary:
        return find_secrets(text)
    return [
        secret._replace(start=run.start() + secret.start, end=run.start() + secret.end)
        for run in re.finditer(_READABLE_RUN, text)
        for secret in find_secrets(run[0])
    ]


def secrets_in(content: str | Blob, marks: Marks) -> list[Secret]:
    """Return the credentials in a text or a file."""
    found = _found_in(content) if isinstance(content, str) else _found_in_blob(content)
    return without_vouched(found, marks)


def without_vouched(secrets: list[Secret], marks: Marks) -> list[Secret]:
    """Return the credentials less those that a person said are none."""
    return [secret for secret in secrets if not_secret_mark(secret.value) not in marks]


def secrets_in_fact(fact: Fact, marks: Marks) -> list[Secret]:
    """Return the credentials in a fact's text, those that only its heading labels included."""
    heading = fact.context[-1] if fact.context else fact.topic
    if not heading or not _labels_a_password(heading):
        return secrets_in(fact.text, marks)
    lead = f"## {heading}\n- "
    return [
        secret._replace(start=secret.start - len(lead), end=secret.end - len(lead))
        for secret in secrets_in(lead + fact.text, marks)
        if secret.start >= len(lead)
    ]


@lru_cache(maxsize=4096)
def _labels_a_password(heading: str) -> bool:
    """Tell whether a value that stood below the heading would be taken for a credential."""
    probes = ("Qx7Zk2Vb9Jw4Tn6Rm8Lp", "Heron2210")  # a random value and a chosen one
    return any(find_secrets(f"## {heading}\n- {probe}") for probe in probes)


def holds_secret(fact: Fact, marks: Marks) -> bool:
    """Tell whether committing the fact would put a credential in git."""
    around = (text for text in (fact.form, fact.topic) if text)
    return bool(secrets_in_fact(fact, marks)) or any(secrets_in(text, marks) for text in around)


def masked_text(fact: Fact) -> str:
    """Return a fact's text as a screen may show it."""
    return replace_secrets(fact.text, secrets_in_fact(fact, {}), MASK)


def secrets_beside_facts(store: Store, marks: Marks) -> dict[str, list[Secret]]:
    """Return, by file, the credentials in headings, tables, code and all else that is no fact."""
    by_file = {path: secrets_in(Blob.of(data), marks) for path, data in store.files.items()}
    if store.spec.private or not any(by_file.values()):
        return {}
    in_facts = {secret.value for fact in store.facts for secret in secrets_in_fact(fact, marks)}
    beside = {
        path: [secret for secret in found if secret.value not in in_facts]
        for path, found in by_file.items()
    }
    return {path: found for path, found in beside.items() if found}


def secret_places(store: Store, marks: Marks) -> dict[str, Any]:
    """Return where the credentials stand in a store's facts and files, as JSON with no value."""
    facts = []
    for at, fact in enumerate(store.facts):
        around = (fact.topic, fact.form, fact.lead_in, *fact.context)
        found = [secrets_in_fact(fact, marks), *(secrets_in(text, marks) for text in around)]
        if any(found):
            facts.append([at, list(map(_spans, found))])
    files = {path: _spans(_secrets_in_bytes(data, marks)) for path, data in store.files.items()}
    return {"facts": facts, "files": files}


def redacted_store(store: Store, places: Mapping[str, Any], replacement: str) -> Store:
    """Return the store with the replacement at each place that `secret_places` gave."""
    facts = list(store.facts)
    for at, spans in places["facts"]:
        fact = facts[at]
        texts = (fact.text, fact.topic, fact.form, fact.lead_in, *fact.context)
        text, topic, form, lead_in, *context = map(replace_spans, texts, spans, repeat(replacement))
        facts[at] = replace(
            fact, text=text, topic=topic, form=form, lead_in=lead_in, context=tuple(context)
        )
    files = {
        path: _replaced_in_file(data, places["files"][path], replacement)
        for path, data in store.files.items()
    }
    return store._replace(facts=tuple(facts), files=files)


def redacted_file(data: bytes, marks: Marks, replacement: str) -> bytes:
    """Return a file with each credential replaced, and every other byte as it was."""
    return _replaced_in_file(data, _spans(_secrets_in_bytes(data, marks)), replacement)


def _secrets_in_bytes(data: bytes, marks: Marks) -> list[Secret]:
    """Return a file's credentials, placed in a text that keeps its line ends and its BOM."""
    if not secrets_in(Blob.of(data), marks):
        return []
    return secrets_in(data.decode(*_encoding_of(data)), marks)


def _replaced_in_file(data: bytes, spans: Sequence[Span], replacement: str) -> bytes:
    if not spans:
        return data
    encoding, errors = _encoding_of(data)
    return replace_spans(data.decode(encoding, errors), spans, replacement).encode(encoding, errors)


def _spans(secrets: list[Secret]) -> list[Span]:
    return [(secret.start, secret.end) for secret in secrets]
