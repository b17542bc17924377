"""What every request must pass: its Host, its Origin, its size and, to write, the token."""

import secrets
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg.web.options import Options

MAX_BODY_BYTES = 4_000_000
"""Of any request but an upload."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """It also lets the site answer under the path of the base IRI, as behind a proxy."""

    def __init__(self, app: ASGIApp, options: Options, base_iri: str) -> None:
        self._app, self._options = app, options
        base = urlsplit(base_iri)
        self._prefix = base.path.rstrip("/") if base.scheme in ("http", "https") else ""
        self._proxies = {_host_name(name) for name in options.allowed_hosts}
        self._hosts = {"localhost", options.host.lower(), *self._proxies}
        if not options.is_private:
            self._hosts.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if self._prefix and scope["path"].startswith(f"{self._prefix}/"):
            scope = {**scope, "root_path": self._prefix}
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        is_upload = path == "/api/uploads"
        limit = self._options.max_upload_megabytes * 10**6 if is_upload else MAX_BODY_BYTES
        too_large = f"the {'file' if is_upload else 'request'} is larger than {limit // 10**6} MB"
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, too_large)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        headers = Headers(scope=scope)
        writes = scope["method"] not in ("GET", "HEAD", "OPTIONS") and path != "/sparql"
        try:
            self._check_sender(headers, writes)
            if writes:
                self._check_writer(headers)
            if int(headers.get("content-length", 0)) > limit:
                raise HTTPException(413, too_large)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, with_headers)
            return
        await self._app(scope, counted, with_headers)

    def _check_sender(self, headers: Headers, writes: bool) -> None:
        host = headers.get("host", "")
        name = _host_name(host)
        # Only a name can be pointed at this machine by somebody else's page.
        if name not in self._hosts and not _is_address(name):
            raise HTTPException(400, f'this server is not "{name}"; see --allow-host')
        origin = headers.get("origin")
        if origin is None or origin.partition("://")[2].lower() == host.lower():
            return
        if _host_name(origin) in self._proxies:
            return
        if writes or not {"*", origin} & set(self._options.cors_origins):
            raise HTTPException(403, f"pages of {origin} may not do this; see --cors for reading")

    def _check_writer(self, headers: Headers) -> None:
        if self._options.read_only:
            raise HTTPException(403, "this server is read-only")
        if token := self._options.token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = secrets.compare_digest(given.strip().encode(), token.encode())
            if scheme.lower() != "bearer" or not is_right:
                challenge = {"WWW-Authenticate": "Bearer"}
                raise HTTPException(401, "writing needs the server's token", challenge)


def _host_name(text: str) -> str:
    try:
        return urlsplit(text if "://" in text else f"//{text}").hostname or text
    except ValueError:
        return text


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
