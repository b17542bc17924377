"""Fine-tunes the NLI classifiers on the chooser's close calls, and weighs their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from kg.extract.interpretation.choosing.questions import READINGS, centred
from kg.extract.interpretation.choosing.stages import softmax
from kg.extract.models.classifiers import Classifiers
from kg.extract.models.entailment import Entailment
from kg.extract.models.features import Groups
from kg.extract.models.learners import probability
from kg.extract.models.terms import floats
from kg.extract.training.fine_tuning import LabelledPair, fine_tune
from kg.extract.training.steps import Steps

_RATE = 1e-4
_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_LEAST_TO_WEIGH = 50
_LEAST_GAIN = 0.005
"""The share of the log loss that a classifier must save to be worth asking."""

CloseCall = list[LabelledPair]
"""One question, or one for each of some rivals, of which some are right and some wrong."""


@dataclass(frozen=True)
class CloseCalls:
    """Of one stage."""

    taught: list[CloseCall]
    held_out: list[CloseCall]


def fit_reading(
    calls: Mapping[str, CloseCalls], classifiers: Classifiers, most: int, seed: int, steps: Steps
) -> dict[str, float]:
    """The weight of each stage's answers. A stage with too few held-out calls has none."""
    weights: dict[str, float] = {}
    for kind, name in (("cell", "SC-DM"), ("paper", "DocTAET-TDM")):
        classifier: Entailment = getattr(classifiers, kind)
        stages = [stage for stage in calls if READINGS[stage].classifier == kind]
        stages = [stage for stage in stages if len(calls[stage].held_out) >= _LEAST_TO_WEIGH]
        pairs = [pair for stage in stages for call in calls[stage].taught for pair in call]
        chosen = Random(seed).sample(pairs, min(most, len(pairs)))
        with classifier.plain_attention():
            fine_tune(classifier, chosen, _RATE, steps, name, seed)
        # From here on it answers as it will once it has been saved and loaded.
        classifier.apply_changes(classifier.changes())
        weights |= {stage: _weight(classifier, calls[stage].held_out) for stage in stages}
    return weights


def _weight(classifier: Entailment, calls: Sequence[CloseCall]) -> float:
    pairs = [pair for call in calls for pair in call]
    priors, right = floats([x.prior for x in pairs]), floats([x.entailed for x in pairs])
    rivals = np.repeat(np.arange(len(calls)), list(map(len, calls))) if len(calls[0]) > 1 else None
    answers = centred(classifier.logits([pair.question for pair in pairs]), rivals)

    def loss(weight: float) -> float:
        if rivals is None:
            chances = probability(priors + weight * answers)
            return -float(np.log(np.where(right, chances, 1 - chances)).mean())
        logits = floats(np.log(probability(priors)) + weight * answers)
        return -float(np.log(np.bincount(rivals, right * softmax(logits, Groups(rivals)))).mean())

    losses = {weight: loss(weight) for weight in _WEIGHTS}
    best = min(losses, key=losses.__getitem__)
    return best if losses[best] < (1 - _LEAST_GAIN) * losses[0] else 0.0
