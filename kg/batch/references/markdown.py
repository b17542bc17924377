"""Markdown with links, such as an "awesome" list. Links to code and to sites are passed over."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kg.batch.links import file_url
from kg.batch.references.reference import Reference, preprints_in
from kg.ontology.records.identity import parse_arxiv_id

_URL = re.compile(r"""https?://[^\s<>"'|\]]*[^\s<>"'|\].,;:)]""")
_PUBLISHER = re.compile(
    r"https?://(?:[\w.]+\.)?(?:doi\.org|ieeexplore\.ieee\.org|dl\.acm\.org|link\.springer\.com"
    r"|sciencedirect\.com|nature\.com|ojs\.aaai\.org|proceedings\.mlr\.press)/."
)
_ASIDE = re.compile(r"\W*(?:slides?|poster|talk|supp\w*(?: material)?|appendix)\W*", re.IGNORECASE)


def references(text: str) -> Iterator[Reference]:
    for line, links in _links_by_line(text).items():
        place = f"line {line}"
        papers = [link for link in links if parse_arxiv_id(link) or file_url(link) or _is_pdf(link)]
        # Beside a paper's own link, one to its publisher is most often the same paper.
        for link in papers or filter(_PUBLISHER.match, links):
            yield Reference(place=place, files=(unquote(link),), links=(link,))


def _is_pdf(link: str) -> bool:
    return re.split(r"[?#]", link)[0].lower().endswith(".pdf")


def _links_by_line(text: str) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    line = 0
    for block in MarkdownIt("commonmark").enable("table").parse(text):
        line = block.map[0] + 1 if block.map else line
        tokens = block.children or [block] * (block.type == "html_block")
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            line += token.type in ("softbreak", "hardbreak")
            if not (
                token.type == "link_open" and following and _ASIDE.fullmatch(following.content)
            ):
                found.setdefault(line, []).extend(_links(token))
    return found


def _links(token: Token) -> list[str]:
    if token.type == "link_open":
        return [str(token.attrs["href"])]
    if token.type == "image":
        return []
    return [*_URL.findall(token.content), *preprints_in(_URL.sub("", token.content))]
