"""The `results_*.json` of EleutherAI's lm-evaluation-harness."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from kg.loaders.formats.benchmarks import find_benchmark, leaderboard_of
from kg.loaders.formats.listing import Listing, check_size, one_line
from kg.ontology.records import Paper
from kg.ontology.records.typed_scores import TypedScore
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

_FRACTION = re.compile(
    r"(?:.*_)?acc(?:_\w+)?|exact_match|em|f1|mcc|mc\d|math_verify|pass(?:@|_at_)\d+"
)
_NO_METRIC = ("alias", "name", "sample_len", "sample_count", "samples")
_METRIC_IN_TASK = re.compile(r"_(mc[12])$")
_METRICS = {
    "prompt_level_strict_acc": "Prompt-level Strict Accuracy",
    "inst_level_strict_acc": "Instruction-level Strict Accuracy",
    "prompt_level_loose_acc": "Prompt-level Loose Accuracy",
    "inst_level_loose_acc": "Instruction-level Loose Accuracy",
    "exact": "Exact Match",
}


class _Task(BaseModel):
    dataset_path: str | None = None
    dataset_name: str | None = None
    test_split: str | None = None
    validation_split: str | None = None


class _Samples(BaseModel):
    original: int
    effective: int


class _Setup(BaseModel, protected_namespaces=()):
    model: str | None = None
    model_args: str | dict[str, Any] | None = None
    limit: float | None = None
    num_fewshot: int | None = None


class _Run(BaseModel, protected_namespaces=()):
    results: dict[str, dict[str, Any]]
    configs: dict[str, _Task] = {}
    group_subtasks: dict[str, list[str]] = {}
    shots: dict[str, int | None] = Field({}, alias="n-shot")
    samples: dict[str, _Samples] = Field({}, alias="n-samples")
    higher_is_better: dict[str, dict[str, bool | None]] = {}
    config: _Setup = _Setup()
    model_name: str | None = None
    chat_template: str | None = None
    date: Annotated[float, Field(ge=0, le=1e10)] | None = None

    @property
    def model(self) -> str | None:
        arguments = self.config.model_args or {}
        if isinstance(arguments, str):
            arguments = dict(pair.partition("=")[::2] for pair in arguments.split(","))
        named = (arguments.get(key) for key in ("peft", "delta", "pretrained", "model"))
        return one_line(self.model_name or str(next(filter(None, named), ""))) or self.config.model

    def leaves(self, task: str) -> list[str]:
        """The tasks behind a group's score."""
        found, waiting = {}, [task]
        while waiting:
            if (name := waiting.pop()) not in found:
                found[name] = self.group_subtasks.get(name)
                waiting += found[name] or ()
        return [name for name, members in found.items() if not members]

    def is_partial(self, task: str) -> bool:
        counts = [self.samples[leaf] for leaf in self.leaves(task) if leaf in self.samples]
        return any(n.effective < n.original for n in counts) if counts else bool(self.config.limit)


def read_lm_eval(path: Path, listing: Listing) -> None:
    try:
        run = _Run.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise KgError(f"{path}: not lm-eval's results: {place}: {first['msg']}") from None
    check_size(path, sum(map(len, run.results.values())))
    paper = Paper(
        title=f"lm-evaluation-harness run of {run.model or listing.source}",
        date=str(datetime.fromtimestamp(run.date, UTC).date()) if run.date else None,
    )
    for task in run.results:
        if run.is_partial(task):
            listing.warnings.append(f"{path}: left out {task}, which ran on a part of its data")
        else:
            _read_task(run, task, paper, f"{path}, {task}", listing)


def _read_task(run: _Run, task: str, paper: Paper, place: str, listing: Listing) -> None:
    setups = [run.configs.get(leaf, _Task()) for leaf in run.leaves(task)]
    name = re.sub(r"^(?:leaderboard|openllm)_|^minerva_(?=math)", "", task)
    name = name.replace("hendrycksTest-", "mmlu_")
    in_name = _METRIC_IN_TASK.search(name)
    own = run.configs.get(task, _Task())  # A group has none, and may be any part of a dataset.
    benchmark = find_benchmark(
        _METRIC_IN_TASK.sub("", name), own.dataset_path or "", own.dataset_name or ""
    )
    split = _common(setup.test_split or setup.validation_split for setup in setups) or ""
    shots = _common(run.shots.get(leaf, run.config.num_fewshot) for leaf in run.leaves(task))
    for metric, filter, printed, score in _scores(run.results[task]):
        called = in_name[1].upper() if in_name else _METRICS.get(metric)
        board, conditions = leaderboard_of(benchmark, called or _spelled(metric))
        conditions |= {"shots": str(shots)} if shots is not None else {}
        conditions |= {"filter": filter} if filter not in ("", "none") else {}
        conditions |= {"chat template": "yes"} if run.chat_template else {}
        is_higher = run.higher_is_better.get(task, {}).get(metric)
        listing.add(
            place,
            board,
            paper,
            printed,
            score,
            direction=None if is_higher is None else "higher" if is_higher else "lower",
            model=run.model,
            role="evaluated",
            split=benchmark.split(split),
            conditions=conditions,
        )


def _common(values: Iterator[Any]) -> Any:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _spelled(metric: str) -> str:
    return metric.replace("_at_", "@").replace("_", " ")


def _scores(row: dict[str, Any]) -> Iterator[tuple[str, str, str, TypedScore]]:
    """Each key is `metric,filter`. Fractions become per cent, as papers print them."""
    for key, value in row.items():
        metric, comma, filter = key.partition(",")
        if metric not in _NO_METRIC and not metric.endswith("_stderr") and _is_number(value):
            error = row.get(f"{metric}_stderr{comma}{filter}")
            times = 100 if _FRACTION.fullmatch(metric) and abs(value) <= 1 else 1
            spread = _rounded(error * times) if error and _is_number(error) else None
            score = TypedScore(_rounded(value * times), spread, "%" if times == 100 else None)
            yield metric, filter, f"{score.value:f}{score.unit or ''}", score


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18


def _rounded(number: float) -> Decimal:
    return Decimal(repr(round(float(number), 4)))
