"""Results as an assistant gets them: short, with a citation and a confidence."""

import json
from collections.abc import Mapping
from typing import Any

from kg.ontology.records import Result, json_number
from kg.queries.leaderboard import RankedRow
from kg.views.tables.ranking import score_text

MAX_ANSWER_CHARACTERS = 16_000
"""Some 5,000 tokens."""
MAX_TEXT_CHARACTERS = 500
MAX_NAMES = 12


def answer(about: Mapping[str, Any], name: str = "", rows: list[Any] | None = None) -> str:
    """JSON without empty fields. Rows that do not fit are dropped from the end, and it says so."""
    content, shown = _brief(about), list[Any]()
    room = MAX_ANSWER_CHARACTERS - len(_json(content)) - 100
    for row in map(_brief, rows or ()):
        if (room := room - len(_json(row)) - 1) < 0:
            content["cut"] = f"only {len(shown)} of these {len(rows or ())} fit into an answer"
            break
        shown.append(row)
    return _json(content | ({name: shown} if name else {}))


def score(result: Result | RankedRow, id: str) -> dict[str, Any]:
    return {
        "model": result.model,
        "score": score_text(result),
        "unit": result.unit,
        "conditions": result.conditions,
        "role": result.role,
        "split": result.split,
        "confidence": confidence(result),
        "id": id,
    }


def confidence(result: Result | RankedRow) -> float | str | None:
    if result.reviewed:
        return "reviewed"
    if result.imported_from:
        return "imported"
    return None if result.confidence is None else round(result.confidence, 2)


def citation(row: RankedRow) -> str:
    place = (row.table, row.page and f"p. {row.page}")
    source = row.imported_from and f"as listed in {row.imported_from}"
    return cited(row.paper, row.date, row.url, *place, source)


def cited(title: str, *parts: object) -> str:
    return ", ".join([f'"{title[:200]}"', *(str(part) for part in parts if part)])


def _brief(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {k: _brief(v) for k, v in value.items() if v not in (None, "", (), [], {})}
    if isinstance(value, list | tuple):
        more = [f"and {len(value) - MAX_NAMES} more"] * (len(value) > MAX_NAMES)
        return [*map(_brief, value[:MAX_NAMES]), *more]
    if isinstance(value, str) and len(value) > MAX_TEXT_CHARACTERS:
        return f"{value[:MAX_TEXT_CHARACTERS]}…"
    return value


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=json_number)
    return text.encode(errors="replace").decode()
