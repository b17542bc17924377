"""BibTeX and BibLaTeX, with the attachments that Zotero, JabRef and Mendeley name."""

import logging
import re
from collections.abc import Iterator

from pylatexenc.latex2text import LatexNodes2Text

from kg.batch.references.reference import Reference, described, preprints_in
from kg.ontology.support.extras import needs_extra

with needs_extra("sources", "BibTeX"):
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares.names import (
        parse_single_name_into_parts,
        split_multiple_persons_names,
    )
    from bibtexparser.model import Entry, ParsingFailedBlock, String

# We report a damaged entry ourselves, with its line.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)
logging.getLogger("pylatexenc").setLevel(logging.ERROR)

MAX_TEXT_LENGTH = 2_000

_PIECE = re.compile(r'"((?:[^"\\]|\\.)*)"|\{((?:[^{}]|\{[^{}]*\})*)\}|([^\s#]+)')
_URL = re.compile(r"https?://[^\s{}]+")


def references(text: str) -> Iterator[Reference]:
    blocks = parse_string(text, parse_stack=[]).blocks
    strings: dict[str, str] = {}
    for block in blocks:
        place = f"line {(block.start_line or 0) + 1}"
        # A key or a field that stands twice leaves the entry whole.
        whole = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if whole is None:
            yield Reference(place=place, fault="this BibTeX entry is damaged; check its braces")
        elif isinstance(whole, String):
            strings[whole.key.lower()] = _value(whole.value, strings)
        elif isinstance(whole, Entry) and whole.entry_type.lower() != "proceedings":
            fields = {field.key.lower(): _value(field.value, strings) for field in whole.fields}
            yield _reference(fields, place)


def _value(raw: str, strings: dict[str, str]) -> str:
    """Without its quotes, and with the pieces of `acl # " 2020"` joined."""
    if raw[:1] + raw[-1:] in ("{}", '""') and not re.search(r'[}"]\s*#\s', raw):
        return raw[1:-1]
    pieces = _PIECE.findall(raw[:MAX_TEXT_LENGTH])
    joined = "".join(a or b or strings.get(name.lower(), name) for a, b, name in pieces)
    return joined[:MAX_TEXT_LENGTH]


def _reference(fields: dict[str, str], place: str) -> Reference:
    def first(*names: str) -> str:
        return next((fields[name] for name in names if fields.get(name)), "")

    month = _text(first("month")).partition("-")[0]
    doi = _verbatim(first("doi"))
    paper = described(
        title=_text(first("title")),
        authors=[_name(n) for n in split_multiple_persons_names(first("author")) if n != "others"],
        date=first("date") or f"{first('year')} {month}",
        venue=_text(first("booktitle", "journal", "journaltitle")),
        doi=doi,
    )
    notes = [first(name) for name in ("journal", "volume", "note", "howpublished", "number")]
    is_arxiv = first("archiveprefix", "eprinttype").lower() in ("arxiv", "")
    eprints = [f"arXiv:{first('eprint')}"] * is_arxiv
    urls = [_verbatim(first("pdf")), _verbatim(first("url"))]
    urls += _URL.findall(_verbatim(" ".join(notes)))
    return Reference(
        place=place,
        paper=paper,
        files=(*_attachments(first("file")), urls[0]),
        links=(*urls, doi, *preprints_in(*eprints, *notes)),
    )


def _text(latex: str) -> str:
    # Lists are seldom typeset, so a bare % or & in them is meant as it stands.
    latex = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex[:MAX_TEXT_LENGTH])
    try:
        return (
            str(LatexNodes2Text().latex_to_text(latex))
            if re.search(r"[\\{$~]|--", latex)
            else latex
        )
    except (RecursionError, LookupError, TypeError, ValueError, AttributeError):
        return latex  # pylatexenc trips over a macro that lacks its arguments.


def _name(name: str) -> str:
    parts = parse_single_name_into_parts(name, strict=False)
    return _text(" ".join([*parts.first, *parts.von, *parts.last, *parts.jr]))


def _verbatim(text: str) -> str:
    return re.sub(r"\\url\b|\\(?=[_%&#~])|[{}]", "", text).strip()


def _attachments(field: str) -> Iterator[str]:
    """Each is a path, or `Description:path:type`."""
    for item in re.split(r"(?<!\\);", _verbatim(field)):
        parts = [re.sub(r"\\([\\:;])", r"\1", part) for part in re.split(r"(?<!\\):", item)]
        path = ":".join(parts[1:-1] if len(parts) > 2 else parts)
        yield from (path, f"/{path}")  # Mendeley drops the first slash.
