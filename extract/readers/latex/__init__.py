"""Reads LaTeX: a file, a folder or an arXiv source archive. Nothing in it is executed."""

from kg.extract.readers.latex.reader import read_latex

__all__ = ["read_latex"]
