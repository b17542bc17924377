import numpy as np

from kg.extract.interpretation.linking.board_index import Names
from kg.extract.interpretation.linking.numbers import number_signals
from kg.extract.interpretation.linking.view import view_paper
from kg.extract.interpretation.proposals import propose
from kg.ontology.records import CatalogEntry
from tests.extract.interpretation.proposals.papers import VOCABULARY, paper, table


def signals(header, *boards):
    document = paper(table("Results on COCO 2017.", f"Method | {header} \n - \n WrenNet | 51.5"))
    view = view_paper(document, propose(document, VOCABULARY).claims)
    entries = [CatalogEntry(task="Detection", dataset=d, metric=m) for d, m in boards]
    found = number_signals(view, view.context, np.arange(len(entries)), Names(entries, {}))
    return {name: values[0].tolist() for name, values in found.items()}


def test_a_cutoff_is_missing_the_same_or_another():
    found = signals("AP50", ("COCO", "AP"), ("COCO", "AP@0.5"), ("COCO", "AP75"))
    assert found["number_cutoff_extra"] == [1, 0, 1]
    assert found["number_cutoff_conflict"] == [0, 0, 1]


def test_the_caption_may_name_a_datasets_year_in_full_or_short():
    found = signals("AP", ("COCO17", "AP"), ("COCO 2014", "AP"))
    assert found["number_variant_nowhere"] == [0, 1]
