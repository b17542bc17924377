"""From labelled corpora to a model folder."""
