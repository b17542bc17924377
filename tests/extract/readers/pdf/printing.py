"""Prints small papers with ReportLab, in the order of drawing that TeX and Word use."""

from dataclasses import dataclass
from itertools import accumulate

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from kg.extract.readers.pdf import read_pdf

WIDTH, HEIGHT = 612, 792
ROMAN, BOLD = "Times-Roman", "Times-Bold"
SENTENCE = "We train all of these models on the same data and compare them under one protocol."
SCORES = [["Model", "EM", "F1"], ["Baseline", "70.1", "79.4"], ["Lantern", "84.6", "*90.8"]]


@dataclass
class Span:
    """A cell over several columns or rows. The places that it covers hold empty strings."""

    text: str
    columns: int = 1
    rows: int = 1
    underscored: bool = False
    turned: bool = False


class Printer:
    """Heights count from the top of the page. A cell that starts with `*` is bold."""

    def __init__(self, path, **options):
        self.path = path
        self.canvas = Canvas(str(path), pagesize=(WIDTH, HEIGHT), invariant=True, **options)
        self.y = 100

    def text(self, text, x=72, y=None, font=ROMAN, size=10):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, HEIGHT - (self.y if y is None else y), text)

    def line(self, text, x=72, font=ROMAN, size=10, after=0):
        self.text(text, x, font=font, size=size)
        self.y += 1.2 * size + after

    def prose(self, lines=3):
        self.y += 14
        for _ in range(lines):
            self.line(SENTENCE)
        self.y += 18

    def rule(self, left, right, y):
        self.canvas.setLineWidth(0.4)
        self.canvas.line(left, HEIGHT - y, right, HEIGHT - y)

    def new_page(self):
        self.canvas.showPage()
        self.y = 100

    def table(self, rows, *, x=72, rules="booktabs", size=9, gap=12, align="centre", ruled=(1,)):
        """Returns the left edge of each column, and the right edge of the last."""
        rows = [[cell if isinstance(cell, Span) else Span(cell) for cell in row] for row in rows]
        widths = [
            gap + max(_width(cell, size) if cell.columns == 1 else 0 for cell in column)
            for column in zip(*rows, strict=True)
        ]
        edges = list(accumulate(widths, initial=x))
        pitch, top = 1.45 * size, self.y - size
        for index, row in enumerate(rows):
            if rules == "grid" or (rules == "booktabs" and index in (0, *ruled)):
                self.rule(x, edges[-1], top + index * pitch)
            for column, cell in enumerate(row):
                left, right = edges[column] + gap / 2, edges[column + cell.columns] - gap / 2
                y = top + (index + cell.rows / 2) * pitch + 0.27 * size
                side = "centre" if cell.columns > 1 else align if column else "left"
                self._cell(cell, left, right, y, size, side)
                if cell.underscored:
                    self.rule(left, right, top + (index + 1) * pitch)
        bottom = top + len(rows) * pitch
        if rules != "none":
            self.rule(x, edges[-1], bottom)
        for edge in edges if rules == "grid" else ():
            self.canvas.line(edge, HEIGHT - top, edge, HEIGHT - bottom)
        self.y = bottom + 16
        return edges

    def _cell(self, cell, left, right, y, size, side):
        text, font = _face(cell)
        if cell.turned:
            self.canvas.saveState()
            self.canvas.translate(left + 0.8 * size, HEIGHT - y)
            self.canvas.rotate(90)
            self.canvas.setFont(font, size)
            self.canvas.drawCentredString(0, 0, text)
            self.canvas.restoreState()
        elif text:
            room = right - left - _width(cell, size)
            self.text(
                text, left + room * {"left": 0, "centre": 0.5, "right": 1}[side], y, font, size
            )

    def captioned(self, rows, caption="Table 1: Results.", *, below=False, x=72, **style):
        if not below:
            self.line(caption, x, after=6)
        edges = self.table(rows, x=x, **style)
        if below:
            self.line(caption, x, after=6)
        return edges

    def save(self):
        self.canvas.save()
        return self.path

    def read(self):
        return read_pdf(self.save())


def _face(cell):
    return cell.text.removeprefix("*"), BOLD if cell.text.startswith("*") else ROMAN


def _width(cell, size):
    return size if cell.turned else stringWidth(*_face(cell), size)


def numbers(table):
    """Each number's text by its row path and column path."""
    found = {
        (" > ".join(cell.row), " > ".join(cell.column)): cell.text
        for cell in table.cells
        if cell.value is not None and not cell.is_header
    }
    assert len(found) == sum(cell.value is not None and not cell.is_header for cell in table.cells)
    return found


def expected(rows):
    """What `numbers` gives for a plain table with one header row."""
    return {
        (row[0], head): text.removeprefix("*")
        for row in rows[1:]
        for head, text in zip(rows[0][1:], row[1:], strict=True)
        if text not in ("", "-")
    }
