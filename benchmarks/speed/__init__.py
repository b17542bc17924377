"""The speed and memory of whole `kg` processes, beside peers in the same run."""
