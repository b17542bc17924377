"""Errors whose message is meant for the user, and is shown without a traceback."""


class KgError(Exception):
    """Something failed, and the message names the input and the cause. Exit status 1."""


class UsageError(KgError):
    """The call itself is wrong. Exit status 2."""


class UnreadablePaperError(KgError):
    """A paper cannot be read. The message gives the cause; whoever reports it names the file."""
