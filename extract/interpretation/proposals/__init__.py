"""Rules that propose whose score a number is, on what, and in which metric."""

from kg.extract.interpretation.proposals.claims import Claim, StatedScore
from kg.extract.interpretation.proposals.code_links import code_urls
from kg.extract.interpretation.proposals.statements import stated_scores
from kg.extract.interpretation.proposals.tables import Proposal, propose
from kg.extract.interpretation.proposals.vocabulary import Vocabulary

__all__ = [
    "Claim",
    "Proposal",
    "StatedScore",
    "Vocabulary",
    "code_urls",
    "propose",
    "stated_scores",
]
