"""Coverage-guided fuzzing of all that reads a stranger's file. See docs/architecture.md."""
