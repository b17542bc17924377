"""Corrections as the triples of their own graph, and back."""

import json
from datetime import datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from rdflib import URIRef

from kg.ontology.corrections.changes import Change, Correction, successor_entries
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG, PROV, RDF, RDFS
from kg.ontology.rdf.store import Store
from kg.ontology.rdf.terms import Triple, describe, term_text
from kg.ontology.support.errors import KgError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

CHANGE_FORMAT_VERSION = 2


def correction_iri(iris: Iris, id: str) -> URIRef:
    return iris.under(f"correction/{id}")


def correction_triples(correction: Correction, iris: Iris) -> list[Triple]:
    """The change comes last: a store without transactions has the correction once it has that."""
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Correction,
        RDFS.label: correction.summary,
        RDFS.comment: correction.note,
        KG.action: correction.action,
        KG.reviewer: correction.by,
        PROV.generatedAtTime: correction.time,
        KG.sequence: correction.number,
        KG.corrects: URIRef(correction.paper or iris.catalog_graph),
        KG.usesEntry: [iris.entry(entry) for entry in successor_entries([correction])],
        KG.change: change_text(correction.change),
    }
    return list(describe(correction_iri(iris, correction.id), properties))


def read_corrections(store: Store, iris: Iris) -> list[Correction]:
    """Oldest first."""
    answer = store.query(f"""
        SELECT DISTINCT * WHERE {{ GRAPH {term_text(iris.corrections_graph)} {{
          ?node <{KG.corrects}> ?subject ; <{KG.change}> ?change ; <{KG.action}> ?action ;
                <{KG.sequence}> ?number ; <{KG.reviewer}> ?by ; <{PROV.generatedAtTime}> ?time ;
                <{RDFS.label}> ?summary .
          OPTIONAL {{ ?node <{RDFS.comment}> ?note }}
        }} }}""")
    if answer.incomplete:
        raise KgError(f"not all corrections could be read: {answer.incomplete}")
    found = (_correction(row, iris) for row in answer.rows)
    return sorted(found, key=lambda correction: (correction.number, correction.id))


def _correction(row: dict[str, Any], iris: Iris) -> Correction:
    try:
        return Correction(
            id=row["node"].rpartition("/")[2],
            number=int(row["number"]),
            action=row["action"],
            by=row["by"],
            time=datetime.fromisoformat(row["time"]),
            summary=row["summary"],
            note=row["note"],
            paper=None if row["subject"] == str(iris.catalog_graph) else row["subject"],
            change=read_change(row["change"]),
        )
    except KgError as error:
        raise KgError(f"<{row['node']}>: {error}") from None
    except (ValueError, TypeError, LookupError):
        raise KgError(f"<{row['node']}> is not a whole correction") from None


@cache
def _adapter() -> "TypeAdapter[Change]":
    from pydantic import Field, TypeAdapter

    return TypeAdapter(Annotated[Change, Field(discriminator="kind")])


def change_text(change: Change) -> str:
    fields = _adapter().dump_python(change, mode="json", exclude_defaults=change.kind == "table")
    data = {"format_version": CHANGE_FORMAT_VERSION, "kind": change.kind, **fields}
    return json.dumps(data, separators=(",", ":"))


@lru_cache(maxsize=4096)
def read_change(text: str) -> Change:
    data = json.loads(text)
    if (version := data["format_version"]) > CHANGE_FORMAT_VERSION:
        raise KgError(
            f"the correction has format {version}; this version reads up to {CHANGE_FORMAT_VERSION}"
        )
    return _adapter().validate_python(data)
