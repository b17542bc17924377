"""Keeps the ranker, which has not seen the language model's answer, from overruling it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from kg.extract.interpretation.form import Interpretation, Series
from kg.extract.interpretation.linking.decisions import Decisions
from kg.extract.interpretation.proposals import Claim
from kg.ontology.registry import Ranking, name_key
from kg.ontology.registry.metrics import main_measure

_DISOWNED = ("evaluated", "own")
"""The language model's role, and that of the rules."""


def without_contrary_links(
    decisions: Decisions,
    claims: Sequence[Claim],
    answered: Collection[Interpretation],
    ranking_of: Callable[[int], Ranking],
) -> Decisions:
    series_of = {(t.table, cell): x for t in answered for x in t.series for cell in x.cells}
    role_of = {(t.table, cell): x.role for t in answered for x in t.entrants for cell in x.cells}
    cells = dict(decisions.cells)
    for row, links in decisions.cells.items():
        claim = claims[row]
        place = claim.table, claim.cell
        # A link would make the authors' own model of these.
        if role_of.get(place) == "ablation" or (role_of.get(place), claim.role) == _DISOWNED:
            cells[row] = {}
        elif series := series_of.get(place):
            cells[row] = {x: links[x] for x in links if _allows(series, ranking_of(x))}
    return replace(decisions, cells=cells)


def _allows(series: Series, ranking: Ranking) -> bool:
    is_same_data = name_key(series.benchmark or "") == name_key(ranking.benchmark)
    return is_same_data and main_measure(series.metric or "") == main_measure(ranking.metric)
