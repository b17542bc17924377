"""The model card: what a model was trained on, and how."""

from pathlib import Path

from kg.extract.models.bundle import Bundle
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
        "A leaderboard-kg model. It links the table cells of English papers to the "
        f"{len(bundle.entries):,} leaderboards of its catalogue. Pass this folder to `--model`, "
        "and measure it with `kg eval`.",
        "",
        "| Corpus | Train papers | Train labels | Dev papers |",
        "|---|--:|--:|--:|",
    ]
    for name, papers in sources.corpora.items():
        train = [paper for paper in papers if paper.split == "train"]
        labels = sum(len(paper.labels) for paper in train)
        dev = sum(paper.split == "dev" for paper in papers)
        lines.append(f"| {markdown_text(name)} | {len(train):,} | {labels:,} | {dev:,} |")
    lines += [
        "",
        f"- {origin}, with seed {options.seed}. No test paper was read.",
        f"- The NLI classifiers are the first {manifest.encoder_layers} layers of "
        f"`{manifest.encoder}`, fine-tuned on at most {options.lessons:,} pairs (SC-DM) and "
        f"{options.lessons // 3:,} pairs (DocTAET-TDM). This folder holds only the changes.",
        f"- A chance of being labelled of {manifest.leaderboard_threshold} for a leaderboard, and "
        f"of {manifest.result_threshold} for a result, is reported as a confidence of 0.5.",
        f"- The catalogue and the statistics derive from the labels{inherited}, whose licence "
        "applies to them.",
    ]
    (folder / "README.md").write_text("\n".join(lines) + "\n", "utf-8")
