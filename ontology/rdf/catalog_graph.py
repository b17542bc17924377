"""The catalogue as RDF.

Each record brings entries, which are kept as they came. All other nodes are a pure function of
the registry and the entries in use, so load order cannot matter.
"""

from collections.abc import Sequence
from typing import Any

from rdflib import URIRef

from kg.ontology.rdf import namespaces
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import DIRECTIONS, METRIC_KINDS, ORIGINS, SPLITS
from kg.ontology.rdf.terms import Line, Nodes, is_iri, join_items, lines_about, node, split_items
from kg.ontology.rdf.to_rdf import KG, PARTS, RDF, RDFS
from kg.ontology.records import CatalogEntry, LeaderboardName, PaperRecord
from kg.ontology.records.identity import shared_citation
from kg.ontology.registry import name_key, shipped_registry
from kg.ontology.registry.descriptions import Statement, Thing, subset_name
from kg.ontology.registry.members import Member
from kg.ontology.registry.models import read_model
from kg.ontology.registry.splits import named_split

Descriptions = dict[str, list[Line]]
"""By IRI. A node's type comes last: a store without transactions has the node once it has that."""

OUTSIDE_IDS = {
    "hf": "https://huggingface.co/datasets/",
    "pwc": "https://paperswithcode.com/dataset/",
    "wikidata": "http://www.wikidata.org/entity/",
}

_SKOS = namespaces.SKOS.written
_CLASSES = {"task": KG.Task, "dataset": KG.Dataset, "metric": KG.Metric, "protocol": KG.Protocol}


def is_derived(line: Line) -> bool:
    """Whether a triple of the catalogue is of a kind that we write, and not a user's own."""
    predicate = line.split(" ", 2)[1]
    is_borrowed = predicate in (RDF.type, RDFS.label, _SKOS.altLabel)
    return is_borrowed or predicate.startswith(f"<{namespaces.KG.namespace}")


def entry_lines(entry: CatalogEntry, iris: Iris) -> list[Line]:
    name = entry.leaderboard
    mentioned = [iris.leaderboard(name), iris.task(name.task), iris.dataset(name.dataset)]
    mentioned += [iris.metric(name.metric), *map(iris.dataset, filter(None, [entry.part_of]))]
    properties: dict[str, Any] = {
        KG.mentions: list(dict.fromkeys(map(node, mentioned))),
        KG.twinKey: shipped_registry().ranking_of(name).id,
        KG.statedName: join_items(name, PARTS),
        KG.statedDirection: DIRECTIONS[entry.direction],
        KG.statedMetricKind: METRIC_KINDS[entry.metric_kind],
        KG.statedAliases: join_items(entry.aliases, PARTS),
        KG.statedMetricAliases: join_items(entry.metric_aliases, PARTS),
        KG.statedPartOf: entry.part_of,
        KG.statedRankedWith: join_items(entry.ranked_with or (), PARTS),
        KG.trainingPapers: entry.papers,
        KG.origin: ORIGINS[entry.origin],
        RDF.type: KG.CatalogEntry,
    }
    return lines_about(node(iris.entry(entry)), properties)


def read_entry(nodes: Nodes, iri: URIRef) -> CatalogEntry:
    terms = namespaces.KG

    def items(predicate: URIRef) -> tuple[str, ...]:
        return split_items(nodes.value(iri, predicate), PARTS)

    task, dataset, metric = items(terms.statedName)
    ranked_with = items(terms.statedRankedWith)
    return CatalogEntry(
        task=task,
        dataset=dataset,
        metric=metric,
        direction=nodes.value(iri, terms.statedDirection),
        metric_kind=nodes.value(iri, terms.statedMetricKind),
        aliases=items(terms.statedAliases),
        metric_aliases=items(terms.statedMetricAliases),
        part_of=nodes.value(iri, terms.statedPartOf),
        ranked_with=LeaderboardName(*ranked_with) if ranked_with else None,
        papers=nodes.value(iri, terms.trainingPapers),
        origin=nodes.value(iri, terms.origin),
    )


def family_lines(family: Sequence[Member], iris: Iris) -> Descriptions:
    """The leaderboards and rankings that differ in nothing but spelling and split."""
    leads = sorted({seat.lead for seat in family})
    described: Descriptions = {}
    for seat in family:
        name = seat.entry.leaderboard
        described[str(iris.leaderboard(name))] = _leaderboard(seat, leads, iris)
        if name == seat.head:
            described[str(iris.ranking(seat.ranking.id))] = _ranking(seat, iris)
    return described


def _leaderboard(seat: Member, leads: Sequence[LeaderboardName], iris: Iris) -> list[Line]:
    name = seat.entry.leaderboard
    split = named_split(name)
    properties: dict[str, Any] = {
        RDFS.label: " / ".join(name),
        KG.task: node(iris.task(name.task)),
        KG.dataset: node(iris.dataset(name.dataset)),
        KG.metric: node(iris.metric(name.metric)),
        KG.direction: DIRECTIONS[seat.direction],
        KG.namedSplit: SPLITS[split] if split else None,
        KG.rankedSplit: SPLITS[seat.ranking.split],
        KG.hasOneSplit: seat.ranking.has_one_split or None,
        KG.isComplement: seat.is_complement or None,
        KG.standsIn: node(iris.ranking(seat.ranking.id)),
        KG.ranking: node(iris.leaderboard(seat.lead)),
        KG.alsoRankedIn: [node(iris.leaderboard(lead)) for lead in leads if lead != seat.lead],
        KG.mergedInto: node(iris.leaderboard(seat.head)) if seat.head != name else None,
        KG.origin: ORIGINS[seat.entry.origin],
        RDF.type: KG.Leaderboard,
    }
    return lines_about(node(iris.leaderboard(name)), properties)


def _ranking(head: Member, iris: Iris) -> list[Line]:
    ranking, subset = head.ranking, subset_name(head.ranking)
    properties: dict[str, Any] = {
        RDFS.label: f"{ranking.dataset} / {ranking.metric}",
        KG.rankingId: ranking.id,
        KG.benchmark: node(iris.dataset(ranking.benchmark)),
        KG.subset: node(iris.dataset(subset)) if subset else None,
        KG.protocol: node(iris.protocol(ranking.protocol)) if ranking.protocol else None,
        KG.onSplit: SPLITS[ranking.split],
        KG.shownAs: node(iris.leaderboard(head.head)),
        RDF.type: KG.Ranking,
    }
    return lines_about(node(iris.ranking(ranking.id)), properties)


def shared_models(record: PaperRecord, iris: Iris) -> dict[str, str]:
    """The models and model names that other papers may name too, by their path under the base."""
    found = {}
    for name, citation in {(result.model, result.citation) for result in record.results}:
        if name and (shared := shared_citation(name, citation)):
            found[iris.shared_model(name, shared)] = name
        if name and read_model(name).is_shared:
            found[iris.model_name(name)] = name
    return {iri.removeprefix(iris.base): name for iri, name in found.items()}


def thing_iri(kind: Thing, key: str, iris: Iris) -> str:
    """The key is the folded name, and for a model its path under the base."""
    return str(iris.under(key) if kind == "model" else getattr(iris, kind)(key))


def thing_lines(kind: Thing, iri: str, said: Statement, iris: Iris) -> list[Line]:
    if kind == "model" and iri == str(iris.model_name(said.name)):
        return _model_name_lines(iri, said.name)
    properties: dict[str, Any] = {RDFS.label: said.name, _SKOS.altLabel: list(said.aliases)}
    if kind == "task":
        properties[KG.subtaskOf] = node(iris.task(said.broader)) if said.broader else None
    elif kind == "dataset":
        properties[KG.looseName] = name_key(said.name) or said.name
        properties[KG.subsetOf] = node(iris.dataset(said.broader)) if said.broader else None
        properties[KG.versionOf] = node(iris.dataset(said.version_of)) if said.version_of else None
        properties[KG.outsideId] = [node(url) for id in said.ids if (url := outside_url(id))]
    elif kind == "metric":
        properties[KG.direction] = DIRECTIONS[said.direction]
        properties[KG.metricKind] = METRIC_KINDS[said.metric_kind]
    return lines_about(node(iri), {**properties, RDF.type: _CLASSES.get(kind, KG.Model)})


def _model_name_lines(iri: str, name: str) -> list[Line]:
    model = read_model(name)
    properties: dict[str, Any] = {
        RDFS.label: name,
        KG.modelKey: model.key,
        KG.modelFamily: model.family,
        KG.modelSize: model.size,
        KG.baseModelKey: model.base and model.base.key,
        RDF.type: KG.ModelName,
    }
    return lines_about(node(iri), properties)


def outside_url(id: str) -> str | None:
    """Of an id such as `hf:openai/gsm8k`."""
    site, _, name = id.partition(":")
    url = OUTSIDE_IDS.get(site, "") + name
    return url if site in OUTSIDE_IDS and is_iri(url) else None
