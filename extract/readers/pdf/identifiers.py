"""The paper's own arXiv id, DOI and date. Those of the papers that it cites must not be taken."""

import re
from datetime import date

from kg.extract.readers.pdf.text import TextLine

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_YEAR = r"(?P<year>(?:19[5-9]|20[0-9])\d)\b"
_ARXIV_STAMP = re.compile(
    r"arXiv:\s?(?P<id>(?:[a-z\-]+(?:\.[A-Z]{2})?/(?=\d{7}))?(?P<year>\d\d)(?P<month>[01]\d)"
    r"(?:\.\d{4,5}|\d{3}))(?:v(?P<version>\d{1,3}))?(?:\s+\[[\w.\-]+\])?(?:\s+\d\d? \w{3} \d{4})?$"
)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]+")
_DOI_LEAD = re.compile(
    r"(?i)(?:^|[\d.,;|)] +|identifier:? )"
    r"(?:(?:https?://)?(?:dx\.)?doi\.org/|doi[: ]*|(?<=identifier ))+$"
)
_NOT_OWN_DOI = re.compile(r"(?i)^\[?\d{1,3}[\]. ]? ?\D|et al|data|code|supplement|available|zenodo")
_PLACEHOLDER_DOI = re.compile(r"(?i)n{4}|x{4}|/1122445|/123[_4]|0000000|\.DOI|10\.48550/")
_DATE_LINES = (
    re.compile(rf"(?i)(?:dated?:? |published(?: online)?:? )?(?P<day>\d\d?) {_MONTH},? {_YEAR}$"),
    re.compile(rf"(?i)(?:dated?:? |preprint\. )?{_MONTH} (?:(?P<day>\d\d?)\w*, )?{_YEAR}\.?$"),
    re.compile(rf"{_YEAR}-(?P<month>\d\d?)-(?P<day>\d\d?)$"),
)
_IMPRINT = re.compile(
    r"(?i)©|copyright|proceedings|conference|workshop|journal|transactions"
    r"|published|\bvol\b|pages \d|\d\)? \(\d{4}\),? (?:pp\. ?)?\d|^c ?\d{4} "
)
_EDGE_LINES = 5


def arxiv_stamp(lines: list[TextLine]) -> tuple[str, int | None, str] | None:
    """Id, version and month of first submission, from the stamp in the first page's margin."""
    for line in lines:
        found = _ARXIV_STAMP.match(line.text)
        if found and (not line.upright or "[" in line.text) and 1 <= int(found["month"]) <= 12:
            century = "19" if found["year"] > "90" else "20"
            version = int(found["version"]) if found["version"] else None
            return found["id"], version, f"{century}{found['year']}-{found['month']}"
    return None


def own_doi(lines: list[TextLine], metadata: dict[str, str]) -> str | None:
    """From the imprint of the first page, else from the file's metadata."""
    edges = _edge_lines(lines)
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if re.fullmatch(r"(?i)(?:\d\.? )?(?:references|bibliography)", line.text):
            break
        found = _DOI.search(line.text)
        if not found or _NOT_OWN_DOI.search(line.text[: found.start()].replace("doi", "", 1)[:80]):
            continue
        lead = line.text[: found.start()]
        labelled = _DOI_LEAD.search(lead)
        alone = labelled and labelled.start() == 0 and found.end() == len(line.text)
        imprint = labelled and (line in edges or "Identifier" in lead)
        doi = found[0]
        if following and doi[-1] in "./-" and re.fullmatch(r"\d[\w.\-]+", following.text):
            doi += following.text  # Its first half alone would name the whole proceedings.
        if (imprint or (alone and _follows_imprint(line, lines))) and _is_real(doi):
            return doi.rstrip(".,;")
    for key in ("doi", "Subject"):
        found = _DOI.search(metadata.get(key, ""))
        if found and _is_real(found[0]):
            return found[0].rstrip(".,;")
    return None


def _is_real(doi: str) -> bool:
    return not _PLACEHOLDER_DOI.search(doi) and doi[-1] not in "/-"


def _follows_imprint(line: TextLine, lines: list[TextLine]) -> bool:
    index = lines.index(line)
    near = " ".join(other.text for other in lines[max(index - 3, 0) : index])
    return line.text.startswith("DOI") or bool(re.search(r"ISBN|ISSN|©|Copyright|Published", near))


def _edge_lines(lines: list[TextLine]) -> list[TextLine]:
    ordered = sorted((line for line in lines if line.upright), key=lambda line: line.top)
    return ordered[: _EDGE_LINES - 2] + ordered[-_EDGE_LINES:]


def printed_date(lines: list[TextLine]) -> str | None:
    """A date on a line of its own, else the year of the imprint. Never that of the file."""
    for line in lines:
        for pattern in _DATE_LINES:
            found = pattern.match(line.text)
            if found and (text := _formatted(found)):
                return text
    for line in _edge_lines(lines):
        year = re.search(rf"(?<![\d–\-/.]){_YEAR}(?![–\-]\d)", line.text)
        # Journal templates carry a date of their own, and sentences cite other papers' years.
        if (
            year
            and _IMPRINT.search(line.text)
            and not re.search(r"(?i)class files|et al", line.text)
        ):
            return year["year"]
    return None


def _formatted(found: re.Match[str]) -> str | None:
    name = found["month"]
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    try:
        day = date(int(found["year"]), month, int(found["day"] or 1))
    except ValueError:
        return None
    return day.isoformat() if found["day"] else day.isoformat()[:7]
