"""The tools. Their names, parameters and docstrings are what an assistant reads."""

import csv
from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Image
from pydantic import Field

from kg.api.browser import StoreBrowser
from kg.api.pictures import evidence_picture
from kg.api.scores import StoredPaper
from kg.api.search import SearchQuery
from kg.api.sparql.runner import Query
from kg.mcp.answers import answer, citation, cited, confidence, score
from kg.ontology.rdf.sparql import query_form
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.registry import name_key
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import KgError
from kg.queries.comparisons import Cell
from kg.queries.doubts import REASONS
from kg.queries.leaderboard import RankedRow
from kg.views.tables.ranking import score_text

MAX_ROWS = 200
MAX_DOUBTED = 3

Limit = Annotated[int, Field(ge=1, le=MAX_ROWS, description="How many rows at most.")]
Offset = Annotated[int, Field(ge=0, description="How many rows to pass over.")]
Name = Annotated[str, Field(max_length=1_000)]
Names = Annotated[tuple[Name, ...], Field(max_length=50)]
Conditions = Annotated[
    dict[str, str] | None, Field(description='Such as {"shots": "5"} or {"ensemble": "no"}.')
]
Day = Annotated[str | None, Field(description="YYYY, YYYY-MM or YYYY-MM-DD.")]


class Tools:
    def __init__(self, store: StoreBrowser) -> None:
        self._store, self._graph = store, store.graph

    def search(
        self,
        words: Name = "",
        kind: Literal["leaderboard", "dataset", "task", "paper", "model"] | None = None,
        limit: Limit = 10,
    ) -> str:
        """Find leaderboards, datasets, tasks, papers or models by a few words of their names.

        Without words, it lists those with the most papers. It gives the names that the other
        tools take, and no scores."""
        found = self._store.search(SearchQuery(q=words, kind=kind, size=limit))
        shown = ("name", "metric", "about", "date", "papers", "results")
        hits = [
            {name: getattr(hit, name) for name in shown}
            | {"id": self._id(hit.iri or "") if hit.kind == "paper" else None}
            for hit in found.hits
        ]
        others = {kind: n for kind, n in found.kinds.items() if n and kind != found.kind}
        about = {"kind": found.kind, "total": found.total, "other_kinds": others}
        return answer(about | {"did_you_mean": found.suggestion}, "hits", hits)

    def ranking(
        self,
        dataset: Name,
        metric: Name | None = None,
        task: Name | None = None,
        split: Literal["test", "dev"] | None = None,
        conditions: Conditions = None,
        since: Day = None,
        until: Day = None,
        baselines: Annotated[bool, Field(description="Also what papers only quote.")] = False,
        min_confidence: Annotated[float, Field(ge=0, le=1)] = 0,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> str:
        """Rank the models on a dataset, the best first, each with its citation and confidence.

        Names match loosely. Without a metric, it takes the one that most papers report. Doubtful
        results have no rank, and the best of them are under `to_be_checked`."""
        ranking = self._graph.leaderboard(
            dataset,
            task=task,
            metric=metric,
            split=split,
            conditions=conditions or {},
            since=since,
            until=until,
            baselines=baselines,
            min_confidence=min_confidence,
        )
        about = {
            **{name: getattr(ranking, name) for name in ("task", "dataset", "metric", "split")},
            "better": ranking.direction or "unknown, so the rows have no rank",
            "total": len(ranking),
            "left_out": ranking.left_out,
            "other_metrics": list(dict.fromkeys(name.metric for name in ranking.alternatives)),
            "related_datasets": ranking.siblings,
            "to_be_checked": [self._cited(row) for row in ranking.to_be_checked[:MAX_DOUBTED]],
        }
        rows = [{"rank": row.rank, **self._cited(row)} for row in ranking.rows[offset:][:limit]]
        return answer(about, "rows", rows)

    def compare(
        self,
        datasets: Names = (),
        papers: Annotated[Names, Field(description="Ids, arXiv ids, DOIs or titles.")] = (),
        models: Names = (),
        metrics: Names = (),
        conditions: Conditions = None,
        baselines: Annotated[bool, Field(description="Also what papers only quote.")] = False,
        limit: Limit = 15,
        offset: Offset = 0,
    ) -> str:
        """Compare methods on several benchmarks at once, the leaders of each setting first.

        Without datasets, it takes those that the papers or models share. Scores compete only
        within one setting, and `best` marks the best there."""
        table = self._graph.compare(
            datasets,
            papers=[self._store.paper(paper).iri for paper in papers],
            models=models,
            metrics=metrics,
            conditions=conditions,
            baselines=baselines,
        )
        labels = [f"{column.dataset}, {column.metric}" for column in table.columns]
        lines = [(group, row) for group in table.groups for row in group.rows]
        # An answer may hold only the first rows, and the leaders must be among them.
        lines.sort(key=lambda line: not any(cell and cell.is_best for cell in line[1].cells))
        rows = [
            {
                "model": table.row_label(row),
                "setting": group.label,
                **self._cells({a: cell for a, cell in zip(labels, row.cells, strict=True) if cell}),
            }
            for group, row in lines[offset:][:limit]
        ]
        lower = [a for a, c in zip(labels, table.columns, strict=True) if c.direction == "lower"]
        about = {"lower_is_better": lower, "total": len(lines), "left_out": table.left_out}
        return answer(about, "rows", rows)

    def paper_results(
        self,
        paper: Annotated[Name, Field(description="Its id from search, arXiv id, DOI or title.")],
        dataset: Annotated[Name, Field(description="Only datasets with this in their name.")] = "",
        baselines: Annotated[bool, Field(description="Also baselines and ablations.")] = False,
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> str:
        """List the results that one paper reports, each with its table, page and confidence."""
        stored = self._store.paper(paper)
        rows = [
            {
                **each.result.leaderboard._asdict(),
                **score(each.result, self._id(each.iri)),
                "kind": None if each.result.kind == "measured" else each.result.kind,
                "table": each.result.evidence and each.result.evidence.table,
                "page": each.result.evidence and each.result.evidence.page,
                "imported_from": each.result.imported_from,
            }
            for each in stored.scores
            if baselines or each.result.role in RANKED_ROLES
            if name_key(dataset) in name_key(each.result.dataset)
        ]
        about = {
            "citation": _citation(stored),
            "authors": stored.paper.authors,
            "code": stored.paper.code_urls,
            "warnings": stored.warnings,
            "total": len(rows),
        }
        return answer(about, "results", rows[offset : offset + limit])

    def evidence(
        self, id: Annotated[Name, Field(description="A score's id.")], picture: bool = True
    ) -> list[str | Image]:
        """Show where a score is printed: table, row, column and caption, why it was read so, and
        a picture of the table with the cell marked. Use it to check a score before relying on it.
        """
        stored, found = self._store.score(id)
        result = found.result
        cell = asdict(result.evidence) if result.evidence else {}
        about: dict[str, Any] = {
            **result.leaderboard._asdict(),
            **score(result, self._id(found.iri)),
            "printed": result.printed,
            "citation": _citation(stored),
            "imported_from": result.imported_from,
            **{name: value for name, value in cell.items() if value and "box" not in name},
            "reasons": result.reasons,
        }
        pictures = []
        try:
            if picture:
                png = evidence_picture(self._store.files, found.part.stored, result.evidence)
                pictures.append(Image(data=png, format="png"))
        except KgError as error:
            about["no_picture"] = str(error)
        return [answer(about), *pictures]

    def sparql(self, query: str, limit: Limit = 50) -> str:
        """Run a SPARQL query that reads, for what the other tools cannot answer.

        Read the resource kg://ontology first. The prefixes kg:, rdfs:, dcterms: and others are
        declared, and a paper's triples are in its own named graph. Select kg:confidence and the
        paper's rdfs:label beside each score, so that you can cite it."""
        is_table = query_form(query) in ("SELECT", "ASK")
        media_type = "text/csv" if is_table else "application/n-triples"
        with self._store.queries.run(Query(query, media_type)) as file:
            lines = (line.decode() for line in file)
            if query_form(query) == "ASK":
                return answer({"answer": list(lines)[-1].strip() == "true"})
            csv.field_size_limit(1 << 30)
            rows = list(
                islice(csv.DictReader(lines) if is_table else map(str.strip, lines), limit + 1)
            )
        more = f"there are more than {limit} rows" if len(rows) > limit else None
        return answer({"more": more}, "rows", rows[:limit])

    def _cited(self, row: RankedRow) -> dict[str, Any]:
        return {
            **score(row, self._id(row.score_iri)),
            "citation": citation(row),
            "doubt": row.doubt and REASONS[row.doubt],
            "other_papers_say": [
                f"{other.printed} in {cited(other.paper)}" for other in row.disagreements[:3]
            ],
        }

    def _cells(self, cells: dict[str, Cell]) -> dict[str, Any]:
        """A row's scores mostly stand in one table, so that is cited once."""
        places = list(dict.fromkeys(citation(cell.result) for cell in cells.values()))
        scores = {
            label: {
                "score": score_text(cell.result),
                "best": cell.is_best or None,
                "confidence": confidence(cell.result),
                "doubt": cell.doubt,
                "citation": places.index(citation(cell.result)) + 1 if len(places) > 1 else None,
                "id": self._id(cell.result.score_iri),
            }
            for label, cell in cells.items()
        }
        return {"scores": scores, "citations": dict(enumerate(places, 1))}

    def _id(self, iri: str) -> str:
        return iri.removeprefix(self._graph.iris.base)


def _citation(stored: StoredPaper) -> str:
    return cited(stored.title, stored.paper.venue, stored.paper.date, paper_url(stored.paper))
