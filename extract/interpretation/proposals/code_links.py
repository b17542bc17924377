"""The links to a paper's own code, as opposed to those of the tools and data that it used."""

import re

from kg.extract.document import Document
from kg.ontology.registry import name_key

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
    r"(?: (?:is|are))?(?: \w+)?(?: at|:)",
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
_NO_CODE = re.compile(r"\bdoi\.|arxiv\.org")
_NOTE_START = re.compile(r"(?<![\w./])\d{1,2}(?=[A-Z][a-z]|$|https?:)")
_PURPOSE = re.compile(r"/?\)? (?:for|to|has|holds|contains|hosts) ")
_LEAST_NAME_LENGTH = 4
_TITLE_START = 25


def code_urls(document: Document) -> tuple[str, ...]:
    """The URLs at which the paper offers its own code, in the order in which it gives them."""
    found: dict[str, str] = {}
    for url, context in document.links:
        url = url.rstrip(".,;:)/")
        if _address(url) and _is_own_code(url, context, document):
            address = url if "://" in url else f"https://{url}"
            if address.lower().startswith(("http://", "https://")):
                found.setdefault(_address(address).lower(), address)
    return tuple(found.values())


def _is_own_code(url: str, context: str, document: Document) -> bool:
    repository = _REPOSITORY.match(url)
    name = (repository[1] or repository[2]).removesuffix(".git") if repository else ""
    title = name_key(document.paper.title or "")
    titled = name_key((document.paper.title or "").partition(":")[0])
    if len(name_key(name)) >= _LEAST_NAME_LENGTH and name_key(name) == titled:
        return True
    words = _words_about(url, context)
    if _BORROWED.search(words):
        return False
    if _OFFERED.search(words) and not _NO_CODE.search(url):
        return True
    is_under_title = bool(title) and name_key(context).startswith(title[:_TITLE_START])
    is_in_abstract = f"({name})" in document.abstract or _address(url) in document.abstract
    return bool(repository) and (is_under_title or is_in_abstract)


def _address(url: str) -> str:
    return url.rpartition("://")[2]


def _words_about(url: str, context: str) -> str:
    """Footnotes run together, so only the words since the last footnote's number are the URL's."""
    before, _, after = context.partition(_address(url))
    own_note = _NOTE_START.split(before.removesuffix("https://").removesuffix("http://"))[-1]
    following = _NOTE_START.split(after)[0] if _PURPOSE.match(after) else ""
    return _URL.sub(" ", own_note + following)
