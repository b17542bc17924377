"""Datasets, metrics, tasks and protocols as entities, and the ranking that their names lead to."""

from kg.ontology.registry.entities import Dataset, Merger, Protocol, Ranking, Task
from kg.ontology.registry.keys import name_key
from kg.ontology.registry.lookup import Registry, shipped_registry

__all__ = [
    "Dataset",
    "Merger",
    "Protocol",
    "Ranking",
    "Registry",
    "Task",
    "name_key",
    "shipped_registry",
]
