"""A training run, from labelled corpora to a model folder."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kg.extract.interpretation import Vocabulary
from kg.extract.linking.decisions import Thresholds
from kg.extract.linking.knowledge import Knowledge, Names
from kg.extract.linking.linker import Rankers, rank
from kg.extract.linking.revision import Revisers, ask, revised
from kg.extract.linking.statistics import Statistics
from kg.extract.models.bundle import Bundle
from kg.extract.models.classifiers import Classifiers
from kg.extract.models.encoder import load_encoder
from kg.extract.models.folder import Manifest
from kg.extract.training import cataloguing
from kg.extract.training.alignment import align
from kg.extract.training.card import write_card
from kg.extract.training.counting import Contribution, fit_statistics
from kg.extract.training.examples import Example
from kg.extract.training.fine_tuning import fine_tune
from kg.extract.training.inheritance import inherit
from kg.extract.training.lessons import Ranked, cell_lessons, paper_lessons
from kg.extract.training.options import DEFAULT_ENCODER, TrainingOptions
from kg.extract.training.rankers import fit_rankers
from kg.extract.training.reading import read_examples
from kg.extract.training.revisers import fit_revisers
from kg.extract.training.sources import Sources
from kg.extract.training.steps import Steps, Tracker, resumable, untracked
from kg.extract.training.thresholds import LEAST_PAPERS_TO_TUNE, tune_thresholds
from kg.ontology.catalog import overlay, read_catalog
from kg.ontology.records import CatalogEntry

_LEARNING_RATE = 1.2e-4
_ADAPTING_RATE = 3e-5
_FOLDS_FOR_REVISERS = range(9, 12)
"""The classifiers do not learn from these folds, so that their answers there can be weighed."""
_UNTUNED = Thresholds(leaderboard=0.3, result=0.25)


@dataclass(frozen=True)
class Fitted:
    """All that is learned before the NLI classifiers."""

    entries: Sequence[CatalogEntry]
    abbreviations: dict[str, list[str]]
    statistics: Statistics
    rankers: Rankers
    papers: Sequence[Ranked]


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

    entries = overlay(cataloguing.catalogue(sources.training_labels()), given)
    examples, dev = (_read(sources, s, Vocabulary(entries), steps, warn) for s in ("train", "dev"))
    fitted = fit_cheap_signals(examples, entries, steps, start)
    names = Names(fitted.entries, fitted.abbreviations)
    revisers = fit_nli(fitted.papers, names, classifiers, options, steps, start)

    knowledge = Knowledge(names, fitted.statistics)
    rankings = []
    for example in track(dev, "Ranking dev papers"):
        ranking = rank(example.view, knowledge, fitted.rankers)
        answers = ask(
            example.view, ranking, names, classifiers.paper.logits, classifiers.cell.logits
        )
        rankings.append((example, revised(example.view, ranking, answers, names, revisers)))
    if len(dev) >= LEAST_PAPERS_TO_TUNE:
        tuned = tune_thresholds(rankings, knowledge)
        manifest = replace(
            manifest, leaderboard_threshold=tuned.leaderboard, result_threshold=tuned.result
        )
    else:
        warn(f"with fewer than {LEAST_PAPERS_TO_TUNE} dev papers, the thresholds are not tuned")

    manifest = replace(manifest, training_papers=len({example.paper for example in examples}))
    bundle = Bundle(
        manifest, fitted.entries, fitted.abbreviations, fitted.statistics, fitted.rankers, revisers
    )
    classifiers.save(output)
    write_card(output, bundle, sources, options)
    bundle.save(output)
    shutil.rmtree(steps.folder)
    return manifest


def _starting_point(options: TrainingOptions, start: Bundle | None) -> tuple[Classifiers, Manifest]:
    if options.start and start:
        return Classifiers.load(options.start, options.encoder, options.device), start.manifest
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


def _read(
    sources: Sources, split: str, vocabulary: Vocabulary, steps: Steps, warn: Callable[[str], None]
) -> list[Example]:
    examples = []
    for name, papers in sources.corpora.items():
        chosen = [paper for paper in papers if paper.split == split]
        examples += read_examples(chosen, vocabulary, steps, f"{name} {split}", warn)
    return examples


def fit_cheap_signals(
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
        earlier = Knowledge(Names(start.entries, start.abbreviations), start.statistics)
        inheritance = steps.once(
            "inheritance", partial(inherit, entries, aligned, earlier, start.rankers)
        )
        entries = inheritance.named(entries, start.entries)
    contributions = [(e.fold, Contribution.of(e.view, a)) for e, a in once.values()]

    def statistics_without(fold: int | None) -> Statistics:
        counted = fit_statistics([c for own, c in contributions if own != fold], len(entries))
        return inheritance.added_to(counted) if inheritance else counted

    rankers, rankings = steps.once(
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
    papers = list(map(Ranked, examples, alignments, rankings))
    return Fitted(entries, abbreviations, statistics_without(None), rankers, papers)


def fit_nli(
    papers: Sequence[Ranked],
    names: Names,
    classifiers: Classifiers,
    options: TrainingOptions,
    steps: Steps,
    start: Bundle | None,
) -> Revisers:
    taught = [paper for paper in papers if paper.example.fold not in _FOLDS_FOR_REVISERS]
    held_out = [paper for paper in papers if paper.example.fold in _FOLDS_FOR_REVISERS]
    rate = _ADAPTING_RATE if start else _LEARNING_RATE
    for name, classifier, lessons, count in (
        ("SC-DM", classifiers.cell, cell_lessons, options.lessons),
        ("DocTAET-TDM", classifiers.paper, paper_lessons, options.lessons // 3),
    ):
        chosen = steps.once(f"{name} lessons", partial(lessons, taught, names, count, options.seed))
        with classifier.plain_attention():
            fine_tune(classifier, chosen, rate, steps, name, options.seed)
        # From here on it answers as it will once it has been saved and loaded.
        classifier.apply_changes(classifier.changes())
    answers = steps.once(
        "answers",
        lambda: [
            ask(p.example.view, p.ranking, names, classifiers.paper.logits, classifiers.cell.logits)
            for p in steps.track(held_out, "Asking the classifiers")
        ],
    )
    return fit_revisers(held_out, answers, names, start.revisers if start else None)
