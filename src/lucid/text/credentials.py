"""Credentials in a brain's facts and files, less those that a person said are none."""

from collections.abc import Mapping
from functools import lru_cache

from lucid.model import Blob, Fact, not_secret_mark
from lucid.text.secrets import Secret, find_secrets

_found_in = lru_cache(maxsize=2**17)(find_secrets)


def scanned_text(blob: Blob) -> str:
    return blob.text().replace("\0", "")  # without which UTF-16 would hide any ASCII


@lru_cache(maxsize=4096)
def _found_in_blob(blob: Blob) -> list[Secret]:
    return find_secrets(scanned_text(blob))


def secrets_in(content: str | Blob, marks: Mapping[str, str]) -> list[Secret]:
    found = _found_in(content) if isinstance(content, str) else _found_in_blob(content)
    return [secret for secret in found if not_secret_mark(secret.value) not in marks]


def holds_secret(fact: Fact, marks: Mapping[str, str]) -> bool:
    return any(secrets_in(text, marks) for text in (fact.text, fact.form, fact.topic) if text)
