"""What speaks for a cell being one of the paper's main results, whatever its leaderboard."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from math import log1p

import numpy as np

from kg.extract.document import Cell, Document, Table
from kg.extract.interpretation.proposals.claims import Claim
from kg.extract.models.features import Features, Groups, share
from kg.extract.models.terms import Floats, Indices, digits, floats, tokens

_LABEL_CUES = {
    "ours": r"\b(ours?|proposed|this (work|paper)|we)\b",
    "cited": r"\[[^\]]+\]|et al|\b(19|20)\d\d[a-z]?\b",
    "added": r"^\s*\+|\bw/(?!o)|\bwith\b",
    "removed": r"^\s*[-−–]|\bw/o\b|\bwithout\b|\bno\b|\bonly\b",
    "reference": r"baseline|oracle|human|upper|random|re-?impl|reprod|teacher|supervised",
    "ensemble": r"ensemble|multi-?scale|\bms\b|\btta\b",
    "large": r"large|\bx+l\b|huge|\bbig\b|full|final|best|-[lh]\b",
    "small": r"small|tiny|\bbase\b|\bmini\b|-[stb]\b",
}
_TABLE_CUES = {
    "ablation": r"ablat|effect|impact|influence|analysis|component|contribution|sensitiv",
    "varied": r"different|vary|various|variant|number of|choice",
    "state_of_the_art": r"state.of.the.art|sota|previous|existing|prior|other|published|recent",
    "comparison": r"compar|\bvs\b|versus",
    "results": r"result|performance|evaluation|quantitative",
    "main": r"\bmain\b|overall|leaderboard|server|official|benchmark",
    "test": r"\btest",
    "dev": r"\bdev|\bval\b|validation|minival",
    "setup": r"statistic|hyper.?param|setting|configuration|architecture|summary|detail",
    "transfer": r"zero.shot|few.shot|cross|transfer|generaliz|robust",
}
_LABEL_PATTERNS = [re.compile(cue, re.IGNORECASE) for cue in _LABEL_CUES.values()]
_TABLE_PATTERNS = [re.compile(cue, re.IGNORECASE) for cue in _TABLE_CUES.values()]


@dataclass(frozen=True, slots=True)
class Spot:
    """A numeric cell with its reading, turned so that models always run along lines."""

    table: Table
    cell: Cell
    claim: Claim
    value: Decimal
    transposed: bool
    across: tuple[str, ...]
    along: tuple[str, ...]

    @classmethod
    def of(cls, document: Document, claim: Claim) -> "Spot":
        table = document.tables[claim.table]
        cell = table.cells[claim.cell]
        label = claim.model_label
        transposed = _holds(cell.column, label) and not _holds(cell.row, label)
        across, along = (cell.row, cell.column) if transposed else (cell.column, cell.row)
        others = tuple(text for text in along if text != label)
        return cls(table, cell, claim, cell.value or Decimal(0), transposed, across, others)

    @property
    def line_position(self) -> int:
        return self.cell.column_index if self.transposed else self.cell.row_index

    @property
    def series_position(self) -> int:
        return self.cell.row_index if self.transposed else self.cell.column_index

    @property
    def line_key(self) -> tuple[int, int]:
        return self.claim.table, self.line_position

    @property
    def series_key(self) -> tuple[object, ...]:
        claim = self.claim
        place = (claim.table, self.series_position, self.cell.part, self.across)
        return (*place, claim.dataset, claim.metric, claim.split)

    @property
    def line_text(self) -> str:
        return " ".join(self.cell.column if self.transposed else self.cell.row)


def _holds(path: tuple[str, ...], label: str) -> bool:
    return bool(label) and (label in path or label in " ".join(path))


def cell_features(
    document: Document,
    spots: Sequence[Spot],
    series: Indices,
    line: Indices,
    model: Indices,
    zones: Mapping[str, Counter[str]],
) -> Features:
    alone = Features.beside(
        _printed(spots, zones), _claimed(spots), _labelled(spots, zones), _placed(document, spots)
    )
    return Features.beside(alone, _compared(alone, spots, series, line, model))


def _printed(spots: Sequence[Spot], zones: Mapping[str, Counter[str]]) -> Features:
    cells = [spot.cell for spot in spots]
    written = [f"{abs(spot.value):f}" for spot in spots]
    prints = [digits(spot.value) for spot in spots]
    tables = Counter(
        key for key, _ in set(zip(prints, (s.claim.table for s in spots), strict=True))
    )
    return Features.of(
        len(spots),
        bold=[cell.bold for cell in cells],
        underlined=[cell.underlined for cell in cells],
        shaded=[cell.shaded for cell in cells],
        has_spread=[cell.spread is not None for cell in cells],
        has_change=[cell.change is not None for cell in cells],
        has_unit=[cell.unit not in (None, "%") for cell in cells],
        has_mark=[bool(cell.marks) for cell in cells],
        signed=[cell.signed for cell in cells],
        part=[cell.part for cell in cells],
        decimals=[len(text.partition(".")[2]) for text in written],
        digits=[len(fingerprint) for fingerprint in prints],
        value=[float(spot.value) for spot in spots],
        value_in_abstract=[zones["abstract"][text] for text in written],
        value_in_body=[zones["body"][text] if "." in text else -1 for text in written],
        value_in_tables=[tables[fingerprint] for fingerprint in prints],
    )


def _claimed(spots: Sequence[Spot]) -> Features:
    claims = [spot.claim for spot in spots]
    return Features.of(
        len(spots),
        is_score=[claim.is_score for claim in claims],
        own=[claim.role == "own" for claim in claims],
        ablation=[claim.role == "ablation" for claim in claims],
        evaluated=[claim.role == "evaluated" for claim in claims],
        has_citation=[claim.citation is not None for claim in claims],
        has_model=[claim.model is not None for claim in claims],
        has_dataset=[claim.dataset is not None for claim in claims],
        has_metric=[claim.metric is not None for claim in claims],
        is_subset=[claim.part_of is not None for claim in claims],
        split=[(None, "test", "dev", "train").index(claim.split) for claim in claims],
        kind=[("measured", "aggregate", "difference").index(claim.kind) for claim in claims],
        is_quality=[claim.metric_kind == "quality" for claim in claims],
        direction=[("lower", None, "higher").index(claim.direction) - 1 for claim in claims],
        conditions=[len(claim.conditions) for claim in claims],
        claim_confidence=[claim.confidence for claim in claims],
        role_confidence=[claim.role_confidence for claim in claims],
        transposed=[spot.transposed for spot in spots],
        across_depth=[len(spot.across) for spot in spots],
        along_depth=[len(spot.along) for spot in spots],
    )


def _labelled(spots: Sequence[Spot], zones: Mapping[str, Counter[str]]) -> Features:
    """Cues in the labels of the model's line, and how much the paper speaks of that model."""

    @cache
    def row(text: str, label: str) -> list[float]:
        words = tokens(re.sub(r"\[.*?\]", " ", label))
        long = [word for word in words if len(word) > 1] or [""]
        return [
            *(bool(pattern.search(text)) for pattern in _LABEL_PATTERNS),
            len(words),
            sum(word in zones["title"] for word in long) / len(long),
            sum(word in zones["abstract"] for word in long) / len(long),
            max(zones["abstract"][word] for word in long),
            zones["captions"][long[0]],
            zones["headings"][long[0]],
            log1p(zones["body"][long[0]]),
            log1p(min(zones["body"][word] for word in long)),
        ]

    names = (
        *_LABEL_CUES,
        *("words", "in_title", "in_abstract", "abstract_count", "in_captions", "in_headings"),
        *("first_word_in_body", "rarest_word_in_body"),
    )
    values = floats([row(spot.line_text, spot.claim.model_label) for spot in spots])
    return Features(tuple(f"label_{name}" for name in names), values.reshape(-1, len(names)))


def _placed(document: Document, spots: Sequence[Spot]) -> Features:
    """Cues in what is said of the table, and where the cell stands."""
    table = np.array([spot.claim.table for spot in spots], np.int64)
    cues = floats(
        [
            [
                bool(pattern.search(text))
                for text in (t.caption, t.section)
                for pattern in _TABLE_PATTERNS
            ]
            for t in document.tables
        ]
    ).reshape(-1, 2 * len(_TABLE_CUES))
    names = tuple(f"{place}_{cue}" for place in ("caption", "section") for cue in _TABLE_CUES)
    place = Features.of(
        len(spots),
        table_number=table,
        table_place=table / max(len(document.tables) - 1, 1),
        table_mentions=[len(spot.table.mentions) for spot in spots],
        block=[sum(row <= spot.cell.row_index for row in spot.table.ruled_rows) for spot in spots],
    )
    return Features.beside(Features(names, cues[table]), place)


def _compared(
    alone: Features, spots: Sequence[Spot], series: Indices, line: Indices, model: Indices
) -> Features:
    """The cell against the others of its series, its line and its table."""
    table = alone["table_number"].astype(np.int64)
    in_table, in_series, in_line, in_model = map(Groups, (table, series, line, model))
    in_block = Groups(series, alone["block"].astype(np.int64))
    down = floats([spot.line_position for spot in spots])
    right = floats([spot.series_position for spot in spots])
    merit: Floats = floats(alone["value"] * np.where(alone["direction"] < 0, -1, 1))
    own, bold, scores = alone["own"] > 0, alone["bold"], alone["is_score"]
    is_best = in_series.rank(merit) == 0
    own_rank = in_series.rank(np.where(own, merit, -np.inf))
    return Features.of(
        len(spots),
        series_top=in_series.max(np.abs(alone["value"])),
        series_typical=np.exp(in_series.mean(np.log(np.abs(alone["value"]) + 1e-4))),
        series_size=in_series.size(),
        line_size=in_line.size(),
        table_size=in_table.size(),
        series_in_table=in_table.distinct(series),
        lines_below=in_series.rank(down),
        lines_above=in_series.rank(-down),
        series_to_right=in_line.rank(right),
        series_to_left=in_line.rank(-right),
        block_size=in_block.size(),
        block_lines_below=in_block.rank(down),
        block_rank=in_block.rank(merit),
        blocks_below=in_series.max(alone["block"]) - alone["block"],
        series_rank=in_series.rank(merit),
        series_rank_from_worst=in_series.rank(-merit),
        series_gap=share(
            in_series.max(merit) - merit, in_series.max(merit) + in_series.max(-merit)
        ),
        series_own_rank=own_rank,
        series_own=in_series.sum(own),
        series_bold=in_series.sum(bold),
        series_cited=in_series.mean(alone["label_cited"]),
        line_best=share(in_line.sum(is_best * scores), in_line.sum(scores)),
        line_best_own=share(in_line.sum((own_rank == 0) * scores), in_line.sum(scores)),
        line_bold=in_line.mean(bold),
        line_filled=in_line.size() / in_table.max(in_line.size()),
        line_in_abstract=in_line.max(alone["value_in_abstract"] * (alone["decimals"] > 0)),
        line_in_body=in_line.mean(alone["value_in_body"] > 0),
        line_repeated=in_line.mean(alone["value_in_tables"]),
        table_bold=in_table.mean(bold),
        table_ours=in_table.mean(alone["label_ours"]),
        table_own=in_table.mean(own),
        table_ablation=in_table.mean(alone["ablation"]),
        table_baselines=in_table.distinct(line, alone["has_citation"] + alone["label_cited"] > 0),
        label_body_lead=alone["label_first_word_in_body"]
        - in_series.max(alone["label_first_word_in_body"]),
        label_abstract_lead=alone["label_in_abstract"] - in_series.max(alone["label_in_abstract"]),
        model_tables=in_model.distinct(table),
        model_bold=in_model.mean(bold),
        model_best=in_model.mean(is_best),
    )
