"""Trains the chooser of interpretations on complete labels."""
