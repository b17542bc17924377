import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    """CI installs all that the tests need, so a test that still needs something there fails."""
    if report.skipped and os.environ.get("KG_TESTS_MAY_NOT_SKIP"):
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
        if "needs " in reason or "could not import" in reason:
            report.outcome, report.longrepr = "failed", reason
    return report
