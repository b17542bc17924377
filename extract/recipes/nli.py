"""TDMS-IE and ORKG-TDM. The second is the first's DocTAET-TDM, with other settings and no score."""

from collections.abc import Callable, Sequence
from math import log
from pathlib import Path

import numpy as np

from kg.extract.models import folder as files
from kg.extract.models.classifiers import torch_device
from kg.extract.models.encoder import Encoder, load_encoder
from kg.extract.models.entailment import Entailment
from kg.extract.models.learners import probability
from kg.extract.models.question import Question
from kg.extract.recipes.contexts import BoldScore, Digest
from kg.extract.recipes.methods import Finding, Method, Reading
from kg.extract.recipes.options import Context, Recipe, Tuning
from kg.extract.recipes.protocols import Trial, sample
from kg.extract.settings import Settings
from kg.extract.training.fine_tuning import LabelledPair, fine_tune
from kg.extract.training.steps import Steps
from kg.ontology.records import LeaderboardName
from kg.ontology.support.errors import KgError, UsageError

UNKNOWN = "Unknown"
_PUBLISHED_TOKENS = 512
_PART_TOKENS = 150
_CELL_TOKENS = 128
_EVEN = 0.5


class Nli(Method):
    def __init__(self, base: Encoder, tuning: Tuning, device: str, least: float = _EVEN) -> None:
        self.base = base
        self._tuning = tuning
        self._device = torch_device(device)
        self._least = least
        self._paper = self._classifier(tuning.max_tokens)
        self._cell: Entailment | None = None

    def _classifier(self, max_tokens: int | None) -> Entailment:
        return Entailment(self.base, max_tokens, mark_shared_tokens=self._tuning.echoes).to(
            self._device
        )

    @classmethod
    def untrained(cls, tuning: Tuning, device: str) -> "Nli":
        base = load_encoder(tuning.encoder, tuning.layers)
        most = base.model.config.max_position_embeddings
        if most > 0 and (tuning.max_tokens is None or tuning.max_tokens > most):
            raise UsageError(
                f"{tuning.encoder} reads at most {most} tokens. Pass --max-tokens {most}, "
                "or use an XLNet encoder, which has no limit."
            )
        return cls(base, tuning, device)

    @classmethod
    def load(cls, folder: Path, tuning: Tuning, digest: str | None, settings: Settings) -> "Nli":
        source = settings.encoder or tuning.encoder
        base = load_encoder(source, tuning.layers)
        if base.digest != digest:
            raise KgError(f"{source}: not the weights of {tuning.encoder}, which {folder} needs")
        nli = cls(base, tuning, settings.device, settings.min_confidence)
        _restore(nli._paper, folder / files.PAPER_CLASSIFIER)
        if (folder / files.CELL_CLASSIFIER).exists():
            nli._cell = nli._classifier(_CELL_TOKENS)
            _restore(nli._cell, folder / files.CELL_CLASSIFIER)
        return nli

    def find(self, digest: Digest, candidates: Sequence[LeaderboardName]) -> list[Finding]:
        premise = self.premise(digest)
        questions = [Question(premise, x) for x in (UNKNOWN, *map(_triple, candidates))]
        unknown, *chances = probability(self._paper.logits(questions)).tolist()
        if unknown > max(_EVEN, *chances):
            return []
        return [
            Finding(name, chance, self._best_score(digest.scores, name))
            for name, chance in zip(candidates, chances, strict=True)
            if chance >= self._least
        ]

    def _best_score(self, scores: Sequence[BoldScore], name: LeaderboardName) -> BoldScore | None:
        if self._cell is None or not scores:
            return None
        logits = self._cell.logits([Question(score.context, _pair(name)) for score in scores])
        return scores[int(logits.argmax())]

    def premise(self, digest: Digest) -> str:
        """DocTAET. Where it is too long, ExpSetup and TableInfo keep their first 150 tokens.

        Under a limit lower than the papers', that share shrinks with it and holds for the abstract
        too, which would otherwise leave the tables no room."""
        context, limit = self._tuning.context, self._tuning.max_tokens
        parts = [
            digest.abstract,
            digest.setup if context in (Context.ALL, Context.SETUP) else "",
            digest.tables if context in (Context.ALL, Context.TABLES) else "",
        ]
        if limit and len(self.base.tokenizer.tokenize(" ".join([digest.title, *parts]))) > limit:
            share = _PART_TOKENS * limit // _PUBLISHED_TOKENS
            shares = (limit if limit >= _PUBLISHED_TOKENS else share, share, share)
            parts = list(map(self._first_tokens, parts, shares))
        return " ".join(filter(None, [digest.title, *parts]))

    def _first_tokens(self, text: str, count: int) -> str:
        encoded = self.base.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        spans = encoded["offset_mapping"]
        return text if len(spans) <= count else text[: spans[count - 1][1]]

    def fit(
        self,
        recipe: Recipe,
        readings: Sequence[Reading],
        trial: Trial,
        seed: int,
        steps: Steps,
        warn: Callable[[str], None],
    ) -> None:
        # TDMS-IE learns from every negative, so a sample of them must not shift its chances.
        unbiased = recipe is Recipe.TDMS_IE
        pairs = []
        for paper, digest in readings:
            right = list(map(_triple, trial.labelled(paper)))
            wrong = list(map(_triple, trial.negatives(paper, None, seed)))
            premise = self.premise(digest)
            if right and unbiased:
                wrong.append(UNKNOWN)
            elif right:
                # Among sampled negatives it would hardly ever be false, and then win everywhere.
                pairs.append(LabelledPair(Question(premise, UNKNOWN), False))
            pairs += self._pairs(premise, right or [UNKNOWN], wrong, unbiased, seed)
        self._tune(self._paper, pairs, "DocTAET-TDM", seed, steps)
        if recipe is Recipe.TDMS_IE:
            self._fit_scores(readings, trial, seed, steps, warn)

    def _fit_scores(
        self,
        readings: Sequence[Reading],
        trial: Trial,
        seed: int,
        steps: Steps,
        warn: Callable[[str], None],
    ) -> None:
        hypotheses = {name.folded(): _pair(name) for name in trial.candidates}
        pairs = []
        for paper, digest in readings:
            # The bold cells of a column share a context, which one labelled cell makes right.
            contexts: dict[str, set[str]] = {}
            for score in digest.scores if paper.labels else ():
                names = score.labelled_on(paper.labels)
                contexts.setdefault(score.context, set()).update(
                    hypotheses[x.folded()] for x in names
                )
            for context, right in contexts.items():
                wrong = sorted(set(hypotheses.values()) - right)
                pairs += self._pairs(context, sorted(right), wrong, False, seed)
        if not any(pair.entailed for pair in pairs):
            warn("no labelled score is in a bold cell (TEI has no bold), so SC-DM is not trained")
            return
        self._cell = self._classifier(_CELL_TOKENS)
        self._cell.apply_changes(self._paper.changes())
        self._tune(self._cell, pairs, "SC-DM", seed, steps)

    def _pairs(
        self, premise: str, right: Sequence[str], wrong: Sequence[str], unbiased: bool, seed: int
    ) -> list[LabelledPair]:
        drawn = sample(wrong, self._tuning.negatives, premise, seed)
        prior = log(len(wrong) / len(drawn)) if unbiased and drawn else 0.0
        return [LabelledPair(Question(premise, x), x in right, prior) for x in (*right, *drawn)]

    def _tune(
        self, model: Entailment, pairs: Sequence[LabelledPair], name: str, seed: int, steps: Steps
    ) -> None:
        tuning = self._tuning
        fine_tune(
            model,
            sample(pairs, tuning.pairs, seed),
            tuning.learning_rate,
            steps,
            name,
            seed,
            epochs=tuning.epochs,
            batch_size=tuning.batch_size,
            weight_decay=tuning.weight_decay,
        )

    def save(self, folder: Path) -> None:
        for name, model in (
            (files.PAPER_CLASSIFIER, self._paper),
            (files.CELL_CLASSIFIER, self._cell),
        ):
            if model is not None:
                np.savez_compressed(folder / name, allow_pickle=False, **model.changes())


def _restore(model: Entailment, path: Path) -> None:
    with files.reading(path), np.load(path, allow_pickle=False) as arrays:
        model.apply_changes(arrays)


def _triple(name: LeaderboardName) -> str:
    return "; ".join(name).replace("_", " ")


def _pair(name: LeaderboardName) -> str:
    return f"{name.dataset}; {name.metric}"
