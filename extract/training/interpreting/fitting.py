"""Fits the chooser stage by stage. All papers go through it in step, and each is answered by trees
that have not seen it, so that a stage learns from input like a new paper's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np

from kg.extract.document import Document
from kg.extract.evaluation.complete_labels import CompleteLabels
from kg.extract.interpretation.choosing.chooser import Chooser, Interpreted, choose
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.questions import READINGS, open_questions
from kg.extract.interpretation.choosing.stages import Stage, chances_in
from kg.extract.interpretation.proposals import Vocabulary
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.models.features import Groups
from kg.extract.models.learners import Trees, logit
from kg.extract.models.terms import Floats, floats
from kg.extract.training.fine_tuning import LabelledPair
from kg.extract.training.fitting import TreeSettings
from kg.extract.training.interpreting.reading import CloseCall, CloseCalls
from kg.extract.training.interpreting.targets import Targets
from kg.extract.training.interpreting.trees import StageRows, fit_stage
from kg.extract.training.interpreting.truth import find_truth
from kg.extract.training.steps import Steps

FOLDS = 4
_SMALL = TreeSettings(200, 9, 0.08, column_share=0.3, least_rows=20)
_LARGE = TreeSettings(200, 23, 0.1, column_share=0.25, least_rows=25)
_SETTINGS = {
    "entrant": TreeSettings(300, 27, 0.07, column_share=0.25, least_rows=25),
    "dataset": TreeSettings(160, 11, 0.1, column_share=0.25, least_rows=25),
    "metric": _LARGE,
    "task": _LARGE,
    "scores": _LARGE,
    "placed": TreeSettings(400, 11, 0.04, column_share=0.2, least_rows=25),
}
_CORRECTION = TreeSettings(30, 5, 0.05, least_rows=20)
_CALLS_A_PAPER = 30
_SERIES_A_TABLE = 8
"""The series of a table say much the same, and trees would learn a wide table by heart."""
_ROWS_A_PAPER = 40
"""A paper with more entrants or series than this weighs less than in proportion."""


class TaughtPaper:
    def __init__(
        self,
        document: Document,
        labels: CompleteLabels,
        vocabulary: Vocabulary,
        *,
        is_dev: bool = False,
    ) -> None:
        self.document, self.labels = document, labels
        self._targets = Targets(find_truth(document, labels), labels, vocabulary.registry)
        self.is_dev = is_dev
        """A dev paper teaches nothing. It only shows how much the NLI answers count."""
        self.facts = set() if is_dev else self._targets.facts(PaperContext(document, vocabulary))
        self.fold = crc32(labels.paper.encode()) % FOLDS

    def close_calls(self, stage: Stage, logits: Floats) -> list[CloseCall]:
        """For the classifiers to learn what the trees get wrong."""
        chances, calls = chances_in(stage, logits), defaultdict[int, CloseCall](list)
        for question, (row, *_) in open_questions(stage, logits, _CALLS_A_PAPER).items():
            if (target := self._targets.of(stage.name, stage.items[row])) is not None:
                call = row if stage.rivals is None else int(stage.rivals[row])
                calls[call].append(LabelledPair(question, target, logit(float(chances[row]))))
        is_alone = stage.rivals is None
        return [x for x in calls.values() if is_alone or len({each.entailed for each in x}) > 1]

    def rows(self, stage: Stage) -> StageRows:
        said = [self._targets.of(stage.name, item) for item in stage.items]
        targets, kept = (
            floats([bool(x) for x in said]),
            np.array([x is not None for x in said], bool),
        )
        if stage.rivals is not None and len(said):
            kept &= Groups(stage.rivals).max(targets) > 0
        owners = [getattr(item, "series", item) for item in stage.items]
        weights = _weights([owner for owner, keep in zip(owners, kept, strict=True) if keep], stage)
        kept &= np.array([id(owner) in weights for owner in owners], bool)
        rows = np.flatnonzero(kept)
        weighed = [
            weights[id(owners[x])] * self._targets.size(stage.items[x]) ** 0.5
            for x in rows.tolist()
        ]
        rivals = None if stage.rivals is None else stage.rivals[rows]
        return StageRows(
            stage.features.rows(rows), targets[rows], floats(weighed), rivals, self.fold
        )


def _weights(owners: Sequence[Any], stage: Stage) -> dict[int, float]:
    """For the entrants or series that are kept, by their identity."""
    by_table = defaultdict[object, dict[int, None]](dict)
    for owner in owners:
        by_table[getattr(owner, "table", None)][id(owner)] = None
    is_thinned = stage.rivals is not None and stage.name not in ("method", "layout")
    weights: dict[int, float] = {}
    for members in map(list, by_table.values()):
        count = min(len(members), _SERIES_A_TABLE) if is_thinned else len(members)
        chosen = np.linspace(0, len(members) - 1, count).round().astype(int).tolist()
        weights |= {members[at]: (len(members) / count) ** 0.5 for at in chosen}
    damping = min(1, _ROWS_A_PAPER / max(len(weights), 1)) ** 0.5
    return {owner: weight * damping for owner, weight in weights.items()}


@dataclass(frozen=True)
class FittedChooser:
    chooser: Chooser
    held_out: list[Interpreted]
    """Each paper as read by the trees and the memory that have not seen it."""
    close_calls: dict[str, CloseCalls]


def fit_chooser(
    papers: Sequence[TaughtPaper], vocabulary: Vocabulary, steps: Steps, start: Chooser | None
) -> FittedChooser:
    """With `start`, its memory grows and its trees are corrected."""
    memory = Memory.of((paper.facts for paper in papers), start.memory if start else None)
    runs = {
        number: choose(paper.document, vocabulary, memory.without(paper.facts))
        for number, paper in enumerate(papers)
    }
    replies: dict[int, Floats] = {}
    held_out: dict[int, Interpreted] = {}
    trees = dict(start.trees) if start else {}
    calls = {name: CloseCalls([], []) for name in READINGS}
    while runs:
        stages: dict[int, Stage] = {}
        for number, run in list(runs.items()):
            try:
                stages[number] = run.send(replies[number]) if number in replies else next(run)
            except StopIteration as finished:
                held_out[number] = finished.value
                del runs[number]
        for name in {stage.name for stage in stages.values()}:
            rows = [
                papers[number].rows(stage)
                for number, stage in stages.items()
                if not papers[number].is_dev
            ]
            fit = partial(_fit, name, rows, trees.get(name))
            trees[name], by_fold = steps.once(f"{name} trees", fit)
            for number, stage in stages.items():
                paper = papers[number]
                if by_fold and not paper.is_dev:
                    replies[number] = by_fold.logits(stage.features, paper.fold)
                else:
                    replies[number] = trees[name].logits(stage.features)
                if name in calls:
                    is_held_out = paper.is_dev or paper.fold == 0
                    found = calls[name].held_out if is_held_out else calls[name].taught
                    found += paper.close_calls(stage, replies[number])
    in_order = [held_out[number] for number in range(len(papers))]
    return FittedChooser(Chooser(trees, memory), in_order, calls)


def _fit(name: str, rows: Sequence[StageRows], base: Trees | None) -> tuple[Trees, Trees | None]:
    if base is None:
        return fit_stage(rows, _SETTINGS.get(name.split()[0], _SMALL), FOLDS, None)
    has_both = len({target for paper in rows for target in paper.targets.tolist()}) > 1
    return fit_stage(rows, _CORRECTION, FOLDS, base) if has_both else (base, None)
