"""The kinds of measurement that `kg eval` makes. Each prints its table."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from kg.cli import measure_views as views
from kg.cli.console import report, tracking
from kg.cli.protocol_options import refuse
from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.evaluation.measures import measures_of
from kg.extract.evaluation.scoring import Measure
from kg.extract.recipes.experiments import Predictor, from_documents, from_records, run_trial
from kg.extract.recipes.folder import read_recipe, read_trials
from kg.extract.recipes.loading import load_model, with_leaderboards
from kg.extract.recipes.measures import Judged
from kg.extract.recipes.options import Recipe
from kg.extract.recipes.protocols import Protocol, Trial, plan_trials, sample
from kg.extract.recipes.string_match import StringMatch
from kg.extract.settings import Settings
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import KgError, UsageError
from kg.views.tables.rows import RowFormat

Trials = Sequence[tuple[Path | None, Trial]]
"""Each with the folder of its model."""


def choose_trials(
    papers: Sequence[LabelledPaper],
    model: Path | None,
    recipe: Recipe | None,
    protocol: Protocol | None,
    least_papers: int | None,
    seed: int,
) -> Trials:
    """Those that the model was trained for, or else new ones if a protocol is wanted."""
    trained = list(read_trials(model).items()) if model else []
    if recipe and (model or recipe is not Recipe.STRING_MATCH):
        manifest = read_recipe(trained[0][0]) if trained else None
        if manifest is None or manifest.recipe is not recipe:
            raise UsageError(f"--model must be a folder from `kg train --recipe {recipe}`")
    if trained:
        own = trained[0][1].protocol
        refuse(f"was settled when {model} was trained", least_papers=least_papers)
        if protocol not in (None, own):
            raise UsageError(f"{model} was trained for the {own} protocol, not for {protocol}")
        return trained
    if protocol in (Protocol.TWO_FOLD, Protocol.ZERO_SHOT) and not recipe:
        raise UsageError(f"--model must be a folder from `kg train --protocol {protocol}`")
    if not (protocol or recipe):
        return []
    planned = plan_trials(protocol or Protocol.PUBLISHED, papers, least_papers, seed)
    return [(model, trial) for trial in planned]


@dataclass(frozen=True)
class Measurement:
    corpus: Path
    papers: Sequence[LabelledPaper]
    split: str
    sample_size: int | None
    seed: int
    settings: Settings
    saved_records: Path | None
    rankings: bool
    format: RowFormat

    def plain(self, unseen: bool) -> list[PaperRecord]:
        """Against every label, with the model's whole catalogue."""
        papers = self._chosen(self.papers)
        if self.saved_records:
            predict = from_records(self.saved_records, report)
            records = [predict(paper, ()) for paper in papers]
            measures = measures_of(papers, records)
        else:
            records, measures = self._extracted(papers, unseen)
        if self.rankings:
            judged = [(x, paper.labels) for x, paper in zip(records, papers, strict=True)]
            views.write_rankings(judged, self.format, self._title(papers))
        else:
            views.write_measures(measures, self.format, self._title(papers))
        return records

    def _extracted(
        self, papers: Sequence[LabelledPaper], unseen: bool
    ) -> tuple[list[PaperRecord], list[Measure]]:
        with self._settings(papers, unseen) as settings:
            from kg.extract.evaluation.report import evaluate
            from kg.extract.pipeline import Extractor

            extractor = Extractor(settings)
        with tracking() as track:
            outcome = evaluate(track(papers, "Extracting"), extractor, report)
        silent, unlabelled = outcome.silent
        if unlabelled:
            report(f"{silent} of the {unlabelled} papers without labels yield no listed result.")
        return outcome.records, outcome.measures(extractor.entries)

    def ablate(self, unseen: bool) -> bool:
        """Says whether a paper failed to load."""
        papers = self._chosen(self.papers)
        with self._settings(papers, unseen) as settings:
            from kg.extract.recipes.ablation import Ablation

            ablation = Ablation(settings)
        failures: list[str] = []
        with tracking() as track:
            without = ablation.measures(track(papers, "Extracting"), failures.append)
        for failure in failures:
            report(failure)
        views.write_ablation(without, self.format, f"{self._title(papers)}, micro F1")
        return bool(failures)

    def under(
        self, trials: Trials, recipe: Recipe | None, negatives: int | None
    ) -> list[PaperRecord]:
        if len(trials) > 1:
            refuse("takes one model, such as the folder fold-1", rankings=self.rankings)
        judged: list[list[Judged]] = []
        for folder, trial in trials:
            relabelled = trial.apply(self.papers)
            if not any(paper.labels for paper in relabelled):
                raise KgError(f"{self.corpus}: no label is on a leaderboard of the model {folder}")
            papers = self._chosen(relabelled)
            predict = self._predictor(folder, trial, recipe)
            with tracking() as track:
                judged.append(
                    run_trial(track(papers, "Predicting"), predict, trial, negatives, self.seed)
                )
        offered = f"the right ones and {negatives} more of " if negatives else ""
        title = f"{self._title(papers)}, {offered}{len(trial.candidates):,} leaderboards"
        if self.rankings:
            views.write_rankings(judged[0], self.format, title)
        else:
            mean = f", mean of {len(trials)} splits" if len(trials) > 1 else ""
            views.write_published(judged, self.format, title + mean)
        return [record for found in judged for record, _ in found]

    def _predictor(self, folder: Path | None, trial: Trial, recipe: Recipe | None) -> Predictor:
        if self.saved_records:
            return from_records(self.saved_records, report)
        if recipe is Recipe.STRING_MATCH:
            return from_documents(StringMatch().predict, report)
        model = load_model(replace(self.settings, model=folder), trial)
        return from_documents(model.predict, report)

    def _chosen(self, papers: Sequence[LabelledPaper]) -> list[LabelledPaper]:
        chosen = [paper for paper in papers if paper.split == self.split]
        if not chosen:
            raise KgError(f"{self.corpus / 'papers.tsv'}: no paper is in the {self.split} split")
        if not (chosen := [paper for paper in chosen if paper.is_listed or paper.complete]):
            raise KgError(f"{self.corpus}: no paper of the {self.split} split has labels")
        return sample(chosen, self.sample_size, self.seed)

    def _settings(
        self, papers: Sequence[LabelledPaper], unseen: bool
    ) -> AbstractContextManager[Settings]:
        """Checked before torch is imported, which takes seconds."""
        if read_recipe(self.settings.model_folder):
            raise UsageError("--ablation is for the default pipeline; see `kg train --context`")
        self.settings.run()
        labelled = (label.leaderboard for paper in papers for label in paper.labels)
        return with_leaderboards(self.settings, labelled) if unseen else nullcontext(self.settings)

    def _title(self, papers: Sequence[LabelledPaper]) -> str:
        return f"{self.corpus.resolve().name}, {self.split}: {len(papers):,} papers"
