"""What ORKG refuses in a request, and how it says so."""

import re

MAX_LABEL = 8164
DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE = 20, 2500
ID = re.compile(r"[a-zA-Z0-9:_-]+")
DOI = re.compile(r"10\.\d{4,9}/\S+")
EXTRACTION_METHODS = {
    "UNKNOWN",
    "MANUAL",
    "AUTOMATIC",
    "AI_GENERATED",
    "AI_GENERATED_WITH_MANUAL_REVIEW",
}
DATATYPES = {
    "xsd:string": r"(?s).*",
    "xsd:decimal": r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)",
    "xsd:integer": r"[+-]?[0-9]+",
    "xsd:boolean": r"true|false|0|1",
    "xsd:anyURI": r"[^\s<>\"{}|\\^`]+",
}


class Problem(Exception):
    def __init__(self, status, kind, detail=None, **extra):
        self.status = status
        self.body = {"type": f"orkg:problem:{kind}", "status": status, **extra}
        if detail:
            self.body["detail"] = detail


def field_error(pointer, detail):
    """These come without a `detail` of their own."""
    return Problem(400, "invalid_argument", errors=[{"pointer": f"#/{pointer}", "detail": detail}])


def check_fields(body, required=None, optional=None):
    """Both map a key to its JSON type."""
    required, optional = required or {}, optional or {}
    if not isinstance(body, dict):
        raise Problem(400, "mismatched_json_input", "An object was expected.")
    for key, value in body.items():
        expected = required.get(key) or optional.get(key)
        if expected is None:
            raise Problem(400, "unknown_json_field", f'Unknown field "{key}".')
        if value is not None and not isinstance(value, expected):
            raise Problem(400, "mismatched_json_input", f'Field "{key}" has the wrong type.')
    for key in required:
        if body.get(key) is None:
            raise Problem(400, "mismatched_json_input", f'Field "{key}" is missing.')
    if body.get("extraction_method", "UNKNOWN") not in EXTRACTION_METHODS:
        raise Problem(400, "mismatched_json_input", "Unknown extraction method.")


def check_label(label, pointer="label"):
    if len(label) > MAX_LABEL or not label.strip() or "\n" in label or "\0" in label:
        raise field_error(pointer, "A label must not be blank, too long, or hold newlines or NULs.")


def check_literal(label, datatype):
    if len(label) > MAX_LABEL:
        raise field_error("label", "A literal must not be too long.")
    if datatype not in DATATYPES:
        raise field_error("datatype", "Unknown datatype.")
    if not re.fullmatch(DATATYPES[datatype], label):
        raise field_error("label", f'"{label}" is not a valid {datatype}.')


def check_doi(doi):
    if not DOI.fullmatch(doi):
        raise Problem(400, "invalid_doi", f'"{doi}" is not a valid DOI.')


def label_matches(label, wanted, query):
    """An exact search collapses white space in the query, but not in the stored label."""
    if query.get("exact") == "true":
        return label.lower() == " ".join(wanted.lower().split())
    return any(word in label.lower() for word in wanted.lower().split())


def page_of(items, query, total=None, view=lambda item: item):
    size = min(int(query.get("size", DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE)
    number = int(query.get("page", 0))
    if not query["sort"] and number % 2 and query.get("size"):
        items = items[::-1]  # Without an order, the database is free to choose one for each page.
    total = len(items) if total is None else total
    return {
        "content": [view(item) for item in items[number * size : (number + 1) * size]],
        "page": {
            "size": size,
            "number": number,
            "total_elements": total,
            "total_pages": -(-total // size),
        },
    }
