"""The results that a paper states in its abstract or text, and in no table."""

from collections.abc import Iterable, Iterator, Sequence

from kg.extract.interpretation.form import Series
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.catalog import Catalog, listing_of
from kg.extract.interpretation.proposals import StatedScore
from kg.extract.interpretation.results.cells import leaderboard_of
from kg.extract.models.terms import digits
from kg.ontology.records import Evidence, Result
from kg.ontology.registry.placement import placed
from kg.ontology.registry.scales import Conversion, lone_conversion


def stated_results(
    stated: Iterable[StatedScore],
    in_tables: Sequence[Result],
    support: dict[int, float],
    board_index: BoardIndex,
    catalog: Catalog,
) -> Iterator[Result]:
    """A cell is the better evidence, so a value that a cell has already given is left out."""
    printed, registry = {digits(result.value) for result in in_tables}, catalog.registry
    for score in stated:
        series = Series(
            cells=(),
            heading="",
            benchmark=score.dataset,
            metric=score.metric,
            split=score.split,
            task=score.task,
        )
        name = leaderboard_of(series, registry)
        if name is None or digits(score.value) in printed:
            continue
        board, conversion = catalog.named(name, support), Conversion()
        if board is not None:
            median = float(board_index.statistics.ranges[board, 1])
            conversion = lone_conversion(score.value, score.unit, median)
        result = Result(
            task=name.task,
            dataset=name.dataset,
            metric=name.metric,
            known=board is not None or bool(registry.dataset(score.dataset)),
            printed=score.printed,
            value=conversion.value(score.value),
            model=score.model,
            split=score.split,
            unit=conversion.unit(score.unit),
            confidence=score.confidence,
            evidence=Evidence(page=score.page, sentence=score.sentence),
            reasons=("the sentence names this dataset and metric", *conversion.reasons),
            listed_as=None if board is None else listing_of(catalog.entries[board]),
        )
        yield placed(result, registry)
