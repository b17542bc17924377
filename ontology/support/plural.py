"""Counts in messages."""


def counted(number: int, noun: str) -> str:
    """Gives "1 paper" and "1,200 papers"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
