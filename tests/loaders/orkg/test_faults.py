"""A fault at each request of a sync in turn, and the same state at the end as without it."""

import copy
from contextlib import suppress

import pytest

from kg.loaders.orkg.errors import UnavailableError
from kg.ontology.records import Paper
from tests.loaders.orkg.standin.server import Fault
from tests.loaders.orkg.support import NEW, SHARED, record, result, row

FIRST = [record(NEW, result("1"))]
BEFORE_REVISION = [record(SHARED, result("1"), result("2", "Gone"))]
REVISION = [record(SHARED, result("3"), result("4", metric="Recall"), code_urls=NEW.code_urls)]
SCENARIOS = {"first sync": ([], FIRST), "revision": (BEFORE_REVISION, REVISION)}
FAULTS = {
    "5xx": Fault(status=503),
    "5xx after the write": Fault(status=504, after_effect=True),
    "lost reply": Fault(lose_reply=True),
    "expired token": Fault(expire_tokens=True),
}


def clean_run(orkg, before, records):
    """The graph to start from, the requests of an undisturbed sync, and the state that it gives."""
    orkg.sync(*before)
    start = copy.deepcopy(orkg.graph)
    orkg.server.reset(orkg.graph)
    assert orkg.sync(*records) == []
    return start, list(orkg.server.calls), orkg.graph.fingerprint()


def run_with_fault(orkg, start, records, number, fault, attempts):
    orkg.server.reset(copy.deepcopy(start))
    orkg.server.fault_for = lambda call: fault if call.number == number else None
    errors = ["stopped"]
    with suppress(UnavailableError):
        errors = orkg.sync(*records, attempts=attempts)
    assert len(orkg.server.calls) > number
    return errors


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [
        *(("first sync", kind) for kind in ("5xx", "lost reply", "expired token")),
        # A 5xx at a write leaves what a lost reply to the write before it does.
        ("revision", "lost reply"),
    ],
)
def test_a_sync_that_breaks_off_at_any_request_is_completed_by_the_next(orkg, scenario, kind):
    (before, records), fault = SCENARIOS[scenario], FAULTS[kind]
    start, calls, expected = clean_run(orkg, before, records)
    # The revision is long, and a break at a read leaves what one before the next write does.
    for call in (call for call in calls if call.is_write or scenario == "first sync"):
        errors = run_with_fault(orkg, start, records, call.number, fault, attempts=1)
        assert bool(errors) != fault.expire_tokens, call
        if errors and not orkg.server.writes:
            continue  # From here, the next run is the clean run.
        if errors:
            assert orkg.sync(*records) == [], call
        assert orkg.graph.fingerprint() == expected, call


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [("first sync", "5xx"), ("first sync", "5xx after the write"), ("revision", "5xx")],
)
def test_one_run_gets_over_a_failure_before_or_after_any_write(orkg, scenario, kind):
    (before, records), fault = SCENARIOS[scenario], FAULTS[kind]
    start, calls, expected = clean_run(orkg, before, records)
    for call in (call for call in calls if call.is_write):
        assert run_with_fault(orkg, start, records, call.number, fault, attempts=2) == [], call
        assert orkg.graph.fingerprint() == expected, call


@pytest.mark.parametrize("attempts", [1, 2], ids=["by the next run", "by the same run"])
def test_a_contribution_written_up_to_any_point_is_completed(orkg, attempts):
    records = [record(NEW, result("1"), result("1", metric="Recall"))]
    start, calls, expected = clean_run(orkg, [], records)
    [post] = [call for call in calls if call.path.endswith("/contributions")]
    nodes, literals, statements = 6, 3, 14
    for writes in range(nodes + literals + statements):
        fault = Fault(crash_after=writes)
        errors = run_with_fault(orkg, start, records, post.number, fault, attempts)
        assert bool(errors) == (attempts == 1), writes
        if errors:
            assert orkg.sync(*records) == [], writes
        assert orkg.graph.fingerprint() == expected, writes
    fault = Fault(crash_after=nodes + literals + statements)
    assert run_with_fault(orkg, start, records, post.number, fault, attempts=1) == []


def test_a_paper_that_always_fails_does_not_hold_up_the_next(orkg):
    orkg.server.fault_for = lambda call: Fault(status=500) if b"Cursed" in call.body else None
    [error] = orkg.sync(record(Paper(title="Cursed"), result("1")), record(NEW, result("2")))
    assert "HTTP 500 (5 attempts)" in error
    assert orkg.rows() == {row(NEW, "2")}


def test_a_server_that_fails_every_write_ends_the_run(orkg):
    orkg.server.fault_for = lambda call: Fault(status=503) if call.is_write else None
    papers = [record(Paper(title=f"Paper {number}"), result("1")) for number in range(6)]
    with pytest.raises(UnavailableError, match="keeps failing"):
        orkg.sync(*papers, attempts=2)
    assert len(orkg.server.writes) == 3 * 2
