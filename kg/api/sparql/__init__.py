"""Queries from anyone, each run in a process that can be ended."""
