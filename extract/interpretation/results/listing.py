"""Finds a series' leaderboard in the catalogue: that of the model, or its user's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kg.extract.interpretation.choosing.chooser import Interpreted
from kg.extract.interpretation.form import Entrant, Interpretation, Series
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.catalog import Catalog, listing_of
from kg.extract.interpretation.linking.decisions import LIKELY, Decisions
from kg.extract.interpretation.linking.pairs import conversions
from kg.extract.interpretation.results.cells import leaderboard_of
from kg.extract.interpretation.stages import LinkedPaper
from kg.extract.models.terms import Flags, Floats
from kg.ontology.records import LeaderboardName
from kg.ontology.registry.metrics import main_measure
from kg.ontology.registry.scales import Conversion
from kg.ontology.registry.splits import named_split

_LEAST_ENTERED = 0.35
_MOST_BY_RANKER = 0.75
"""The confidence that the ranker alone can give a series."""


def list_series(paper: LinkedPaper, board_index: BoardIndex, catalog: Catalog) -> LinkedPaper:
    """With `listed_as` on each series that the catalogue has a leaderboard for."""
    lister = _Lister(paper.interpreted, paper.decisions, board_index, catalog)
    tables = list(map(lister.listed, paper.interpreted.tables))
    return replace(paper, interpreted=replace(paper.interpreted, tables=tables))


@dataclass(frozen=True)
class _Lister:
    interpreted: Interpreted
    decisions: Decisions
    board_index: BoardIndex
    catalog: Catalog

    def listed(self, table: Interpretation) -> Interpretation:
        series = tuple(self._listed(each, table.table) for each in table.series)
        listed = {cell for each in series for cell in each.listed_cells}
        entrants = tuple(self._vouched_for(each, listed, table.table) for each in table.entrants)
        kind = "main" if listed and any(x.role == "own" for x in entrants) else table.kind
        return replace(table, kind=kind, series=series, entrants=entrants)

    def _vouched_for(self, entrant: Entrant, listed: set[int], table: int) -> Entrant:
        """A variant of the authors' that people would enter on a leaderboard is their own model."""
        rows = [self._rows[table, cell] for cell in entrant.cells if cell in listed]
        entered = (x for row in rows for x in self.decisions.cells.get(row, {}).values())
        chance = round(min(max(entered, default=0), _MOST_BY_RANKER), 3)
        if chance < LIKELY or entrant.role == "baseline":
            return entrant
        if entrant.role == "own":
            return replace(entrant, confidence=max(entrant.confidence, chance))
        if entrant.role == "evaluated" and self.interpreted.proposal.claims[rows[0]].role != "own":
            return entrant
        reason = f"own: people would enter it on a leaderboard; second: {entrant.role}"
        return replace(entrant, role="own", confidence=chance, reasons=(reason,))

    def _listed(self, series: Series, table: int) -> Series:
        rows = [self._rows[table, cell] for cell in series.cells]
        links = self._links(rows)
        series, board = self._leaderboard(series, links)
        if board is None:
            return series
        entry = self.catalog.entries[board]
        entered = [self.decisions.cells.get(row, {}).get(board, 0) for row in rows]
        # Short of a likely cell, the likeliest is listed. A user's leaderboard takes them all.
        least = 0 if entry.origin == "user" else min(LIKELY, max(*entered, _LEAST_ENTERED))
        cells = (cell for cell, x in zip(series.cells, entered, strict=True) if x >= least)
        backed = min(links.get(board, 0), _MOST_BY_RANKER)
        return replace(
            series,
            confidence=round(max(series.confidence, backed), 3),
            listed_as=listing_of(entry),
            listed_cells=frozenset(cells),
            conversion=self._conversion(rows, board),
        )

    def _leaderboard(self, series: Series, links: dict[int, float]) -> tuple[Series, int | None]:
        """A link that fits the series' names, one that overrules them, or what they name."""
        name = leaderboard_of(series, self.catalog.registry)
        board = next((x for x in links if self._fits(series, name, x)), None)
        if board is None:
            for link, chance in links.items():
                if self._overrules(series, link, chance):
                    return self._moved(series, link), link
            board = self.catalog.named(name, self.decisions.boards) if name else None
        if board is not None and self.catalog.entries[board].origin == "user":
            series = self._moved(series, board)
        return series, board

    @cached_property
    def _rows(self) -> dict[tuple[int, int], int]:
        return {(x.table, x.cell): row for row, x in enumerate(self.interpreted.proposal.claims)}

    def _links(self, rows: Sequence[int]) -> dict[int, float]:
        """The leaderboards on which the ranker would enter a cell of the series, the best first."""
        pairs = (pair for row in rows for pair in self.decisions.cells.get(row, {}).items())
        links: dict[int, float] = {}
        for board, chance in sorted(pairs, key=lambda pair: -pair[1]):
            # The ranker also takes an error for the accuracy that it leaves, which is not printed.
            if chance >= LIKELY and not self._conversions(rows, board)[1][0]:
                links.setdefault(board, chance)
        return links

    def _fits(self, series: Series, name: LeaderboardName | None, board: int) -> bool:
        """A catalogue's name may say more than the table does, as `Set5 - 4x upscaling` does."""
        if name is None:
            return False
        ours, theirs = self.catalog.registry.ranking_of(name), self.catalog.ranking(board)
        measures = main_measure(ours.metric), main_measure(theirs.metric)
        return (
            self.catalog.are_akin(ours.benchmark, theirs.benchmark)
            and self._has_split(series, board)
            and self.catalog.is_same_way(name, board)
            and (None in measures or measures[0] == measures[1])
        )

    def _overrules(self, series: Series, board: int, chance: float) -> bool:
        """The ranker knows the headers and scores of its leaderboards, and may know better."""
        is_firm = series.confidence > chance and self.catalog.registry.dataset(
            series.benchmark or ""
        )
        return not is_firm and self._has_split(series, board) and self._is_named(board)

    def _has_split(self, series: Series, board: int) -> bool:
        """A leaderboard whose name has no split also takes test scores."""
        theirs, name = self.catalog.ranking(board), self.catalog.entries[board].leaderboard
        is_open = series.split == "test" and not named_split(name)
        return is_open or theirs.on_split(series.split).id == theirs.id

    def _is_named(self, board: int) -> bool:
        """A score never lands on a registered dataset that the paper does not name."""
        registry = self.catalog.registry
        known = registry.dataset(self.catalog.ranking(board).benchmark)
        if known is None or self.catalog.entries[board].origin == "user":
            return True
        named = self.interpreted.named_datasets
        return any(self.catalog.are_akin(x, known.name) for x in named)

    def _moved(self, series: Series, board: int) -> Series:
        entry, ranking = self.catalog.entries[board], self.catalog.ranking(board)
        is_kept = entry.origin == "user" or self.catalog.registry.is_complement(entry.leaderboard)
        return replace(
            series,
            benchmark=ranking.benchmark,
            subset=ranking.subset,
            split=series.split or (ranking.split if ranking.split != ranking.usual_split else None),
            protocol=ranking.protocol,
            metric=entry.metric if is_kept else ranking.metric,
            task=entry.task,
            direction=entry.direction,
            reasons=(f"as the catalogue has it: {' / '.join(entry.leaderboard)}", *series.reasons),
        )

    def _conversion(self, rows: Sequence[int], board: int) -> Conversion:
        return Conversion(round(float(np.log10(self._conversions(rows, board)[0][0]))))

    def _conversions(self, rows: Sequence[int], board: int) -> tuple[Floats, Flags]:
        view, first = self.interpreted.view, np.array(rows[:1])
        return conversions(view, first, np.array([board]), self.board_index)
