"""From TEI to a document."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from kg.extract.document import Document, Section
from kg.extract.readers.links import is_papers_own
from kg.extract.readers.tables.mentions import attach_mentions, sentence_around
from kg.extract.readers.tei.elements import place_of, spell_out_links, text_of, tidy
from kg.extract.readers.tei.tables import read_tables
from kg.ontology.records import Paper
from kg.ontology.support.errors import UnreadablePaperError

MAX_TEI_BYTES = 50_000_000

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_ARXIV_ID = re.compile(r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v(\d{1,3}))?")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_DATE = re.compile(r"(?:19|20)\d\d(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)?")
_URL = re.compile(r"(?:https?://|(?<![/.\w])github\.com/)[^\s<>\"]+")
_CITED_NUMBER = re.compile(r"\[?\s*(\d{1,3})\s*[\],;]*")


def read_tei(path: Path) -> Document:
    with path.open("rb") as file:
        return parse_tei(file.read(MAX_TEI_BYTES + 1))


def parse_tei(data: bytes) -> Document:
    root = _parse(data)
    header, text = _child(root, "teiHeader"), _child(root, "text")
    sections = tuple(_sections(text))
    tables, empty, warnings = read_tables(text)
    abstract = text_of(header.find("profileDesc/abstract"))
    paper = _paper(header)
    if not (paper.title or abstract or sections or tables):
        raise UnreadablePaperError(
            "the TEI holds no text; if the PDF is a scan, run OCR on it first"
        )
    notes = [text_of(note) for note in text.iterfind("body/note")]
    return Document(
        paper=paper,
        abstract=abstract,
        sections=sections,
        tables=attach_mentions(tables, sections),
        lone_captions=tuple(table.caption for table in empty if table.caption),
        references=_references(text),
        links=tuple(dict.fromkeys(_links([abstract, *(s.text for s in sections), *notes]))),
        warnings=tuple(warnings),
    )


def _parse(data: bytes) -> Element:
    if len(data) > MAX_TEI_BYTES:
        raise UnreadablePaperError(f"the TEI is larger than {MAX_TEI_BYTES:,} bytes")
    try:
        root: Element = fromstring(data.lstrip(b" \t\r\n"))
    except DefusedXmlException as error:
        raise UnreadablePaperError("the XML declares entities, which are not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise UnreadablePaperError(f"the XML is damaged or cut short ({error})") from error
    tidy(root)
    spell_out_links(root)
    if root.tag != "TEI":
        raise UnreadablePaperError("it is XML, but not TEI")
    return root


def _child(element: Element, path: str) -> Element:
    child = element.find(path)
    return Element("absent") if child is None else child


def _paper(header: Element) -> Paper:
    source = _child(header, "fileDesc/sourceDesc/biblStruct")
    ids = {idno.get("type", "").lower(): text_of(idno) for idno in source.iter("idno")}
    arxiv, doi = _ARXIV_ID.search(ids.get("arxiv", "")), _DOI.search(ids.get("doi", ""))
    dates = (_DATE.match(date.get("when", "")) for date in _child(header, "fileDesc").iter("date"))
    names = (
        " ".join(text_of(part) for part in name if part.tag in ("forename", "surname"))
        for name in source.iterfind("analytic/author/persName")
    )
    return Paper(
        title=text_of(header.find("fileDesc/titleStmt/title")) or None,
        authors=tuple(dict.fromkeys(filter(None, names))),
        date=next((date[0] for date in dates if date), None),
        arxiv_id=arxiv[1] if arxiv else None,
        arxiv_version=int(arxiv[2]) if arxiv and arxiv[2] else None,
        doi=doi[0] if doi else None,
    )


def _sections(text: Element) -> Iterator[Section]:
    back = [part for part in text.iterfind("back/div") if part.get("type") != "references"]
    for part in [*text.iterfind("body"), *back]:
        for division in part.iter():
            head = division.find("head")
            paragraphs = [text_of(paragraph) for paragraph in division.iterfind("p")]
            if division.tag in ("div", "body") and (paragraphs or head is not None):
                page, _ = place_of(head)
                yield Section(heading=text_of(head), text="\n\n".join(paragraphs), page=page)


def _references(text: Element) -> tuple[tuple[str, str], ...]:
    """Entries by the number that cites them, or else by GROBID's own id."""
    numbers = {
        reference.get("target", "").removeprefix("#"): number[1]
        for reference in text.iterfind(".//ref[@type='bibr']")
        if (number := _CITED_NUMBER.fullmatch(text_of(reference)))
    }
    entries = []
    for entry in text.iterfind(".//listBibl/biblStruct"):
        authors = ", ".join(text_of(name) for name in entry.iterfind(".//author/persName"))
        titles = [text_of(title) for title in entry.iter("title")]
        ids = [text_of(idno) for idno in entry.iter("idno")]
        year = _child(entry, ".//date").get("when", "")[:4]
        key = entry.get(_XML_ID, "")
        parts = filter(None, [authors, *titles, *ids, year])
        entries.append((numbers.get(key, key), ". ".join(parts)))
    return tuple(entries)


def _links(texts: list[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        for url in _URL.finditer(text):
            if is_papers_own(url[0]):
                yield url[0].rstrip(".,;:)]"), sentence_around(text, *url.span())
