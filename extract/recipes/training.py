"""Trains a recipe, or the default pipeline, for each trial of a protocol."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.readers import read_document
from kg.extract.recipes.card import write_card
from kg.extract.recipes.contexts import Digest
from kg.extract.recipes.entity_linking import fit_least_similarity
from kg.extract.recipes.folder import RecipeManifest, read_trial, write_recipe, write_trial
from kg.extract.recipes.methods import Reading
from kg.extract.recipes.multi_label import train_multi_label
from kg.extract.recipes.options import Recipe, Tuning
from kg.extract.recipes.protocols import Protocol, Trial, plan_trials
from kg.extract.training.sources import Sources
from kg.extract.training.steps import Steps, Tracker, resumable
from kg.ontology.support.errors import KgError, UnreadablePaperError

_PAPERS_A_STEP = 250

Trainer = Callable[[Sources, Trial, Path], int]
"""Trains one model into the folder, and says on how many papers."""


def train_trials(
    trainer: Trainer,
    sources: Sources,
    protocol: Protocol,
    least_papers: int | None,
    seed: int,
    output: Path,
) -> int:
    """Run again with the same arguments, it resumes. It never overwrites a finished model."""
    papers = [paper for corpus in sources.corpora.values() for paper in corpus]
    trials = plan_trials(protocol, papers, least_papers, seed)
    trained = 0
    for folder, trial in _unfinished(output, protocol.folders(output), trials):
        chosen = Sources({name: trial.apply(corpus) for name, corpus in sources.corpora.items()})
        if not any(paper.labels for paper in chosen.of("train")):
            raise KgError(f"under the {protocol} protocol, no training paper has a label")
        if lost := next((p for p in chosen.of("train") if not p.path.exists()), None):
            raise KgError(f"{lost.path}: no such file, and this protocol trains on {lost.id}")
        trained = trainer(chosen, trial, folder)
        write_trial(folder, trial)
    return trained


def _unfinished(
    output: Path, folders: Sequence[Path], trials: Sequence[Trial]
) -> list[tuple[Path, Trial]]:
    left = [(f, trial) for f, trial in zip(folders, trials, strict=True) if read_trial(f) != trial]
    is_shared = output not in folders and output.exists()
    if not left or (is_shared and (output.is_file() or set(output.iterdir()) - set(folders))):
        raise KgError(f"{output}: not empty, and training overwrites nothing; name a new folder")
    return left


@dataclass(frozen=True)
class RecipeTrainer:
    recipe: Recipe
    tuning: Tuning | None
    seed: int
    device: str
    warn: Callable[[str], None]
    track: Tracker

    def __call__(self, sources: Sources, trial: Trial, output: Path) -> int:
        manifest = RecipeManifest(recipe=self.recipe, training_papers=0, seed=self.seed)
        classifier = None
        if self.tuning:
            from kg.extract.recipes.nli import Nli

            classifier = Nli.untrained(self.tuning, self.device)
            manifest = replace(manifest, tuning=self.tuning, encoder_digest=classifier.base.digest)
        steps = resumable(output, (sources.digest, trial, manifest), self.track)
        readings = self._read(sources.of("train"), steps)
        if not any(reading.paper.labels for reading in readings):
            raise KgError("none of the labelled training papers could be read")
        manifest = replace(manifest, training_papers=len(readings))
        if classifier:
            classifier.fit(self.recipe, readings, trial, self.seed, steps, self.warn)
            classifier.save(output)
        elif self.recipe is Recipe.MULTI_LABEL:
            train_multi_label(readings, trial.candidates, steps, output)
        elif self.recipe is Recipe.ENTITY_LINKING:
            least = fit_least_similarity(readings, trial.candidates)
            manifest = replace(manifest, least_similarity=least)
        write_card(output, manifest, trial, list(sources.corpora))
        write_recipe(output, manifest)
        shutil.rmtree(steps.folder)
        return len(readings)

    def _read(self, papers: Sequence[LabelledPaper], steps: Steps) -> list[Reading]:
        """A paper that several corpora hold is read from the first."""
        once = list({paper.id: paper for paper in reversed(papers)}.values())
        readings: list[Reading] = []
        for start in steps.track(range(0, len(once), _PAPERS_A_STEP), "Reading train papers"):
            step = f"papers from {start}"
            read = steps.restore(step)
            if read is None:
                read = list(self._readings(once[start : start + _PAPERS_A_STEP]))
                steps.keep(step, read)
            readings += read
        return readings

    def _readings(self, papers: Sequence[LabelledPaper]) -> Iterator[Reading]:
        for paper in papers:
            try:
                yield Reading(paper, Digest.of(read_document(paper.path)))
            except UnreadablePaperError as error:
                self.warn(f"{paper.path}: left out: {error}")
