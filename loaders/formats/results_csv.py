"""Results as CSV, a row each."""

from collections.abc import Iterable, Iterator
from typing import Any

from kg.ontology.records import Evidence, PaperRecord
from kg.ontology.to_rdf import paper_url

COLUMNS = (
    "task", "dataset", "metric", "model", "value", "printed", "spread", "unit", "split", "role",
    "kind", "conditions", "citation", "confidence", "known", "reviewed", "direction", "paper",
    "authors", "date", "arxiv_id", "doi", "url", "code_urls", "page", "table", "row", "column",
    "imported_from", "source",
)  # fmt: skip


def result_rows(records: Iterable[PaperRecord]) -> Iterator[dict[str, Any]]:
    for record in records:
        paper = record.paper
        directions = {entry.leaderboard.folded(): entry.direction for entry in record.catalog}
        for result in record.results:
            cell = result.evidence or Evidence()
            yield {
                **vars(paper),
                **vars(result),
                "direction": directions.get(result.leaderboard.folded()),
                "paper": paper.title,
                "url": paper_url(paper),
                "page": cell.page,
                "table": cell.table,
                "row": " > ".join(cell.row),
                "column": " > ".join(cell.column),
                "source": record.source,
            }
