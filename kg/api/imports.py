"""Files into a store. A file is read whole first, so that a faulty one changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path, PurePath

from rdflib import URIRef

from kg.api.paper_store import PaperStore
from kg.api.storage.papers import PAPERS_PER_WRITE, Arrival, in_writes
from kg.loaders.formats.annotations import read_annotations
from kg.loaders.formats.listing import Listing, distinct
from kg.loaders.formats.lm_eval import read_lm_eval
from kg.loaders.formats.names import (
    EVAL_RESULTS,
    IMPORT_FORMATS,
    RDF_NAMES,
    detect_format,
    files_in,
    find_format,
    format_suffix,
    hub_files,
    require_format,
)
from kg.loaders.formats.nlp_progress import read_nlp_progress
from kg.loaders.formats.papers_with_code import read_papers_with_code
from kg.loaders.formats.results_csv import read_results_csv
from kg.loaders.formats.results_jsonl import read_records
from kg.loaders.formats.staging import file_triples, staged
from kg.loaders.stores.reading import GraphReader
from kg.loaders.stores.updates import batches
from kg.ontology.corrections import Correction
from kg.ontology.corrections.graph import read_corrections
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.parts import entry_order
from kg.ontology.rdf.terms import Triple
from kg.ontology.records import LeaderboardName, Paper, PaperRecord
from kg.ontology.records.identity import merge_papers
from kg.ontology.records.serialization import check_numbers, record_from_json
from kg.ontology.registry.scales import on_one_scale, stated_top
from kg.ontology.support.errors import KgError, UsageError
from kg.ontology.support.plural import counted

Progress = Callable[[Sequence[Arrival]], Iterable[Arrival]]


def _late(module: str, name: str) -> Callable[[Path, Listing], None]:
    """For a reader whose library is an extra, or slow to import."""
    return lambda *given: getattr(import_module(f"kg.loaders.formats.{module}"), name)(*given)


_LISTING_READERS = {
    "csv": read_results_csv,
    "tsv": read_results_csv,
    "pwc": read_papers_with_code,
    "nlp-progress": read_nlp_progress,
    "annotations": read_annotations,
    "lm-eval": read_lm_eval,
    "hub": _late("hub.reading", "read_hub"),
    "parquet": _late("results_parquet", "read_results_parquet"),
}


class NoResultsError(KgError):
    pass


@dataclass
class FileContents:
    format: str
    arrivals: list[Arrival]
    warnings: list[str] = field(default_factory=list)
    source: str | None = None
    """What the results of another tool's file say they came from."""
    files: dict[Paper, str] = field(default_factory=dict)
    iris: Iris | None = None
    corrections: list[Correction] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    format: str
    papers: int
    results: int
    warnings: tuple[str, ...]
    """What was left out, and why."""


def read_files(
    paths: Sequence[Path], format: str | None = None, source: str | None = None
) -> tuple[list[tuple[Path, FileContents]], list[str]]:
    """Those of folders too. Among several, a page without results is skipped, with a note."""
    listed = (files_in(p) if p.is_dir() and not hub_files(p) else [p] for p in paths)
    files = [file for found in listed for file in found]
    read, skipped = [], []
    for file in files:
        try:
            read.append((file, read_file(file, format, source)))
        except NoResultsError as error:
            if len(files) == 1 or find_format(format_suffix(file), ["nlp-progress"]) is None:
                raise
            skipped.append(str(error))
    if not read:
        raise NoResultsError(f"{', '.join(map(str, paths))}: no file holds results")
    return read, skipped


def read_file(path: Path, format: str | None = None, source: str | None = None) -> FileContents:
    format = require_format(format, IMPORT_FORMATS) if format else detect_format(path)
    if format in _LISTING_READERS:
        contents = _read_listing(path, format, source or _source_name(path, format))
    elif source:
        raise UsageError(f"{path} holds our own records, which keep their sources; drop --source")
    elif format in RDF_NAMES:
        contents = _read_rdf(path, format)
    else:
        records = list(read_records(path))
        failed = [f"{path}: left out {r.source}: {r.error}" for r in records if r.error]
        contents = FileContents(format, [Arrival(r) for r in records if not r.error], failed)
    if not contents.arrivals and not contents.corrections:
        first = f" ({contents.warnings[0]})" if contents.warnings else ""
        raise NoResultsError(f"{path}: read as {format}, it holds no results{first}")
    return contents


def read_triples(path: Path, format: str | None = None) -> list[Triple]:
    format = require_format(format, IMPORT_FORMATS) if format else detect_format(path)
    if format not in RDF_NAMES:
        raise UsageError(f"{path}: read as {format}, but only RDF goes into a graph of your own")
    return file_triples(path, format)


def _source_name(path: Path, format: str) -> str:
    """On the Hub, every model has files of the same names."""
    parts = path.absolute().parts if ".." not in path.parts else path.resolve().parts
    is_in_repository = format == "hub" and (path.name == "README.md" or EVAL_RESULTS in parts)
    depth = 1 + is_in_repository + (is_in_repository and parts[-2] == EVAL_RESULTS)
    return "/".join(parts[-depth:]).removesuffix(".gz")


def _read_listing(path: Path, format: str, source: str) -> FileContents:
    listing = Listing(source)
    _LISTING_READERS[format](path, listing)
    # Scaled here, and not only in `leaderboard`, so that plain SPARQL ranks them right too.
    places: dict[LeaderboardName, list[int]] = defaultdict(list)
    for place, row in enumerate(listing.rows):
        if not stated_top(row.result):
            places[row.result.leaderboard].append(place)
    for name, found in places.items():
        rows = [listing.rows[place] for place in found]
        reporters = [(row.paper, row.result.model) for row in rows]
        scaled = on_one_scale(name.metric, [row.result for row in rows], reporters)
        for place, row, result in zip(found, rows, scaled, strict=True):
            listing.rows[place] = replace(row, result=result)
    arrivals = list(map(Arrival, listing.records()))
    return FileContents(format, arrivals, listing.warnings, source, listing.files)


def _read_rdf(path: Path, format: str) -> FileContents:
    with staged(path, format) as stage:
        papers = GraphReader(stage.store, stage.iris)
        contents = FileContents(format, [], iris=stage.iris)
        try:
            for paper in papers.papers():
                if not (parts := papers.parts(paper)):
                    raise KgError(
                        f"<{paper}> has no record or no kg:digest; is the file cut short? "
                        "For triples of your own, name a graph with --graph IRI"
                    )
                for part in parts:
                    check_numbers(record_from_json(part.received.to_json()))
                    contents.arrivals.append(Arrival(part.received, paper, part.time))
            contents.corrections = read_corrections(stage.store, stage.iris)
        except KgError as error:
            raise KgError(f"{path}: {error}") from None
    if stage.foreign:
        foreign = counted(stage.foreign, "triple")
        contents.warnings.append(f"{path}: left out {foreign} from outside {stage.iris.base}")
    return contents


def load_contents(
    graph: PaperStore,
    contents: FileContents,
    *,
    replace_source: bool = False,
    progress: Progress = iter,
) -> ImportReport:
    if replace_source and not contents.source:
        raise UsageError("--replace is for other tools' files; our own records have many sources")
    held = graph.papers.sources() if contents.source else []
    arrivals = _addressed(contents, graph.iris, held)
    joiner = _Joiner(arrivals, keep_earlier=not replace_source)
    added: list[URIRef | None] = []
    for batch in in_writes(progress(arrivals)):
        added += graph.papers.add(batch, joiner.combine if contents.source else None)
    pairs = zip(contents.arrivals, added, strict=True)
    _restore_corrections(graph, contents, {a.paper: p for a, p in pairs if a.paper and p})
    absent = {paper for paper, source in held if source == contents.source} - set(added)
    for papers in batches(absent if replace_source else (), PAPERS_PER_WRITE):
        graph.papers.remove(papers, contents.source)
    warnings = list(contents.warnings)
    taken = [arrival.record for arrival, paper in zip(arrivals, added, strict=True) if paper]
    if older := len(arrivals) - len(taken):
        warnings.append(f"left out {counted(older, 'paper')}, stored in a newer version")
    if not replace_source and (stale := absent | joiner.partly_kept):
        warnings.append(
            f'kept results of {counted(len(stale), "paper")} that an earlier "{contents.source}" '
            "had and this one lacks; --replace drops them"
        )
    return ImportReport(
        format=contents.format,
        papers=len(set(added) - {None}),
        results=sum(len(record.results) for record in taken),
        warnings=tuple(warnings),
    )


def _addressed(contents: FileContents, iris: Iris, held: list[tuple[URIRef, str]]) -> list[Arrival]:
    """With the IRI that each paper had, or that of the one paper that was read from its file."""
    by_file: dict[str, set[URIRef]] = defaultdict(set)
    for paper, source in held:
        by_file[PurePath(source).name].add(paper)

    def address(arrival: Arrival) -> URIRef | None:
        if arrival.paper:
            return _rebased(arrival.paper, contents, iris)
        fitting = by_file.get(contents.files.get(arrival.record.paper, ""), ())
        return next(iter(fitting)) if len(fitting) == 1 else None

    return [replace(arrival, paper=address(arrival)) for arrival in contents.arrivals]


def _rebased(node: URIRef, contents: FileContents, iris: Iris) -> URIRef:
    base = contents.iris.base if contents.iris else iris.base
    return iris.under(node.removeprefix(base)) if str(node).startswith(base) else node


class _Joiner:
    """Joins the records of a file that turn out to be of one paper.

    Two files may have one name, so a paper also keeps what it had from that source on the
    leaderboards that this file does not mention.
    """

    def __init__(self, arrivals: Sequence[Arrival], *, keep_earlier: bool) -> None:
        self._boards = {e.leaderboard.folded() for a in arrivals for e in a.record.catalog}
        self._keep_earlier = keep_earlier
        self._seen: set[URIRef] = set()
        self.partly_kept: set[URIRef] = set()

    def combine(self, paper: URIRef, old: PaperRecord | None, new: PaperRecord) -> PaperRecord:
        is_first = paper not in self._seen
        self._seen.add(paper)
        if old is None or (is_first and not self._keep_earlier):
            return new
        dropped = self._boards if is_first else set()
        kept = [result for result in old.results if result.leaderboard.folded() not in dropped]
        if not kept:
            return new
        if is_first:
            self.partly_kept.add(paper)
        entries = [entry for entry in old.catalog if entry.leaderboard.folded() not in dropped]
        return replace(
            new,
            paper=merge_papers([new.paper, old.paper] if is_first else [old.paper, new.paper]),
            results=distinct([*kept, *new.results]),
            catalog=tuple(sorted({*entries, *new.catalog}, key=entry_order)),
        )


def _restore_corrections(
    graph: PaperStore, contents: FileContents, moved: dict[URIRef, URIRef]
) -> None:
    def here(paper: str | None) -> str | None:
        node = URIRef(paper or "")
        return paper and str(moved.get(node) or _rebased(node, contents, graph.iris))

    present = {correction.id for correction in graph.papers.corrections()}
    new = [replace(c, paper=here(c.paper)) for c in contents.corrections if c.id not in present]
    if not new:
        return
    graph.papers.rewrite([], new)
    corrected = {correction.paper for correction in new}
    papers = [paper for paper in graph.papers.all() if corrected & {None, str(paper)}]
    for batch in batches(papers, PAPERS_PER_WRITE):
        graph.papers.rewrite(batch)
