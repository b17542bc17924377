"""HTTP at a polite rate, repeated where that is safe."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from kg.loaders.orkg.errors import UnavailableError, UncertainWriteError
from kg.ontology.support.errors import KgError, UsageError
from kg.ontology.support.retries import BUSY_OR_BROKEN, PoliteRetry, retrying_session, timed_out

FIRST_BACKOFF_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 600
TIMEOUT_SECONDS = (10.0, 120.0)
"""To connect, and to wait for a reply."""


@dataclass(frozen=True)
class Pace:
    rate: float
    """Requests a second, at most."""
    attempts: int = 5
    clock: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep

    def __post_init__(self) -> None:
        if not self.rate > 0:
            raise UsageError("the rate must be above 0 requests a second")

    @property
    def retry(self) -> PoliteRetry:
        return PoliteRetry(
            self.attempts - 1,
            other=0,
            allowed_methods=None,
            status_forcelist=BUSY_OR_BROKEN,
            backoff_factor=max(FIRST_BACKOFF_SECONDS, 1 / self.rate),
            retry_after_max=LONGEST_WAIT_SECONDS,
        )


def checked_url(url: str, what: str) -> str:
    """In one spelling, and without a closing slash."""
    url = url.strip()
    if "@" in url:
        raise UsageError(f"{what} must not hold a login; set ORKG_USERNAME and ORKG_PASSWORD")
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.query or parts.fragment or " " in url:
        raise UsageError(f"{what} {url!r} is not an http(s) URL")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}".rstrip("/")


class Transport:
    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        if_not_begun = pace.retry.new(read=False, status_forcelist=[429])
        self._sessions = {True: retrying_session(pace.retry), False: retrying_session(if_not_begun)}
        for session in self._sessions.values():
            session.headers["User-Agent"] = "leaderboard-kg"
            # Without a handler of its own, requests would replace our token with a .netrc login.
            session.auth = lambda request: request
        self._next_turn = float("-inf")

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def send(self, method: str, url: str, *, repeatable: bool, **request: Any) -> requests.Response:
        """Any reply but 429 and 5xx. What is not repeatable is repeated only if it never began."""
        if (wait := self._next_turn - self.pace.clock()) > 0:
            self.pace.sleep(wait)
        self._next_turn = self.pace.clock() + 1 / self.pace.rate
        try:
            # A redirect would turn a POST into a GET, or carry a password elsewhere.
            reply = self._sessions[repeatable].request(
                method, url, timeout=TIMEOUT_SECONDS, allow_redirects=False, **request
            )
        except requests.exceptions.SSLError:
            raise KgError(f"no trusted TLS connection to {url}") from None
        except requests.RequestException as error:
            failure = f"{method} {url} {'timed out' if timed_out(error) else 'got no reply'}"
            if not repeatable:
                raise UncertainWriteError(failure) from None
        else:
            if reply.status_code not in BUSY_OR_BROKEN:
                return reply
            if self.pace.retry.is_sent_away(reply.raw):
                when = reply.headers["Retry-After"]
                when = f"in {when} seconds" if when.strip().isdecimal() else f"on {when}"
                raise KgError(f"the server asks to come back {when}; do that")
            failure = f"{method} {url} got HTTP {reply.status_code}"
            if not repeatable and reply.status_code != 429:
                raise UncertainWriteError(failure, reply.raw)
        raise UnavailableError(f"{failure} ({self.pace.attempts} attempts)")
