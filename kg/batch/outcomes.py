"""What became of each paper, and of a whole run."""

import json
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from kg.ontology.records import PaperRecord
from kg.ontology.support.plural import counted

if TYPE_CHECKING:
    from kg.api.storage.prepared import Prepared


class Status(StrEnum):
    EXTRACTED = "extracted"
    UNCHANGED = "unchanged"
    """The store already has this file's results, from the same model."""
    SUPERSEDED = "superseded"
    """The store keeps another copy or a later version of the paper."""
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    source: str
    status: Status
    record: PaperRecord | None = None
    """None for a paper that was not read."""
    detail: str | None = None
    """Why it failed, or what superseded it."""
    replaced: PaperRecord | None = None
    """What the store had of this paper before."""
    prepared: "Prepared | None" = field(default=None, repr=False, compare=False)
    """On its way from a worker to the store."""

    @classmethod
    def of(cls, record: PaperRecord) -> "Outcome":
        status = Status.FAILED if record.error else Status.EXTRACTED
        return cls(record.source, status, record, record.error)

    def to_json(self) -> str:
        """A line of the report."""
        return json.dumps(
            {
                "source": self.source,
                "status": self.status,
                "error": self.detail if self.status == Status.FAILED else None,
                "superseded_by": self.detail if self.status == Status.SUPERSEDED else None,
                "results": len(self.record.results) if self.record else None,
                "warnings": self.record.warnings if self.record else (),
            }
        )


@dataclass
class Summary:
    papers: Counter[Status] = field(default_factory=Counter)
    results: int = 0
    without_results: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    """The source and the cause."""

    def count(self, outcome: Outcome) -> None:
        self.papers[outcome.status] += 1
        if outcome.status == Status.FAILED:
            self.failures.append((outcome.source, outcome.detail or ""))
        elif outcome.status == Status.EXTRACTED and outcome.record:
            self.results += len(outcome.record.results)
            self.without_results += not outcome.record.results

    def __str__(self) -> str:
        parts = [f"{self.papers[status]:,} {status}" for status in Status if self.papers[status]]
        text = f"{counted(self.papers.total(), 'paper')}: {', '.join(parts) or 'none read'}"
        if self.papers[Status.EXTRACTED]:
            text += f"; {counted(self.results, 'result')}"
        if self.without_results:
            text += f", none in {counted(self.without_results, 'paper')}"
        return text
