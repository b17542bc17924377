"""Reads PDFs without a server or a GPU. docs/reading-pdf.md describes the steps."""

from kg.extract.readers.pdf.pictures import render_region
from kg.extract.readers.pdf.reader import read_pdf

__all__ = ["read_pdf", "render_region"]
