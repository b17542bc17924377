"""Reads PDFs without a server or a GPU.

    source, text, legibility                     open the file, and check that it is legible
    interpreter, fonts, drawing                  instructions to glyphs, rules and shades
    words, layout                                glyphs to lines, and which of them are prose
    captions, walk, regions, strays              the region above or below each caption
    parts                                        a region to tables
    columns, tight, blocks, rows, spans, grids   lines to a grid
    continuation                                 pieces joined across pages

The order of drawing matters as much as position: TeX and Word draw a table cell by cell, which
tells a cell of two lines from two rows.
"""

from kg.extract.readers.pdf.pictures import render_region
from kg.extract.readers.pdf.reader import read_pdf

__all__ = ["read_pdf", "render_region"]
