"""Text that stays text in Markdown."""

import re


def markdown_text(text: str) -> str:
    """On one line, and fit for a table's cell or a heading."""
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", " ".join(text.split()))
