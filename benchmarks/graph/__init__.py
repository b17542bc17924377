"""What the store costs, and how that grows. docs/speed.md explains the figures."""
