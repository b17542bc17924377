from contextlib import closing
from pathlib import Path

import pytest

from kg.api.graph import open_store
from kg.batch import downloads
from kg.batch.downloads import Downloader
from kg.batch.inputs import find_inputs
from kg.ontology.support.errors import UnreadablePaperError
from tests.kg.batch.stand_in import SAMPLES, latex
from tests.kg.batch.test_archives import PDF, tarred


def fetch(*names, refresh=False):
    with closing(Downloader(Path("downloads"), refresh=refresh)) as downloader:
        return [downloader.fetch(item).read_bytes() for item in find_inputs(names)]


def test_arxiv_is_asked_slowly_and_once(site):
    site.pages = {"/pdf/1603.01354": PDF, "/pdf/cs/0112017v1": PDF * 2}
    for _ in range(2):
        assert fetch("arXiv:1603.01354", "arXiv:cs/0112017v1") == [PDF, PDF * 2]
    (_, first, headers), (_, second, _) = site.requests
    assert second - first >= downloads.ARXIV_PAUSE_SECONDS
    assert headers["User-Agent"].startswith("leaderboard-kg/")


def test_sources_come_through_the_export_host(site):
    site.pages = {"/src/1603.01354": b"one", "/e-print/1603.01354v2": b"two"}
    urls = ("https://arxiv.org/src/1603.01354", "http://www.arxiv.org/e-print/1603.01354v2")
    assert fetch(*urls) == [b"one", b"two"]


def test_after_a_403_arxiv_is_not_asked_again(site, batch):
    site.pages = {"/pdf/1603.01354": [(403, {}, b"")], "/a.tex": latex("Elsewhere").encode()}
    *refused, other = batch.extract(["1603.01354", "1603.01360", f"{site.url}/a.tex"])
    assert ["arXiv answered 403" in record.error for record in refused] == [True, True]
    assert other.paper.title == "Elsewhere"
    assert [path for path, _, _ in site.requests] == list(site.pages)


def test_refresh_leaves_a_numbered_version_alone(site):
    site.pages = {"/pdf/1603.01354": PDF, "/pdf/1603.01354v1": PDF}
    fetch("1603.01354", "1603.01354v1")
    site.pages = dict.fromkeys(site.pages, PDF * 2)
    assert fetch("1603.01354", "1603.01354v1", refresh=True) == [PDF * 2, PDF]


def test_a_busy_server_is_given_time(site):
    site.pages["/a"] = [(429, {"Retry-After": 1}, b""), (302, {"Location": "/b"}, b"")]
    site.pages["/b"] = PDF
    assert fetch(f"{site.url}/a") == [PDF]
    assert site.requests[1][1] - site.requests[0][1] >= 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, {}, b""), "answered 404"),
        ((503, {}, b""), "answered 503"),
        ((503, {"Retry-After": 9999}, b""), "answered 503"),
        ((200, {}, b"\n<!DOCTYPE HTML><p>Sign in"), "a web page"),
        ((200, {}, b""), "empty"),
        ((200, {"Content-Length": 999}, PDF), "broke off"),
        ((200, {"Content-Length": 10**11}, PDF), "larger than the limit"),
        ((302, {"Location": "/a.pdf"}, b""), "TooManyRedirects"),
    ],
)
def test_a_failure_is_explained_and_not_cached(site, answer, cause):
    site.pages["/a.pdf"] = [answer]
    with pytest.raises(UnreadablePaperError, match=cause):
        fetch(f"{site.url}/a.pdf")
    site.pages["/a.pdf"] = PDF
    assert fetch(f"{site.url}/a.pdf") == [PDF]


def test_a_host_that_is_down_is_left_in_peace(site, batch):
    site.pages = {f"/{number}": [(500, {}, b"")] for number in range(9)}
    records = list(batch.extract(site.url + path for path in site.pages))
    assert len({path for path, _, _ in site.requests}) == downloads.MAX_FAILURES_IN_A_ROW
    assert "5 times in a row" in records[-1].error


def test_a_url_of_an_archive(site, batch):
    site.pages["/all.tar.gz"] = tarred({f"{n}.tex": latex(f"On {n}").encode() for n in "ab"})
    records = batch.extract(f"{site.url}/all.tar.gz")
    assert [(r.source.removeprefix(site.url), r.paper.title) for r in records] == [
        ("/all.tar.gz/a.tex", "On a"),
        ("/all.tar.gz/b.tex", "On b"),
    ]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_the_later_version_wins(site, batch, order):
    content = (SAMPLES / "reporting-checklist.pdf").read_bytes()
    site.pages = {f"/pdf/2001.00001v{n}": content + b"\n" * n for n in order}
    with open_store(":memory:") as graph:
        for version in order:
            batch.build(f"arXiv:2001.00001v{version}", graph)
        assert [(r.paper.arxiv_id, r.paper.arxiv_version) for r in graph.records()] == [
            ("2001.00001", 2)
        ]
