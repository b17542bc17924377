"""Reads the TEI that GROBID writes, of any version since 0.4."""

from kg.extract.readers.tei.reader import parse_tei, read_tei

__all__ = ["parse_tei", "read_tei"]
