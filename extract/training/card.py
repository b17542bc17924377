"""The model card: what a model was trained on, and how."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from kg.extract.bundle import Bundle
from kg.extract.evaluation.complete_labels import CompleteLabels
from kg.extract.evaluation.complete_scoring import complete_measures
from kg.extract.models.folder import Manifest
from kg.extract.training.options import TrainingOptions
from kg.extract.training.sources import Sources
from kg.ontology.records import PaperRecord
from kg.ontology.support.markdown import markdown_text

HeldOut = Mapping[str, tuple[CompleteLabels, PaperRecord]]


def write_card(
    folder: Path, bundle: Bundle, sources: Sources, options: TrainingOptions, held_out: HeldOut
) -> None:
    manifest = bundle.manifest
    origin, inherited = "Fitted from scratch", ""
    if not any(paper.labels for paper in sources.of("train")):
        origin = "The catalogue and its rankers are an earlier model's. The rest is fitted"
    elif options.start:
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
        *_cross_validation(sources, held_out),
    ]
    (folder / "README.md").write_text("\n".join(lines) + "\n", "utf-8")


def _interpreting(manifest: Manifest, options: TrainingOptions) -> str:
    if manifest.reading_weights is None:
        return "- It learned from no complete labels, so the default model interprets its tables."
    weights = ", ".join(f"{x} for `{stage}`" for stage, x in manifest.reading_weights.items())
    return (
        f"- The NLI classifiers are the first {manifest.encoder_layers} layers of "
        f"`{manifest.encoder}`, fine-tuned on at most {options.pairs:,} pairs each. This folder "
        f"holds only the changes. Their answers count {weights or 'nothing'}."
    )


def _cross_validation(sources: Sources, held_out: HeldOut) -> Iterator[str]:
    if not held_out:
        return
    yield "\nEach completely labelled paper, as read by trees that have not seen it, without NLI:\n"
    yield "| Precision / recall / F1 | found | placed | whole | confident | together |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name, papers in sources.corpora.items():
        if seen := [held_out[paper.id] for paper in papers if paper.id in held_out]:
            tallies = (measure.micro for measure in complete_measures(seen))
            cells = (
                f"{100 * x.precision:.1f} / {100 * x.recall:.1f} / {100 * x.f1:.1f}"
                for x in tallies
            )
            yield f"| {markdown_text(name)}, {len(seen):,} papers | {' | '.join(cells)} |"
