"""The two NLI classifiers of a model, on their shared base encoder."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from kg.extract.models import folder as files
from kg.extract.models.encoder import Encoder, load_encoder
from kg.extract.models.entailment import Entailment
from kg.ontology.support.errors import KgError, UsageError

PAPER_TOKENS = 112
CELL_TOKENS = 80


@dataclass(frozen=True)
class Classifiers:
    paper: Entailment
    """DocTAET-TDM."""
    cell: Entailment
    """SC-DM."""

    @classmethod
    def untrained(cls, base: Encoder, device: str) -> "Classifiers":
        place = torch_device(device)
        return cls(
            *(
                Entailment(base, n, mark_shared_tokens=True).to(place)
                for n in (PAPER_TOKENS, CELL_TOKENS)
            )
        )

    @classmethod
    def load(cls, folder: Path, encoder: str | None, device: str) -> "Classifiers":
        classifiers = cls.untrained(base_encoder(folder, encoder), device)
        for name, classifier in classifiers._by_file().items():
            with files.reading(folder / name) as path, np.load(path, allow_pickle=False) as arrays:
                classifier.apply_changes(arrays)
        return classifiers

    def save(self, folder: Path) -> None:
        for name, classifier in self._by_file().items():
            np.savez_compressed(folder / name, allow_pickle=False, **classifier.changes())

    def _by_file(self) -> dict[str, Entailment]:
        return {files.PAPER_CLASSIFIER: self.paper, files.CELL_CLASSIFIER: self.cell}


def base_encoder(folder: Path, source: str | None) -> Encoder:
    """The encoder that the model in the folder was tuned from. `source` says where it is."""
    manifest = files.read_manifest(folder)
    base = load_encoder(source or manifest.encoder, manifest.encoder_layers)
    if base.digest != manifest.encoder_digest:
        raise KgError(
            f"{source or manifest.encoder}: these are not the weights that the model was "
            f"fine-tuned from. It needs {manifest.encoder}, as it was at training."
        )
    return base


def torch_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError):  # torch asserts that it was built for the device
        raise UsageError(f"torch has no device {name!r} here; try --device cpu") from None
