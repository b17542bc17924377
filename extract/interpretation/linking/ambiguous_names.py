"""Datasets named by an acronym that is also a word, such as DROP, RACE or SICK."""

import re
from collections.abc import Sequence

import numpy as np

from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.terms import Flags
from kg.ontology.records import CatalogEntry

_ACRONYM = re.compile(r"([A-Z]{3,})(?i:[ -](?:test|dev|val|validation))?")
_WORD = re.compile(r"[A-Za-z]+")


def false_friends(view: PaperView, entries: Sequence[CatalogEntry]) -> Flags:
    """The rankers ignore case, so to them a paper in which accuracy may drop mentions DROP."""
    written = set(_WORD.findall(view.prose))
    labels = " ".join([view.title, *(text for texts in view.labels for text in texts)])
    # In a title or table even a word in lower case counts, since small capitals are read so.
    as_names = set(_WORD.findall(labels.upper())) | {w.upper() for w in written if not w.islower()}

    def is_false(entry: CatalogEntry) -> bool:
        acronym = _ACRONYM.fullmatch(entry.dataset)
        if not acronym or entry.origin == "user" or acronym[1] in as_names:
            return False
        return any(word.startswith(acronym[1].lower()) for word in written)

    return np.array(list(map(is_false, entries)), bool)
