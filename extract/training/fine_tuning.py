"""Fine-tunes an NLI classifier, with checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from kg.extract.models.entailment import Entailment, within_memory
from kg.extract.models.question import Question
from kg.extract.training.steps import Steps

_PAIRS_ENCODED_TOGETHER = 2000
_BATCHES_SORTED_TOGETHER = 40
_BATCHES_A_CHECKPOINT = 100
_WARM_UP_SHARE = 0.05


@dataclass(frozen=True)
class LabelledPair:
    question: Question
    entailed: bool
    prior: float = 0.0
    """A logit that is added to the classifier's, which so learns only what the prior lacks."""


def fine_tune(
    model: Entailment,
    pairs: Sequence[LabelledPair],
    learning_rate: float,
    steps: Steps,
    name: str,
    seed: int = 0,
    *,
    epochs: int = 1,
    batch_size: int = 32,
    weight_decay: float = 0,
) -> None:
    """In a single epoch dropout stays off: nothing repeats, and it would cost a third."""
    if not pairs:
        return
    lengths = _lengths(model, pairs)
    targets = torch.tensor([float(pair.entailed) for pair in pairs])
    priors = torch.tensor([pair.prior for pair in pairs])
    batches = [
        rows for epoch in range(epochs) for rows in _batches(lengths, batch_size, seed + epoch)
    ]
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, learning_rate, (0.9, 0.98), fused=True)
    done = 0
    if checkpoint := steps.restore(f"{name} checkpoint"):
        done, weights, moments = checkpoint
        model.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    model.train(epochs > 1)
    for step in steps.track(range(done, len(batches)), f"Fine-tuning {name}"):
        progress = (step + 1) / (len(batches) + 1)
        for group in optimizer.param_groups:
            group["lr"] = learning_rate * min(progress / _WARM_UP_SHARE, 1 - progress)
        # Seeded at each step, so that a resumed run drops out what an unbroken one would.
        torch.manual_seed(seed * len(batches) + step)
        optimizer.zero_grad()
        batch = batches[step]
        for rows in within_memory(batch, lengths[batch[-1]]):
            encoded = model.encode([pairs[row].question for row in rows])
            logits = model(encoded).cpu() + priors[rows]
            loss = binary_cross_entropy_with_logits(logits, targets[rows], reduction="sum")
            torch.autograd.backward(loss / len(batch))
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        if (step + 1) % _BATCHES_A_CHECKPOINT == 0 or step + 1 == len(batches):
            steps.keep(f"{name} checkpoint", (step + 1, model.state_dict(), optimizer.state_dict()))
    model.eval()


def _lengths(model: Entailment, pairs: Sequence[LabelledPair]) -> list[int]:
    """The tokens themselves are not kept: those of long premises would fill the memory."""
    return [
        len(row["input_ids"])
        for start in range(0, len(pairs), _PAIRS_ENCODED_TOGETHER)
        for row in model.encode(
            [pair.question for pair in pairs[start : start + _PAIRS_ENCODED_TOGETHER]]
        )
    ]


def _batches(lengths: Sequence[int], size: int, seed: int) -> list[list[int]]:
    """In a seeded random order, but each of similar lengths, so that little is padding."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(lengths)).tolist()
    window = size * _BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), window):
        rows = sorted(order[start : start + window], key=lengths.__getitem__)
        batches += [rows[first : first + size] for first in range(0, len(rows), size)]
    return [batches[index] for index in random.permutation(len(batches))]
