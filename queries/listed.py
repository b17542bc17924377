"""Records under the names of Papers with Code or of the user's catalogue, as ORKG gets them."""

from dataclasses import replace

from kg.ontology.records import PaperRecord, Result, amended
from kg.queries.index import Index, papers


class Listed:
    """A result takes its own listing, or else the commonest among those of its ranking."""

    def __init__(self, index: Index) -> None:
        self._listings, self._registry = papers.listings(index), index.registry

    def __call__(self, record: PaperRecord) -> PaperRecord:
        results = tuple(map(self._renamed, record.results))
        names = {old.leaderboard: new for old, new in zip(record.results, results, strict=True)}
        entries = (
            replace(entry, **names.get(entry.leaderboard, entry).leaderboard._asdict())
            for entry in record.catalog
        )
        return replace(record, results=results, catalog=tuple(entries))

    def _renamed(self, result: Result) -> Result:
        is_error = self._registry.is_complement(result.leaderboard)
        shared = self._listings.get((result.ranking or "", is_error))
        # `Set5 - 4x upscaling` is the listing of some results on Set5, and not of all.
        if shared and self._registry.ranking_of(shared.leaderboard).id != result.ranking:
            shared = None
        for listing in (result.listed_as, shared):
            # An accuracy must never go out under the name of an error, nor the reverse.
            if listing and self._registry.is_complement(listing.leaderboard) == is_error:
                return amended(result, **listing.leaderboard._asdict(), listed_as=listing)
        return result
