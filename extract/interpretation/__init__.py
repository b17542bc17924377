"""Reads tables as a person would, by rules: whose score it is, on what, and in which metric."""

from kg.extract.interpretation.claims import Claim, StatedScore

__all__ = ["Claim", "StatedScore"]
