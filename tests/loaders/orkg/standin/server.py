"""The stand-in's HTTP side, on loopback, with the faults that a test asks for.

To try the commands by hand: `python -m tests.loaders.orkg.standin.server`.
"""

import json
import threading
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, parse_qsl, urlsplit

from tests.loaders.orkg.standin import leaderboards, papers, things  # noqa: F401  (their routes)
from tests.loaders.orkg.standin.accounts import Accounts
from tests.loaders.orkg.standin.graph import Graph
from tests.loaders.orkg.standin.routing import JSON, ROUTES, Location, Request
from tests.loaders.orkg.standin.rules import Problem

TOKEN_PATH = "/realms/orkg/protocol/openid-connect/token"
USER, OTHER_USER, PASSWORD = "sync@example.org", "other@example.org", "correct horse"


@dataclass(frozen=True)
class Fault:
    status: int | None = None
    """Answer with this, and do nothing unless `after_effect` is set."""
    after_effect: bool = False
    retry_after: str | None = None
    lose_reply: bool = False
    expire_tokens: bool = False
    crash_after: int | None = None
    """Fail after this many single writes of a contribution."""


class Call(NamedTuple):
    number: int
    method: str
    path: str
    body: bytes

    @property
    def is_write(self):
        return self.method not in ("GET", "HEAD") and self.path != TOKEN_PATH


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token_url = self.url + TOKEN_PATH
        self.lock = threading.Lock()
        self.harm = []
        """The writes to what another user made. They succeed, as they would on ORKG."""
        self.reset()

    def reset(self, graph=None):
        self.graph = graph or Graph()
        self.accounts = Accounts({USER: PASSWORD, OTHER_USER: PASSWORD})
        self.calls = []
        self.fault_for = lambda call: None

    @property
    def writes(self):
        return [call for call in self.calls if call.is_write]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with server.lock:
            call = Call(len(server.calls), self.command, url.path, body)
            server.calls.append(call)
            fault = server.fault_for(call) or Fault()
            if fault.expire_tokens:
                server.accounts.access_tokens.clear()
            if not fault.status or fault.after_effect:
                try:
                    query = dict(parse_qsl(url.query))
                    query["sort"] = parse_qs(url.query).get("sort", [])
                    reply = self.dispatch(call, query, fault)
                except Problem as problem:
                    reply = problem_reply(problem, url.path)
        if fault.lose_reply:
            self.close_connection = True
        elif fault.status:
            # As a proxy would: no problem JSON.
            wait = {"Retry-After": fault.retry_after} if fault.retry_after else {}
            self.send(fault.status, {"Content-Type": "text/html", **wait}, b"<h1>Sorry</h1>")
        else:
            self.send(*reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def dispatch(self, call, query, fault):
        content_type = self.headers.get("Content-Type", "").split(";")[0]
        if (call.method, call.path) == ("POST", TOKEN_PATH):
            is_form = content_type == "application/x-www-form-urlencoded"
            form = dict(parse_qsl(call.body.decode())) if is_form else {}
            status, reply = self.server.accounts.grant(form)
            return status, {"Content-Type": JSON}, json.dumps(reply).encode()
        user = self.authenticate(call)
        media_type, handler, arguments = find_route(call)
        if self.headers.get("Accept") not in (media_type, "*/*", None):
            raise Problem(406, "not_acceptable", f"Acceptable: {media_type}.")
        if call.method in ("PUT", "DELETE"):
            graph = self.server.graph
            target = graph.things.get(arguments[0]) or graph.statements.get(arguments[0])
            if target and target.created_by != user:
                self.server.harm.append(call)
        has_body = call.method in ("POST", "PUT")
        if (has_body or (call.is_write and media_type != JSON)) and content_type != media_type:
            raise Problem(415, "unsupported_media_type", f"Supported: {media_type}.")
        try:
            body = json.loads(call.body) if has_body else None
        except ValueError:
            raise Problem(400, "invalid_json", "The body is not JSON.") from None
        reply = handler(
            Request(self.server.graph, query, body, user, fault.crash_after), *arguments
        )
        if isinstance(reply, Location):
            status = {"POST": 201, "PUT": 204, "HEAD": 200}[call.method]
            return status, {"Location": self.server.url + reply.path}, b""
        if reply is None:
            return 204, {}, b""
        return 200, {"Content-Type": media_type}, json.dumps(reply).encode()

    def authenticate(self, call):
        header, accounts = self.headers.get("Authorization"), self.server.accounts
        if header is None and not call.is_write:
            return None
        scheme, _, token = (header or "").partition(" ")
        if scheme == "Bearer" and (user := accounts.holder(accounts.access_tokens, token)):
            return user
        raise Problem(401, "unauthorized", "A valid token is needed.")

    def send(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def find_route(call):
    status = 404
    for method, pattern, media_type, handler in ROUTES:
        if match := pattern.fullmatch(call.path):
            if method == call.method:
                return media_type, handler, match.groups()
            status = 405
    raise Problem(status, "no_such_endpoint", f"No endpoint {call.method} {call.path}.")


def problem_reply(problem, path):
    title = HTTPStatus(problem.status).phrase
    legacy = {"error": title, "message": problem.body.get("detail"), "path": path}
    body = {"title": title, "instance": path, **legacy, **problem.body}
    return problem.status, {"Content-Type": "application/problem+json"}, json.dumps(body).encode()


if __name__ == "__main__":
    standin = StandIn()
    print(f"export ORKG_HOST={standin.url} ORKG_TOKEN_URL={standin.token_url}")
    print(f"export ORKG_USERNAME={USER} ORKG_PASSWORD='{PASSWORD}'", flush=True)
    standin.serve_forever()
