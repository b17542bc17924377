"""Errors, text files and retries: what every package needs, and which knows no result."""
