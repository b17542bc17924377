"""When a request that failed is made again."""

from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError, ReadTimeoutError

BUSY_OR_BROKEN = frozenset((408, 429, *range(500, 600)))


class PoliteRetry(Retry):
    """Waits before the first repeat too, and gives up sooner than come back before it is asked."""

    RETRY_AFTER_STATUS_CODES = frozenset()  # The header alone must not have a write repeated.

    def get_backoff_time(self) -> float:
        return min(self.backoff_max, self.backoff_factor * 2.0 ** min(len(self.history) - 1, 30))

    def get_retry_after(self, response: BaseHTTPResponse) -> float:
        try:
            return max(super().get_retry_after(response) or 0, self.get_backoff_time())
        except InvalidHeader:
            return self.get_backoff_time()

    def is_sent_away(self, response: BaseHTTPResponse) -> bool:
        return self.get_retry_after(response) >= self.retry_after_max

    def increment(self, *request: Any, **outcome: Any) -> Self:
        response = outcome.get("response")
        if response is not None and self.is_sent_away(response):
            raise MaxRetryError(outcome.get("_pool"), None)  # type: ignore[arg-type]
        return super().increment(*request, **outcome)


def retrying_session(retry: Retry) -> requests.Session:
    """When the tries are used up, it returns the last reply, whatever its status."""
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry.new(raise_on_status=False)))
    return session


def timed_out(error: requests.RequestException) -> bool:
    """requests calls a timeout a ConnectionError once it has been retried."""
    reason = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(error, requests.Timeout) or isinstance(reason, ReadTimeoutError)
