import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kg.batch import Batch, downloads, runs
from kg.cli.main import main
from kg.extract.settings import Settings
from tests.kg.batch import stand_in


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("KG_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setenv("STAND_IN_LOG", str(tmp_path / ".log"))
    monkeypatch.setenv("PYTHONPATH", str(stand_in.ROOT))
    # No test reaches arXiv: without the `site` fixture, its address is no URL at all.
    monkeypatch.setenv("KG_ARXIV_URL", "nowhere")
    monkeypatch.delenv("KG_STORE", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "Work", stand_in.StandInWork)
    return stand_in.model_folder(tmp_path / ".model")


@pytest.fixture
def batch(model):
    with Batch(Settings(model), jobs=1) as opened:
        yield opened


@pytest.fixture
def events(tmp_path):
    """What the stand-in's workers did, as (process id, the rest of the line)."""

    def read(kind):
        log = tmp_path / ".log"
        lines = log.read_text("utf-8").splitlines() if log.exists() else []
        split = [(*line.split(" ", 2), "") for line in lines]
        return [(int(line[0]), line[2]) for line in split if line[1] == kind]

    return read


@pytest.fixture
def run(capsys):
    """Runs `kg`, and gives its exit status, output and messages."""

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return (ended.value.code, *capsys.readouterr())

    return call


class Site(ThreadingHTTPServer):
    """`pages` maps a path to its bytes, or to (status, headers, bytes) for each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests = {}, []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic(), self.headers))
        page = self.server.pages.get(self.path, [(404, {}, b"")])
        turns = [(200, {}, page)] if isinstance(page, bytes) else page
        status, headers, content = turns.pop(0) if len(turns) > 1 else turns[0]
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *details):
        pass


@pytest.fixture
def site(monkeypatch):
    with Site() as server:
        monkeypatch.setenv("KG_ARXIV_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "FIRST_RETRY_SECONDS", 0)
        monkeypatch.setattr(downloads, "ARXIV_PAUSE_SECONDS", 0.2)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def services(monkeypatch):
    from tests.kg.batch.services import running

    with running(monkeypatch) as server:
        yield server
