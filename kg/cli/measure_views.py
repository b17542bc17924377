"""The tables that `kg eval` prints. Shares are in percent."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from kg.extract.evaluation.scoring import Measure
from kg.extract.recipes.measures import Judged, published_measures
from kg.extract.recipes.paper_lists import DEPTHS, ranked_papers
from kg.ontology.records import LeaderboardName
from kg.views.tables.rows import RowFormat, write_rows

_COLUMNS = ("measure", "precision", "recall", "f1", "macro_f1", "right", "predicted", "labelled")
_BRIEF = ("measure", "precision", "recall", "f1", "macro_f1", "class_macro_f1")


def write_measures(measures: Sequence[Measure], format: RowFormat, title: str) -> None:
    rows = []
    for measure in measures:
        micro = measure.micro
        shares = (micro.precision, micro.recall, micro.f1, measure.macro_f1)
        values = (measure.name, *(round(100 * share, 1) for share in shares), *micro)
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    write_rows(rows, _COLUMNS, format, title=title)


def write_published(trials: Sequence[Sequence[Judged]], format: RowFormat, title: str) -> None:
    """With several trials, shares are their mean and counts their sum."""
    rows = []
    for same in zip(*map(published_measures, trials), strict=True):
        figures = [measure.figures() for measure in same]
        row: dict[str, object] = {"measure": same[0].name}
        for column, first in figures[0].items():
            values = [found[column] for found in figures]
            row[column] = sum(values) if isinstance(first, int) else round(fmean(values), 1)
        rows.append(row)
    write_rows(rows, _BRIEF if format.is_for_people else list(rows[0]), format, title=title)


def write_rankings(papers: Sequence[Judged], format: RowFormat, title: str) -> None:
    depths = [f"p_at_{depth}" for depth in DEPTHS]
    columns = (*LeaderboardName._fields, "papers", *depths, "right_scores", "wrong_tasks")
    ranked = ranked_papers(papers)
    rows: list[tuple[object, ...]] = [
        (
            *found.leaderboard,
            found.predicted,
            *(round(100 * share, 1) for share in found.precisions),
            found.right_scores,
            found.wrong_tasks,
        )
        for found in ranked
    ]
    if ranked:
        means = (
            round(100 * fmean(x), 1) for x in zip(*(r.precisions for r in ranked), strict=True)
        )
        sums = (sum(r.right_scores for r in ranked), sum(r.wrong_tasks for r in ranked))
        rows.append(("All", None, None, sum(r.predicted for r in ranked), *means, *sums))
    write_rows([dict(zip(columns, row, strict=True)) for row in rows], columns, format, title=title)


def write_ablation(without: Mapping[str, Sequence[Measure]], format: RowFormat, title: str) -> None:
    """The micro F1 of each measure."""
    rows = [
        {"without": signal} | {x.name: round(100 * x.micro.f1, 1) for x in measures}
        for signal, measures in without.items()
    ]
    write_rows(rows, list(rows[0]), format, title=title)
