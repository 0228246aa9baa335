"""Asks a memory service's HTTP API for JSON. The key goes to the given address and nowhere else."""

import json
import os
import time
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Any, NamedTuple

from lucid.exchange.fields import Record, printable
from lucid.model import LucidError
from lucid.text.secrets import mask
from lucid.text.urls import split_url

PAGE_SIZE = 100  # the most that Zep gives
_TIMEOUT_SECONDS = 60
_LARGEST_ANSWER = 64 * 2**20
_LONGEST_CAUSE = 200
_ATTEMPTS = 5


class NotFoundError(LucidError):
    """The server has nothing at that path."""


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]  # by their names in lower case
    body: bytes


class Server:
    """A service at a URL that the person gave, with the key from one environment variable."""

    def __init__(self, url: str, variable: str, scheme: str) -> None:
        """Raise LucidError if the URL or the key cannot be used. Nothing is sent yet."""
        advice = "that is no file and no valid URL, such as http://127.0.0.1:8888"
        parts = split_url(url, variable, advice)
        self._key = os.environ.get(variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise LucidError(f"{variable} holds a character that no key has")
        self._is_encrypted = parts.scheme == "https"
        if self._key and not (self._is_encrypted or _is_this_machine(parts.hostname or "")):
            raise LucidError(
                f"{variable} would cross the network unencrypted: use https or an SSH tunnel, "
                "or unset it if the server needs no key"
            )
        self._host, self._variable, self._scheme = parts.netloc, variable, scheme
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.path = parts.path.rstrip("/")

    def ask(self, path: str, body: Record | None = None) -> tuple[Any, dict[str, str]]:
        """Return the JSON and headers of a GET, or of a POST of `body`. Else raise LucidError."""
        answer = self._send(path, body)
        for attempt in range(1, _ATTEMPTS):
            if answer.status != 429:
                break
            pause = answer.headers.get("retry-after", "")
            time.sleep(min(int(pause), _TIMEOUT_SECONDS) if pause.isdecimal() else attempt)
            answer = self._send(path, body)
        if 300 <= answer.status < 400:
            raise self.failure("redirects, which Lucid does not follow: give the final URL")
        if answer.status != 200:
            cause = f"answered with status {answer.status}: {self._quoted(answer.body)}"
            if answer.status in (401, 403):
                cause += f" (the key is read from {self._variable})"
            raise self.failure(cause, NotFoundError if answer.status == 404 else LucidError)
        try:
            return json.loads(answer.body), answer.headers
        except (ValueError, RecursionError):
            raise self.failure("did not answer with whole JSON: is it the API's URL?") from None

    def records(self, page: Any, key: str, *needed: str) -> list[Record]:
        """Return a page's list of records. Raise LucidError if it is not shaped as expected."""
        records = page.get(key) if type(page) is dict else None
        if type(records) is not list or not all(
            type(record) is dict and all(type(record.get(name)) is str for name in needed)
            for record in records
        ):
            raise self.failure(f'did not answer with a list of "{key}": is `--from` right?')
        return records

    def failure(self, cause: str, kind: type[LucidError] = LucidError) -> LucidError:
        return kind(f"nothing was imported: {self.origin} {cause}")

    def _send(self, path: str, body: Record | None) -> Answer:
        """Make one request. `http.client` follows no redirect, and uses no proxy."""
        from http.client import HTTPConnection, HTTPException, HTTPSConnection

        headers = {"Content-Type": "application/json", "User-Agent": "lucid"}
        if self._key:
            headers["Authorization"] = f"{self._scheme} {self._key}"
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        connect = HTTPSConnection if self._is_encrypted else HTTPConnection
        try:
            with closing(connect(self._host, timeout=_TIMEOUT_SECONDS)) as connection:
                connection.request(method, path, data, headers)
                with connection.getresponse() as response:
                    named = {name.lower(): value for name, value in response.getheaders()}
                    return Answer(response.status, named, response.read(_LARGEST_ANSWER))
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise self.failure(f"did not answer: {self._quoted(cause.encode())}") from None

    def _quoted(self, said: bytes) -> str:
        """Return the server's words as part of one line, with no credential."""
        text = said.decode(errors="replace")
        if self._key:
            text = text.replace(self._key, "[the key]")
        return printable(mask(" ".join(text[: 10 * _LONGEST_CAUSE].split())))[:_LONGEST_CAUSE]


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
