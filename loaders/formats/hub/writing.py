"""Results as the Hub keeps them, through huggingface_hub's own writers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import yaml
from huggingface_hub import EvalResult, EvalResultEntry, eval_result_entries_to_yaml
from huggingface_hub.repocard_data import eval_results_to_model_index

from kg.loaders.formats.benchmarks import find_benchmark, hub_id_of
from kg.loaders.formats.names import EVAL_RESULTS
from kg.loaders.formats.tables import listed_text
from kg.ontology.rdf.iris import slug
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import LeaderboardName, Paper, PaperRecord, Result, json_number
from kg.ontology.records.conditions import conditions_text
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.placement import RANKED_ROLES, in_default_ranking, is_unspecified

_SPLITS = {"test": "test", "dev": "validation", "train": "train", None: None}


def write_model_index(records: Iterable[PaperRecord], output: IO[str]) -> None:
    """One list with every model. A card takes one of its entries."""
    index = [entry for model in _models(records) for entry in _model_index(*model)]
    output.write(_yaml({"model-index": index}))


def repository_files(records: Iterable[PaperRecord]) -> Iterator[tuple[str, str]]:
    """The path and the text of each file of a folder for each model of each paper."""
    for paper, model, results in _models(records):
        about = paper.arxiv_id or paper.doi or paper.title or paper.url or paper.sha256 or ""
        folder = f"{slug(about.lower())}/{slug(model)}"
        card = _yaml({"model-index": _model_index(paper, model, results)})
        yield f"{folder}/README.md", f"---\n{card}---\n"
        by_benchmark = defaultdict(list)
        for entry in filter(None, (_eval_result(paper, result) for result in results)):
            by_benchmark[entry.task_id].append(entry)
        for name, entries in by_benchmark.items():
            yield (
                f"{folder}/{EVAL_RESULTS}/{name}.yaml",
                _yaml(eval_result_entries_to_yaml(entries)),
            )


def _models(records: Iterable[PaperRecord]) -> Iterator[tuple[Paper, str, list[Result]]]:
    """A card holds what was measured of its model, so baselines and ablations stay out."""
    models: dict[tuple[Paper, str], list[Result]] = defaultdict(list)
    for record in records:
        for result in record.results:
            is_measured = result.role in RANKED_ROLES and result.kind != "difference"
            if is_measured and not is_unspecified(result.dataset):
                model = result.model or record.paper.title or record.source
                models[record.paper, model].append(result)
    return ((paper, model, results) for (paper, model), results in models.items())


def _model_index(paper: Paper, model: str, results: Sequence[Result]) -> list[dict[str, Any]]:
    # The library joins results by their ids alone, and would drop the names that differ.
    by_names = defaultdict(list)
    url, registry = paper_url(paper), shipped_registry()
    for result in results:
        benchmark = registry.ranking_of(result.leaderboard).benchmark
        by_names[result.task, result.dataset].append(
            EvalResult(
                task_type=_id(result.task, "-"),
                task_name=result.task,
                dataset_type=hub_id_of(registry.dataset(benchmark)) or _id(benchmark),
                dataset_name=result.dataset,
                dataset_split=_SPLITS[result.split],
                metric_type=_id(result.metric),
                metric_name=result.metric,
                metric_value=_value(result),
                metric_args=dict(result.conditions) or None,
                source_name=url and paper.title,
                source_url=url,
            )
        )
    indexes = (eval_results_to_model_index(model, alike) for alike in by_names.values())
    return [{"name": model, "results": [each for (index,) in indexes for each in index["results"]]}]


def _eval_result(paper: Paper, result: Result) -> EvalResultEntry | None:
    """Only a benchmark's usual metric and split, since the format can name no other."""
    registry = shipped_registry()
    ranking = registry.ranking_of(result.leaderboard)
    dataset = registry.dataset(ranking.benchmark)
    if not (dataset and dataset.metrics and (id := hub_id_of(dataset))):
        return None
    task = _id(dataset.name)
    read_back = find_benchmark(id.rpartition("/")[2], id, task).name
    usual = registry.ranking_of(LeaderboardName("", read_back, dataset.metrics[0][0]))
    if ranking.id != usual.id or not in_default_ranking(result):
        return None
    if registry.is_complement(result.leaderboard):
        return None
    url = paper_url(paper)
    return EvalResultEntry(
        dataset_id=id,
        task_id=task,
        value=json_number(result.value),
        date=paper.date if len(paper.date or "") == len("YYYY-MM-DD") else None,
        source_url=url,
        source_name=url and paper.title,
        notes=conditions_text(result.conditions),
    )


def _value(result: Result) -> float | str:
    is_plain = not result.unit or (result.unit == "%" and result.value > 1)
    return json_number(result.value) if is_plain and not result.spread else listed_text(result)


def _id(name: str, joiner: str = "_") -> str:
    return joiner.join(re.findall(r"\w+", name.lower().replace("+", " plus"))) or "unnamed"


def _yaml(data: object) -> str:
    return yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=1_000_000)
