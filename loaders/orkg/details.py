"""Carries a corrected title, date or author list over to a paper that this account created.

ORKG does not record who edits these. So one is replaced only while it still says what was read
from the file, which is what an earlier sync sent.
"""

from collections.abc import Callable, Iterator
from typing import Any

from kg.loaders.orkg.difference import Step
from kg.loaders.orkg.papers import as_our_paper, publication_info, year_and_month
from kg.loaders.orkg.plan import Action
from kg.loaders.orkg.replies import OrkgPaper
from kg.ontology.records import Paper

_DETAILS: dict[str, Callable[[Paper], str]] = {
    "title": lambda paper: paper.title or "",
    "date": lambda paper: "-".join(f"{part:02}" for part in year_and_month(paper) if part),
    "author list": lambda paper: "; ".join(paper.authors),
}


def detail_steps(
    found: OrkgPaper, wanted: Paper, as_read: Paper, account: str | None
) -> Iterator[Step]:
    held = as_our_paper(found)
    for kind, text_of in _DETAILS.items():
        old, new = text_of(held), text_of(wanted)
        if new in ("", old, text_of(as_read)):
            continue
        body = _body(kind, found, wanted)
        if account and found.created_by == account and old == text_of(as_read) and body:
            yield _changing(Action("change", kind, found.id, f"{old or 'none'} -> {new}"), body)
        else:
            detail = f"{old or 'none'} stays, since someone else may have entered it"
            yield Step([Action("skip", kind, found.id, detail)])


def _body(kind: str, found: OrkgPaper, wanted: Paper) -> dict[str, Any] | None:
    """None where the write would take along a venue or an author's page that someone added."""
    if kind == "title":
        return {"title": wanted.title}
    if kind == "date":
        held = found.publication_info
        body = {"publication_info": publication_info(wanted, held.url)}
        return None if held.published_in else body
    is_linked = any(author.id for author in found.authors)
    return None if is_linked else {"authors": [{"name": name} for name in wanted.authors]}


def _changing(action: Action, body: dict[str, Any]) -> Step:
    return Step([action], lambda writer: writer.describe_paper(body))
