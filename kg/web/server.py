"""Listens on a port until it is interrupted."""

import errno
import socket

import uvicorn

from kg.ontology.support.errors import KgError, UsageError
from kg.web.app import create_app
from kg.web.options import Options
from kg.web.site import Site

SHUTDOWN_SECONDS = 3


def listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        made = socket.create_server((options.host, options.port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KgError(f"port {options.port} is in use; choose another with --port") from None
        raise UsageError(f"cannot listen on {options.host}: {error.strerror}") from None
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        config = uvicorn.Config(
            create_app(site),
            log_level="warning",
            lifespan="off",
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            h11_max_incomplete_event_size=1 << 20,  # A query sent by GET makes a long URL.
        )
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, so that no request is left waiting for a query or an extraction.
        self._site.close()
        await super().shutdown(sockets)
