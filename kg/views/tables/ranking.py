"""A ranking as rows to read or to process, and what its reader should know about it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import IO, Any, Protocol

from kg.ontology.support.plural import counted
from kg.queries.doubts import REASONS
from kg.queries.leaderboard import COLUMNS, RankedRow, RankedTable, Selection
from kg.views.tables.rows import RowFormat, write_rows

MAX_NAMED = 6
LONGEST_CONDITION = 40

_ALWAYS_SHOWN = ("rank", "model", "score", "paper")
_SHOWN = ("rank", "model", "score", "notes", "paper", "date", "page", "table", "source")
_BETTER = {"higher": "higher is better", "lower": "lower is better", None: "direction unknown"}
_LEFT_OUT = {
    "further": "besides each model's best (--all)",
    "ablation": "of ablations (--all)",
    "baseline": "of baselines (--baselines)",
    "split": "on another split (--split)",
    "undated": "from papers without a date",
    "confidence": "below the least confidence",
}


def write_ranking(
    ranking: RankedTable, format: RowFormat, output: IO[str], filters: str = ""
) -> None:
    if not format.is_for_people:
        rows = ranking.to_dicts()
        for row in rows if format in (RowFormat.CSV, RowFormat.TSV) else ():
            row["sources"] = [source["paper"] for source in row["sources"]]
            row["disagreements"] = [other["score_iri"] for other in row["disagreements"]]
        write_rows(rows, COLUMNS, format, output)
        return
    rows = [_shown(row, ranking) for row in (*ranking.rows, *ranking.to_be_checked)]
    columns = [name for name in _SHOWN if name in _ALWAYS_SHOWN or any(r[name] for r in rows)]
    write_rows(rows, columns, format, output, title=title(ranking, filters))


def title(ranking: RankedTable, filters: str = "") -> str:
    split = "" if ranking.split == "test" else f", {ranking.split} split"
    better = _BETTER[ranking.direction]
    name = f"{ranking.task} on {ranking.dataset}: {ranking.metric} ({better}{split})"
    return f"{name}; {filters}" if filters else name


def filters_text(selection: Selection) -> str:
    conditions = selection.conditions.items()
    filters = [
        selection.all_rows and "all variants",
        selection.baselines and "with baselines",
        selection.reviewed_only and "reviewed only",
        *(f"{name}: {'not stated' if value == 'no' else value}" for name, value in conditions),
        selection.since and f"from {selection.since}",
        selection.until and f"to {selection.until}",
        selection.min_confidence and f"confidence at least {selection.min_confidence:g}",
    ]
    return ", ".join(text for text in filters if isinstance(text, str) and text)


class PrintedScore(Protocol):
    @property
    def value(self) -> Decimal: ...
    @property
    def printed(self) -> str: ...
    @property
    def spread(self) -> Decimal | None: ...


def score_text(row: PrintedScore) -> str:
    """The value, with the trailing zeros that the paper printed."""
    digits = "".join(c if c.isdigit() or c == "." else " " for c in row.printed).split()
    same = (d for d in digits if d.count(".") == 1 and d[0] != "." != d[-1] and d.isascii())
    text = next((d for d in same if Decimal(d) == row.value), f"{row.value:f}")
    return text + (f" ± {row.spread:f}" if row.spread else "")


def _lacks_split(row: RankedRow, ranking: RankedTable) -> bool:
    return row.split is None and not (row.imported_from or ranking.has_one_split)


def _shown(row: RankedRow, ranking: RankedTable) -> dict[str, Any]:
    others = ", ".join(f"{other.value:f}" for other in row.disagreements[:MAX_NAMED])
    marks = [
        row.doubt and f"to be checked: {REASONS[row.doubt]}",
        *(
            name if value == "yes" else f"{name}={_short(value)}"
            for name, value in row.conditions.items()
        ),
        row.role if row.role != "own" else None,
        "split?" if _lacks_split(row, ranking) else None,
        f"printed {row.printed}" if row.rescaled else None,
        row.unit if row.unit != "%" else None,
        "reviewed" if row.reviewed else None,
        f"in {len(row.sources)} papers" if row.sources else None,
        others and f"elsewhere {others}",
    ]
    return {
        **vars(row),
        "score": score_text(row),
        "notes": ", ".join(filter(None, marks)),
        "source": row.imported_from,
    }


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_CONDITION else f"{text[:LONGEST_CONDITION]}…"


def notes(ranking: RankedTable) -> Iterator[str]:
    if ranking.incomplete:
        yield f"warning: rows may be missing: {ranking.incomplete}"
    if not ranking.rows:
        yield "No result is left to rank."
    if doubtful := ranking.left_out.get("doubtful"):
        yield f"To be checked, so unranked (kg review): {counted(doubtful, 'result')}."
    if ranking.direction is None and ranking.rows:
        yield f"Not ranked, since it is unknown which way {ranking.metric} is better (--direction)."
    if any(_lacks_split(row, ranking) for row in ranking):
        yield "split?: the paper does not say on which split it measured."
    if counts := [
        f"{n} {_LEFT_OUT[key]}" for key, n in ranking.left_out.items() if key in _LEFT_OUT
    ]:
        yield f"Results left out: {'; '.join(counts)}."
    if ranking.merged:
        yield f"Includes the results of: {_some([' / '.join(name) for name in ranking.merged])}."
    if ranking.alternatives:
        others = [
            (f'--task "{task}" ' if task != ranking.task else "") + f'--metric "{metric}"'
            for task, _, metric in ranking.alternatives
        ]
        yield f"Also on {ranking.dataset}: {_some(others)}."
    if ranking.siblings:
        yield f"See also: {_some(ranking.siblings)}."


def _some(names: Sequence[str]) -> str:
    more = f"; and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return "; ".join(names[:MAX_NAMED]) + more
