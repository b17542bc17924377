"""The index: what a store's graph holds, in SQLite, for rankings, search and the review queue.

The graph is the truth. `update` writes the index with each change; the other modules read it."""

from kg.queries.index.database import Index

__all__ = ["Index"]
