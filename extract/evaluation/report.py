"""Runs a model over labelled papers, and reports every measure that the model allows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.evaluation.measures import Scored, listed, measures_of
from kg.extract.evaluation.scoring import (
    Measure,
    restricted,
    tally_tdm,
    tally_tdms,
)
from kg.extract.pipeline import Extractor
from kg.extract.readers import read_document
from kg.ontology.records import CatalogEntry, PaperRecord
from kg.ontology.support.errors import UnreadablePaperError

COMMON_FROM_PAPERS = 5


@dataclass
class Outcome:
    papers: list[LabelledPaper] = field(default_factory=list)
    records: list[PaperRecord] = field(default_factory=list)
    without_nli: list[PaperRecord] = field(default_factory=list)

    def measures(self, entries: Sequence[CatalogEntry]) -> list[Measure]:
        scored = listed(self.papers, self.records)
        ablated = measures_of(self.papers, self.without_nli)
        return [
            *measures_of(self.papers, self.records),
            *_common(scored, entries),
            *(_given(scored, entries) if scored else ()),
            *(replace(found, name=f"{found.name}, without NLI") for found in ablated),
        ]

    @property
    def silent(self) -> tuple[int, int]:
        """Of the papers without labels: how many got no listed result, and how many there are."""
        unlabelled = [
            r
            for r, p in zip(self.records, self.papers, strict=True)
            if p.is_listed and not p.labels
        ]
        return sum(not any(x.listed_as for x in r.results) for r in unlabelled), len(unlabelled)


def evaluate(
    papers: Iterable[LabelledPaper], extractor: Extractor, warn: Callable[[str], None]
) -> Outcome:
    """A paper that fails to load predicts nothing and still counts."""
    outcome = Outcome()
    for paper in papers:
        source = str(paper.path)
        try:
            document = read_document(paper.path)
        except UnreadablePaperError as error:
            warn(f"{source}: {error}")
            record = ablated = PaperRecord(source=source, error=str(error))
        else:
            record = extractor.extract(document, source)
            ablated = extractor.conclude(extractor.analyse(document, None), source)
        outcome.papers.append(paper)
        outcome.records.append(record)
        outcome.without_nli.append(ablated)
    return outcome


def _common(scored: Scored, entries: Sequence[CatalogEntry]) -> list[Measure]:
    """Close to AxCell's protocol: the common leaderboards, on the papers that have one."""
    common = {e.leaderboard.folded() for e in entries if e.papers >= COMMON_FROM_PAPERS}
    papers = [paper for paper in restricted(scored, common.__contains__) if paper[1]]
    name = f"TDMS, leaderboards of {COMMON_FROM_PAPERS}+ training papers"
    return [Measure(name, [tally_tdms(*paper) for paper in papers])] if papers else []


def _given(scored: Scored, entries: Sequence[CatalogEntry]) -> list[Measure]:
    given = {entry.leaderboard.folded() for entry in entries if not entry.papers}
    papers = restricted(scored, given.__contains__)
    name = "TDM, leaderboards of no training paper"
    return [Measure(name, [tally_tdm(*paper) for paper in papers])] if given else []
