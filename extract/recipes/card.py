"""The model card of a recipe."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from kg.extract.recipes.folder import RecipeManifest
from kg.extract.recipes.options import DESCRIPTIONS, PUBLISHED_TUNING
from kg.extract.recipes.protocols import Trial
from kg.ontology.support.markdown import markdown_text


def write_card(
    folder: Path, manifest: RecipeManifest, trial: Trial, corpora: Sequence[str]
) -> None:
    lines = [
        "# Model card",
        "",
        f"{DESCRIPTIONS[manifest.recipe]}, as the recipe `{manifest.recipe}` of leaderboard-kg. "
        "It is for comparisons: pass this folder to `kg eval --model`.",
        "",
        f"- Trained on {manifest.training_papers:,} papers of {markdown_text(', '.join(corpora))}, "
        f"with seed {manifest.seed}.",
        f"- Under the `{trial.protocol}` protocol, with {len(trial.candidates):,} leaderboards. "
        "Their names derive from the labels, whose licence applies to them.",
    ]
    if manifest.least_similarity is not None:
        lines.append(f"- Mentions link above a similarity of {manifest.least_similarity}.")
    if manifest.tuning:
        published = asdict(PUBLISHED_TUNING[manifest.recipe])
        lines += ["", "| Setting | Here | The recipe's default |", "|---|---|---|"]
        lines += [
            f"| {name.replace('_', ' ')} | {_shown(value)} | {_shown(published[name])} |"
            for name, value in asdict(manifest.tuning).items()
        ]
    (folder / "README.md").write_text("\n".join(lines) + "\n", "utf-8")


def _shown(setting: object) -> str:
    return "all" if setting is None else markdown_text(str(setting))
