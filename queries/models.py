"""The models of a store: those that a name means, and all that papers report of one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kg.ontology.records.conditions import parse_conditions
from kg.ontology.registry.models import Model, cited_author, is_base_model, read_model
from kg.queries.index import Index
from kg.queries.leaderboard import RankedRow, Scored, model_scores, scores_on
from kg.queries.names import UnknownNameError, near_matches

_NAMES = (
    "SELECT key, value FROM things t JOIN marks ON thing = t.id AND facet = 'name' "
    "WHERE kind = 'model'"
)


def is_meant(model: Model, wanted: Model) -> bool:
    """By a model, its family or its method, or by the base model that it is applied to."""
    if model.key.partition(";")[0] == wanted.key or model.key == wanted.key:
        return True
    return model.stem == wanted.key or (model.base is not None and is_meant(model.base, wanted))


class Mentions(NamedTuple):
    """How the results of a model are found."""

    keys: list[str]
    conditions: list[str]
    """The texts that name it as a backbone."""


def mentions(index: Index, name: str) -> Mentions:
    wanted = read_model(name)
    alike = index.rows(f"{_NAMES} AND instr(key, ?)", wanted.stem)
    keys = {key for key, held in alike if is_meant(read_model(held), wanted)}
    backbones = _backbones(index) if is_base_model(wanted) else ()
    conditions = [text for text, backbone in backbones if is_meant(backbone, wanted)]
    if not (keys or conditions):
        near = near_matches(name, {held: () for _, held in index.rows(_NAMES)})
        hint = "; the nearest are:" * bool(near)
        raise UnknownNameError(f'no model "{name}" in the store{hint}', near)
    return Mentions(sorted(keys), conditions)


@dataclass(frozen=True)
class Profile:
    """All that a store has under one model's key."""

    model: Model
    spellings: list[str]
    scores: list[Scored]
    """As their own leaderboards have them."""
    relatives: list[str]
    """The other models of its family, and the methods that are applied to it."""

    @property
    def cited(self) -> list[str]:
        """The first authors under which papers cite it. Several may mean several models."""
        authors = (cited_author(self.model, each.row.citation) for each in self.scores)
        return sorted({author.title() for author in authors if author})


def profile(index: Index, name: str, paper: str | None = None) -> Profile | None:
    scores = [s for s in model_scores(index, name) if paper in (None, s.row.paper_iri)]
    if not scores:
        return None
    spellings = [name for name, _ in Counter(s.row.model or "" for s in scores).most_common()]
    model = read_model(spellings[0])
    alike = index.rows(f"{_NAMES} AND instr(key, ?) ORDER BY papers DESC, key", model.stem)
    relatives: dict[str, str] = {}
    for key, held in alike if model.is_shared else ():
        other = read_model(held)
        if key != model.key and (other.stem == model.stem or is_meant(other, model)):
            relatives.setdefault(key, held)
    return Profile(model, spellings, scores, list(relatives.values()))


def cross_checked(index: Index, scores: Sequence[Scored]) -> list[Scored]:
    """With the doubts, sources and disagreements that their rankings give them."""
    ranked = {s.row.score_iri: s.row for s in scores_on(index, {s.board for s in scores})}

    def checked(row: RankedRow) -> RankedRow:
        its = ranked.get(row.score_iri, row)
        return replace(row, doubt=its.doubt, sources=its.sources, disagreements=its.disagreements)

    return [each._replace(row=checked(each.row)) for each in scores]


def papers_naming(index: Index, names: Iterable[str]) -> list[str]:
    """Those with a result of one of these models, or one that has it as its backbone."""
    keys = {read_model(name).key for name in names}
    on_it = [text for text, backbone in _backbones(index) if backbone.key in keys]
    sql = "SELECT DISTINCT iri FROM results JOIN papers ON id = paper"
    return index.column(f"{sql} WHERE model_key IN ? OR conditions IN ? ORDER BY iri", keys, on_it)


def _backbones(index: Index) -> Iterator[tuple[str, Model]]:
    sql = "SELECT DISTINCT conditions FROM results WHERE instr(conditions, 'backbone=')"
    for text in index.column(sql):
        yield text, read_model(parse_conditions(text).get("backbone", ""))
