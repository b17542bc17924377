"""From claims and rankings to the results of a record."""
