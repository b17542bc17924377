"""How people name a collection of papers, and where its service answers."""

import os
import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

from kg.ontology.records.identity import parse_arxiv_id

Service = Literal["arxiv", "acl", "openreview"]

ANTHOLOGY = "https://aclanthology.org"
ANTHOLOGY_DATA = "https://raw.githubusercontent.com/acl-org/acl-anthology/master/data/xml"

_CATEGORY = r"(?:cs|stat|eess|math|q-bio|q-fin|econ|physics|cond-mat|astro-ph|nlin)\.[a-z-]{2,10}"
_VOLUME = r"\d{4}\.[a-z\d]+(?:-[a-z\d]+)?|[a-z]\d\d(?:-\d\d?)?"
_NAMES: tuple[tuple[Service, str], ...] = (
    ("arxiv", rf"(?:arxiv: *|(?:https?://)?(?:www\.)?arxiv\.org/list/)({_CATEGORY})(?:[/?].*)?"),
    ("arxiv", r"arxiv: *(\(*(?:ti|au|abs|co|jr|cat|rn|all):.+)"),
    ("acl", rf"acl: *({_VOLUME})"),
    ("acl", rf"(?:https?://)?(?:www\.)?aclanthology\.org/volumes/({_VOLUME})(?:\.bib)?/?(?:#.*)?"),
    ("openreview", r"openreview: *(\S+/\S+?)/?"),
    ("openreview", r"(?:https?://)?(?:www\.)?openreview\.net/group\?id=([^&#]+)(?:[&#].*)?"),
)


class Collection(NamedTuple):
    service: Service
    name: str
    """An arXiv query, a volume's id, or a venue's id."""

    def __str__(self) -> str:
        return f"{self.service}:{self.name}"


def find_collection(text: str) -> Collection | None:
    for service, pattern in _NAMES:
        if (match := re.fullmatch(pattern, text.strip(), re.I)) and not parse_arxiv_id(text):
            return Collection(service, _usual(service, match[1]))
    return None


def _usual(service: Service, name: str) -> str:
    if service == "acl":
        return name.lower() if name[0].isdigit() else name.upper()
    if service == "openreview":
        return unquote(name)
    if re.fullmatch(_CATEGORY, name, re.IGNORECASE):
        archive, _, subject = name.lower().partition(".")
        return f"cat:{archive}.{subject.upper() if len(subject) == 2 else subject}"
    return " ".join(name.split())


def anthology_files() -> str:
    return os.environ.get("KG_ANTHOLOGY_URL", "").rstrip("/") or ANTHOLOGY


def anthology_data() -> str:
    return f"{anthology_files()}/data/xml" if anthology_files() != ANTHOLOGY else ANTHOLOGY_DATA


def openreview_apis() -> tuple[str, str]:
    """The present one, and that of venues up to 2023. The variables are those of its library."""
    return (
        os.environ.get("OPENREVIEW_API_BASEURL_V2") or "https://api2.openreview.net",
        os.environ.get("OPENREVIEW_API_BASEURL") or "https://api.openreview.net",
    )
