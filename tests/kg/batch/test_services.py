from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from kg.batch import downloads
from kg.batch.addresses import find_collection
from kg.batch.services import anthology, arxiv
from kg.batch.services.listing import papers_of
from kg.ontology.support.errors import UnreadablePaperError
from tests.kg.batch.services import FAULTS, NAMES, VENUE


@pytest.fixture
def listed(services):
    for number in (1, 2, 3):
        services.publish(number, "80.0", f"2024-01-0{number}")

    def call(name, day="2024"):
        collection = find_collection(NAMES.get(name, name))
        with closing(downloads.Downloader(Path("downloads"))) as downloader:
            if collection.service == "arxiv":
                return [item for _, item in arxiv.changed_since(downloader, collection.name, day)]
            return papers_of(collection, downloader)

    return call


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("arXiv:cs.cl", "arxiv:cat:cs.CL"),
        ("https://arxiv.org/list/cs.CL/recent", "arxiv:cat:cs.CL"),
        ('arxiv:ti:"neural  parsing" AND cat:cs.CL', 'arxiv:ti:"neural parsing" AND cat:cs.CL'),
        ("https://aclanthology.org/volumes/2023.acl-long/", "acl:2023.acl-long"),
        ("ACL:p19-1", "acl:P19-1"),
        ("https://openreview.net/group?id=A.cc%2F2024%2FConf#tab", "openreview:A.cc/2024/Conf"),
        ("arxiv:cs.CL/0112017", "None"),
    ],
)
def test_names(typed, name):
    assert str(find_collection(typed)) == name


def test_old_anthology_ids():
    parts = [("P19", "1", "3"), ("W18", "5", "3"), ("D19", "1", "12"), ("D19", "57", "1")]
    assert [anthology._paper_id(*p) for p in parts] == [
        "P19-1003",
        "W18-0503",
        "D19-1012",
        "D19-5701",
    ]


@pytest.mark.parametrize("service", NAMES)
def test_every_page_is_read_and_described(listed, service):
    papers = sorted((item.description for item in listed(service)), key=lambda p: p.title)
    assert [paper.title for paper in papers] == [f"Made-up paper {n} on Q & A" for n in (1, 2, 3)]
    assert papers[0].authors == ("Änn Author",)
    assert papers[0].date == ("2024-01" if service == "acl" else "2024-01-02")
    assert papers[0].venue == (None if service == "arxiv" else "MadeUp 2024")


@pytest.mark.parametrize("service", NAMES)
def test_a_faulty_reply_is_never_taken_for_a_list(services, listed, service):
    for fault in FAULTS:
        services.fault = lambda path, fault=fault: fault
        with pytest.raises(UnreadablePaperError):
            listed(service)


def test_an_empty_page_is_not_the_end(services, listed):
    services.empty_pages = 2
    assert len(listed("arxiv")) == 3
    services.empty_pages = 4
    with pytest.raises(UnreadablePaperError, match="empty page"):
        listed("arxiv")
    with pytest.raises(UnreadablePaperError, match="2 of 3 papers"):
        listed("openreview")


def test_arxiv_is_paged_no_further_than_needed(services, listed):
    assert [item.source for item in listed("arxiv", "2024-01-03")] == ["arXiv:2401.00003v1"]
    assert len(services.requests) == 1


def test_lists_and_files_share_arxivs_pace(services, listed, monkeypatch):
    monkeypatch.setattr(downloads, "ARXIV_PAUSE_SECONDS", 0.1)
    with closing(downloads.Downloader(Path("downloads"))) as other:
        other.fetch(listed("arxiv")[0])
    assert [b - a >= 0.1 for a, b in pairwise(services.times)] == [True, True]


def test_unknown_venues_are_explained(listed):
    with pytest.raises(UnreadablePaperError, match=r"it has 2024\.made-long"):
        listed("acl:2024.made-short")
    with pytest.raises(UnreadablePaperError, match="case-sensitive"):
        listed(f"openreview:{VENUE.lower()}")


def test_an_old_venue_behind_a_login(services, listed, batch, monkeypatch):
    services.password, services.old_api = "secret", True
    with pytest.raises(UnreadablePaperError, match="No guests; to log in, set OPENREVIEW_USERNAME"):
        listed("openreview")
    from kg.batch.services import openreview

    openreview._client.cache_clear()
    monkeypatch.setenv("OPENREVIEW_USERNAME", "ann")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "secret")
    records = list(batch.extract(NAMES["openreview"]))
    assert [(r.error, r.paper.venue) for r in records] == [(None, "MadeUp 2024")] * 3
