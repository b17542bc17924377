"""A user's own language model names what the tables' rows and columns are. It gives no numbers."""
