"""Checks the URL of a service that a person has named."""

from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from lucid.model import LucidError


def split_url(url: str, key_variable: str, if_invalid: str) -> SplitResult:
    """Return the parts of an HTTP URL. Raise LucidError if it is none, or may hold a credential."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            if "@" in parts.netloc or parts.query:
                advice = f"a key goes in {key_variable}"
                raise LucidError(f"give the URL with no password and no query: {advice}")
            return parts
    raise LucidError(if_invalid)
