"""All of a trained model but its NLI classifiers, to and from a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from kg.extract.linking.linker import Rankers
from kg.extract.linking.revision import Revisers
from kg.extract.linking.statistics import Statistics
from kg.extract.models import folder as files
from kg.extract.models.learners import Linear, Trees
from kg.ontology.records import CatalogEntry


@dataclass(frozen=True)
class Bundle:
    manifest: files.Manifest
    entries: Sequence[CatalogEntry]
    abbreviations: Mapping[str, Sequence[str]]
    statistics: Statistics
    rankers: Rankers
    revisers: Revisers

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        manifest = files.read_manifest(folder)
        entries, abbreviations = files.read_model_catalog(folder)
        with files.reading(folder / files.STATISTICS) as path:
            statistics = Statistics.load(path)
        with files.reading(folder / files.RANKERS) as path:
            stored = files.read_packed(path)
            rankers = Rankers(**_restored(stored["rankers"]))
            revisers = Revisers(**_restored(stored["revisers"]))
        return cls(manifest, entries, abbreviations, statistics, rankers, revisers)

    def save(self, folder: Path) -> None:
        """The manifest comes last, since it makes the folder a model."""
        files.write_model_catalog(folder, self.entries, self.abbreviations)
        self.statistics.save(folder / files.STATISTICS)
        stored = {"rankers": _stored(self.rankers), "revisers": _stored(self.revisers)}
        files.write_packed(folder / files.RANKERS, stored)
        files.write_manifest(folder, self.manifest)


def _stored(learners: Rankers | Revisers) -> dict[str, Any]:
    return {field.name: getattr(learners, field.name).to_json() for field in fields(learners)}


def _restored(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        name: Linear(**learner) if "weights" in learner else Trees.from_json(learner)
        for name, learner in stored.items()
    }
