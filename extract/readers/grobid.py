"""Metadata and sections from a GROBID server. Cells and emphasis stay those read from the PDF."""

from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import ReadTimeoutError

from kg.extract.document import Document
from kg.extract.readers.tables.mentions import attach_mentions
from kg.extract.readers.tei.reader import MAX_TEI_BYTES, parse_tei
from kg.ontology.support.errors import UnreadablePaperError, UsageError
from kg.ontology.support.retries import PoliteRetry, retrying_session

MAX_MESSAGE_LENGTH = 200

_SERVICE = "/api/processFulltextDocument"
# Any other value has the server send the paper's metadata to Crossref.
_FIELDS = (
    ("consolidateHeader", "0"),
    ("consolidateCitations", "0"),
    ("teiCoordinates", "figure"),
    ("teiCoordinates", "head"),
)


@dataclass(frozen=True, kw_only=True)
class Patience:
    attempts: int = 8
    busy_wait_seconds: float = 5
    connect_seconds: float = 10
    read_seconds: float = 180
    """Above the 120 that GROBID allows itself for converting a PDF."""


class _Retry(PoliteRetry):
    def increment(self, *request: Any, **outcome: Any) -> Self:
        """A paper on which the server stalls would stall it again."""
        if isinstance(error := outcome.get("error"), ReadTimeoutError):
            raise error
        return super().increment(*request, **outcome)


class _RefusedError(Exception):
    """The server works, but has nothing for this paper."""


def improve_with_grobid(
    document: Document, path: Path, url: str, patience: Patience | None = None
) -> Document:
    """The document read from the PDF at `path`, with what GROBID reads better.

    If the server fails on this paper, the document gains a warning and is otherwise unchanged.
    If there is no server, that is an error: the user asked for one.
    """
    try:
        tei = _request_tei(path, _service_url(url), patience or Patience())
        try:
            return _merged(document, parse_tei(tei))
        except UnreadablePaperError as error:
            raise _RefusedError(str(error)) from error
    except _RefusedError as refusal:
        warning = f"GROBID gave nothing ({refusal}), so metadata and sections come from the PDF."
        return replace(document, warnings=(*document.warnings, warning))


def _service_url(url: str) -> str:
    url = url.strip() if "://" in url else f"http://{url.strip()}"
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UsageError("--grobid takes the server's URL, such as http://localhost:8070")
    return url.rstrip("/").removesuffix(_SERVICE).removesuffix("/api") + _SERVICE


def _request_tei(path: Path, url: str, patience: Patience) -> bytes:
    server = urlsplit(url).netloc.rpartition("@")[2]
    try:
        status, body = _post(url, path.read_bytes(), patience)
    except requests.ReadTimeout as error:
        raise _RefusedError(f"no answer within {patience.read_seconds:g} seconds") from error
    except requests.RequestException as error:
        raise UnreadablePaperError(
            f"no GROBID server answers at {server}; start one, or leave out --grobid"
        ) from error
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        raise _RefusedError(f"still busy after {patience.attempts} attempts")
    return _tei_of(status, body, server)


def _post(url: str, pdf: bytes, patience: Patience) -> tuple[int, bytes]:
    retry = _Retry(
        patience.attempts - 1,
        connect=0,
        read=1,
        other=0,
        allowed_methods=["POST"],
        status_forcelist=[HTTPStatus.SERVICE_UNAVAILABLE],
        backoff_factor=patience.busy_wait_seconds,
        backoff_max=patience.busy_wait_seconds,
    )
    with (
        retrying_session(retry) as session,
        session.post(
            url,
            data=list(_FIELDS),
            files={"input": ("paper.pdf", pdf, "application/pdf")},
            headers={"Accept": "application/xml"},
            timeout=(patience.connect_seconds, patience.read_seconds),
            allow_redirects=False,
            stream=True,
        ) as response,
    ):
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > MAX_TEI_BYTES:
                break
        return response.status_code, bytes(body)


def _tei_of(status: int, body: bytes, server: str) -> bytes:
    if status == HTTPStatus.OK:
        return body
    if status == HTTPStatus.NO_CONTENT:
        raise _RefusedError("it extracted no text")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in (400, 409, 413):
        message = body[:MAX_MESSAGE_LENGTH].decode("utf-8", "replace")
        printable = "".join(filter(str.isprintable, " ".join(message.split())))
        raise _RefusedError(f"status {status}: {printable}")
    raise UnreadablePaperError(f"{server} answers with status {status}, as no GROBID server would")


def _merged(pdf: Document, tei: Document) -> Document:
    # An arXiv stamp is read exactly from the PDF, where GROBID guesses.
    stamped = pdf.paper if pdf.paper.arxiv_id else tei.paper
    paper = replace(
        pdf.paper,
        title=tei.paper.title or pdf.paper.title,
        authors=tei.paper.authors or pdf.paper.authors,
        date=stamped.date or pdf.paper.date or tei.paper.date,
        arxiv_id=stamped.arxiv_id,
        arxiv_version=stamped.arxiv_version,
        doi=tei.paper.doi or pdf.paper.doi,
    )
    return replace(
        pdf,
        paper=paper,
        abstract=tei.abstract or pdf.abstract,
        sections=tei.sections or pdf.sections,
        tables=attach_mentions(pdf.tables, tei.sections),
        references=tuple((dict(tei.references) | dict(pdf.references)).items()),
        links=tuple((dict(tei.links) | dict(pdf.links)).items()),
    )
