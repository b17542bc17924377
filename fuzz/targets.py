"""Each target takes bytes. Any exception but a KgError is a find."""

import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from unittest.mock import patch

from kg.batch import archives, inputs
from kg.extract.document import Document
from kg.extract.interpretation.proposals import Vocabulary, code_urls, propose, stated_scores
from kg.extract.readers import latex, pdf, read_document, tei
from kg.ontology.records import CatalogEntry

SEEDS = Path(__file__).parent / "seeds"
SAMPLES = Path(__file__).parents[1] / "samples"


def _saved(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path


def assembled(objects: bytes) -> bytes:
    """A PDF with the right lengths and offsets, so that mutations reach its fonts and pages."""
    content, offsets = b"%PDF-1.5\n", []
    for number, body in enumerate(objects.split(b"obj ")[1:], 1):
        if stream := re.match(rb"(.*?)>> stream\n(.*)\nendstream", body, re.DOTALL):
            body = b"%s/Length %d >> stream\n%s\nendstream" % (stream[1], len(stream[2]), stream[2])
        offsets.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(offsets) + 1
    return (
        content
        + b"xref\n0 %d\n0000000000 65535 f \n%s" % (size, b"".join(offsets))
        + b"trailer << /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(content))
    )


def _archive(data: bytes, folder: Path) -> Document | None:
    path = _saved(folder / "input", data)
    if not archives.is_archive(path):
        return None
    (folder / "unpacked").mkdir()
    archives.unpack(path, folder / "unpacked", archives.Allowance(path))
    return read_document(path)


def _list(data: bytes, folder: Path) -> None:
    """Nothing is fetched, and a folder that a line happens to name is not searched."""
    with patch.object(inputs, "find_papers", list):
        inputs.find_inputs([_saved(folder / "input.txt", data)])


TARGETS: dict[str, Callable[[bytes, Path], Document | None]] = {
    "latex": lambda data, folder: latex.read_latex(_saved(folder / "input.tex", data)),
    "tei": lambda data, folder: tei.read_tei(_saved(folder / "input.xml", data)),
    "pdf": lambda data, folder: pdf.read_pdf(_saved(folder / "input.pdf", assembled(data))),
    "pdf-file": lambda data, folder: pdf.read_pdf(_saved(folder / "input.pdf", data)),
    "archive": _archive,
    "list": _list,
}


def seeds(target: str) -> Iterator[bytes]:
    yield from (path.read_bytes() for path in sorted((SEEDS / target).glob("*")))
    if target == "pdf-file":
        yield from map(assembled, seeds("pdf"))
        yield (SAMPLES / "papers" / "lantern-reader.pdf").read_bytes()
    if target == "archive":
        source = SEEDS / "latex" / "table.tex"
        for mode in ("w", "w:gz", "w:bz2", "w:xz"):
            with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as tar:
                tar.add(source, "é/main.tex")
            yield buffer.getvalue()
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA):
            with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
                archive.write(source, "é/main.tex")
                archive.writestr("other.pdf", "%PDF-")
            yield buffer.getvalue()


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary([CatalogEntry(task="Question Answering", dataset="SQuAD", metric="F1")])


def understand(document: Document) -> None:
    """The rules that follow the readers see the same text."""
    for table in document.tables:
        for cell in table.cells:
            assert cell.value is None or cell.value.is_finite(), cell
            assert cell.box is None or all(abs(edge) < float("inf") for edge in cell.box), cell
    stated_scores(propose(document, _vocabulary()).paper)
    code_urls(document)
