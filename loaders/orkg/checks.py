"""The check before publishing: what is held back, why, and the command that mends it."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kg.ontology.records import PaperRecord, Result
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.metrics import main_measure
from kg.ontology.registry.placement import is_unspecified

_NO_NAME = re.compile(r"[=<>↑↓✓✗]|^[\W\d_]*$|^own setup\b|^(avg|average|mean|total)\W*$", re.I)
"""A setting, a mark or a bare number that was taken for a name, or a stand-in for one."""


class Flaw(NamedTuple):
    reason: str
    field: str | None = None
    """The one to correct. None if the result is to be accepted or rejected."""


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    subject: str
    reason: str
    results: int
    command: str


def flaw_of(result: Result, doubt: str | None) -> Flaw | None:
    """A curator who accepts a result vouches for its names, but cannot for a missing one."""
    benchmark = result.benchmark or result.dataset
    if is_unspecified(benchmark):
        return Flaw("no dataset", "dataset")
    if is_unspecified(result.task):
        return Flaw("no task", "task")
    if result.reviewed:
        return None
    if doubt:
        return Flaw(f"to be checked: {doubt}")
    names = {"dataset": benchmark, "metric": result.metric, "model": result.model}
    for field, name in (*names.items(), ("subset", result.subset)):
        if name and _NO_NAME.search(name) and not _is_registered(result, field):
            return Flaw(f'a doubtful {field}, "{name}"', field)
    return None


def _is_registered(result: Result, field: str) -> bool:
    if field == "model":
        return False
    if field == "metric":
        return bool(result.listed_as or (main_measure(result.metric) and "=" not in result.metric))
    known = shipped_registry().dataset(result.benchmark or result.dataset)
    subsets = {name for names in known.subsets for name in names} if known else set()
    return bool(result.listed_as or (known if field == "dataset" else result.subset in subsets))


def held_back(record: PaperRecord, flawed: Iterable[tuple[Result, Flaw]]) -> tuple[HeldBack, ...]:
    """One entry for each command."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result, flaw in flawed:
        groups.setdefault((flaw.reason, _command(record, result, flaw)), []).append(result)
    return tuple(
        HeldBack(subject=_subject(results), reason=reason, results=len(results), command=command)
        for (reason, command), results in groups.items()
    )


def _subject(results: list[Result]) -> str:
    parts = ({r.model for r in results}, {r.dataset for r in results}, {r.metric for r in results})
    shared = [name for names in parts if len(names) == 1 for name in names if name]
    return " / ".join(shared) or "several"


def _command(record: PaperRecord, result: Result, flaw: Flaw) -> str:
    paper, cell = record.paper.arxiv_id or record.paper.doi or record.source, result.evidence
    if flaw.field == "task":
        return shlex.join(["kg", "review", "task", result.benchmark or result.dataset, "TASK"])
    if cell is None or not cell.table:
        return shlex.join(["kg", "review", "queue", "--paper", paper])
    words = ["kg", "review", "table", paper, cell.table]
    is_turned = any(t.label == cell.table and t.models_in == "column" for t in record.tables)
    for axis, path in (("row", cell.row), ("column", cell.column)):
        holds_models = (axis == "column") == is_turned
        if path and (flaw.field is None or holds_models == (flaw.field == "model")):
            words += [f"--{axis}", " > ".join(path)]
    return shlex.join([*words, f"{flaw.field}=NAME" if flaw.field else "--accept"])
