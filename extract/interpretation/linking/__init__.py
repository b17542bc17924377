"""From the cells of a paper to the leaderboards of the catalogue: features and decisions."""
