"""The file in which a person says which ORKG resource a name means."""

import re
from dataclasses import dataclass
from pathlib import Path

from kg.loaders.orkg.replies import Id
from kg.loaders.orkg.vocabulary import ID_PATTERN, Kind, Name, clean_label
from kg.ontology.records.identity import parse_arxiv_id, parse_doi
from kg.ontology.support.delimited import read_delimited
from kg.ontology.support.errors import KgError

NEW = "new"
"""In place of an id: none of other people's resources is meant."""
KINDS: tuple[Kind, ...] = ("paper", "task", "dataset", "metric", "model")

_COLUMN_SYNONYMS = {"type": "kind", "label": "name", "orkg_id": "id", "resource": "id", "iri": "id"}
# The address of a page may go on after the id, with a name or a query.
_ID_OR_ADDRESS = re.compile(
    rf"https?://\S+?/(?:resource|paper|problem)s?/(?=({ID_PATTERN}))\S+|(?:orkgr:)?({ID_PATTERN})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Choice:
    kind: Kind
    name: str
    id: Id


def read_mapping(path: Path) -> list[Choice]:
    """A row without an id is one that has not been decided yet."""
    choices: dict[Name, Choice] = {}
    for row in read_delimited(path, ("kind", "name", "id"), _COLUMN_SYNONYMS):
        place, word = f"{path}, line {row.line}", row.cells["kind"].lower()
        kind = next((k for k in KINDS if k == {"problem": "task"}.get(word, word)), None)
        if kind is None:
            raise KgError(f"{place}: the kind {word!r} is not one of {', '.join(KINDS)}")
        if not (name := clean_label(row.cells["name"])):
            raise KgError(f"{place}: the name is empty")
        if not row.cells["id"]:
            continue
        if kind == "paper":
            name = arxiv[0] if (arxiv := parse_arxiv_id(name)) else parse_doi(name) or name
        choice = Choice(kind, name, _id_in(row.cells["id"], kind, place))
        earlier = choices.setdefault(Name(kind, name).key, choice)
        if earlier.id != choice.id:
            raise KgError(f"{place}: the {kind} {name!r} is mapped to {earlier.id} already")
    return list(choices.values())


def _id_in(text: str, kind: Kind, place: str) -> str:
    if text.lower() == NEW:
        if kind == "paper":
            raise KgError(f"{place}: a paper needs an id, since ORKG refuses a title that it has")
        return NEW
    if not (match := _ID_OR_ADDRESS.fullmatch(text)):
        raise KgError(f"{place}: {text!r} is not an ORKG id such as R123, its IRI, or {NEW!r}")
    id = match[1] or match[2]
    return id.upper() if re.fullmatch("r[0-9]+", id) else id
