"""Papers of every format, read into the same `Document`."""

from kg.extract.readers.discovery import find_papers
from kg.extract.readers.dispatch import read_document

__all__ = ["find_papers", "read_document"]
