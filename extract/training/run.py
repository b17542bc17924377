"""A training run, from labelled corpora to a model folder."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kg.extract.bundle import Bundle, load_chooser, save_chooser
from kg.extract.interpretation.linking.board_index import BoardIndex, Names
from kg.extract.interpretation.linking.decisions import Thresholds
from kg.extract.interpretation.linking.linker import Rankers, rank
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.interpretation.proposals import Vocabulary
from kg.extract.models.classifiers import Classifiers, base_encoder
from kg.extract.models.encoder import load_encoder
from kg.extract.models.folder import DEFAULT_MODEL, MODEL_FORMAT_VERSION, Manifest
from kg.extract.training import cataloguing
from kg.extract.training.alignment import align
from kg.extract.training.card import write_card
from kg.extract.training.examples import Example
from kg.extract.training.interpreting.run import fit_interpreting, taught_papers
from kg.extract.training.options import DEFAULT_ENCODER, TrainingOptions
from kg.extract.training.rankers import fit_rankers
from kg.extract.training.reading import read_examples
from kg.extract.training.sources import Sources
from kg.extract.training.statistics import Contribution, fit_statistics
from kg.extract.training.steps import Steps, Tracker, resumable, untracked
from kg.extract.training.thresholds import LEAST_PAPERS_TO_TUNE, tune_thresholds
from kg.extract.training.warm_start import inherit
from kg.ontology.records import CatalogEntry
from kg.ontology.registry.catalog import overlay, read_catalog

_UNTUNED = Thresholds(leaderboard=0.3, result=0.25)


@dataclass(frozen=True)
class Fitted:
    entries: Sequence[CatalogEntry]
    abbreviations: dict[str, list[str]]
    statistics: Statistics
    rankers: Rankers


def train(
    corpora: Sequence[Path] | Sources,
    output: Path,
    options: TrainingOptions,
    warn: Callable[[str], None],
    track: Tracker = untracked,
) -> Manifest:
    """Run again with the same arguments, it resumes. It never overwrites a finished model."""
    sources = corpora if isinstance(corpora, Sources) else Sources.read(corpora, warn)
    given = read_catalog(options.catalog) if options.catalog else []
    start = Bundle.load(options.start) if options.start else None
    classifiers, manifest = _starting_point(options, start)
    identity = (sources.digest, given, replace(options, device=""))
    steps = resumable(output, identity, track)

    if any(paper.labels for paper in sources.of("train")):
        bundle = _fit_listing(sources, given, manifest, steps, start, warn)
    else:
        kept = start or Bundle.load(DEFAULT_MODEL)
        thresholds = kept.manifest.leaderboard_threshold, kept.manifest.result_threshold
        bundle = replace(
            kept,
            entries=overlay(kept.entries, given),
            manifest=_with(manifest, Thresholds(*thresholds)),
        )
    vocabulary = Vocabulary(bundle.entries)
    taught = taught_papers(sources, vocabulary, steps, warn)
    weights, held_out = manifest.reading_weights, {}
    if any(not paper.is_dev for paper in taught):
        learned = fit_interpreting(taught, vocabulary, classifiers, options, steps)
        weights = (weights or {}) | learned.reading_weights
        held_out = learned.held_out
        save_chooser(output, learned.chooser)
        classifiers.save(output)
    elif options.start and weights is not None:
        save_chooser(output, load_chooser(options.start))
        classifiers.save(output)

    papers = {paper.id for paper in sources.of("train") if paper.is_listed or paper.complete}
    manifest = replace(bundle.manifest, training_papers=len(papers), reading_weights=weights)
    bundle = replace(bundle, manifest=manifest)
    write_card(output, bundle, sources, options, held_out)
    bundle.save(output)
    shutil.rmtree(steps.folder)
    return manifest


def _starting_point(options: TrainingOptions, start: Bundle | None) -> tuple[Classifiers, Manifest]:
    if options.start and start:
        manifest = replace(start.manifest, format_version=MODEL_FORMAT_VERSION)
        if manifest.reading_weights is not None:
            return Classifiers.load(options.start, options.encoder, options.device), manifest
        base = base_encoder(options.start, options.encoder)
        return Classifiers.untrained(base, options.device), manifest
    source = options.encoder or DEFAULT_ENCODER
    base = load_encoder(source, options.layers)
    manifest = Manifest(
        encoder=str(Path(source).resolve()) if Path(source).is_dir() else source,
        encoder_layers=options.layers,
        encoder_digest=base.digest,
        leaderboard_threshold=_UNTUNED.leaderboard,
        result_threshold=_UNTUNED.result,
        training_papers=0,
    )
    return Classifiers.untrained(base, options.device), manifest


def _with(manifest: Manifest, thresholds: Thresholds) -> Manifest:
    return replace(
        manifest, leaderboard_threshold=thresholds.leaderboard, result_threshold=thresholds.result
    )


def _fit_listing(
    sources: Sources,
    given: Sequence[CatalogEntry],
    manifest: Manifest,
    steps: Steps,
    start: Bundle | None,
    warn: Callable[[str], None],
) -> Bundle:
    """The catalogue and its rankers, from the corpora that have a `labels.tsv`."""
    entries = overlay(cataloguing.catalogue(sources.training_labels()), given)
    vocabulary = Vocabulary(entries)
    examples, dev = (_read(sources, split, vocabulary, steps, warn) for split in ("train", "dev"))
    fitted = fit_catalogue(examples, entries, steps, start)
    if len(dev) >= LEAST_PAPERS_TO_TUNE:
        board_index = BoardIndex(Names(fitted.entries, fitted.abbreviations), fitted.statistics)
        rankings = [
            (example, rank(example.view, board_index, fitted.rankers))
            for example in steps.track(dev, "Ranking dev papers")
        ]
        manifest = _with(manifest, tune_thresholds(rankings, board_index))
    else:
        warn(f"with fewer than {LEAST_PAPERS_TO_TUNE} dev papers, the thresholds are not tuned")
    return Bundle(manifest, fitted.entries, fitted.abbreviations, fitted.statistics, fitted.rankers)


def _read(
    sources: Sources, split: str, vocabulary: Vocabulary, steps: Steps, warn: Callable[[str], None]
) -> list[Example]:
    examples = []
    for name, papers in sources.corpora.items():
        chosen = [paper for paper in papers if paper.split == split and paper.is_listed]
        examples += read_examples(chosen, vocabulary, steps, f"{name} {split}", warn)
    return examples


def fit_catalogue(
    examples: Sequence[Example], entries: Sequence[CatalogEntry], steps: Steps, start: Bundle | None
) -> Fitted:
    numbers = {entry.leaderboard.folded(): number for number, entry in enumerate(entries)}
    plain_names = Names(entries, {})
    alignments = [
        align(example.view, example.labels, numbers, plain_names)
        for example in steps.track(examples, "Finding the labelled cells")
    ]
    # A paper that comes as both PDF and LaTeX counts once.
    once = {e.paper: (e, a) for e, a in reversed(list(zip(examples, alignments, strict=True)))}
    aligned = [(example.view, alignment) for example, alignment in once.values()]
    entries = cataloguing.refined(entries, aligned)
    abbreviations = cataloguing.abbreviations(entries, aligned)
    inheritance = None
    if start:
        for word, known in start.abbreviations.items():
            abbreviations[word] = sorted({*known, *abbreviations.get(word, ())})
        earlier = BoardIndex(Names(start.entries, start.abbreviations), start.statistics)
        inheritance = steps.once(
            "inheritance", partial(inherit, entries, aligned, earlier, start.rankers)
        )
        entries = inheritance.named(entries, start.entries)
    contributions = [(e.fold, Contribution.of(e.view, a)) for e, a in once.values()]

    def statistics_without(fold: int | None) -> Statistics:
        counted = fit_statistics([c for own, c in contributions if own != fold], len(entries))
        return inheritance.added_to(counted) if inheritance else counted

    rankers = steps.once(
        "rankers",
        lambda: fit_rankers(
            examples,
            alignments,
            statistics_without,
            Names(entries, abbreviations),
            steps,
            start.rankers if start else None,
        ),
    )
    return Fitted(entries, abbreviations, statistics_without(None), rankers)
