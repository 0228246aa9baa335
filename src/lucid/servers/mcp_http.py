"""MCP over streamable HTTP. Every request's token says which harness is calling."""

import logging
import socket
from collections.abc import Collection, Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import INVALID_REQUEST
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lucid.agent.limits import TOO_LARGE
from lucid.brain import Brain
from lucid.model import MAX_REQUEST_BYTES, LucidError
from lucid.servers.mcp_tools import TOOLS, Call, make_server
from lucid.servers.tokens import Tokens

PATH = "/mcp"
_NO_TOKEN = "this needs the header `Authorization: Bearer TOKEN`, from `lucid token HARNESS`"
_NO_SETTINGS = "the brain's settings cannot be read: its owner can see why with `lucid check`"
_FOREIGN_ORIGIN = "requests from web pages of other sites are refused"
_FOREIGN_HOST = "this server is not known by that name: start it with `--allow-host NAME`"
# No one can register a name that ends so, and so no web page can come from one.
_LOCAL_ENDINGS = (".local", ".lan", ".internal", ".home.arpa")


def http_app(
    brain: Brain,
    host: str,
    only: str | None = None,
    allowed: Collection[str] = (),
    tools: Collection[str] = TOOLS,
) -> ASGIApp:
    """Return the server for the address `host`, which also answers to the names in `allowed`.

    With `only`, no other harness's token is taken.
    """
    names = {_host_name(f"//{name}") for name in allowed} - {""}
    tokens = Tokens(brain.workspace.local)

    def owner(headers: Mapping[str, str]) -> str | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        name = tokens.owner(token.strip()) if scheme.lower() == "bearer" else None
        return name if only in (None, name) else None

    def harness_of(call: Call) -> str:
        name = owner(call.headers or {})
        if name is None:
            raise LucidError(_NO_TOKEN)
        try:
            harnesses = brain.settings.harnesses
        except (LucidError, OSError) as error:  # the cause may name stores, harnesses and paths
            logging.getLogger(__name__).warning("%s", error)
            raise LucidError(_NO_SETTINGS) from None
        if name not in harnesses:  # and the others' names are not for it to learn
            raise LucidError(f"this token is for the harness {name}, which no longer exists")
        return name

    # With no protocol sessions, there is none that one harness could take over from another.
    inner = make_server(brain, harness_of, tools).streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        # The SDK checks names only on three addresses, so `refusal_of` does it for all.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    def refusal_of(headers: Headers) -> JSONResponse | None:
        origins = [_host_name(origin) for origin in headers.getlist("origin")]
        if not all(name in names or _is_loopback(name) for name in origins):
            return _error(403, _FOREIGN_ORIGIN)
        asked_for = _host_name("//" + headers.get("host", ""))
        if asked_for not in names and not _answers_to(asked_for, host):
            return _error(421, _FOREIGN_HOST)
        if not owner(headers):
            return _error(401, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _error(413, TOO_LARGE)
        return None

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else refusal_of(Headers(scope=scope))
        await (refusal or inner)(scope, receive, send)

    return app


def _host_name(url: str) -> str:
    """Return the URL's host in lower case, or "" if it has none."""
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").removesuffix(".")
    return ""


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name == "localhost"


def _answers_to(name: str, host: str) -> bool:
    """Return whether a server that listens on `host` takes requests for `name`.

    A web page can point its own site's name at this machine, so no public name is taken unasked.
    """
    if _is_loopback(name) or name == host.lower():
        return True
    if not name or _is_loopback(host):
        return False
    with suppress(ValueError):
        ip_address(name)
        return True
    return "." not in name or name.endswith(_LOCAL_ENDINGS)


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """Return an error in JSON-RPC's form, so that clients show the message."""
    error = {"code": INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket. Raise LucidError if the address cannot be had."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise LucidError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
