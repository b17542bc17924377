"""A ranking as rows to read or to process, and what its reader should know about it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import IO, Any, Protocol

from kg.queries.leaderboard import RankedRow, Ranking
from kg.rows import RowFormat, write_rows

COLUMNS = (*RankedRow.__dataclass_fields__, "task", "dataset", "metric")
MAX_NAMED = 6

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


def write_ranking(ranking: Ranking, format: RowFormat, output: IO[str]) -> None:
    if not format.is_for_people:
        write_rows(ranking.to_dicts(), COLUMNS, format, output)
        return
    rows = [_shown(row) for row in ranking]
    columns = [name for name in _SHOWN if name in _ALWAYS_SHOWN or any(r[name] for r in rows)]
    write_rows(rows, columns, format, output, title=title(ranking))


def title(ranking: Ranking) -> str:
    split = "" if ranking.split == "test" else f", {ranking.split} split"
    better = _BETTER[ranking.direction]
    return f"{ranking.task} on {ranking.dataset}: {ranking.metric} ({better}{split})"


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


def _shown(row: RankedRow) -> dict[str, Any]:
    marks = [
        *(name if value == "yes" else f"{name}={value}" for name, value in row.conditions.items()),
        row.role if row.role != "own" else None,
        "split?" if row.split is None and not row.imported_from else None,
        f"printed {row.printed}" if row.rescaled else None,
        row.unit if row.unit != "%" else None,
        "reviewed" if row.reviewed else None,
    ]
    return {
        **vars(row),
        "score": score_text(row),
        "notes": ", ".join(filter(None, marks)),
        "source": row.imported_from,
    }


def notes(ranking: Ranking) -> Iterator[str]:
    if ranking.incomplete:
        yield f"warning: rows may be missing: {ranking.incomplete}"
    if not ranking.rows:
        yield "No result is left to rank."
    if ranking.direction is None and ranking.rows:
        yield f"Not ranked, since it is unknown which way {ranking.metric} is better (--direction)."
    if any(row.split is None and not row.imported_from for row in ranking):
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
