"""What a protocol and a recipe add to a model folder. Light to import."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kg.extract.models.folder import reading
from kg.extract.recipes.options import Recipe, Tuning
from kg.extract.recipes.protocols import Protocol, Trial
from kg.ontology.records import LeaderboardName
from kg.ontology.support.errors import KgError

FORMAT_VERSION = 1
_TRIAL = "protocol.json"
_RECIPE = "recipe.json"


@dataclass(frozen=True, kw_only=True)
class RecipeManifest:
    recipe: Recipe
    training_papers: int
    seed: int
    tuning: Tuning | None = None
    encoder_digest: str | None = None
    least_similarity: float | None = None
    """Entity linking's α."""


def write_recipe(folder: Path, manifest: RecipeManifest) -> None:
    _write(folder / _RECIPE, asdict(manifest))


def read_recipe(folder: Path) -> RecipeManifest | None:
    """None for a model of the default pipeline."""
    if not (folder / _RECIPE).exists():
        return None
    with reading(folder / _RECIPE) as path:
        fields = _read(path)
        recipe, tuning = Recipe(fields.pop("recipe")), fields.pop("tuning")
        return RecipeManifest(recipe=recipe, tuning=tuning and Tuning(**tuning), **fields)


def write_trial(folder: Path, trial: Trial) -> None:
    _write(folder / _TRIAL, asdict(trial))


def read_trial(folder: Path) -> Trial | None:
    if not (folder / _TRIAL).exists():
        return None
    with reading(folder / _TRIAL) as path:
        fields = _read(path)
        candidates = [LeaderboardName(*name) for name in fields["candidates"]]
        return Trial(Protocol(fields["protocol"]), candidates, dict(fields["splits"]))


def read_trials(model: Path) -> dict[Path, Trial]:
    """The model's folder, or those of its folds, if it was trained under a protocol."""
    if trial := read_trial(model):
        return {model: trial}
    folds = {folder: read_trial(folder) for folder in Protocol.TWO_FOLD.folders(model)}
    finished = {folder: trial for folder, trial in folds.items() if trial}
    if finished and len(finished) < len(folds):
        raise KgError(f"{model}: a fold is unfinished; repeat the `kg train` call to resume it")
    return finished


def _write(path: Path, fields: Mapping[str, object]) -> None:
    content = {"format_version": FORMAT_VERSION, **fields}
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _read(path: Path) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(path.read_bytes())
    version = fields.pop("format_version")
    if version > FORMAT_VERSION:
        raise KgError(
            f"{path}: has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade leaderboard-kg"
        )
    return fields
