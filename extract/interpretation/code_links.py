"""The links to a paper's own code, as opposed to those of the tools and data that it used."""

import re

from kg.extract.document import Document
from kg.extract.interpretation.text import name_key

_REPOSITORY = re.compile(
    r"(?:https?://)?(?:www\.)?(?:(?:github|gitlab|gitee)\.com|bitbucket\.org|codeberg\.org)/"
    r"[\w.-]+/([\w.-]+)|(?:https?://)?(?:anonymous\.4open\.science/r|git\.io)/([\w.-]+)",
    re.IGNORECASE,
)
_CODE = r"(?:codes?|codebase|implementations?|software|scripts?|toolkit|library|source|repository)"
_OFFERED = re.compile(
    rf"\b(?:our|we (?:\w+ ){{0,3}}(?:release|provide|publish|share|open-?source|make|made)\w*)\b"
    rf"[^.]{{0,70}}\b{_CODE}\b|\b{_CODE}\b[^.]{{0,110}}\b(?:available|released|found|accessed|"
    rf"accessible|public|open[- ]?sourced?|provided|hosted)\b|\b{_CODE}(?: (?:and|&) [\w -]+)?"
    r"(?: (?:is|are))?(?: at|:)",
    re.IGNORECASE,
)
_BORROWED = re.compile(
    r"\b(?:we (?:\w+ )?(?:use|adopt|follow|utili[sz]e|employ|adapt|modif|r[au]n|buil[dt] (?:up)?on|"
    r"take|took|download|obtain|thank)|using|based on|built (?:up)?on|on top of|adapted from|"
    r"taken from|their|(?:provided|released) by|authors'?|original (?:code|impl)|"
    r"official (?:code|impl|repo)\w* (?:of|from))",
    re.IGNORECASE,
)
_URL = re.compile(r"(?:https?://|www\.)\S+")
_LEAST_NAME_LENGTH = 4


def code_urls(document: Document) -> tuple[str, ...]:
    """The URLs at which the paper offers its own code, in the order in which it gives them."""
    title = name_key((document.paper.title or "").partition(":")[0])
    found: dict[str, str] = {}
    for url, context in document.links:
        url = url.rstrip(".,;:)/")
        if _is_own_code(url, context, title, document.abstract):
            address = url if "://" in url else f"https://{url}"
            if address.lower().startswith(("http://", "https://")):
                found.setdefault(address.partition("://")[2].lower(), address)
    return tuple(found.values())


def _is_own_code(url: str, context: str, title: str, abstract: str) -> bool:
    repository = _REPOSITORY.match(url)
    name = name_key(repository[1] or repository[2]) if repository else ""
    if len(name) >= _LEAST_NAME_LENGTH and name == title:
        return True
    words = _URL.sub(" ", context)
    if _BORROWED.search(words):
        return False
    return bool(_OFFERED.search(words) or (repository and url.partition("://")[2] in abstract))
