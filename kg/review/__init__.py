"""Checking and correcting results: what `kg review` and the web pages share."""
