"""A stand-in for the REST API of ORKG 0.102 and its login service.

It shares no code with the client, not even the ids, so that a mistake in one shows in the other.
"""
