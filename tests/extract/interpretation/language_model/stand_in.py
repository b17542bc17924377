"""A chat service that gives the replies which a test has put in its queue."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STALL = object()


class StandIn(ThreadingHTTPServer):
    """A reply is an answer, its text, (status, headers, body), or STALL. The last repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.closing = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will_give(self, *replies):
        self.replies, self.requests = list(replies), []

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(OSError):
            self._stall() if reply is STALL else self._send(reply)

    def _send(self, reply):
        if not isinstance(reply, tuple):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = 200, {}, {"choices": [{"message": {"content": text}}]}
        status, headers, body = reply
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stall(self):
        """Never silent for long, as a service that keeps its connection alive with spaces."""
        self.send_response(200)
        self.end_headers()
        while not self.server.closing.wait(0.05):
            self.wfile.write(b" ")

    def log_message(self, *details):
        pass
