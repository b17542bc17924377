"""How much of the default ORKG plan is placed rightly, and how many labelled values it holds.

python -m benchmarks.orkg_plan RECORDS.jsonl LABELS
"""

import sys
from dataclasses import replace
from pathlib import Path

from kg.api.graph import open_store
from kg.extract.evaluation.complete_labels import read_complete_labels
from kg.extract.evaluation.complete_scoring import meet
from kg.loaders.formats.results_jsonl import read_records
from kg.loaders.orkg.model_labels import model_label
from kg.loaders.orkg.projection import Selection, leaderboard_names, project
from kg.loaders.orkg.scores import score_text
from kg.ontology.records import PaperRecord
from kg.queries.listed import Listed
from kg.review.publishing import doubted_cells


def planned(record: PaperRecord, listed: PaperRecord, selection: Selection) -> PaperRecord:
    """With the results that the plan sends, under the names that they were extracted with."""
    contributions = project(listed, selection).contributions
    sent = {
        (c.task, c.model, s.dataset, s.metric, s.value) for c in contributions for s in c.scores
    }
    kept = []
    for result, renamed in zip(record.results, listed.results, strict=True):
        task, dataset, metric = (name.label for name in leaderboard_names(renamed))
        row = (task, model_label(renamed, record.paper), dataset, metric, score_text(renamed))
        if row in sent and not selection.objection(renamed):
            sent.remove(row)
            kept.append(result)
    return replace(record, results=tuple(kept))


def main(records: Path, labels: Path) -> None:
    labelled = read_complete_labels([labels])
    with open_store(":memory:") as graph:
        graph.add_all(read_records(records))
        listed, checked = (
            graph.read(Listed),
            Selection(holds_back=True, doubts=doubted_cells(graph)),
        )
        papers = [(r, listed(r)) for r in graph.records() if Path(r.source).stem in labelled]
    for least in (checked.min_confidence, 0.7, 0.6, 0.5):
        placed = scores = total = 0
        for record, renamed in papers:
            plan = planned(record, renamed, replace(checked, min_confidence=least))
            values, others = meet(labelled[Path(record.source).stem], plan)
            placed += sum(value.is_placed(value.result) for value in values)
            scores += sum(value.result is not None for value in values) + len(others)
            total += len(values)
        print(
            f"from confidence {least}: {placed} of {scores} scores are placed "
            f"({placed / max(scores, 1):.1%}), of {total} labelled values ({placed / total:.1%})"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
