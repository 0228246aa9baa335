"""MCP over streamable HTTP. Every request's token says which harness is calling."""

import socket
from collections.abc import Mapping

import uvicorn
from mcp.types import INVALID_REQUEST
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lucid.brain import Brain
from lucid.connect.mcp_tools import Call, make_server
from lucid.connect.tokens import Tokens
from lucid.model import MAX_REQUEST_BYTES, LucidError
from lucid.sessions.agent import TOO_LARGE

PATH = "/mcp"
_NO_TOKEN = "this needs the header `Authorization: Bearer TOKEN`, from `lucid token HARNESS`"


def http_app(brain: Brain, host: str, only: str | None = None) -> ASGIApp:
    """With `only`, no other harness's token is taken."""
    tokens = Tokens(brain.workspace.local)

    def owner(headers: Mapping[str, str]) -> str | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        name = tokens.owner(token.strip()) if scheme.lower() == "bearer" else None
        return name if only in (None, name) else None

    def harness_of(call: Call) -> str:
        if (name := owner(call.headers or {})) is None:
            raise LucidError(_NO_TOKEN)
        if name not in brain.settings.harnesses:  # and the others' names are not for it to learn
            raise LucidError(f"this token is for the harness {name}, which no longer exists")
        return name

    # With no protocol sessions, there is none that one harness could take over from another.
    inner = make_server(brain, harness_of).streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        host=host,
    )

    def refusal_of(headers: Headers) -> JSONResponse | None:
        if not owner(headers):
            return _error(401, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _error(413, TOO_LARGE)
        return None

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else refusal_of(Headers(scope=scope))
        await (refusal or inner)(scope, receive, send)

    return app


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """In JSON-RPC's form, so that clients show the message."""
    error = {"code": INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise LucidError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
