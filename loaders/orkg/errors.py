"""How a request to ORKG fails, by what can be done about it."""

from kg.ontology.errors import KgError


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

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
