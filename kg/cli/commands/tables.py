"""`kg tables`: a paper's tables as they were read."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.batch_options import OcrOption
from kg.cli.console import report
from kg.cli.store_options import OutputOption
from kg.ontology.support.errors import UnreadablePaperError, UsageError
from kg.views.files.output import text_output

if TYPE_CHECKING:
    from kg.extract.document import Document


class TableFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    HTML = "html"


def register(app: typer.Typer) -> None:
    app.command()(tables)


def tables(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="A PDF, LaTeX or TEI file, an archive or a folder."),
    ],
    format: Annotated[
        TableFormat | None,
        typer.Option(
            "--format",
            "-f",
            help="html shows each table beside the picture of its page. "
            "By default the suffix of -o decides, or else table.",
        ),
    ] = None,
    output: OutputOption = None,
    grobid: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A GROBID server, for a PDF's metadata and sections."),
    ] = None,
    ocr: OcrOption = False,
) -> None:
    """Show a paper's tables as they were read."""
    from kg.extract.readers import find_papers
    from kg.views.paper_tables import WRITERS

    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
    papers = find_papers(paths)
    if not papers:
        raise UsageError(f"there are no papers in {', '.join(map(str, paths))}")
    if output and output.exists() and any(output.samefile(p) for p in papers if p.exists()):
        raise UsageError(f"{output}: -o would overwrite the paper itself")
    failed: list[Path] = []
    documents = _read(papers, grobid, ocr, failed)
    # An earlier output file is kept if no paper at all can be read.
    first = next(documents, None)
    if first:
        with text_output(output) as stream:
            WRITERS[format or _format_of(output)](chain([first], documents), stream)
    if failed:
        raise typer.Exit(1)


def _format_of(output: Path | None) -> TableFormat:
    suffix = output.suffix.lower().lstrip(".") if output else ""
    return TableFormat(suffix) if suffix in tuple(TableFormat) else TableFormat.TABLE


def _read(
    papers: list[Path], grobid: str | None, ocr: bool, failed: list[Path]
) -> Iterator[tuple[Path, "Document"]]:
    from kg.extract.readers import read_document

    for path in papers:
        try:
            document = read_document(path, grobid, ocr=ocr)
        except UnreadablePaperError as error:
            report(f"error: {path}: {error}")
            failed.append(path)
            continue
        for warning in document.warnings:
            report(f"warning: {path}: {warning}")
        if not document.tables and not document.warnings:
            report(f"{path}: no table was found")
        yield path, document
