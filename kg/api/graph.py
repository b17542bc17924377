"""The graph in Python: `open_store` and what it returns."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rdflib import Dataset, URIRef

from kg.api.paper_store import PaperStore
from kg.api.storage.keeper import Keeper, indexed_base
from kg.api.storage.papers import StoredPapers
from kg.loaders.stores.about import GRAPH_FORMAT_VERSION, choose_iris, stored_bases
from kg.loaders.stores.embedded import EmbeddedStore
from kg.loaders.stores.push import Progress, PushPlan, carry_out, plan_push
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.sparql import query_form, with_prefixes
from kg.ontology.rdf.store import Answer, Replace, Store
from kg.ontology.rdf.terms import is_iri
from kg.ontology.rdf.to_dataset import dataset_of
from kg.ontology.support.errors import KgError, UsageError
from kg.queries import canned, comparisons
from kg.queries.leaderboard import RankedTable, Selection, leaderboard
from kg.views.files.output import Destination
from kg.views.tables.comparison import ComparisonTable

if TYPE_CHECKING:
    from kg.api.diff import Difference
    from kg.api.imports import FileContents, ImportReport
    from kg.ontology.rdf.validation import Violation

IN_MEMORY = ":memory:"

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


@contextmanager
def open_version(location: str, format: str | None = None) -> Iterator["KnowledgeGraph"]:
    """A store or a file as a graph to read. RDF is taken as it stands, even if it is faulty."""
    from kg.loaders.formats.names import IMPORT_FORMATS, RDF_NAMES, detect_format, require_format
    from kg.loaders.formats.staging import staged

    path = Path(location)
    if "://" in location or path.is_dir():
        with open_store(location, create=False) as graph:
            yield graph
        return
    format = require_format(format, IMPORT_FORMATS) if format else detect_format(path)
    if format in RDF_NAMES:
        with staged(path, format) as stage, KnowledgeGraph(stage.store, stage.iris) as graph:
            yield graph
    else:
        with open_store(IN_MEMORY) as graph:
            graph.import_file(path, format)
            yield graph


class KnowledgeGraph(PaperStore):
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
        super().__init__(store, iris, timed=timed, progress=progress)
        self._base_given = base_given

    def leaderboard(
        self,
        dataset: str | None = None,
        *,
        task: str | None = None,
        metric: str | None = None,
        **selection: Any,
    ) -> RankedTable:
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
