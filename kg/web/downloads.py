"""An answer that the browser saves as a file."""

import re

from fastapi import Response

_KINDS = {
    "csv": ("csv", "text/csv"),
    "tsv": ("tsv", "text/tab-separated-values"),
    "json": ("json", "application/json"),
    "markdown": ("md", "text/markdown"),
    "latex": ("tex", "application/x-tex"),
    "bibtex": ("bib", "application/x-bibtex"),
    "svg": ("svg", "image/svg+xml"),
    "png": ("png", "image/png"),
}


def download(content: str | bytes, title: str, format: str) -> Response:
    suffix, media_type = _KINDS[format]
    name = "-".join(re.findall(r"[a-z0-9]+", title.lower()))
    saved = f'attachment; filename="{name[:100] or "leaderboard"}.{suffix}"'
    return Response(content, media_type=media_type, headers={"Content-Disposition": saved})
