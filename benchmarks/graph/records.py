"""The records that are stored: made-up ones at any scale, and real ones with changed ids."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count
from pathlib import Path

from kg.ontology.records import CatalogEntry, Evidence, Paper, PaperRecord, Result, Run
from kg.ontology.records.serialization import record_from_json

ROWS_PER_LEADERBOARD = 40


@dataclass(frozen=True)
class Sizes:
    papers: int = 4_000
    results_per_paper: int = 25
    imported_rows: int = 200_000
    real_results: int = 30_000

    @property
    def results(self) -> int:
        return self.papers * self.results_per_paper


FULL = Sizes(results_per_paper=250, real_results=300_000)


def made_up(paper: int, results: int) -> PaperRecord:
    """Each leaderboard has 40 papers, so a larger store has more leaderboards, not longer ones."""
    numbers, group = random.Random(paper), paper // ROWS_PER_LEADERBOARD
    entries = [
        CatalogEntry(
            task=f"Task {group}",
            dataset=f"Set {group}-{column // 2}",
            metric=("Accuracy", "F1")[column % 2],
            direction="higher",
        )
        for column in range(results)
    ]
    return PaperRecord(
        source=f"{paper}.pdf",
        paper=Paper(
            title=f"Made-up paper {paper}",
            authors=("First Author",),
            date=f"{2015 + paper % 10}-{1 + paper % 12:02}",
            arxiv_id=f"2001.{paper:05}",
        ),
        results=tuple(_result(entry, f"Net-{paper}", numbers) for entry in entries),
        catalog=tuple(sorted(entries, key=lambda entry: entry.leaderboard)),
        run=Run(software="benchmark", model="none"),
    )


def real(path: Path | None, results: int) -> Iterator[PaperRecord]:
    """The records of a file of JSON lines, again and again with other ids. Without one, made up."""
    lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path else []
    for number in count():
        record = record_from_json(lines[number % len(lines)]) if lines else made_up(number, 200)
        if not record.error:
            ids = {"arxiv_id": f"2001.{number:05}", "sha256": f"{number:064x}", "doi": None}
            yield replace(record, paper=replace(record.paper, **ids))
            if (results := results - len(record.results)) <= 0:
                return


def _result(entry: CatalogEntry, model: str, numbers: random.Random) -> Result:
    printed = f"{numbers.uniform(50, 99):.2f}"
    cell = Evidence(
        page=5,
        table="Table 2",
        row=(model,),
        column=(entry.dataset, entry.metric),
        box=(100.0, 200.0, 130.0, 210.0),
    )
    return Result(
        **entry.leaderboard._asdict(),
        printed=printed,
        value=Decimal(printed),
        model=model,
        split="test",
        confidence=round(numbers.uniform(0.5, 1), 2),
        evidence=cell,
    )
