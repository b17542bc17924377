from time import time
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from kg.api.graph import open_store
from kg.cli import main as cli
from tests.loaders.orkg.standin.server import PASSWORD, USER, StandIn
from tests.loaders.orkg.support import OTHER, SHARED, THEIR_ROW, Orkg


@pytest.fixture
def orkg(monkeypatch):
    """After every test, checks that nothing of the other user's was changed or deleted."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with StandIn() as server:
        standin = Orkg(server)
        monkeypatch.setattr(
            "urllib3.util.retry.time", SimpleNamespace(sleep=standin.sleep, time=time)
        )
        standin.enter_paper(SHARED.title, SHARED.doi)
        standin.enter_result(*THEIR_ROW)
        seeded = set(server.graph.entered_by(OTHER))
        yield standin
        assert seeded <= set(server.graph.entered_by(OTHER))
        assert server.harm == []


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "store") as graph:
        yield graph


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def kg(orkg, store, monkeypatch, capsys):
    """Runs a command on the store, logged in at the stand-in."""
    monkeypatch.setenv("KG_STORE", store.store.location)
    monkeypatch.setenv("ORKG_TOKEN_URL", orkg.server.token_url)
    monkeypatch.setenv("ORKG_USERNAME", USER)
    monkeypatch.setenv("ORKG_PASSWORD", PASSWORD)

    def run(*arguments):
        host = ["--host", orkg.server.url, "--rate", "1e9"] if arguments[0] == "orkg" else []
        with pytest.raises(SystemExit) as exit:
            cli.main([*map(str, arguments[:2]), *host, *map(str, arguments[2:])])
        return Run(exit.value.code, *capsys.readouterr())

    return run
