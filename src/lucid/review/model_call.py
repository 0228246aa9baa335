"""Sends one request with no tools to a model: through an agent's program, or over HTTP.

Both ways call `waiting` several times a second. It may raise, which ends the request.
"""

import json
import os
import signal
import socket
import subprocess
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import IO
from urllib.parse import urlsplit

from lucid.harnesses.base import Adapter, OneShot
from lucid.model import MAX_REQUEST_BYTES, LucidError
from lucid.review.destinations import program_of
from lucid.review.plan_schema import SCHEMA
from lucid.text.secrets import mask

Waiting = Callable[[], None]

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
_CONNECT_SECONDS = 20
_LONGEST_CAUSE = 240
_OPENAI = "https://api.openai.com/v1"
_STRICT = {"type": "json_schema", "json_schema": {"name": "plan", "strict": True, "schema": SCHEMA}}


class NoAnswerError(LucidError):
    """A request to a model failed, took too long, or was not answered with a plan."""


def ask_program(adapter: Adapter, root: Path, prompt: str, model: str, waiting: Waiting) -> str:
    """Return what the agent's program answers. Raise NoAnswerError if it fails."""
    with (
        TemporaryDirectory(prefix="lucid-ask-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as given,
        TemporaryFile() as output,
        TemporaryFile() as errors,
    ):
        program = program_of(adapter) or adapter.program
        request = OneShot(program, prompt, json.dumps(SCHEMA), model, root, Path(folder))
        command = adapter.one_shot(request)
        given.write(command.stdin.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                [program, *command.arguments],
                cwd=folder,  # no project's instructions or settings are found from here
                env={**os.environ, "PWD": folder, **command.environment},
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,  # so that its own children can be ended with it
            )
        except OSError as error:
            raise NoAnswerError(f"cannot run `{adapter.program}`: {error.strerror}") from None
        try:
            while not _ends(process, _POLL_SECONDS):
                waiting()
        finally:
            _stop(process)
        printed, complaint = _text_of(output), _text_of(errors)
    try:
        answer = adapter.one_shot_answer(printed)
    except LucidError as error:
        raise NoAnswerError(f"{adapter.title} failed: {_cause(str(error))}") from None
    if process.returncode:
        cause = (
            _cause(_last_complaint(f"{complaint}\n{printed}")) or f"exit code {process.returncode}"
        )
        raise NoAnswerError(f"{adapter.title} failed: {cause}")
    return answer


def _ends(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End the program and all that it started, by force if they do not go when asked."""
    with suppress(ProcessLookupError, PermissionError):
        try:
            os.killpg(process.pid, signal.SIGTERM)
            _ends(process, _GRACE_SECONDS)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_REQUEST_BYTES + 1).decode(errors="replace")


def _last_complaint(said: str) -> str:
    lines = [line for line in said.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.casefold()]
    return (errors or lines or [""])[-1]


def _cause(said: str) -> str:
    """Return another program's words as part of one line, with no credential."""
    return mask(" ".join(said.split())[: 10 * _LONGEST_CAUSE])[:_LONGEST_CAUSE]


def key_variable(url: str) -> str | None:
    """Return the name of the environment variable whose key goes to the URL, if one is set.

    OPENAI_API_KEY is often set for other programs, so it goes only to the server that it is for.
    """
    own, asked = urlsplit(os.environ.get("OPENAI_BASE_URL") or _OPENAI), urlsplit(url)
    is_its_server = (own.scheme, own.netloc) == (asked.scheme, asked.netloc)
    names = ["LUCID_API_KEY", "OPENAI_API_KEY"] if is_its_server else ["LUCID_API_KEY"]
    return next((name for name in names if os.environ.get(name, "").strip()), None)


def ask_url(url: str, prompt: str, model: str, waiting: Waiting) -> str:
    """Return what an OpenAI-compatible API answers. Raise NoAnswerError if it fails."""
    variable = key_variable(url)
    key = os.environ[variable].strip() if variable else ""
    if not (key.isascii() and key.isprintable()):
        raise NoAnswerError(f"{variable} holds a character that no key has")
    request: dict[str, object] = {"messages": [{"role": "user", "content": prompt}]}
    if model:
        request["model"] = model
    status, body = _post(url, request | {"response_format": _STRICT}, key, waiting)
    if status in (400, 422):  # not every server takes a schema
        status, body = _post(url, request, key, waiting)
    if 300 <= status < 400:
        raise NoAnswerError(f"{url} redirects, which Lucid does not follow: give the final URL")
    if status != 200:
        cause = _error_message(body)
        cause = _cause(cause.replace(key, "[the key]") if key else cause)
        hint = " (a key goes in LUCID_API_KEY)" if status in (401, 403) and not key else ""
        raise NoAnswerError(f"{url} answered with status {status}: {cause}{hint}")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        choice = json.loads(body)["choices"][0]
        if choice.get("finish_reason") == "length":
            raise NoAnswerError(f"{url} ran out of tokens before its plan was complete")
        return str(choice["message"]["content"] or "")
    raise NoAnswerError(f"{url} did not answer as an OpenAI-compatible API does")


def _error_message(body: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(body)["error"]["message"])
    return body


def _post(url: str, request: dict[str, object], key: str, waiting: Waiting) -> tuple[int, str]:
    """Return the status and the body. `http.client` follows no redirect, and uses no proxy."""
    parts = urlsplit(url)
    headers = {"Content-Type": "application/json", "User-Agent": "lucid"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    reply: Future[tuple[int, str]] = Future()
    sockets: list[socket.socket] = []

    def exchange() -> None:
        try:
            with closing(connect(parts.netloc, timeout=_CONNECT_SECONDS)) as connection:
                connection.connect()
                connection.sock.settimeout(None)
                sockets.append(connection.sock)
                if given_up.is_set():
                    return
                path = f"{parts.path}/chat/completions"
                connection.request("POST", path, json.dumps(request).encode(), headers)
                with connection.getresponse() as response:
                    body = response.read(MAX_REQUEST_BYTES).decode(errors="replace")
                reply.set_result((response.status, body))
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            reply.set_exception(NoAnswerError(f"no answer from {url}: {_cause(cause)}"))

    given_up = Event()
    Thread(target=exchange, daemon=True).start()
    try:
        while not wait([reply], _POLL_SECONDS).done:
            waiting()
    finally:
        given_up.set()
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)  # a server stops generating when its client leaves
    return reply.result()
