"""Rankings, comparisons and results as tables."""
