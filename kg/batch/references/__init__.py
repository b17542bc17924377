"""Reading lists as people keep them: BibTeX, RIS, CSL JSON, and Markdown with links."""

from importlib import import_module
from pathlib import Path

from kg.batch.references.reference import Reference
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import UsageError

READERS = {
    ".bib": "bibtex", ".bibtex": "bibtex", ".ris": "ris", ".json": "csl",
    ".md": "markdown", ".markdown": "markdown",
}  # fmt: skip
MAX_LIST_BYTES = 200_000_000


def read_references(path: Path) -> list[Reference]:
    """A damaged entry is among them, with its `fault`."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise UsageError(f"{path}: larger than the limit of {MAX_LIST_BYTES:,} bytes; split it")
    # By name, since BibTeX's parser is an extra.
    reader = import_module(f"{__name__}.{READERS[path.suffix.lower()]}")
    try:
        return list(reader.references(read_text(path).replace("\xa0", " ")))
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
