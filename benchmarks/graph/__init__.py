"""What the store costs, and how that grows. docs/stores.md explains the figures."""
