"""What every request passes first: who may ask, and how much."""

import secrets
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_URL_BYTES = 48_000

_LISTS = ("counts",)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        headers = request.headers
        if not self._is_our_host(headers.get("host", "")):
            return _refuse(400, "the Host header does not name this server; see --allow-host")
        if len(request.scope["query_string"]) + len(request.scope["path"]) > MAX_URL_BYTES:
            return _refuse(414, f"the address is longer than {MAX_URL_BYTES:,} bytes")
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            return _refuse(413, "the API is read-only, and takes no request body")
        if not request.scope["path"].startswith("/api"):
            return None
        if repeated := _repeated(request):
            return _refuse(400, f"the parameter {repeated!r:.40} is given twice")
        if not self._has_token(request):
            cause = "this needs the token from the link that serve printed"
            return _refuse(401, cause, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_our_host(self, header: str) -> bool:
        """A web page can point its own name at this machine, but it cannot send an address as its name."""
        with suppress(ValueError):
            name = urlsplit(f"//{header}").hostname or ""
            return name in self._hosts or ip_address(name) is not None
        return False

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        given = given if scheme.lower() == "bearer" else request.query_params.get("token", "")
        return secrets.compare_digest(given.encode(), self._token)


def _repeated(request: HTTPConnection) -> str | None:
    """The framework would silently take the last value."""
    counts = Counter(name for name, _ in request.query_params.multi_items() if name not in _LISTS)
    return next((name for name, count in counts.items() if count > 1), None)


def _refuse(status: int, cause: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": cause}, status, headers)
