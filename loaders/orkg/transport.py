"""HTTP at a polite rate, repeated where that is safe."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from kg.loaders.orkg.errors import UnavailableError, UncertainWriteError
from kg.ontology.errors import KgError, UsageError

FIRST_BACKOFF_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 600.0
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

    def back_off(self, attempt: int, retry_after: float = 0.0) -> None:
        """Waits after a failed attempt, counted from 1."""
        if retry_after > LONGEST_WAIT_SECONDS:
            raise KgError(f"the server asks to come back in {retry_after:.0f} seconds; do that")
        self.sleep(max(retry_after, FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1)))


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
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "leaderboard-kg"
        # Without a handler of its own, requests would replace our token with a .netrc login.
        self._session.auth = lambda request: request
        self._next_turn = float("-inf")

    def close(self) -> None:
        self._session.close()

    def send(self, method: str, url: str, *, repeatable: bool, **request: Any) -> requests.Response:
        """Any reply but 429 and 5xx. What is not repeatable is repeated only after a 429."""
        failure = ""
        for attempt in range(1, self.pace.attempts + 1):
            reply, retry_after = None, 0.0
            try:
                reply = self._send_once(method, url, request)
            except requests.exceptions.SSLError:
                raise KgError(f"no trusted TLS connection to {url}") from None
            except requests.RequestException as error:
                silence = "timed out" if isinstance(error, requests.Timeout) else "got no reply"
                failure = f"{method} {url} {silence}"
            if reply is not None:
                if reply.status_code != 429 and reply.status_code < 500:
                    return reply
                failure = f"{method} {url} got HTTP {reply.status_code}"
                retry_after = _seconds(reply.headers.get("Retry-After", ""))
            if not repeatable and (reply is None or reply.status_code != 429):
                raise UncertainWriteError(failure, retry_after)
            if attempt < self.pace.attempts:
                self.pace.back_off(attempt, retry_after)
        raise UnavailableError(f"{failure} ({self.pace.attempts} attempts)")

    def _send_once(self, method: str, url: str, request: dict[str, Any]) -> requests.Response:
        if (wait := self._next_turn - self.pace.clock()) > 0:
            self.pace.sleep(wait)
        self._next_turn = self.pace.clock() + 1 / self.pace.rate
        # A redirect would turn a POST into a GET, or carry a password elsewhere.
        return self._session.request(
            method, url, timeout=TIMEOUT_SECONDS, allow_redirects=False, **request
        )


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0.0
