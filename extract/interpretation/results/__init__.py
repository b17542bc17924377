"""From a paper's interpreted tables and stated scores to its record."""
