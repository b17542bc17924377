"""Real Oxigraph and Virtuoso servers on loopback, one of each for the whole test run."""

import atexit
import itertools
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest
import requests

USER, PASSWORD = "loader", "made-up-password"
VIRTUOSO_ROW_CAP = 10_000
START_SECONDS = 120

_bases = itertools.count()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def new_base():
    """Keeps the graphs of one test apart from those of the others."""
    return f"https://example.org/kg{next(_bases)}/"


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


def empty(name, monkeypatch):
    """The URL of that server, cleared of earlier tests' graphs, with its login set."""
    from kg.loaders.remote import connect
    from kg.ontology.store import Replace

    url = {"oxigraph": oxigraph, "virtuoso": virtuoso}[name]()
    monkeypatch.setenv("KG_STORE_USER", USER)
    monkeypatch.setenv("KG_STORE_PASSWORD", PASSWORD)
    store = connect(url)
    graphs = store.graphs("https://example.org/") + store.graphs("https://w3id.org/")
    store.write([Replace(graph, ()) for graph in graphs])
    store.close()
    return url
