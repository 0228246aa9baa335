"""Each harness's token for MCP over HTTP. Only its hash is kept, outside git."""

import hashlib
import hmac
import json
import secrets

from lucid.model import LucidError
from lucid.storage.disk import write_atomically
from lucid.storage.local import Local
from lucid.storage.locks import locked

_FILE = "tokens.json"


def _hashed(token: str) -> str:
    # The token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


class Tokens:
    def __init__(self, local: Local) -> None:
        self._local = local

    def issue(self, harness: str) -> str:
        """Return a new token. The harness's earlier one stops working."""
        token = "lucid_" + secrets.token_urlsafe(32)
        self._set(harness, _hashed(token))
        return token

    def revoke(self, harness: str) -> None:
        """End the harness's token. Raise LucidError if it has none."""
        if harness not in self.harnesses():
            raise LucidError(f"the harness {harness} has no token")
        self._set(harness, None)

    def harnesses(self) -> list[str]:
        """Return the names of the harnesses that have a token."""
        return sorted(self._read())

    def owner(self, token: str) -> str | None:
        """Return the name of the harness whose token this is, or None."""
        given = _hashed(token).encode()
        known = self._read().items()
        return next(
            (name for name, h in known if hmac.compare_digest(str(h).encode(), given)), None
        )

    def _read(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._local.read(_FILE) or b"{}"))
        except (ValueError, TypeError):
            return {}  # it lets no one in, and the next token replaces it

    def _set(self, harness: str, hashed: str | None) -> None:
        with locked(self._local.ensure() / "tokens.lock"):
            hashes = {name: h for name, h in (self._read() | {harness: hashed}).items() if h}
            write_atomically(self._local.path(_FILE), json.dumps(hashes).encode())
