"""The model card: what a model was trained on, and how."""

from pathlib import Path

from kg.extract.models.bundle import Bundle
from kg.extract.models.folder import Manifest
from kg.extract.training.options import TrainingOptions
from kg.extract.training.sources import Sources
from kg.ontology.markdown import markdown_text


def write_card(folder: Path, bundle: Bundle, sources: Sources, options: TrainingOptions) -> None:
    manifest = bundle.manifest
    origin, inherited = "Fitted from scratch", ""
    if options.start:
        origin = f"Adapted from the model `{options.start.name}`"
        inherited = " and from those of that model"
    lines = [
        "# Model card",
        "",
        "A leaderboard-kg model. It interprets the tables of English papers, and knows the "
        f"{len(bundle.entries):,} leaderboards of its catalogue. Pass this folder to `--model`, "
        "and measure it with `kg eval`.",
        "",
        "| Corpus | Train papers | Train labels | Dev papers | Train papers with complete labels |",
        "|---|--:|--:|--:|--:|",
    ]
    for name, papers in sources.corpora.items():
        train = [paper for paper in papers if paper.split == "train"]
        labels = sum(len(paper.labels) for paper in train)
        dev = sum(paper.split == "dev" for paper in papers)
        counts = len(train), labels, dev, sum(bool(paper.complete) for paper in train)
        lines.append(f"| {markdown_text(name)} | {' | '.join(f'{n:,}' for n in counts)} |")
    lines += [
        "",
        f"- {origin}, with seed {options.seed}. No test paper was read.",
        _interpreting(manifest, options),
        f"- A chance of being labelled of {manifest.leaderboard_threshold} for a leaderboard, and "
        f"of {manifest.result_threshold} for a result, is enough to list it.",
        f"- The catalogue and the statistics derive from the labels{inherited}, whose licence "
        "applies to them.",
    ]
    (folder / "README.md").write_text("\n".join(lines) + "\n", "utf-8")


def _interpreting(manifest: Manifest, options: TrainingOptions) -> str:
    if manifest.reading_weights is None:
        return "- It learned from no complete labels, so the default model interprets its tables."
    weights = ", ".join(f"{x} for `{stage}`" for stage, x in manifest.reading_weights.items())
    return (
        f"- The NLI classifiers are the first {manifest.encoder_layers} layers of "
        f"`{manifest.encoder}`, fine-tuned on at most {options.lessons:,} pairs each. This folder "
        f"holds only the changes. Their answers count {weights or 'nothing'}."
    )
