"""The graph in Python: `open_store` and what it returns."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from rdflib import Dataset, URIRef

from kg.api.storage.keeper import Keeper, indexed_base
from kg.api.storage.papers import PAPERS_PER_WRITE, Arrival, StoredPapers, in_writes
from kg.loaders.stores.about import GRAPH_FORMAT_VERSION, choose_iris, stored_bases
from kg.loaders.stores.embedded import EmbeddedStore
from kg.loaders.stores.push import Progress, PushPlan, carry_out, plan_push
from kg.loaders.stores.updates import batches
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.sparql import query_form, with_prefixes
from kg.ontology.rdf.store import Answer, Replace, Store
from kg.ontology.rdf.terms import is_iri, writable
from kg.ontology.rdf.to_dataset import dataset_of
from kg.ontology.records import PaperRecord, Run
from kg.ontology.records.identity import parse_arxiv_id, parse_doi, title_key
from kg.ontology.support.errors import KgError, UsageError
from kg.queries import canned, comparisons
from kg.queries.index import Index, papers
from kg.queries.leaderboard import Ranking, Selection, leaderboard
from kg.queries.names import MAX_SUGGESTIONS, UnknownNameError, near_matches
from kg.views.files.output import Destination
from kg.views.tables.comparison import ComparisonTable

if TYPE_CHECKING:
    from kg.api.diff import Difference
    from kg.api.imports import FileContents, ImportReport
    from kg.ontology.rdf.validation import Violation

IN_MEMORY = ":memory:"

T = TypeVar("T")
Names = str | Iterable[str]


def open_store(
    location: str | os.PathLike[str] = "kg-store",
    *,
    create: bool = True,
    base_iri: str | None = None,
    progress: Progress = iter,
) -> "KnowledgeGraph":
    """Opens a folder, a SPARQL server's URL, or ":memory:".

    A folder is made only with `create`. A store remembers the base IRI of its first paper.
    `progress` is given the papers to go through, whenever the index has to be built.
    """
    if base_iri is not None:
        Iris(base_iri)  # A wrong one is refused before a folder is made.
    place = os.fspath(location)
    is_remote = bool(re.match(r"[A-Za-z][\w+.-]+://", place))
    store: Store
    if is_remote:
        from kg.loaders.stores.remote import connect

        store = connect(place)
    else:
        store = EmbeddedStore(
            None if place == IN_MEMORY else Path(place).expanduser(), create=create
        )
    try:
        base = indexed_base(store) if isinstance(store, EmbeddedStore) else None
        is_ready = base is not None and (base_iri is None or Iris(base_iri).base == base)
        iris = Iris(base) if base and is_ready else choose_iris(store, base_iri, shared=is_remote)
        graph = KnowledgeGraph(store, iris, base_given=base_iri is not None, progress=progress)
        if not is_ready and stored_bases(store).get(iris.base) not in (None, GRAPH_FORMAT_VERSION):
            graph.migrate()
        return graph
    except BaseException:
        store.close()
        raise


class KnowledgeGraph:
    """Papers and their results in a store. Close it, or use it in a `with` statement."""

    def __init__(
        self,
        store: Store,
        iris: Iris,
        *,
        timed: bool = True,
        base_given: bool = True,
        progress: Progress = iter,
    ) -> None:
        self.store, self.iris = store, iris
        self._keeper = Keeper(store, iris, progress)
        self.papers = StoredPapers(self._keeper, timed=timed)
        self._base_given = base_given

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._keeper.close()
        self.store.close()

    @property
    def index(self) -> Index:
        return self._keeper.index

    def read(self, read: Callable[[Index], T]) -> T:
        """Runs a function of the index as the graph is now, at one moment. It waits for nobody."""
        self._keeper.refresh()
        index = self.index
        return index.recovering(lambda: read(index))

    def migrate(self) -> None:
        """From format 1. A server that takes no writes is read as it is."""
        self._keeper.refresh()
        with suppress(KgError):
            self._keeper.settle()

    def add(self, record: PaperRecord) -> str | None:
        """Stores a record in place of the paper's earlier one from the same origin.

        Returns the paper's IRI, or None for a record that has an error or is of an older arXiv
        version than the stored one. The embedded store takes all of the paper or none of it.
        """
        return self.add_all([record])[0]

    def add_all(self, records: Iterable[PaperRecord]) -> list[str | None]:
        """As `add` for each record, but faster."""
        added = [
            paper for batch in in_writes(map(Arrival, records)) for paper in self.papers.add(batch)
        ]
        return [None if paper is None else str(paper) for paper in added]

    def remove(self, paper: str, *, source: str | None = None) -> str:
        """Takes a paper out or, with `source`, only its record from there. Returns its IRI."""
        with self.store.hold(write=True):
            node = self.find_paper(paper)
            if not self.papers.remove([node], source) and source is not None:
                raise KgError(f'<{node}> has no record from "{source}"')
        return str(node)

    def remove_source(self, source: str) -> int:
        """Takes out all that came from one file or site. Returns the number of its papers."""
        with self.store.hold(write=True):
            held = self.papers.sources()
            found = [paper for paper, its_source in held if its_source == source]
            if not found:
                near = near_matches(source, {name: () for _, name in held})
                hint = "; the nearest are:" if near else ""
                raise UnknownNameError(f'nothing in the store is from "{source}"{hint}', near)
            return sum(self.papers.remove(b, source) for b in batches(found, PAPERS_PER_WRITE))

    def records(self, paper: str | None = None, *, corrected: bool = True) -> Iterator[PaperRecord]:
        """For each paper the extracted record, then one for each source that it was imported from.

        As the graph shows them or, without `corrected`, as they were added. Either way the
        registry fills `benchmark`, `subset`, `protocol` and `ranking`.
        """
        self._keeper.refresh()
        for node in self.papers.all() if paper is None else [self.find_paper(paper)]:
            for part in self.papers.parts(node):
                yield part.stored if corrected else part.received

    def extracted(self) -> dict[str, Run]:
        """The SHA-256 of each file whose results are here, with what extracted them."""
        return self.read(papers.runs)

    def find_paper(self, name: str) -> URIRef:
        """By IRI, arXiv id, DOI, title, SHA-256, or the file that it was read from."""
        name = writable(str(name)).strip()
        if self.read(lambda index: papers.digest_of(index, name)):
            return URIRef(name)
        arxiv = parse_arxiv_id(name)
        keys = [f"arxiv:{arxiv[0].lower()}"] if arxiv else []
        keys += [f"doi:{(parse_doi(name) or '').lower()}", f"sha256:{name}"]
        found = self.papers.matching([*keys, f"title:{title_key(name)}"])
        return found[0] if len(found) == 1 else self._find_by_file(name, found)

    def _find_by_file(self, name: str, namesakes: Sequence[URIRef]) -> URIRef:
        rows = self.read(papers.sources)
        found = set(map(str, namesakes)) or {
            paper for paper, source, _ in rows if f"/{source}".endswith(f"/{name}")
        }
        if len(found) == 1:
            return URIRef(found.pop())
        if found:
            listed = sorted({f"{paper}  {title}" for paper, _, title in rows if paper in found})
            raise UnknownNameError(f'"{name}" fits {len(found)} papers:', listed[:MAX_SUGGESTIONS])
        near = near_matches(name, {title: () for _, _, title in rows})
        raise UnknownNameError(
            f'no paper "{name}" in the store{"; the nearest are:" * bool(near)}', near
        )

    def leaderboard(
        self,
        dataset: str | None = None,
        *,
        task: str | None = None,
        metric: str | None = None,
        **selection: Any,
    ) -> Ranking:
        """Of the rankings that fit the names, loosely, the one with the most papers.

        The other keywords are the fields of `Selection`.
        """
        chosen = Selection(**selection)
        return self.read(lambda index: leaderboard(index, dataset, task, metric, chosen))

    def compare(
        self,
        datasets: Names = (),
        *,
        papers: Names = (),
        models: Names = (),
        metrics: Names = (),
        conditions: Mapping[str, object] | None = None,
        baselines: bool = False,
        all_rows: bool = False,
    ) -> ComparisonTable:
        """Methods by benchmarks. Without datasets, on those that the papers or models share."""

        def listed(names: Names) -> list[str]:
            return [names] if isinstance(names, str) else list(names)

        request = comparisons.Request(
            datasets=listed(datasets),
            papers=[str(self.find_paper(paper)) for paper in listed(papers)],
            models=listed(models),
            metrics=listed(metrics),
            conditions={name: str(value) for name, value in (conditions or {}).items()},
            baselines=baselines,
            all_rows=all_rows,
        )
        return ComparisonTable(**vars(self.read(lambda index: comparisons.compare(index, request))))

    def query(self, query: str, /, **parameters: object) -> Answer:
        """Runs a canned query by its name, or any SPARQL that reads. Our prefixes are declared."""
        return self.store.query(self.query_text(query, **parameters))

    def query_text(self, query: str, /, **parameters: object) -> str:
        """The SPARQL that `query` sends."""
        if not re.fullmatch(r"[\w.-]+", query):
            if parameters:
                raise TypeError("only a canned query takes parameters")
            query_form(query)
            return with_prefixes(query)
        found = canned.canned_query(query)
        values = {name: value for name, value in parameters.items() if value is not None}
        for parameter in found.parameters:
            if parameter.kind == "paper" and parameter.name in values:
                values[parameter.name] = self.find_paper(str(values[parameter.name]))
        return self.read(lambda index: canned.bound_text(index, found, values))

    def export(
        self, destination: Destination = None, format: str | None = None, **options: Any
    ) -> None:
        """To a file, a stream or standard output, as `kg export` does; see `exports.export`."""
        from kg.api.exports import export

        export(self, destination, format, **options)

    def to_rdflib(self) -> Dataset:
        """A copy in memory of all the named graphs. Its default graph is their union."""
        self._keeper.refresh()
        with self.store.hold():
            return dataset_of((g, self.store.dump(g)) for g in self.store.graphs(self.iris.graphs))

    def import_file(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        source: str | None = None,
        replace: bool = False,
    ) -> "ImportReport":
        """As `kg import` does. A faulty file changes nothing."""
        from kg.api.imports import read_file

        return self.load(read_file(Path(path), format, source), replace_source=replace)

    def import_triples(
        self, path: str | os.PathLike[str], graph: str, format: str | None = None
    ) -> int:
        """Makes a file's triples those of a graph of your own. Returns their number."""
        from kg.api.imports import read_triples

        if not is_iri(graph) or graph.startswith(self.iris.base):
            raise UsageError(f'name the graph by an IRI outside {self.iris.base}, not "{graph}"')
        triples = read_triples(Path(path), format)
        with self._keeper.writing() as write:
            write.changes.append(Replace(URIRef(graph), triples))
        return len(triples)

    def load(self, contents: "FileContents", **options: Any) -> "ImportReport":
        """An empty store that was given no base IRI takes that of an RDF file."""
        from kg.api.imports import load_contents

        if contents.iris and not self._base_given and not stored_bases(self.store):
            self._keeper.close()
            self.iris, self._keeper = contents.iris, Keeper(self.store, contents.iris)
            self.papers = StoredPapers(self._keeper)
        return load_contents(self, contents, **options)

    def diff(self, earlier: str | os.PathLike[str]) -> list["Difference"]:
        """What changed since an export, or against another store."""
        from kg.api.diff import differences
        from kg.api.imports import open_version

        with open_version(os.fspath(earlier)) as old:
            return list(differences(old, self))

    def validate(self) -> list["Violation"]:
        """Where the graph breaks the SHACL shapes. Empty if it conforms."""
        from kg.ontology.rdf.validation import violations

        return list(violations(self.store, self.iris))

    def push(
        self,
        url: str,
        *,
        dry_run: bool = False,
        resend: bool = False,
        force: bool = False,
        progress: Progress = iter,
        **server: str | None,
    ) -> PushPlan:
        """As `kg push` does. The other keywords are the fields of `Server`."""
        from kg.loaders.stores.remote import Server, connect

        self._keeper.refresh()
        with closing(connect(Server.from_environment(url, **server))) as target, self.store.hold():
            plan = plan_push(self.store, target, self.iris, resend=resend)
            if dry_run:
                return plan
            if plan.looks_like_another_store and not force:
                raise KgError(
                    f"{target.location} holds {len(plan.removed)} papers under {self.iris.base} "
                    "that this store lacks, so another store may have filled it; give this store "
                    "a base IRI of its own, or remove them with --force"
                )
            carry_out(plan, self.store, target, progress)
        return plan
