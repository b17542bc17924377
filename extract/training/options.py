"""What a user chooses about a training run. Light to import."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TrainingOptions:
    start: Path | None = None
    """A model whose rankers and classifiers are adapted, in place of fitting new ones."""
    catalog: Path | None = None
    """Leaderboards to know besides those of the labels."""
    encoder: str | None = None
    layers: int = 3
    pairs: int = 9_000
    """The most pairs that each NLI classifier is fine-tuned on."""
    seed: int = 0
    device: str = "auto"


DEFAULT_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
