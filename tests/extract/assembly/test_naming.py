import pytest

from kg.extract.assembly.naming import Namer
from kg.extract.interpretation import Claim
from kg.ontology.records import CatalogEntry

DATASETS = ("Tide1.1", "Tide1.1 dev", "Tide2.0", "Reef-10.1")
NAMER = Namer([CatalogEntry(task="QA", dataset=name, metric="F1") for name in DATASETS])


@pytest.mark.parametrize(
    ("dataset", "split", "supported", "expected"),
    [
        ("Tide", "test", "Tide1.1", "Tide1.1"),
        ("Tide", "test", "Tide1.1 dev", "Tide1.1"),
        ("Tide", "dev", "Tide1.1", "Tide1.1 dev"),
        ("Tide", "test", "Tide2.0", None),
        ("Reef-10", "test", "Reef-10.1", None),
    ],
)
def test_a_bare_name_is_the_first_version_on_its_split(dataset, split, supported, expected):
    claim = Claim(table=0, cell=0, is_score=True, dataset=dataset, metric="F1", split=split)
    found = NAMER.known(claim, {DATASETS.index(supported): 0.9})
    assert (None if found is None else DATASETS[found]) == expected
