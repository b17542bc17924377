"""Papers into a store and out of it. Exports, imports and differences need no more than this."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self, TypeVar

from rdflib import URIRef

from kg.api.record import Record
from kg.api.storage.keeper import Keeper
from kg.api.storage.papers import PAPERS_PER_WRITE, Arrival, StoredPapers, in_writes
from kg.loaders.stores.push import Progress
from kg.loaders.stores.updates import batches
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.store import Store
from kg.ontology.rdf.terms import writable
from kg.ontology.records import PaperRecord, Run
from kg.ontology.records.identity import parse_arxiv_id, parse_doi, title_key
from kg.ontology.support.errors import KgError
from kg.queries.index import Index, papers
from kg.queries.names import MAX_SUGGESTIONS, UnknownNameError, near_matches

T = TypeVar("T")


class PaperStore:
    def __init__(
        self,
        store: Store,
        iris: Iris,
        *,
        timed: bool = True,
        progress: Progress = iter,
    ) -> None:
        self.store, self.iris = store, iris
        self._keeper = Keeper(store, iris, progress)
        self.papers = StoredPapers(self._keeper, timed=timed)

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

    @contextmanager
    def moment(self) -> Iterator[None]:
        """All that is read from the index inside is of one state, whatever is written meanwhile."""
        self._keeper.refresh()
        with self.index.moment():
            yield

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

    def records(self, paper: str | None = None, *, corrected: bool = True) -> Iterator[Record]:
        """For each paper the extracted record, then one for each source that it was imported from.

        As the graph shows them or, without `corrected`, as they were added. Either way the
        registry fills `benchmark`, `subset`, `protocol` and `ranking`.
        """
        self._keeper.refresh()
        for node in self.papers.all() if paper is None else [self.find_paper(paper)]:
            for part in self.papers.parts(node):
                yield Record.of(part.stored if corrected else part.received)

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
