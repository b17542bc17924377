import shutil
from contextlib import ExitStack, closing, contextmanager

import pytest
from fastapi.testclient import TestClient

from kg.api.graph import open_store
from kg.extract.settings import Settings
from kg.web.app import create_app
from kg.web.options import Options
from kg.web.site import Site
from tests.kg.reviewing import LANTERN, lantern
from tests.kg.web.browsing import browser, page, served, site, url  # noqa: F401
from tests.made_up import library


@contextmanager
def _sites(folder):
    """Starts sites over the made-up library and one sample paper, and gives their clients."""
    pdf = shutil.copy(LANTERN, folder / "lantern.pdf")
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("KG_CACHE", str(folder / "cache"))

        def start(records=None, store=str(folder / "store"), base_iri=None, **options):
            graph = stack.enter_context(open_store(store, base_iri=base_iri))
            graph.add_all([*library(), lantern(pdf)] if records is None else records)
            site = stack.enter_context(closing(Site(graph, Options(**options), Settings(), store)))
            client = stack.enter_context(TestClient(create_app(site), "http://localhost:8000"))
            client.site = site
            return client

        yield start


@pytest.fixture
def serve(tmp_path):
    with _sites(tmp_path) as start:
        yield start


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="module")
def shared_client(tmp_path_factory):
    """For tests that write nothing."""
    with _sites(tmp_path_factory.mktemp("site")) as start:
        yield start()
