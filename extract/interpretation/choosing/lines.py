"""A paper's tables, cut into the series and entrants that the chooser decides."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from statistics import median

from kg.extract.document import Cell, Table
from kg.extract.interpretation.proposals import Claim, lexicon
from kg.extract.interpretation.proposals.captions import Caption
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.interpretation.proposals.entrants import ModelLine
from kg.extract.interpretation.proposals.headers import Subject
from kg.extract.interpretation.proposals.layout import Layout
from kg.extract.interpretation.proposals.lines import Header, Holds, Level, Line, Path
from kg.extract.interpretation.proposals.tables import Proposal, TableProposal
from kg.extract.interpretation.proposals.text import is_specific, plain
from kg.extract.models.terms import tokens

_MEASURING = (Holds.DATASETS, Holds.SUBSETS, Holds.METRICS)
_MOST_TWINS = 12


def words(text: str, most: int = 60) -> list[str]:
    """The distinct words of a text, as cues."""
    found = (re.sub(r"\d+(?:\.\d+)?", "0", word) for word in tokens(text[: 12 * most]))
    return list(dict.fromkeys(found))[:most]


@dataclass(eq=False)
class TableLines:
    number: int
    layout: Layout
    series: list["SeriesLine"] = field(default_factory=list)
    entrants: list["EntrantLine"] = field(default_factory=list)

    @property
    def table(self) -> Table:
        return self.layout.table

    @property
    def caption(self) -> Caption:
        return self.layout.caption

    @cached_property
    def mentions(self) -> str:
        return " ".join(plain(without_citations(text)) for text in self.table.mentions[:3])

    @cached_property
    def cues(self) -> dict[str, list[str]]:
        heads = {head for cell in self.table.cells for head in cell.row_heads}
        lead = words(self.caption.lead, 30)
        return {
            "lead": [*lead, *(f"start {word}" for word in lead[:2])],
            "caption": words(self.caption.text[len(self.caption.lead) :], 40),
            "section": words(self.table.section),
            "mention": words(self.mentions, 50),
            "corner": words(" ".join(sorted(heads))),
        }


@dataclass(eq=False)
class _Cells:
    table: TableLines
    cells: dict[int, Cell] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)

    @cached_property
    def values(self) -> list[float]:
        return [float(cell.value or 0) for cell in self.cells.values()]

    @cached_property
    def telling_values(self) -> set[Decimal | None]:
        return {cell.value for cell in self.cells.values() if is_specific(cell.value)}


@dataclass(eq=False, kw_only=True)
class EntrantLine(_Cells):
    proposed: ModelLine

    @cached_property
    def heading(self) -> str:
        return " > ".join(filter(None, (header.label.text for header in self.proposed.line.path)))

    @cached_property
    def cues(self) -> dict[str, list[str]]:
        text = self.proposed.text
        marks = re.findall(r"^[+-]|[+(=†*]", self.proposed.label)
        return {"label": [*words(text), *marks], "beside": words(self.heading.replace(text, " "))}


@dataclass(eq=False, kw_only=True)
class SeriesLine(_Cells):
    line: Line
    along: Path
    """The headers in the models' own lines that say what is measured, as in a stacked table."""
    subjects: Counter[Subject] = field(default_factory=Counter)
    twins: Counter["SeriesLine"] = field(default_factory=Counter)
    """The series of other tables that print some of the same numbers."""

    @cached_property
    def headers(self) -> list[Header]:
        """The innermost first."""
        return [header for header in reversed((*self.along, *self.line.path)) if header.label.text]

    @cached_property
    def heading(self) -> str:
        return " > ".join(header.label.text for header in reversed(self.headers))

    @cached_property
    def subject(self) -> Subject:
        """What the rules read in most of its cells."""
        return self.subjects.most_common(1)[0][0]

    @cached_property
    def typical(self) -> float:
        return median(map(abs, self.values))

    @cached_property
    def cues(self) -> dict[str, list[str]]:
        raw = [header.label.raw for header in self.headers]
        return {
            "inner": [*words("".join(raw[:1])), *re.findall("[#%↑↓Δ]", "".join(raw[:1]))],
            "outer": words(" ".join(raw[1:])),
        }


def cut_into_lines(proposal: Proposal) -> list[TableLines]:
    """The tables that hold numbers."""
    tables = [_cut(n, table) for n, table in enumerate(proposal.tables) if table.readings]
    _find_twins([series for table in tables for series in table.series])
    return tables


def _cut(number: int, proposed: TableProposal) -> TableLines:
    table = TableLines(number, proposed.layout)
    across = {index: line for line in proposed.layout.score_lines for index in line.cells}
    entrants = {line: EntrantLine(table, proposed=line) for line in proposed.model_lines}
    blocks = _block_levels(proposed.model_lines)
    alongs = {
        line: tuple(header for header in line.line.path if _says_what(header, blocks))
        for line in proposed.model_lines
    }
    series: dict[tuple[object, ...], SeriesLine] = {}
    for reading, claim in zip(proposed.readings, proposed.claims, strict=True):
        line, along = across[reading.position], alongs[reading.entrant]
        key = (line, reading.cell.part, *(header.label.raw for header in along))
        if key not in series:
            series[key] = SeriesLine(table, line=line, along=along)
        series[key].subjects[reading.subject] += 1
        for owner in (series[key], entrants[reading.entrant]):
            owner.cells[reading.position] = reading.cell
            owner.claims.append(claim)
    table.series, table.entrants = list(series.values()), list(entrants.values())
    return table


def _block_levels(lines: list[ModelLine]) -> set[Level]:
    """The levels beside the models under whose labels the same models recur."""
    labels = defaultdict[Level, defaultdict[str, set[str]]](lambda: defaultdict(set))
    for line in lines:
        for label, level in line.line.path:
            if level.holds in (Holds.UNKNOWN, Holds.SETTINGS):
                labels[level][line.text].add(label.raw)
    return {
        level
        for level, by_model in labels.items()
        if 2 * sum(len(seen) > 1 for seen in by_model.values()) > len(by_model)
        and any(re.search("[A-Za-z]{2}", label.text) for label in level.labels.values())
        and 2 * len(level.labels) <= level.lines
    }


def _says_what(header: Header, blocks: set[Level]) -> bool:
    label, level = header
    if level.holds is Holds.MODELS:
        is_odd = lexicon.COUNT_LINE.match(label.text) or (
            label.is_difference and lexicon.DIFFERENCE_LINE.match(label.text)
        )
        return bool(is_odd or (label.split and label.text.endswith(")")))
    is_group = not level.heading and not level.is_innermost
    names_data = (label.dataset or label.split) and is_group
    return level.holds in _MEASURING or level in blocks or bool(names_data)


def _find_twins(everything: list[SeriesLine]) -> None:
    by_value = defaultdict[Decimal | None, list[SeriesLine]](list)
    for series in everything:
        for value in sorted(series.telling_values, key=str):
            by_value[value].append(series)
    for same in by_value.values():
        for series in same if len(same) <= _MOST_TWINS else ():
            series.twins.update(other for other in same if other.table is not series.table)
