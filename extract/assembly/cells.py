"""The results in a paper's tables, series by series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from kg.extract.assembly.naming import Namer
from kg.extract.assembly.scales import Conversion
from kg.extract.assembly.verdicts import (
    Verdict,
    in_linked_series,
    in_named_series,
    in_new_series,
    leading,
)
from kg.extract.document import Document
from kg.extract.interpretation import Claim
from kg.extract.linking.decisions import LIKELY, Decisions, Link, winners
from kg.extract.linking.knowledge import Knowledge
from kg.extract.linking.pairs import conversions
from kg.extract.linking.view import PaperView
from kg.ontology.records import CatalogEntry, Evidence, Result
from kg.ontology.registry.splits import named_split

Placed = tuple[Result, CatalogEntry]


@dataclass(frozen=True)
class TableResults:
    document: Document
    claims: Sequence[Claim]
    view: PaperView
    decisions: Decisions
    knowledge: Knowledge
    namer: Namer

    def __iter__(self) -> Iterator[Placed]:
        for cells, links in self._series:
            if links and links[0].confidence >= LIKELY:
                for link in winners(links, self.knowledge):
                    yield from self._linked(cells, link, links)
            else:
                yield from self._named(cells, links)

    @cached_property
    def _series(self) -> list[tuple[list[int], list[Link]]]:
        """The cells of each series, and its leaderboards, the best first."""
        members = defaultdict[int, list[int]](list)
        for cell, series in enumerate(self.view.series.tolist()):
            members[series].append(cell)
        return [
            (cells, self._by_split(self.decisions.candidates.get(series, []), cells[0]))
            for series, cells in members.items()
        ]

    def _by_split(self, links: list[Link], cell: int) -> list[Link]:
        """People often enter dev scores on a test leaderboard, and the ranker has learned that.
        Among the likely leaderboards, one that is named for the series' split comes first."""
        split, entries = self.claims[cell].split, self.knowledge.names.entries

        def fits(link: Link) -> bool:
            named = named_split(entries[link.board].leaderboard) or "test"
            return link.confidence >= LIKELY and named == split

        return sorted(links, key=fits, reverse=True)

    def _linked(self, cells: list[int], link: Link, rivals: list[Link]) -> Iterator[Placed]:
        """The ranker found an own result in the series, so all of it is on that leaderboard."""
        entry, second = self.knowledge.names.entries[link.board], self._second(link, rivals)
        for cell, conversion in zip(cells, self._conversions(cells, link.board), strict=True):
            verdict = in_linked_series(self.claims[cell], link.cells.get(cell, 0), link.confidence)
            yield self._result(cell, entry, conversion, verdict, second)

    def _named(self, cells: list[int], links: list[Link]) -> Iterator[Placed]:
        """The ranker is unsure, or knows no such leaderboard, so the paper's words decide."""
        cells = [cell for cell in cells if self.claims[cell].is_score]
        if not cells:
            return
        named = self.claims[cells[0]]
        if named.is_own_setup and (title := self.document.paper.title):
            named = replace(named, dataset=f"Own setup of “{title}”")
        if not (named.dataset and named.metric):
            return
        board = self.namer.known(named, self.decisions.boards)
        link = next((link for link in links if link.board == board), None)
        second = self._second(link, links)
        if board is None:
            entry = self.namer.discovered(named)
            for cell, leads in zip(cells, self._leading(cells, entry), strict=True):
                verdict = in_new_series(self.claims[cell], leads=leads)
                yield self._result(cell, entry, Conversion(), verdict, second)
            return
        entry = self.knowledge.names.entries[board]
        vacant = (
            board not in self._linked_boards
            and self.namer.support(board, self.decisions.boards) >= LIKELY
        )
        for cell, conversion, leads in zip(
            cells, self._conversions(cells, board), self._leading(cells, entry), strict=True
        ):
            own = link.cells.get(cell, 0.0) if link else 0.0
            verdict = in_named_series(
                self.claims[cell], own, by_user=entry.origin == "user", plain=vacant and leads
            )
            yield self._result(cell, entry, conversion, verdict, second)

    @cached_property
    def _linked_boards(self) -> set[int]:
        return {
            link.board
            for _, links in self._series
            if links and links[0].confidence >= LIKELY
            for link in winners(links, self.knowledge)
        }

    def _leading(self, cells: list[int], entry: CatalogEntry) -> list[bool]:
        claims = [self.claims[cell] for cell in cells]
        values = [self.document.tables[c.table].cells[c.cell].value or Decimal(0) for c in claims]
        return leading(claims, values, lower_is_better=entry.direction == "lower")

    def _second(self, chosen: Link | None, links: list[Link]) -> str:
        rival = next((link for link in links if link is not chosen), None)
        if rival is None:
            return "second: none"
        name = " / ".join(self.knowledge.names.entries[rival.board].leaderboard)
        return f"second: {name} ({rival.confidence:.2f})"

    def _conversions(self, cells: list[int], board: int) -> list[Conversion]:
        found = conversions(self.view, np.array(cells), np.full(len(cells), board), self.knowledge)
        whole = 1 if self.knowledge.statistics.ranges[board, 1] <= 1 else 100
        return [
            Conversion(round(float(np.log10(factor))), whole if complement else None)
            for factor, complement in zip(*found, strict=True)
        ]

    def _result(
        self, index: int, entry: CatalogEntry, conversion: Conversion, verdict: Verdict, second: str
    ) -> Placed:
        claim = self.claims[index]
        table = self.document.tables[claim.table]
        cell = table.cells[claim.cell]
        evidence = Evidence(
            page=cell.page or table.page,
            table=table.label,
            row=cell.row,
            column=cell.column,
            box=cell.box,
            bold=cell.bold,
            caption=table.caption,
            table_box=table.box,
            notes=tuple(f"{mark} {note}" for mark, note in table.notes if mark in cell.marks),
        )
        result = Result(
            task=entry.task,
            dataset=entry.dataset,
            metric=entry.metric,
            known=entry.origin != "discovered",
            printed=cell.text,
            value=conversion.value(cell.value or Decimal(0)),
            spread=None if cell.spread is None else conversion.spread(cell.spread),
            model=claim.model,
            role=verdict.role,
            split=claim.split or named_split(entry.leaderboard),
            unit=conversion.unit(claim.unit),
            kind=claim.kind,
            conditions=claim.conditions,
            citation=None if verdict.role == "own" else claim.citation,
            confidence=round(verdict.confidence, 3),
            evidence=evidence,
            reasons=(verdict.reason, *claim.reasons, *conversion.reasons, second),
        )
        return result, entry
