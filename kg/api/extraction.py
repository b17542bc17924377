"""Extraction for programs: one paper, in this process."""

from functools import lru_cache
from os import PathLike, environ, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from kg.api.cache_folder import answers_in, default_folder
from kg.api.record import Record
from kg.extract.readers import read_document
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.records import Run
from kg.ontology.support.errors import UnreadablePaperError

if TYPE_CHECKING:
    from kg.extract.pipeline import Extractor

_Path = str | PathLike[str]


def extract_paper(
    path: _Path,
    *,
    model: _Path | None = None,
    catalog: _Path | None = None,
    encoder: _Path | None = None,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    device: str = "auto",
    grobid: str | None = None,
    ocr: bool = False,
    llm: str | None = None,
    llm_model: str | None = None,
) -> Record:
    """The results of a PDF, LaTeX or TEI paper. The model stays loaded for the next call.

    A paper that cannot be read gives a record with an `error`. A model, catalogue or encoder that
    cannot be loaded raises `KgError`."""
    settings = Settings(
        model=Path(model) if model else None,
        catalog=Path(catalog) if catalog else None,
        encoder=fspath(encoder) if encoder else environ.get("KG_ENCODER") or None,
        min_confidence=min_confidence,
        device=device,
        llm=llm,
        llm_model=llm_model,
        ocr=ocr,
    )
    run = settings.run()
    try:
        document = read_document(Path(path), grobid, ocr=ocr)
    except UnreadablePaperError as error:
        return Record(source=fspath(path), error=str(error))
    return Record.of(_extractor(settings, run).extract(document, fspath(path)))


@lru_cache(maxsize=1)
def _extractor(settings: Settings, run: Run) -> "Extractor":
    """`run` is in the key so that a changed catalogue or model file is loaded again."""
    from kg.extract.pipeline import Extractor

    return Extractor(settings, answers_in(default_folder()))
