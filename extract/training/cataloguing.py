"""Builds the catalogue from the labels, and learns how papers abbreviate its names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kg.extract.evaluation.corpus import Label
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.terms import tokens
from kg.extract.training.alignment import Alignment
from kg.ontology.records import CatalogEntry, Direction, LeaderboardName
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.metrics import (
    canonical_metric,
    main_measure,
    metric_direction,
    metric_kind,
)
from kg.ontology.registry.splits import named_split

_Aligned = Sequence[tuple[PaperView, Alignment]]
_LEAST_PAPERS = 3
_LEAST_SHARE = 0.7
_LONGEST_ALIAS = 24


def catalogue(papers: Mapping[str, Sequence[Label]]) -> list[CatalogEntry]:
    """One entry for each labelled leaderboard, in the spelling that most labels use."""
    spellings: list[defaultdict[str, Counter[str]]] = [defaultdict(Counter) for _ in range(3)]
    entrants = defaultdict[LeaderboardName, set[str]](set)
    for paper, labels in papers.items():
        for label in labels:
            folded = label.leaderboard.folded()
            entrants[folded].add(paper)
            for seen, key, part in zip(spellings, folded, label.leaderboard, strict=True):
                seen[key][" ".join(part.split())] += 1
    entries = []
    for name in sorted(entrants):
        task, dataset, metric = (
            seen[key].most_common(1)[0][0] for seen, key in zip(spellings, name, strict=True)
        )
        entries.append(
            CatalogEntry(
                task=task,
                dataset=dataset,
                metric=metric,
                direction=metric_direction(metric),
                metric_kind=metric_kind(metric),
                part_of=_whole(LeaderboardName(task, dataset, metric)),
                papers=len(entrants[name]),
            )
        )
    return entries


def _whole(name: LeaderboardName) -> str | None:
    """`COCO minival` and `WebNLG (Unseen)` are parts of the datasets that they qualify."""
    ranking = shipped_registry().ranking_of(name)
    return ranking.benchmark if ranking.dataset != ranking.benchmark else None


def refined(entries: Sequence[CatalogEntry], papers: _Aligned) -> list[CatalogEntry]:
    """With what only the aligned cells tell: aliases and directions."""
    aliases, metric_aliases = _aliases(entries, papers)
    directions = _directions(papers)
    return [
        replace(
            entry,
            aliases=aliases.get(entry.dataset, ()),
            metric_aliases=metric_aliases.get(entry.metric, ()),
            direction=entry.direction or directions.get(number),
        )
        for number, entry in enumerate(entries)
    ]


def abbreviations(entries: Sequence[CatalogEntry], papers: _Aligned) -> dict[str, list[str]]:
    """For a word of a name, the words that headers put in its place: `ppl` for `perplexity`."""
    uses, together = Counter[str](), Counter[tuple[str, str]]()
    for view, alignment in papers:
        seen, replaced = set[str](), set[tuple[str, str]]()
        for board, headers in _headers(view, alignment):
            name = set(tokens(f"{entries[board].dataset} {entries[board].metric}"))
            printed = {word for word in tokens(" ".join(headers)) if word.isalpha()}
            seen |= printed
            replaced |= {(word, short) for word in name - printed for short in printed - name}
        uses.update(seen)
        together.update(replaced)
    found = defaultdict[str, list[str]](list)
    for (word, short), count in sorted(together.items()):
        if count >= _LEAST_PAPERS and count >= uses[short] / 2:
            found[word].append(short)
    return dict(found)


def _headers(view: PaperView, alignment: Alignment) -> Iterator[tuple[int, tuple[str, ...]]]:
    for board, cells in alignment.cells.items():
        for text in sorted(set(view.context["across"][cells])):
            yield board, view.labels[text]


def _aliases(
    entries: Sequence[CatalogEntry], papers: _Aligned
) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    """Headers that nearly always stand over one dataset, or over one measure."""
    uses = Counter[str]()
    datasets, metrics, measures = (Counter[tuple[str, str]]() for _ in range(3))
    for view, alignment in papers:
        found = {
            (label, entries[board])
            for board, headers in _headers(view, alignment)
            for label in headers
            if 1 < len(label) <= _LONGEST_ALIAS and any(map(str.isalpha, label))
        }
        uses.update({label for label, _ in found})
        datasets.update(
            {(x, e.dataset) for x, e in found if not main_measure(x) and _akin(x, e.dataset)}
        )
        metrics.update({(x, e.metric) for x, e in found if main_measure(x)})
        measures.update({(x, canonical_metric(e.metric)) for x, e in found})
    return (
        _by_name(
            p for p, n in datasets.items() if n >= max(_LEAST_PAPERS, _LEAST_SHARE * uses[p[0]])
        ),
        _by_name(
            (label, metric)
            for (label, metric), n in metrics.items()
            if n >= _LEAST_PAPERS
            and measures[label, canonical_metric(metric)] >= _LEAST_SHARE * uses[label]
        ),
    )


def _akin(label: str, dataset: str) -> bool:
    """Whether one is cut down from the other. `Laptop` or `Easy` only goes with a dataset."""
    short, long = sorted(("".join(tokens(label)), "".join(tokens(dataset))), key=len)
    letters = iter(long)
    return not named_split(LeaderboardName("", label, "")) and all(
        letter in letters for letter in short
    )


def _by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    found = defaultdict[str, list[str]](list)
    for label, name in sorted(pairs):
        if all(tokens(label) != tokens(other) for other in (name, *found[name])):
            found[name].append(label)
    return {name: tuple(labels) for name, labels in found.items()}


def _directions(papers: _Aligned) -> dict[int, Direction]:
    """A paper's own bold score tops its series, or ends it. Papers must agree on which."""
    votes = defaultdict[int, Counter[Direction]](Counter)
    for view, alignment in papers:
        for board, cells in alignment.cells.items():
            said = set[Direction]()
            for cell in cells[view.cells["bold"][cells] > 0]:
                in_series = view.cells["value"][view.series == view.series[cell]]
                low, high, value = in_series.min(), in_series.max(), view.cells["value"][cell]
                if len(in_series) >= _LEAST_PAPERS and low < high and value in (low, high):
                    said.add("higher" if value == high else "lower")
            votes[board].update(said)
    return {board: next(iter(said)) for board, said in votes.items() if len(said) == 1}
