"""What every reader shares: from a grid of text to a table of numbers with header paths."""
