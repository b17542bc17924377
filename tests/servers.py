"""Real servers on loopback, one of each for the whole test run, and stand-ins for others.

KG_TESTS_STORES adds to the kinds that every store test runs on: `jena`, or the URL of a server.
"""

import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import requests

USER, PASSWORD = "loader", "made-up-password"
VIRTUOSO_ROW_CAP = 10_000
START_SECONDS = 120
KINDS = ["oxigraph", "virtuoso", "like-qlever", *os.environ.get("KG_TESTS_STORES", "").split()]
XSD = "http://www.w3.org/2001/XMLSchema#"
JENA_JARS = (
    "jena-arq jena-base jena-core jena-iri commons-cli commons-codec commons-compress commons-csv "
    "commons-io commons-lang3 dexx.collection gson guava httpclient httpcore jackson-core "
    "jackson-databind jakarta.json-api jsonld-java protobuf slf4j-api thrift titanium-json-ld"
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program(name, package):
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    return found or pytest.skip(f"needs {package}")


def _start(command, folder, probe_url):
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    def stop():
        process.kill()
        process.wait()
        shutil.rmtree(folder, ignore_errors=True)

    atexit.register(stop)
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            if requests.get(probe_url, params={"query": "ASK {}"}, timeout=5).ok:
                return
        except requests.RequestException:
            pass
        time.sleep(0.1)
    pytest.fail(f"{command[0]} did not start:\n{(folder / 'log').read_text()}")


@cache
def oxigraph():
    program, address = _program("oxigraph", "the oxigraph server"), f"127.0.0.1:{free_port()}"
    folder = Path(tempfile.mkdtemp())
    _start([program, "serve", "--bind", address], folder, f"http://{address}/query")
    return f"http://{address}"


@cache
def virtuoso():
    program = _program("virtuoso-t", "virtuoso-opensource-7-bin")
    sql, http = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    folder = Path(tempfile.mkdtemp())
    (folder / "virtuoso.ini").write_text(
        f"[Parameters]\nServerPort = {sql}\nDisableUnixSocket = 1\n"
        f"[HTTPServer]\nServerPort = {http}\nServerThreads = 4\n"
        f"[SPARQL]\nResultSetMaxRows = {VIRTUOSO_ROW_CAP}\n"
    )
    _start([program, "+foreground", "+configfile", "virtuoso.ini"], folder, f"http://{http}/sparql")
    grant = f"USER_CREATE('{USER}', '{PASSWORD}'); GRANT SPARQL_UPDATE TO \"{USER}\";"
    command = [_program("isql-vt", "virtuoso-opensource-7-bin"), sql, "dba", "dba", f"exec={grant}"]
    said = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "*** Error" not in said.stdout + said.stderr
    return f"http://{http}"


@cache
def jena():
    if not Path("/usr/share/java/jena-arq.jar").exists():
        pytest.skip("needs libapache-jena-java")
    jars, port = ":".join(f"/usr/share/java/{jar}.jar" for jar in JENA_JARS.split()), free_port()
    folder = Path(tempfile.mkdtemp())
    # Debian's build looks for these messages in another place than it has them.
    (folder / "xerces/impl/xpath/regex").mkdir(parents=True)
    (folder / "xerces/impl/xpath/regex/message.properties").touch()
    source = Path(__file__).with_name("JenaServer.java")
    command = [_program("java", "a JDK"), "-cp", f"{folder}:{jars}", source, str(port)]
    _start(command, folder, f"http://127.0.0.1:{port}/ds/sparql")
    return f"http://127.0.0.1:{port}/ds"


def llama_cpp(model, key):
    program, port = _program("llama-server", "llama.cpp"), str(free_port())
    command = [program, "--model", model.absolute(), "--api-key", key, "--temp", "0"]
    command += ["--ctx-size", "4096", "--host", "127.0.0.1", "--port", port]
    _start(command, Path(tempfile.mkdtemp()), f"http://127.0.0.1:{port}/health")
    return f"http://127.0.0.1:{port}/v1"


@cache
def like_qlever():
    """Oxigraph with QLever's ways: one URL for all, xsd:int, and 13 digits of a decimal."""

    def rule(request):
        path = "/store" if "graph=" in request.path else "/update" if request.is_write else "/query"
        request.path = path + request.path.removeprefix("/")
        status, headers, content = request.forward()
        if "json" in (headers["Content-Type"] or ""):
            content = json.dumps(json.loads(content, object_hook=rewritten)).encode()
        return status, headers, content

    def rewritten(term):
        if term.get("datatype") == f"{XSD}integer":
            term["datatype"] = f"{XSD}int"
        elif term.get("datatype") == f"{XSD}decimal":
            term["value"] = str(float(f"{float(term['value']):.13g}"))
        return term

    running = ExitStack()
    atexit.register(running.close)
    return running.enter_context(gate(rule)).url


def empty(name, monkeypatch):
    """The URL of that server, cleared of earlier tests' graphs, with its login set."""
    from kg.loaders.stores.remote import connect
    from kg.ontology.rdf.store import Replace

    started = {"oxigraph": oxigraph, "virtuoso": virtuoso, "jena": jena, "like-qlever": like_qlever}
    url = name if "://" in name else started[name]()
    if "://" not in name:
        monkeypatch.setenv("KG_STORE_USER", USER)
        monkeypatch.setenv("KG_STORE_PASSWORD", PASSWORD)
    store = connect(url)
    graphs = store.graphs("https://example.org/") + store.graphs("https://w3id.org/")
    store.write([Replace(graph, ()) for graph in graphs])
    store.close()
    return url


class _Gate(BaseHTTPRequestHandler):
    def _pass_on(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.is_write = self.command == "PUT" or self.body.startswith(b"update=")
        if self.is_write:
            self.server.writes.append(f"{self.command} {self.path.partition('?')[0]}")
        status, headers, content = self.server.rule(self) or self.forward()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = _pass_on

    def forward(self):
        kept = {k: v for k, v in self.headers.items() if k.lower() in ("accept", "content-type")}
        reply = requests.request(self.command, oxigraph() + self.path, data=self.body, headers=kept)
        return reply.status_code, {"Content-Type": reply.headers.get("Content-Type")}, reply.content

    def log_message(self, *details):
        pass


@contextmanager
def gate(rule=lambda request: None):
    """Oxigraph behind a proxy, for the logins and faults that it lacks. Notes each write.

    `rule` gives the status, headers and content of a reply, or None to pass the request on.
    """
    with HTTPServer(("127.0.0.1", 0), _Gate) as server:
        server.rule, server.writes = rule, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
