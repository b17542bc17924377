"""Reads tables as a person would, by rules: whose score it is, on what, and in which metric."""

from kg.extract.interpretation.claims import Claim, StatedScore
from kg.extract.interpretation.code_links import code_urls
from kg.extract.interpretation.statements import stated_scores
from kg.extract.interpretation.tables import interpret
from kg.extract.interpretation.vocabulary import Vocabulary

__all__ = ["Claim", "StatedScore", "Vocabulary", "code_urls", "interpret", "stated_scores"]
