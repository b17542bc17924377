"""A local server that behaves as GROBID's REST API is documented to, without reading the PDF."""

import json
import threading
from dataclasses import dataclass, field
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.extract.readers.tei.made_up import ROWS, figure, tei

FACSIMILE = '<facsimile><surface n="1" ulx="0.0" uly="0.0" lrx="612.0" lry="792.0"/></facsimile>'


@dataclass
class Grobid:
    version: str = "0.9.1"
    title: str = "Counting Ants"
    table: str = ROWS
    concurrency: int = 10
    faults: list = field(default_factory=list)
    """What the next requests get in place of TEI: a status with a body, `drop` or `stall`."""
    received: list = field(default_factory=list)
    """Each request's form, as lists of values by name."""
    refused: int = 0

    def __enter__(self):
        self.engines = threading.Semaphore(self.concurrency)
        self.stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.grobid = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def process(self, form):
        if "input" not in form:
            return 400, ""
        if not form["input"][0].startswith(b"%PDF-"):
            return 500, "[BAD_INPUT_DATA] PDF to XML conversion failed"
        if b"/Font" not in form["input"][0] and b"/ObjStm" not in form["input"][0]:
            return 500, "[NO_BLOCKS] PDF parsing resulted in empty content"
        located = form.get("teiCoordinates", [])
        table = figure(self.table, coords="1,72,100,200,50" if b"figure" in located else "")
        facsimile = FACSIMILE if located else ""
        return 200, tei(table, title=self.title, version=self.version, facsimile=facsimile)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        version = self.server.grobid.version
        if version >= "0.8.2":
            version = json.dumps({"version": version, "revision": "made-up"})
        body = {"/api/isalive": "true", "/api/version": version}.get(self.path)
        self._answer(200 if body else 404, body or "")

    def do_POST(self):
        grobid, form = self.server.grobid, self._form()
        if self.path != "/api/processFulltextDocument":
            return self._answer(404, "")
        grobid.received.append(form)
        if not grobid.engines.acquire(blocking=False):
            grobid.refused += 1
            return self._answer(503, "")
        try:
            answer = grobid.faults.pop(0) if grobid.faults else grobid.process(form)
            if answer == "stall":
                grobid.stopped.wait()
        finally:
            grobid.engines.release()
        return None if answer in ("drop", "stall") else self._answer(*answer)

    def _form(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = {}
        for part in BytesParser(policy=HTTP).parsebytes(head + body).iter_parts():
            name = part.get_param("name", header="content-disposition")
            form.setdefault(name, []).append(part.get_payload(decode=True))
        return form

    def _answer(self, status, text):
        body = text.encode()
        self.send_response(status)
        is_xml = text.startswith("<?xml")
        self.send_header("Content-Type", "application/xml" if is_xml else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
