"""The model that a measurement runs: a trained recipe, or the default pipeline."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kg.extract.models.folder import read_model_catalog
from kg.extract.recipes.entity_linking import EntityLinking
from kg.extract.recipes.folder import read_recipe
from kg.extract.recipes.methods import Method
from kg.extract.recipes.multi_label import MultiLabel
from kg.extract.recipes.options import Recipe
from kg.extract.recipes.protocols import Trial
from kg.extract.recipes.string_match import StringMatch
from kg.extract.settings import Settings
from kg.ontology.records import LeaderboardName

if TYPE_CHECKING:
    from kg.extract.recipes.candidates import CandidateExtractor


def load_model(settings: Settings, trial: Trial) -> "Method | CandidateExtractor":
    """Only the models that need torch import it."""
    folder = settings.model_folder
    manifest = read_recipe(folder)
    if manifest is None:
        with with_leaderboards(settings, trial.candidates) as informed:
            from kg.extract.recipes.candidates import CandidateExtractor

            return CandidateExtractor(informed)
    if manifest.tuning:
        from kg.extract.recipes.nli import Nli

        return Nli.load(folder, manifest.tuning, manifest.encoder_digest, settings)
    if manifest.least_similarity is not None:
        return EntityLinking(manifest.least_similarity)
    if manifest.recipe is Recipe.MULTI_LABEL:
        return MultiLabel(folder, trial.candidates, settings.min_confidence)
    return StringMatch()


@contextmanager
def with_leaderboards(settings: Settings, names: Iterable[LeaderboardName]) -> Iterator[Settings]:
    """With the names that the model lacks as a catalogue file, the way that a user's take."""
    known = {entry.leaderboard.folded() for entry in read_model_catalog(settings.model_folder)[0]}
    missing = sorted({name for name in names if name.folded() not in known})
    with TemporaryDirectory() as folder:
        path = Path(folder) / "unseen.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([LeaderboardName._fields, *missing])
        yield replace(settings, catalog=path) if missing else settings
