"""Datasets named by an acronym that is also a word, such as DROP, RACE or SICK."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kg.extract.linking.linker import Ranking
from kg.extract.linking.terms import floats
from kg.extract.linking.view import PaperView
from kg.ontology.records import CatalogEntry

_ACRONYM = re.compile(r"([A-Z]{3,})(?i:[ -](?:test|dev|val|validation))?")
_WORD = re.compile(r"[A-Za-z]+")
_RULED_OUT = -30


def without_false_friends(
    view: PaperView, ranking: Ranking, entries: Sequence[CatalogEntry]
) -> Ranking:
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

    false = np.array([is_false(entries[board]) for board in ranking.boards], bool)
    return replace(
        ranking,
        board_logits=floats(np.where(false, _RULED_OUT, ranking.board_logits)),
        pair_logits=floats(np.where(false[ranking.board], _RULED_OUT, ranking.pair_logits)),
    )
