"""The graph in Python: `open_store` and what it returns."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rdflib import URIRef

from kg.loaders.about import choose_iris, stored_bases
from kg.loaders.embedded import EmbeddedStore
from kg.loaders.papers import PAPERS_PER_WRITE, Arrival, StoredPapers, in_writes
from kg.loaders.push import Progress, PushPlan, carry_out, plan_push
from kg.loaders.updates import batches
from kg.ontology import corrections_graph
from kg.ontology.errors import KgError
from kg.ontology.identity import parse_arxiv_id, parse_doi, title_key
from kg.ontology.iris import Iris
from kg.ontology.namespaces import KG, RDFS
from kg.ontology.records import PaperRecord, Run
from kg.ontology.sparql import query_form, with_prefixes
from kg.ontology.store import Answer, Store
from kg.ontology.terms import is_iri, writable
from kg.output import Destination
from kg.queries import canned
from kg.queries.leaderboard import Ranking, Selection, leaderboard
from kg.queries.names import MAX_SUGGESTIONS, UnknownNameError, near_matches

if TYPE_CHECKING:
    from kg.diff import Difference
    from kg.imports import FileContents, ImportReport
    from kg.ontology.validation import Violation

IN_MEMORY = ":memory:"


def open_store(
    location: str | os.PathLike[str] = "kg-store",
    *,
    create: bool = True,
    base_iri: str | None = None,
) -> "KnowledgeGraph":
    """Opens a folder, a SPARQL server's URL, or ":memory:".

    A folder is made only with `create`. A store remembers the base IRI of its first paper.
    """
    if base_iri is not None:
        Iris(base_iri)  # A wrong one is refused before a folder is made.
    place = os.fspath(location)
    is_remote = bool(re.match(r"[A-Za-z][\w+.-]+://", place))
    store: Store
    if is_remote:
        from kg.loaders.remote import connect

        store = connect(place)
    else:
        store = EmbeddedStore(
            None if place == IN_MEMORY else Path(place).expanduser(), create=create
        )
    try:
        iris = choose_iris(store, base_iri, shared=is_remote)
        return KnowledgeGraph(store, iris, base_given=base_iri is not None)
    except BaseException:
        store.close()
        raise


class KnowledgeGraph:
    """Papers and their results in a store. Close it, or use it in a `with` statement."""

    def __init__(
        self, store: Store, iris: Iris, *, timed: bool = True, base_given: bool = True
    ) -> None:
        self.store, self.iris = store, iris
        self.papers = StoredPapers(store, iris, self._corrected, timed=timed)
        self._base_given = base_given

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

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
            papers = [paper for paper, its_source in held if its_source == source]
            if not papers:
                near = near_matches(source, {name: () for _, name in held})
                hint = "; the nearest are:" if near else ""
                raise UnknownNameError(f'nothing in the store is from "{source}"{hint}', near)
            return sum(self.papers.remove(b, source) for b in batches(papers, PAPERS_PER_WRITE))

    def records(self, paper: str | None = None, *, corrected: bool = True) -> Iterator[PaperRecord]:
        """For each paper the extracted record, then one for each source that it was imported from.

        As the graph shows them or, without `corrected`, exactly as they were added.
        """
        for node in self.papers.all() if paper is None else [self.find_paper(paper)]:
            for part in self.papers.parts(node):
                yield part.stored if corrected else part.received

    def extracted(self) -> dict[str, Run]:
        """The SHA-256 of each file whose results are here, with what extracted them."""
        answer = self.query(
            "SELECT DISTINCT ?sha256 ?software ?model WHERE { GRAPH ?g { "
            "?run kg:software ?software ; kg:modelDigest ?model ; prov:used ?paper . "
            "?paper kg:sha256 ?sha256 ; kg:digest ?whole } }"
        )
        return {r["sha256"]: Run(software=r["software"], model=r["model"]) for r in answer.rows}

    def find_paper(self, name: str) -> URIRef:
        """By IRI, arXiv id, DOI, title, SHA-256, or the file that it was read from."""
        name = writable(str(name)).strip()
        is_ours = is_iri(name) and self.iris.is_paper(name)
        if is_ours and self.store.triples(self.iris.paper_graph(name), [URIRef(name)]):
            return URIRef(name)
        arxiv = parse_arxiv_id(name)
        keys = [f"arxiv:{arxiv[0].lower()}"] if arxiv else []
        keys += [f"doi:{(parse_doi(name) or '').lower()}", f"sha256:{name}"]
        found = list(dict.fromkeys(self.papers.matching([*keys, f"title:{title_key(name)}"])))
        return found[0] if len(found) == 1 else self._find_by_file(name, found)

    def _find_by_file(self, name: str, namesakes: Sequence[URIRef]) -> URIRef:
        answer = self.store.query(
            f"SELECT DISTINCT ?paper ?title ?source WHERE {{ GRAPH ?g {{ ?record <{KG.about}> "
            f"?paper ; <{KG.source}> ?source . ?paper <{RDFS.label}> ?title }} }}"
        )
        rows = [row for row in answer.rows if row["paper"].startswith(self.iris.base)]
        found = set(map(str, namesakes)) or {
            row["paper"] for row in rows if f"/{row['source']}".endswith(f"/{name}")
        }
        if len(found) == 1:
            return URIRef(found.pop())
        if found:
            listed = sorted({f"{r['paper']}  {r['title']}" for r in rows if r["paper"] in found})
            raise UnknownNameError(f'"{name}" fits {len(found)} papers:', listed[:MAX_SUGGESTIONS])
        near = near_matches(name, {row["title"]: () for row in rows})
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
        with self.store.hold():
            return leaderboard(self.store, self.iris, dataset, task, metric, Selection(**selection))

    def query(self, query: str, /, **parameters: object) -> Answer:
        """Runs a canned query by its name, or any SPARQL that reads. Our prefixes are declared."""
        with self.store.hold():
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
        return canned.bound_text(self.store, self.iris, found, values)

    def export(
        self, destination: Destination = None, format: str | None = None, **options: Any
    ) -> None:
        """To a file, a stream or standard output, as `kg export` does; see `exports.export`."""
        from kg.exports import export

        export(self, destination, format, **options)

    def import_file(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        source: str | None = None,
        replace: bool = False,
    ) -> "ImportReport":
        """As `kg import` does. A faulty file changes nothing."""
        from kg.imports import read_file

        return self.load(read_file(Path(path), format, source), replace_source=replace)

    def load(self, contents: "FileContents", **options: Any) -> "ImportReport":
        """An empty store that was given no base IRI takes that of an RDF file."""
        from kg.imports import load_contents

        with self.store.hold(write=True):
            if contents.iris and not self._base_given and not stored_bases(self.store):
                self.iris = contents.iris
                self.papers = StoredPapers(self.store, self.iris, self._corrected)
            return load_contents(self, contents, **options)

    def diff(self, earlier: str | os.PathLike[str]) -> list["Difference"]:
        """What changed since an export, or against another store."""
        from kg.diff import differences
        from kg.imports import open_version

        with open_version(os.fspath(earlier)) as old, self.store.hold():
            return list(differences(old, self))

    def validate(self) -> list["Violation"]:
        """Where the graph breaks the SHACL shapes. Empty if it conforms."""
        from kg.ontology.validation import violations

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
        """As `kg push` does. The other keywords are the fields of `kg.loaders.remote.Server`."""
        from kg.loaders.remote import Server, connect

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

    def _corrected(self, paper: URIRef, record: PaperRecord) -> PaperRecord:
        return corrections_graph.corrected(self.store, self.iris, paper, record)
