"""Fine-tunes an NLI classifier, with checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from kg.extract.linking.questions import Question
from kg.extract.models.entailment import Entailment
from kg.extract.training.steps import Steps

_BATCH = 32
_BATCHES_SORTED_TOGETHER = 40
_BATCHES_A_CHECKPOINT = 100
_WARM_UP_SHARE = 0.05


@dataclass(frozen=True)
class Lesson:
    question: Question
    entailed: bool
    prior: float = 0.0
    """A logit that is added to the classifier's, which so learns only what the prior lacks."""


def fine_tune(
    model: Entailment,
    lessons: Sequence[Lesson],
    learning_rate: float,
    steps: Steps,
    name: str,
    seed: int = 0,
) -> None:
    """One pass over the lessons. Dropout stays off: nothing repeats, and it would cost a third."""
    if not lessons:
        return
    encoded = model.encode([lesson.question for lesson in lessons])
    targets = torch.tensor([float(lesson.entailed) for lesson in lessons])
    priors = torch.tensor([lesson.prior for lesson in lessons])
    batches = _batches([len(row["input_ids"]) for row in encoded], seed)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(
        parameters, learning_rate, (0.9, 0.98), weight_decay=0, fused=True
    )
    done = 0
    if checkpoint := steps.restore(f"{name} checkpoint"):
        done, weights, moments = checkpoint
        model.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    for step in steps.track(range(done, len(batches)), f"Fine-tuning {name}"):
        progress = (step + 1) / (len(batches) + 1)
        for group in optimizer.param_groups:
            group["lr"] = learning_rate * min(progress / _WARM_UP_SHARE, 1 - progress)
        rows = batches[step]
        logits = model([encoded[row] for row in rows]).cpu() + priors[rows]
        loss = binary_cross_entropy_with_logits(logits, targets[rows])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        if (step + 1) % _BATCHES_A_CHECKPOINT == 0 or step + 1 == len(batches):
            steps.keep(f"{name} checkpoint", (step + 1, model.state_dict(), optimizer.state_dict()))


def _batches(lengths: Sequence[int], seed: int) -> list[list[int]]:
    """In a seeded random order, but each of similar lengths, so that little is padding."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(lengths)).tolist()
    window = _BATCH * _BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), window):
        rows = sorted(order[start : start + window], key=lengths.__getitem__)
        batches += [rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH)]
    return [batches[index] for index in random.permutation(len(batches))]
