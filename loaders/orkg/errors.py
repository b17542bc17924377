"""How a request to ORKG fails, by what can be done about it."""

from collections.abc import Callable
from typing import TypeVar

from urllib3 import BaseHTTPResponse

from kg.ontology.support.errors import KgError

MAX_FAILURES_IN_A_ROW = 3

T = TypeVar("T")


class LoginError(KgError):
    """Nothing more may be tried: repeated attempts lock an account."""


class RejectedError(KgError):
    """This paper cannot go through, though others may."""

    def __init__(self, message: str, status: int | None = None, problem: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.problem = problem


class UnavailableError(KgError):
    """The server kept failing."""


class UncertainWriteError(KgError):
    """A write may have happened in whole, in part or not at all. Only reading tells."""

    def __init__(self, message: str, reply: BaseHTTPResponse | None = None) -> None:
        super().__init__(message)
        self.reply = reply


class Patience:
    """Lets a run go on past a paper or leaderboard that fails, but not past a server that does."""

    def __init__(self) -> None:
        self._failures = 0

    def attempt(self, work: Callable[[], T]) -> T | KgError:
        try:
            outcome: T | KgError = work()
        except RejectedError as rejection:
            outcome = rejection
        except UnavailableError as failure:
            self._failures += 1
            if self._failures == MAX_FAILURES_IN_A_ROW:
                raise UnavailableError(f"ORKG keeps failing, so try later: {failure}") from None
            return failure
        self._failures = 0
        return outcome
