"""An NLI cross-encoder: the first layers of a base encoder, fine-tuned, with a head on top."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kg.extract.models.encoder import Encoder
from kg.extract.models.question import Question
from kg.extract.models.terms import Floats

_BATCH = 24
_ATTENTION_BUDGET = 8 * 512**2
"""Rows times squared tokens in one pass, which is what long inputs need memory for."""
_CHANGE_LEVELS = 15
"""Changes to a weight matrix are stored in steps of a fifteenth of each row's largest."""


@cache
def _has_fast_bfloat16(device: torch.device) -> bool:
    """With instructions for it, bfloat16 is about three times as fast. Without, far slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return device.type == "cpu" and bool(has_instructions())


def within_memory(rows: Sequence[int], longest: int) -> list[Sequence[int]]:
    """A batch of inputs with at most `longest` tokens, in pieces for one pass each."""
    size = max(1, _ATTENTION_BUDGET // longest**2)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Entailment(nn.Module):
    def __init__(
        self, base: Encoder, max_tokens: int | None, *, mark_shared_tokens: bool = False
    ) -> None:
        """With a mark on the tokens that premise and hypothesis share, a few layers need not spend
        their few pairs on learning to compare."""
        super().__init__()
        self._base = base
        self._max_tokens = max_tokens
        # The word vectors are half of the encoder and stay frozen, so all classifiers share them.
        words = base.model.get_input_embeddings()
        words.requires_grad_(False)
        self.encoder = copy.deepcopy(base.model, {id(words): words})
        self.head = nn.Linear(2 * base.model.config.hidden_size, 1)
        seeded = torch.Generator().manual_seed(0)
        # A head of zeros would teach the encoder to say the same of everything.
        nn.init.normal_(self.head.weight, std=0.02, generator=seeded)
        self.echo = None
        if mark_shared_tokens:
            self.echo = nn.Parameter(0.03 * torch.randn(words.embedding_dim, generator=seeded))
        nn.init.zeros_(self.head.bias)
        self.eval()

    def encode(self, questions: Sequence[Question]) -> list[dict[str, list[int]]]:
        encoded = self._base.tokenizer(
            [question.hypothesis for question in questions],
            [question.premise for question in questions],
            truncation=self._max_tokens is not None,
            max_length=self._max_tokens,
        )
        return [{key: encoded[key][row] for key in encoded} for row in range(len(questions))]

    def forward(self, batch: Sequence[dict[str, list[int]]]) -> Tensor:
        width = max(len(row["input_ids"]) for row in batch)
        filler = {"input_ids": self._base.tokenizer.pad_token_id}
        inputs = {
            key: torch.tensor(
                [row[key] + [filler.get(key, 0)] * (width - len(row[key])) for row in batch],
                device=self.head.weight.device,
            )
            for key in batch[0]
        }
        if self.echo is not None and "token_type_ids" in inputs:
            ids, side = inputs.pop("input_ids"), inputs["token_type_ids"]
            echoed = (ids[:, :, None] == ids[:, None]) & (side[:, :, None] != side[:, None])
            words = self.encoder.get_input_embeddings()(ids)
            inputs["inputs_embeds"] = words + echoed.any(2, keepdim=True) * self.echo
        device = self.head.weight.device
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            states = self.encoder(**inputs).last_hidden_state.float()
        mask = inputs["attention_mask"].unsqueeze(-1)
        summary = states[:, 0]
        if self._base.model.config.model_type == "xlnet":  # Its [CLS] comes last.
            summary = states[torch.arange(len(batch)), mask.sum((1, 2)) - 1]
        pooled = torch.cat([summary, (states * mask).sum(1) / mask.sum(1)], dim=1)
        logits: Tensor = self.head(pooled).squeeze(-1)
        return logits

    def logits(self, questions: Sequence[Question]) -> Floats:
        """How strongly each premise entails its hypothesis. Repeated questions cost nothing."""
        distinct = {question: row for row, question in enumerate(dict.fromkeys(questions))}
        answers = np.zeros(len(distinct), np.float32)
        encoded = self.encode(list(distinct)) if distinct else []
        by_length = sorted(range(len(encoded)), key=lambda row: len(encoded[row]["input_ids"]))
        with torch.inference_mode():
            for start in range(0, len(by_length), _BATCH):
                batch = by_length[start : start + _BATCH]
                for rows in within_memory(batch, len(encoded[batch[-1]]["input_ids"])):
                    answers[rows] = self([encoded[row] for row in rows]).cpu().numpy()
        return answers[[distinct[question] for question in questions]]

    @contextmanager
    def plain_attention(self) -> Iterator[None]:
        """On short inputs it trains a third faster than torch's fused kind, which infers faster."""
        usual = self.encoder.config._attn_implementation
        self.encoder.set_attn_implementation("eager")
        try:
            yield
        finally:
            self.encoder.set_attn_implementation(usual)

    def changes(self) -> dict[str, NDArray[np.generic]]:
        """What fine-tuning changed, as plain arrays."""
        arrays: dict[str, NDArray[np.generic]] = {}
        for name, parameter, start in self._tuned():
            change = (parameter.detach().cpu() - start).numpy()
            if change.ndim == 1 or name.startswith("head."):
                arrays[name] = change
            else:
                step = np.abs(change).max(axis=1, keepdims=True) / _CHANGE_LEVELS + 1e-12
                arrays[name] = np.round(change / step).astype(np.int8)
                arrays[f"{name}.step"] = step
        return arrays

    def apply_changes(self, arrays: Mapping[str, NDArray[np.generic]]) -> None:
        with torch.no_grad():
            for name, parameter, start in self._tuned():
                change = torch.tensor(arrays[name], dtype=torch.float32)
                if f"{name}.step" in arrays:
                    change *= torch.tensor(arrays[f"{name}.step"])
                parameter.copy_(start + change.reshape(parameter.shape))

    def _tuned(self) -> list[tuple[str, nn.Parameter, Tensor]]:
        base = dict(self._base.model.named_parameters(prefix="encoder"))
        return [
            (name, parameter, base[name].detach() if name in base else torch.zeros(parameter.shape))
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        ]
