"""The Python API, on which the commands, the pages and the MCP server stand."""
