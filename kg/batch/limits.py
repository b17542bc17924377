"""What one input may cost. docs/batch.md lists these limits for users."""

from dataclasses import dataclass

from kg.ontology.support.errors import UsageError

MAX_PAPER_BYTES = 500_000_000
MAX_DOWNLOAD_BYTES = 2_000_000_000
MAX_DOWNLOAD_SECONDS = 1_800
MAX_ARCHIVE_MEMBERS = 500_000
MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_EXPANSION = 100
"""How many times its own size an archive may unpack to, beyond `FREE_ARCHIVE_BYTES`."""
FREE_ARCHIVE_BYTES = 100_000_000


@dataclass(frozen=True)
class Limits:
    """For one paper. Loading the model does not count towards the time."""

    seconds: float = 300
    megabytes: int = 4_000

    def __post_init__(self) -> None:
        if not (self.seconds > 0 and self.megabytes > 0):
            raise UsageError("the limits of time and memory must be above zero")
