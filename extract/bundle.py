"""The parts of a trained model, to and from a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from kg.extract.interpretation.choosing.chooser import Chooser
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.questions import Reader
from kg.extract.interpretation.linking.linker import Rankers
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.models import folder as files
from kg.extract.models.classifiers import Classifiers
from kg.extract.models.learners import Linear, Trees
from kg.ontology.records import CatalogEntry


@dataclass(frozen=True)
class Bundle:
    """The catalogue, and the rankers that list a series on its leaderboards."""

    manifest: files.Manifest
    entries: Sequence[CatalogEntry]
    abbreviations: Mapping[str, Sequence[str]]
    statistics: Statistics
    rankers: Rankers

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        manifest = files.read_manifest(folder)
        entries, abbreviations = files.read_model_catalog(folder)
        with files.reading(folder / files.STATISTICS) as path:
            statistics = Statistics.load(path)
        with files.reading(folder / files.RANKERS) as path:
            rankers = Rankers(**_restored(files.read_packed(path)["rankers"]))
        return cls(manifest, entries, abbreviations, statistics, rankers)

    def save(self, folder: Path) -> None:
        """The manifest comes last, since it makes the folder a model."""
        files.write_model_catalog(folder, self.entries, self.abbreviations)
        self.statistics.save(folder / files.STATISTICS)
        files.write_packed(folder / files.RANKERS, {"rankers": _stored(self.rankers)})
        files.write_manifest(folder, self.manifest)


def load_chooser(folder: Path) -> Chooser:
    with files.reading(files.interpreting_folder(folder) / files.CHOOSER) as path:
        stored = files.read_packed(path)
        return Chooser(_restored(stored["trees"]), Memory(stored["memory"]))


def save_chooser(folder: Path, chooser: Chooser) -> None:
    trees = {stage: each.to_json() for stage, each in chooser.trees.items()}
    files.write_packed(folder / files.CHOOSER, {"trees": trees, "memory": chooser.memory.counts})


def load_reader(folder: Path, encoder: str | None, device: str) -> Reader | None:
    """A model on another base encoder cannot borrow the default model's classifiers."""
    home = files.interpreting_folder(folder)
    manifest = files.read_manifest(home)
    if manifest.encoder_digest != files.read_manifest(folder).encoder_digest:
        return None
    classifiers = Classifiers.load(home, encoder, device)
    by_kind = {"paper": classifiers.paper.logits, "cell": classifiers.cell.logits}
    return Reader(by_kind, manifest.reading_weights or {})


def _stored(learners: Rankers) -> dict[str, Any]:
    return {field.name: getattr(learners, field.name).to_json() for field in fields(learners)}


def _restored(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        name: Linear(**learner) if "weights" in learner else Trees.from_json(learner)
        for name, learner in stored.items()
    }
