"""The Open Research Knowledge Graph: results out to its benchmark pages, and back in."""
