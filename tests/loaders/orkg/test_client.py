import pytest

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import LoginError, UnavailableError
from kg.loaders.orkg.login import ORKG_TOKEN_URL, read_credentials
from kg.loaders.orkg.replies import OrkgPaper, Thing
from kg.loaders.orkg.transport import Pace, checked_url
from kg.ontology.support.errors import KgError, UsageError
from tests.loaders.orkg.standin.server import TOKEN_PATH, Fault
from tests.loaders.orkg.support import ME, NEW, record, result, row

FIELD = "/api/resources/R133"
LOGIN = {"ORKG_USERNAME": " someone@example.org ", "ORKG_PASSWORD": " secret "}


def times_of_requests(orkg, *faults):
    """Fills as the stand-in is asked. The first requests meet the faults."""
    times = []

    def fault_for(call):
        times.append(orkg.server.accounts.now)
        return faults[call.number] if call.number < len(faults) else None

    orkg.server.fault_for = fault_for
    return times


def test_requests_keep_to_the_rate(orkg):
    times = times_of_requests(orkg)
    with orkg.client(user=None, rate=2) as client:
        for _ in range(4):
            client.get(Thing, FIELD)
    assert times == [0, 0.5, 1, 1.5]


def test_the_waits_after_failures_double(orkg):
    times = times_of_requests(orkg, Fault(status=429), Fault(status=502), Fault(lose_reply=True))
    with orkg.client(user=None) as client:
        assert client.get(Thing, FIELD).label == "Artificial Intelligence"
    assert times == [0, 1, 3, 7]


@pytest.mark.parametrize(
    ("header", "wait"), [("30", 30), ("Wed, 21 Oct 2015 07:28:00 GMT", 1), ("soon", 1)]
)
def test_retry_after_is_heeded(orkg, header, wait):
    times = times_of_requests(orkg, Fault(status=429, retry_after=header))
    with orkg.client(user=None) as client:
        client.get(Thing, FIELD)
    assert times == [0, wait]


def test_a_wait_of_hours_ends_the_run(orkg):
    times_of_requests(orkg, Fault(status=429, retry_after="7200"))
    with orkg.client(user=None) as client, pytest.raises(KgError, match="7200 seconds"):
        client.get(Thing, FIELD)


def test_a_read_is_given_up_in_the_end(orkg):
    orkg.server.fault_for = lambda call: Fault(status=503)
    with orkg.client(user=None) as client, pytest.raises(UnavailableError, match="HTTP 503"):
        client.get(Thing, FIELD)
    assert len(orkg.server.calls) == 5


def test_a_sync_gets_through_when_every_third_request_is_throttled(orkg):
    orkg.server.fault_for = lambda call: Fault(status=429) if call.number % 3 == 0 else None
    assert orkg.sync(record(NEW, result("1"))) == []
    assert orkg.rows() == {row(NEW, "1")}
    assert len(orkg.ours("Contribution")) == 1


def test_a_token_is_refreshed_in_time_and_a_lapsed_session_logs_in_again(orkg):
    accounts = orkg.server.accounts
    accounts.access_seconds = 100
    with orkg.client() as client:
        for now in (0, 50, 95, 5000):
            accounts.now = now
            assert client.get(Thing, "/api/user").id == ME
    assert accounts.grants == ["password", "refresh_token", "refresh_token", "password"]
    assert sum(call.path == "/api/user" for call in orkg.server.calls) == 4


def test_a_wrong_password_is_tried_once(orkg):
    with orkg.client(password="wrong") as client, pytest.raises(LoginError) as refusal:
        client.get(Thing, FIELD)
    assert "Invalid user credentials" in str(refusal.value)
    assert [call.path for call in orkg.server.calls] == [TOKEN_PATH]


def test_a_token_that_the_host_never_takes_is_renewed_once(orkg):
    orkg.server.fault_for = lambda call: Fault(expire_tokens=True)
    with pytest.raises(LoginError, match="does not accept the token"):
        orkg.sync(record(NEW, result("1")))
    assert orkg.server.accounts.grants == ["password", "refresh_token"]


def test_a_reply_of_another_shape_is_explained(orkg):
    with orkg.client(user=None) as client, pytest.raises(KgError, match=r"ORKG 0\.102.*title"):
        client.get(OrkgPaper, FIELD)


def test_a_netrc_login_does_not_replace_the_token(orkg, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with orkg.client() as client:
        assert client.account == ME


def test_a_host_is_known_in_any_spelling(orkg):
    with Client(f" {orkg.server.url.upper()}/", Pace(1e9)) as client:
        assert client.host == orkg.server.url


@pytest.mark.parametrize(
    "url", ["", "ftp://a.example", "https://me:secret@a.example", "https://a.example?x", "a:b"]
)
def test_what_is_no_host_is_refused(url):
    with pytest.raises(UsageError) as refusal:
        checked_url(url, "the host")
    assert "secret" not in str(refusal.value)


def test_credentials_keep_the_password_as_it_is_and_out_of_sight():
    credentials = read_credentials(LOGIN, "https://sandbox.orkg.org", None)
    assert (credentials.username, credentials.password) == ("someone@example.org", " secret ")
    assert credentials.token_url == ORKG_TOKEN_URL
    assert "secret" not in repr(credentials)


@pytest.mark.parametrize(
    ("environment", "host", "token_url", "message"),
    [
        ({"ORKG_USERNAME": "someone"}, "https://a.example", "https://b.example", "set both"),
        (LOGIN, "https://a.example", None, "--token-url"),
        (LOGIN, "http://a.example", "https://b.example", "not encrypted"),
        (LOGIN, "https://a.example", "http://b.example", "not encrypted"),
    ],
)
def test_a_login_goes_only_where_it_is_safe(environment, host, token_url, message):
    with pytest.raises(UsageError, match=message):
        read_credentials(environment, host, token_url)
