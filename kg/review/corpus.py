"""Reviewed results as a labelled corpus for `kg train` and `kg eval`."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.scores import NotFoundError, StoredPaper, read_paper
from kg.extract.evaluation.complete_labels import CompleteLabels
from kg.ontology.corrections import TableEdit, Verdicts
from kg.ontology.rdf.terms import digest
from kg.ontology.records import Result
from kg.ontology.registry.placement import in_default_ranking
from kg.ontology.support.errors import KgError, UsageError
from kg.review.labels import complete_labels
from kg.views.files.output import text_output
from kg.views.tables.rows import write_rows

ONE_DEV_PAPER_IN = 5


def write_corpus(graph: KnowledgeGraph, folder: Path, papers: Sequence[Path] = ()) -> list[str]:
    """Each paper with a verdict, labelled with its reviewed, ranked results. Returns notes."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty; name a new folder for the corpus")
    files, notes = PaperFiles(graph, papers), []
    chosen: dict[str, tuple[Path, list[Result]]] = {}
    complete: list[CompleteLabels] = []
    for paper in _judged_papers(graph):
        record = paper.record
        name = paper.iri.removeprefix(f"{graph.iris.base}paper/").replace("/", "-")
        ranked = list(filter(in_default_ranking, record.results))
        labels = [result for result in ranked if result.reviewed]
        if ranked and not labels:
            notes.append(f"left out: {record.source} has ranked results, but none is reviewed")
            continue
        try:
            path = files.pdf(record) or files.source(record)[0]
            if any(table.checked for table in record.tables):
                complete += filter(None, [complete_labels(name, paper, files.source(record)[1])])
        except NotFoundError as error:
            notes.append(f"left out: {error}")
            continue
        if unreviewed := len(ranked) - len(labels):
            notes.append(f"{record.source}: {unreviewed} unreviewed results are not labels")
        chosen[name] = path, labels
    if not chosen:
        raise KgError(
            "\n".join(["no reviewed paper to write; `kg review` lists what to check", *notes])
        )
    _write(folder, chosen)
    for each in complete:
        (folder / "labels").mkdir(exist_ok=True)
        with text_output(folder / "labels" / f"{each.paper}.json") as output:
            json.dump(asdict(each), output, ensure_ascii=False, indent=1)
    tables = sum(len(each.tables) for each in complete)
    count = sum(len(labels) for _, labels in chosen.values())
    return [
        *notes,
        f"{folder}: {len(chosen)} papers with {count} labels, and {tables} checked tables",
    ]


def _judged_papers(graph: KnowledgeGraph) -> list[StoredPaper]:
    corrections = graph.papers.corrections()
    judged = {c.paper for c in corrections if isinstance(c.change, Verdicts | TableEdit)}
    papers = (read_paper(graph, iri) for iri in graph.papers.all() if str(iri) in judged)
    return [paper for paper in papers if paper.extracted]


def _write(folder: Path, chosen: dict[str, tuple[Path, list[Result]]]) -> None:
    (folder / "docs").mkdir(parents=True)
    papers, labels = [], []
    for name, (path, results) in chosen.items():
        file = _copied(path, folder, name)
        is_dev = len(chosen) >= ONE_DEV_PAPER_IN and int(digest(name), 16) % ONE_DEV_PAPER_IN == 0
        papers.append({"paper": name, "split": "dev" if is_dev else "train", "file": file})
        labels += [{"paper": name, **r.leaderboard._asdict(), "score": r.value} for r in results]
    with text_output(folder / "labels.tsv") as output:
        write_rows(labels, ("paper", "task", "dataset", "metric", "score"), "tsv", output)
    with text_output(folder / "papers.tsv") as output:
        write_rows(papers, ("paper", "split", "file"), "tsv", output)


def _copied(path: Path, folder: Path, name: str) -> str:
    if path.suffix.lower() == ".tex":
        return str(path.absolute())  # It needs the files that it includes.
    file = f"docs/{name}" + "".join(s for s in path.suffixes[-2:] if s[1:].isalpha())
    if path.is_dir():
        shutil.copytree(path, folder / file)
    else:
        shutil.copyfile(path, folder / file)
    return file
