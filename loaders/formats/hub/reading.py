"""Model cards and `.eval_results` files, through huggingface_hub's own parsers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, parse_eval_result_entries
from huggingface_hub.repocard_data import model_index_to_eval_results

from kg.loaders.formats.benchmarks import find_benchmark, leaderboard_of
from kg.loaders.formats.dates import parse_date
from kg.loaders.formats.listing import Listing, linked_paper, one_line
from kg.loaders.formats.names import EVAL_RESULTS, hub_files
from kg.ontology.records import Paper
from kg.ontology.records.conditions import parse_conditions
from kg.ontology.registry import shipped_registry
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

MAX_YAML_CHARACTERS = 50_000_000
MAX_SCORES_IN_A_FILE = 200_000
"""YAML's aliases let a small file hold any number."""

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_SHOTS = re.compile(r" ?\((\d+)-shot\)", re.IGNORECASE)
_PAPER_SITES = ("aclanthology.org", "openreview.net")


def read_hub(path: Path, listing: Listing) -> None:
    """A card, a YAML file, or a folder with the repositories of any number of models."""
    for file in hub_files(path) if path.is_dir() else [path]:
        data = _metadata(file)
        if isinstance(data, dict) and "dataset" in data:
            data = [data]
        if isinstance(data, list) and not any(isinstance(e, dict) and "results" in e for e in data):
            _read_eval_results(file, data, listing)
        else:
            _read_model_index(file, _model_index(data), listing)


def _metadata(file: Path) -> Any:
    text = read_text(file)
    if file.suffix.lower() == ".md":
        found = _FRONT_MATTER.match(text)
        text = text[: found.end(1)] if found else ""
    if len(text) > MAX_YAML_CHARACTERS:
        raise KgError(f"{file}: more than the limit of {MAX_YAML_CHARACTERS:,} characters")
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise KgError(f"{file}{line}: not YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise KgError(f"{file}: not YAML, or nested too deeply") from None


def _model_index(data: Any) -> list[Any]:
    return _items(data.get("model-index") if isinstance(data, dict) else data)


def _items(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


@contextmanager
def _alone(place: str, listing: Listing) -> Iterator[None]:
    """Cards are written by hand and by many tools, so a faulty entry costs only itself."""
    try:
        yield
    except KeyError as error:
        listing.warnings.append(f"{place}: left out an entry without {error}")
    except (TypeError, ValueError, AttributeError):
        listing.warnings.append(f"{place}: left out an entry that is not in the Hub's form")
    except KgError as error:
        listing.warnings.append(f"{error}; left out")


def _read_model_index(file: Path, index: list[dict[str, Any]], listing: Listing) -> None:
    results, count = [], 0
    for model in index:
        for result in _items(model.get("results")):
            results.append({**model, "results": [result]})
            if (count := count + 1 + len(_items(result.get("metrics")))) > MAX_SCORES_IN_A_FILE:
                raise KgError(f"{file}: more than the limit of {MAX_SCORES_IN_A_FILE:,} scores")
    for result in results:
        with _alone(str(file), listing):
            name, scores = model_index_to_eval_results([result])
            for score in scores:
                _add_indexed(_text(name), score, f"{file}, {_text(score.dataset_name)}", listing)


def _add_indexed(model: str, entry: EvalResult, place: str, listing: Listing) -> None:
    name, printed = _text(entry.dataset_name), _text(entry.metric_value)
    if not (score := listing.read_score(printed, place)):
        return
    benchmark = find_benchmark(
        _SHOTS.sub("", name), _text(entry.dataset_type), _text(entry.dataset_config)
    )
    # "Text Generation" says how a model was run, and the dataset what it was asked.
    task = shipped_registry().task(_text(entry.task_name) or _text(entry.task_type))
    called = _text(entry.task_name) or (task.name if task else "")
    is_generic = benchmark.known and _text(entry.task_type) == "text-generation"
    metric = _text(entry.metric_name) or _text(entry.metric_type).replace("_", " ")
    board, conditions = leaderboard_of(benchmark, metric, "" if is_generic else called)
    if shots := _SHOTS.search(name):
        conditions["shots"] = shots[1]
    for arguments in (entry.dataset_args, entry.metric_args):
        for key, value in arguments.items() if isinstance(arguments, dict) else ():
            if not isinstance(value, list | dict) and _text(value):
                conditions["shots" if key == "num_few_shot" else _text(key)] = _text(value)
    paper = _paper(model, _text(entry.source_name), _text(entry.source_url))
    split = benchmark.split(_text(entry.dataset_split))
    listing.add(
        place, board, paper, printed, score, model=model, split=split, conditions=conditions
    )


def _read_eval_results(file: Path, entries: list[Any], listing: Listing) -> None:
    """They name neither model nor metric: these are the repository's and the benchmark's."""
    model = _model_of(file)
    for item in entries[:MAX_SCORES_IN_A_FILE]:
        with _alone(str(file), listing):
            (entry,) = parse_eval_result_entries([item])
            place, printed = f"{file}, {_text(entry.dataset_id)}", _text(entry.value)
            if not (score := listing.read_score(printed, place)):
                continue
            id, task = _text(entry.dataset_id), _text(entry.task_id)
            benchmark = find_benchmark(id.rpartition("/")[2], id, task)
            known, notes = benchmark.known, _text(entry.notes)
            usual = known.metrics[0][0] if known and known.metrics else "Score"
            board, conditions = leaderboard_of(benchmark, usual)
            if notes:
                conditions |= parse_conditions(notes) if "=" in notes else {"notes": notes}
            paper = _paper(model, _text(entry.source_name), _text(entry.source_url))
            with suppress(ValueError):
                paper = replace(paper, date=paper.date or parse_date(_text(entry.date)))
            listing.add(place, board, paper, printed, score, model=model, conditions=conditions)


def _model_of(file: Path) -> str:
    file = file.absolute()
    if file.parent.name != EVAL_RESULTS:
        raise KgError(
            f"{file}: it names no model, so it must lie in MODEL/{EVAL_RESULTS}/ as on the Hub"
        )
    repository = file.parents[1]
    card = repository / "README.md"
    for model in _model_index(_metadata(card))[:1] if card.is_file() else ():
        if isinstance(name := model.get("name"), str):
            return one_line(name)
    cached = re.search(r"/models--([^/]+)/snapshots/", repository.as_posix())
    return cached[1].replace("--", "/") if cached else repository.name


def _paper(model: str, source: str, url: str) -> Paper:
    """The paper that is cited as the source, or else the card stands for one."""
    paper = linked_paper(source, url)
    if paper.arxiv_id or paper.doi or any(site in url for site in _PAPER_SITES):
        return paper
    return Paper(title=f"Model card of {model}")


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise TypeError
    return (
        ""
        if value is None
        else one_line(str(round(value, 12) if isinstance(value, float) else value))
    )
