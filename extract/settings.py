"""What an extraction depends on. Light to import, so that a run can be checked before it starts."""

from dataclasses import dataclass, field
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from kg.extract.interpretation.language_model.endpoint import Endpoint, read_key
from kg.extract.models.folder import DEFAULT_MODEL, digest, read_manifest
from kg.extract.readers.pdf.ocr.engine import tesseract
from kg.ontology.records import CatalogEntry, Run
from kg.ontology.registry.catalog import read_catalog
from kg.ontology.support.errors import UsageError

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
    llm: str | None = field(default=None, repr=False)
    """The URL of an OpenAI-compatible chat service."""
    llm_model: str | None = None
    llm_seconds: float = 300
    """How long it may take over one paper."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence is from 0 to 1, not {self.min_confidence}")
        if self.ocr:
            tesseract()
        if self.endpoint:
            read_key()  # A wrong one is refused now, and not at the first table.
        elif self.llm_model:
            raise UsageError("--llm-model goes with --llm URL")

    @property
    def endpoint(self) -> Endpoint | None:
        return Endpoint.of(self.llm, self.llm_model) if self.llm else None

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
        if endpoint := self.endpoint:
            name += f"+llm:{endpoint.name}"
        return Run(software=f"leaderboard-kg {version('leaderboard-kg')}", model=name)
