"""The benchmarks of a comparison: those that were named, or those that its papers share."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from kg.ontology.registry.metrics import metric_kind
from kg.ontology.registry.placement import is_unspecified
from kg.queries import boards
from kg.queries.boards import Board
from kg.queries.index import Index
from kg.queries.names import UnknownNameError

MAX_SHARED = 16
MAX_OF_A_DATASET = 3
MAX_TRIED = 12

Reporters = Callable[[Board], Collection[object]]
"""The papers, or models, that would have a cell in a ranking's column."""


def named_columns(
    index: Index, datasets: Sequence[str], metrics: Sequence[str], reporters: Reporters
) -> list[Board]:
    """A dataset without any of the metrics gets its usual one."""
    chosen: dict[str, Board] = {}
    unmatched = dict.fromkeys(metrics)
    names = [
        (part, len(parts) > 1)
        for parts in (_with_parts(index, n) for n in datasets)
        for part in parts
    ]
    for dataset, is_optional in names:
        asked = []
        for metric in metrics:
            with suppress(UnknownNameError):
                asked.append(boards.chosen_boards(index, dataset, None, metric)[0])
                unmatched.pop(metric, None)
        for board in asked or _covering(index, dataset, reporters):
            if reporters(board) or not is_optional:
                chosen.setdefault(board.ranking, board)
    for metric in unmatched:  # Raises, and names the nearest.
        boards.chosen_boards(index, names[0][0], None, metric)
    return list(chosen.values())


def _with_parts(index: Index, name: str) -> list[str]:
    """ARC stands for ARC-Easy and ARC-Challenge, if more papers report those than the whole."""

    def papers(dataset: str) -> int:
        return max((board.papers for board in boards.heads_on(index, dataset)), default=-1)

    known = index.registry.dataset(name)
    parts = [d.name for d in index.registry.datasets if known and d.part_of == known.name]
    parts = [part for part in parts if papers(part) >= 0]
    if not known or sum(map(papers, parts)) <= papers(known.name) or not parts:
        return [name]
    return [name] * (papers(known.name) > 0) + parts


def _covering(index: Index, dataset: str, reporters: Reporters) -> list[Board]:
    """The fullest ranking, and those that bring in papers which report another metric alone."""
    fitting: dict[str, Board] = {}
    for board in boards.chosen_boards(index, dataset, None, None):
        fitting.setdefault(board.ranking, board)
    first, *others = fitting.values()
    left = [first, *filter(_is_quality, others)][:MAX_TRIED]
    known = index.registry.dataset(boards.meant(index, dataset).benchmark)
    usual = known.metrics[0][0] if known and known.metrics else None
    left.sort(
        key=lambda b: (b.data != first.data, index.registry.ranking_of(b.name).metric != usual)
    )
    chosen, covered = list[Board](), set[object]()
    while left and len(chosen) < MAX_OF_A_DATASET:
        best = max(left, key=lambda board: len(set(reporters(board)) - covered))
        if covered.issuperset(reporters(best)):
            break
        chosen.append(best)
        covered.update(reporters(best))
        left.remove(best)
    return chosen or [first]


def shared_columns(
    index: Index, reported: Sequence[tuple[str, object]], metrics: Sequence[str], least: int
) -> tuple[list[Board], int]:
    """From pairs of a ranking's id and who reports on it. Also gives how many did not fit."""
    reporters = defaultdict(set)
    for ranking, reporter in reported:
        reporters[ranking].add(reporter)
    shared = [ranking for ranking, who in reporters.items() if len(who) >= least]
    found = [b for b in boards.members(index, shared) if not is_unspecified(b.name.dataset)]
    if metrics and found:
        found = [
            b for m in metrics for b in boards.narrow(index, found, None, m, "that they share")
        ]
    else:
        found = list(filter(_is_quality, found))
    heads: dict[str, Board] = {}
    for board in sorted(found, key=lambda b: (-len(reporters[b.ranking_id]), not b.is_head)):
        heads.setdefault(board.ranking, board)
    kept = sorted(list(heads.values())[:MAX_SHARED], key=lambda board: board.name[1:])
    return kept, len(heads) - len(kept)


def _is_quality(board: Board) -> bool:
    return metric_kind(board.name.metric) == "quality"
