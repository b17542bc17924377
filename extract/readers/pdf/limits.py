"""How much of a PDF is read. docs/reading.md lists these limits for users."""

MAX_BYTES = 500_000_000
MAX_PAGES = 3_000
MAX_PAGE_GLYPHS = 200_000
MAX_PAGE_INSTRUCTION_BYTES = 50_000_000
"""A page's drawing instructions once unpacked, counting a figure each time that it is drawn."""
MAX_FIGURE_BYTES = 400_000
"""An embedded drawing with more instructions than this, and little text, is taken as a picture."""
MAX_FIGURE_DEPTH = 12


class LimitError(Exception):
    """A page or a table is past a limit. It is left out, and the message becomes a warning."""
