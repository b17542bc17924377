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


class Trial:
    """An undisturbed sync, which can be run again from the same start with a fault."""

    def __init__(self, orkg, before, records):
        orkg.sync(*before)
        self.orkg, self.records = orkg, records
        self.start, self.plan = copy.deepcopy(orkg.graph), orkg.plan(*records)
        orkg.server.reset(orkg.graph)
        assert orkg.sync(*records) == []
        self.calls, self.writes = list(orkg.server.calls), orkg.server.writes
        self.expected = orkg.graph.fingerprint()

    def fault_at_request(self, number, fault):
        """The errors of a run that repeats no request."""
        server = self.orkg.server
        server.reset(copy.deepcopy(self.start))
        server.fault_for = lambda call: fault if call.number == number else None
        with suppress(UnavailableError):
            return self.orkg.sync(*self.records, attempts=1)
        return ["stopped"]

    def fault_at_write(self, number, fault, attempts):
        server = self.orkg.server
        server.reset(copy.deepcopy(self.start))
        server.fault_for = lambda call: (
            fault if call.is_write and len(server.writes) == number + 1 else None
        )
        errors = self.orkg.apply(self.plan, attempts)
        assert len(server.writes) > number
        return errors

    def ends_as_a_clean_run(self, errors):
        if errors:
            assert self.orkg.sync(*self.records) == []
        return self.orkg.graph.fingerprint() == self.expected


@pytest.mark.parametrize("kind", ["5xx", "lost reply", "expired token"])
def test_a_sync_that_breaks_off_at_any_request_is_completed_by_the_next(orkg, kind):
    trial = Trial(orkg, *SCENARIOS["first sync"])
    for call in trial.calls:
        errors = trial.fault_at_request(call.number, FAULTS[kind])
        assert bool(errors) == (kind != "expired token"), call
        # After a run that wrote nothing, the next one is the clean run.
        assert (errors and not orkg.server.writes) or trial.ends_as_a_clean_run(errors), call


@pytest.mark.parametrize(
    ("scenario", "kind", "attempts", "step"),
    [
        ("first sync", "5xx", 2, 1),
        ("first sync", "5xx after the write", 2, 1),
        ("revision", "5xx", 2, 4),
        ("revision", "lost reply", 1, 1),
    ],
)
def test_a_failed_write_is_made_good_by_the_same_run_or_the_next(
    orkg, scenario, kind, attempts, step
):
    trial = Trial(orkg, *SCENARIOS[scenario])
    for number, call in list(enumerate(trial.writes))[::step]:
        errors = trial.fault_at_write(number, FAULTS[kind], attempts)
        assert bool(errors) == (attempts == 1), call
        assert trial.ends_as_a_clean_run(errors), call


@pytest.mark.parametrize(("attempts", "step"), [(1, 1), (2, 4)], ids=["next run", "same run"])
def test_a_contribution_written_up_to_any_point_is_completed(orkg, attempts, step):
    trial = Trial(orkg, [], [record(NEW, result("1"), result("1", metric="Recall"))])
    [post] = [n for n, call in enumerate(trial.writes) if call.path.endswith("/contributions")]
    nodes, literals, statements = 6, 3, 14
    for writes in range(0, nodes + literals + statements, step):
        errors = trial.fault_at_write(post, Fault(crash_after=writes), attempts)
        assert bool(errors) == (attempts == 1), writes
        assert trial.ends_as_a_clean_run(errors), writes
    assert trial.fault_at_write(post, Fault(crash_after=nodes + literals + statements), 1) == []


def test_a_paper_that_always_fails_does_not_hold_up_the_next(orkg):
    orkg.server.fault_for = lambda call: Fault(status=500) if b"Cursed" in call.body else None
    [error] = orkg.sync(record(Paper(title="Cursed"), result("1")), record(NEW, result("2")))
    assert "HTTP 500 (5 attempts)" in error
    assert orkg.rows() == {row(NEW, "2")}


def test_a_paper_that_cannot_be_read_is_not_withdrawn_and_does_not_hold_up_the_next(orkg):
    orkg.sync(first := record(SHARED, result("1")))
    broken = orkg.ours("Contribution")[0].id
    orkg.server.fault_for = lambda call: Fault(status=500) if broken in call.path else None
    [error] = orkg.sync(first, record(NEW, result("2")))
    assert "HTTP 500" in error
    assert orkg.rows() == {row(SHARED, "1"), row(NEW, "2")}


def test_a_server_that_fails_every_write_ends_the_run(orkg):
    orkg.server.fault_for = lambda call: Fault(status=503) if call.is_write else None
    papers = [record(Paper(title=f"Paper {number}"), result("1")) for number in range(6)]
    with pytest.raises(UnavailableError, match="keeps failing"):
        orkg.sync(*papers, attempts=2)
    assert len(orkg.server.writes) == 3 * 2
