"""Predictions for labelled papers. One that fails to load predicts nothing and still counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from kg.extract.document import Document
from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.evaluation.scoring import listed_name
from kg.extract.readers import read_document
from kg.extract.recipes.measures import Judged
from kg.extract.recipes.protocols import Trial
from kg.ontology.records import LeaderboardName, Listing, PaperRecord
from kg.ontology.records.serialization import record_from_json
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError, UnreadablePaperError

Predictor = Callable[[LabelledPaper, Sequence[LeaderboardName]], PaperRecord]
"""Chooses among the candidates."""
_Warn = Callable[[str], None]


def run_trial(
    papers: Iterable[LabelledPaper],
    predict: Predictor,
    trial: Trial,
    negatives: int | None,
    seed: int,
) -> list[Judged]:
    """With `negatives`, a paper's candidates are its right leaderboards and so many others."""
    judged: list[Judged] = []
    for paper in papers:
        # Sorted, so that their order does not give the right ones away.
        candidates = sorted([*trial.labelled(paper), *trial.negatives(paper, negatives, seed)])
        judged.append((_within(predict(paper, candidates), candidates), paper.labels))
    return judged


def _within(record: PaperRecord, candidates: Sequence[LeaderboardName]) -> PaperRecord:
    wanted = {name.folded() for name in candidates}
    return replace(
        record,
        leaderboards=tuple(x for x in record.leaderboards if listed_name(x) in wanted),
        results=tuple(x for x in record.results if listed_name(x) in wanted),
    )


def read_labelled(paper: LabelledPaper, warn: _Warn) -> Document | PaperRecord:
    """The document, or else the record of the failure."""
    try:
        return read_document(paper.path)
    except UnreadablePaperError as error:
        warn(f"{paper.path}: {error}")
        return PaperRecord(source=str(paper.path), error=str(error))


def from_documents(
    predict: Callable[[Document, str, Sequence[LeaderboardName]], PaperRecord], warn: _Warn
) -> Predictor:
    """The model gets the document alone, never the paper with its labels."""

    def predictor(paper: LabelledPaper, candidates: Sequence[LeaderboardName]) -> PaperRecord:
        read = read_labelled(paper, warn)
        return predict(read, str(paper.path), candidates) if isinstance(read, Document) else read

    return predictor


def from_records(path: Path, warn: _Warn) -> Predictor:
    """A record belongs to the paper whose file it names: by its path, or else by its name."""
    by_path = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                record = record_from_json(line)
            except KgError as error:
                raise KgError(f"{path}, line {number}: {error}") from None
            by_path[Path(record.source.replace("\0", "")).resolve()] = _with_listings(record)
    names = Counter(source.name for source in by_path)
    by_name = {source.name: x for source, x in by_path.items() if names[source.name] == 1}

    def predictor(paper: LabelledPaper, candidates: Sequence[LeaderboardName]) -> PaperRecord:
        if record := by_path.get(paper.path.resolve()) or by_name.get(paper.path.name):
            return record
        warn(f"{paper.path}: has no record in {path}")
        return PaperRecord(source=str(paper.path), error="it has no record")

    return predictor


def _with_listings(record: PaperRecord) -> PaperRecord:
    """A record from before `listed_as` names what it knows as the catalogue does."""
    if any(x.benchmark for x in record.results) or any(x.listed_as for x in record.leaderboards):
        return record
    known = [x.leaderboard for x in record.leaderboards if x.known]
    known += [x.leaderboard for x in record.results if x.known]
    listings = {name: Listing(**name._asdict()) for name in known}
    boards = (replace(x, listed_as=listings.get(x.leaderboard)) for x in record.leaderboards)
    results = (replace(x, listed_as=listings.get(x.leaderboard)) for x in record.results)
    return replace(record, leaderboards=tuple(boards), results=tuple(results))
