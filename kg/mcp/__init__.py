"""The store as a Model Context Protocol server, which only reads."""
