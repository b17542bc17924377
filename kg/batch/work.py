"""What a worker does with a paper."""

import os
import traceback
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from kg.api.storage.prepared import Prepared, prepare
from kg.batch.cache import Cache
from kg.batch.references.reference import as_described
from kg.batch.supervision import Untimed
from kg.extract.document import Document
from kg.extract.readers import read_document
from kg.extract.settings import Settings
from kg.ontology.rdf.iris import Iris
from kg.ontology.records import Paper, PaperRecord
from kg.ontology.support.errors import KgError, UnreadablePaperError


@dataclass(frozen=True)
class Task:
    source: str
    path: Path
    digest: str
    arxiv: tuple[str, int | None] | None = None
    description: Paper | None = None
    base_iri: str | None = None
    """Of the store for which the paper is to be prepared, if any."""

    def filed(self, record: PaperRecord) -> PaperRecord:
        """With what is known of the file apart from its content."""
        paper = as_described(record.paper, None if record.error else self.description)
        if self.arxiv and not record.error:
            version = self.arxiv[1] or paper.arxiv_version
            paper = replace(paper, arxiv_id=self.arxiv[0], arxiv_version=version)
        return replace(record, source=self.source, paper=paper)


@dataclass(frozen=True)
class Done:
    record: PaperRecord
    prepared: Prepared | None = None

    @classmethod
    def failed(cls, task: Task, cause: str) -> "Done":
        return cls(PaperRecord(source=task.source, error=cause))


class Model(Protocol):
    def extract(self, document: Document, source: str) -> PaperRecord: ...


@dataclass
class Work:
    """A paper's own faults go into its record. A KgError means that no paper can be done."""

    settings: Settings
    cache: Cache
    grobid_url: str | None = None
    _model: Model | None = field(default=None, init=False)

    def __call__(self, task: Task, untimed: Untimed) -> Done:
        try:
            document = self._read(task)
            if self._model is None:
                with untimed():
                    self._model = self._load_or_refuse()
            record = self._model.extract(document, task.source)
            if task.base_iri is None or record.error:
                return Done(record)
            return Done(record, prepare(task.filed(record), Iris(task.base_iri)))
        except UnreadablePaperError as error:
            return Done.failed(task, str(error))
        except KgError:
            raise
        except Exception as error:
            return Done.failed(task, _fault(error))

    def load_model(self) -> Model:
        from kg.extract.pipeline import Extractor

        return Extractor(self.settings, self.cache.answers)

    def _load_or_refuse(self) -> Model:
        try:
            return self.load_model()
        except KgError:
            raise
        except Exception as error:
            raise KgError(f"the model could not be loaded: {_fault(error)}") from None

    def _read(self, task: Task) -> Document:
        document = self.cache.document(task.digest)
        if document is None:
            document = read_document(task.path, self.grobid_url, ocr=self.settings.ocr)
            self.cache.keep_document(document)
        return document


def _fault(error: Exception) -> str:
    if os.environ.get("KG_DEBUG"):
        traceback.print_exception(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    message = traceback.format_exception_only(error)[0].strip().splitlines()[0][:200]
    return f"internal error in {Path(place.filename).name}, line {place.lineno} ({message})"
