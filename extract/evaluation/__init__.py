"""Labelled corpora, and how predictions are scored against them."""
