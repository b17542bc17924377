"""The results that a paper states in its abstract or text, and in no table."""

from collections.abc import Iterable, Iterator, Sequence

from kg.extract.assembly.cells import Placed
from kg.extract.assembly.naming import Namer
from kg.extract.assembly.scales import Conversion, lone_conversion
from kg.extract.interpretation import StatedScore
from kg.extract.linking.decisions import Decisions
from kg.extract.linking.knowledge import Knowledge
from kg.extract.linking.terms import digits
from kg.ontology.records import Evidence, Result
from kg.ontology.registry.splits import named_split


def stated_results(
    stated: Iterable[StatedScore],
    in_tables: Sequence[Placed],
    decisions: Decisions,
    knowledge: Knowledge,
    namer: Namer,
) -> Iterator[Placed]:
    """A cell is the better evidence, so a value that a cell has already given is left out."""
    printed = {digits(result.value) for result, _ in in_tables}
    for score in stated:
        board = namer.known(score, decisions.boards)
        entry, conversion, confidence = namer.discovered(score), Conversion(), score.confidence
        if board is not None:
            entry = knowledge.names.entries[board]
            median = float(knowledge.statistics.ranges[board, 1])
            conversion = lone_conversion(score.value, score.unit, median)
            if entry.origin != "user":
                confidence = min(confidence, decisions.boards.get(board, 0.0))
        if digits(score.value) in printed:
            continue
        result = Result(
            task=entry.task,
            dataset=entry.dataset,
            metric=entry.metric,
            known=board is not None,
            printed=score.printed,
            value=conversion.value(score.value),
            model=score.model,
            split=score.split or named_split(entry.leaderboard),
            unit=conversion.unit(score.unit),
            confidence=round(confidence, 3),
            evidence=Evidence(page=score.page, sentence=score.sentence),
            reasons=("the sentence names this dataset and metric", *conversion.reasons),
        )
        yield result, entry
