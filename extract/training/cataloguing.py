"""Builds the catalogue from the labels, and learns how papers abbreviate its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from kg.extract.evaluation.corpus import Label
from kg.extract.linking.terms import digits, tokens
from kg.extract.linking.view import PaperView
from kg.extract.training.alignment import Alignment
from kg.ontology.records import CatalogEntry, Direction, LeaderboardName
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
# `SUN RGB-D` is no part of `SUN`, so a further word alone proves nothing.
_QUALIFIER = re.compile(
    r" (\(|- |(test|val|dev|minival|easy|moderate|hard|seen|unseen)\b)", re.IGNORECASE
)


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
                papers=len(entrants[name]),
            )
        )
    return _with_parents(entries)


def _with_parents(entries: list[CatalogEntry]) -> list[CatalogEntry]:
    """`COCO minival` and `WebNLG (Unseen)` are parts of the datasets that they qualify."""
    datasets = {entry.dataset.casefold(): entry.dataset for entry in entries}
    users = Counter[str]()
    for entry in entries:
        users[entry.dataset.casefold()] += entry.papers

    def parent(dataset: str) -> str | None:
        for gap in reversed(list(_QUALIFIER.finditer(dataset))):
            start = dataset[: gap.start()].casefold()
            if users[start] >= _LEAST_PAPERS:
                return datasets[start]
        return None

    return [replace(entry, part_of=parent(entry.dataset)) for entry in entries]


def refined(entries: Sequence[CatalogEntry], papers: _Aligned) -> list[CatalogEntry]:
    """With what only the aligned cells tell: aliases, directions and near-duplicates."""
    aliases, metric_aliases = _aliases(entries, papers)
    directions = _directions(papers)
    leaders = _ranking_leaders(entries, [alignment for _, alignment in papers])
    return [
        replace(
            entry,
            aliases=aliases.get(entry.dataset, ()),
            metric_aliases=metric_aliases.get(entry.metric, ()),
            direction=entry.direction or directions.get(number),
            ranked_with=entries[leaders[number]].leaderboard if number in leaders else None,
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


def _ranking_leaders(
    entries: Sequence[CatalogEntry], alignments: Sequence[Alignment]
) -> dict[int, int]:
    """For each near-duplicate, the more used leaderboard whose ranking it joins.

    Equal names of dataset and metric are not enough: COCO's AP is one thing for boxes and another
    for keypoints. So under another task, most of its papers must have entered the same score."""
    shared = Counter[tuple[int, int]]()
    for alignment in alignments:
        prints = {board: set(map(digits, found)) for board, found in alignment.scores.items()}
        shared.update(p for p in combinations(sorted(prints), 2) if prints[p[0]] & prints[p[1]])
    alike = defaultdict[tuple[str, str], list[int]](list)
    for number, entry in enumerate(entries):
        alike[
            "".join(tokens(entry.dataset)) + "+" * entry.dataset.count("+"),
            canonical_metric(entry.metric),
        ].append(number)
    leaders: dict[int, int] = {}
    for numbers in alike.values():
        numbers.sort(key=lambda number: -entries[number].papers)
        for position, number in enumerate(numbers):
            entry = entries[number]
            for leader in (other for other in numbers[:position] if other not in leaders):
                both = shared[min(number, leader), max(number, leader)]
                same_task = _task_key(entry.task) == _task_key(entries[leader].task)
                if same_task or both > entry.papers / 2:
                    leaders[number] = leader
                    break
    return leaders


def _task_key(task: str) -> str:
    """Without a trailing abbreviation, as in `Named Entity Recognition (NER)`."""
    return "".join(tokens(re.sub(r"\s*\([A-Z]+\)$", "", task)))
