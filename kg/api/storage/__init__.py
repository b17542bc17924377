"""Writes a store's graph and its index together, and keeps the two in step."""
