"""Stores to answers: the canned SPARQL queries and their typed runners."""
