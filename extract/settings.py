"""What an extraction depends on. Light to import, so that a run can be checked before it starts."""

from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from kg.extract.models.folder import DEFAULT_MODEL, digest, read_manifest
from kg.extract.readers.ocr.engine import tesseract
from kg.ontology.catalog import read_catalog
from kg.ontology.errors import UsageError
from kg.ontology.records import CatalogEntry, Run

DEFAULT_MIN_CONFIDENCE = 0.2


@dataclass(frozen=True)
class Settings:
    model: Path | None = None
    catalog: Path | None = None
    encoder: str | None = None
    """A folder with the model's base encoder, in place of the hub."""
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    device: str = "auto"
    ocr: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence is from 0 to 1, not {self.min_confidence}")
        if self.ocr:
            tesseract()

    @property
    def model_folder(self) -> Path:
        return self.model or DEFAULT_MODEL

    def user_entries(self) -> list[CatalogEntry]:
        return read_catalog(self.catalog) if self.catalog else []

    def run(self) -> Run:
        """Equal for two settings exactly when they give the same results."""
        read_manifest(self.model_folder)
        name = digest(self.model_folder)
        choices = (self.user_entries(), float(self.min_confidence))
        if choices != ([], DEFAULT_MIN_CONFIDENCE):
            name += "+" + sha256(repr(choices).encode()).hexdigest()[:8]
        name += "+ocr" * self.ocr
        return Run(software=f"leaderboard-kg {version('leaderboard-kg')}", model=name)
