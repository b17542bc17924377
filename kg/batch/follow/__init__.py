"""Sources that a store follows, and the news of each update."""
