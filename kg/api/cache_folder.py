"""Where things are kept between runs. Any of it may be deleted at any time."""

import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

FORMAT_VERSION = 1


def default_folder() -> Path:
    return Path(os.environ.get("KG_CACHE") or user_cache_path("leaderboard-kg")).expanduser()


def answers_in(folder: Path) -> Path:
    """A language model's answers cost money, so they outlast the code that asked for them."""
    return folder.absolute() / f"v{FORMAT_VERSION}" / "answers"


def last_place(digest: str) -> Path | None:
    """Where a run last saw the file with this SHA-256. It may have changed or gone since."""
    if re.fullmatch(r"[0-9a-f]{64}", digest):
        with suppress(OSError):
            return (default_folder() / f"v{FORMAT_VERSION}" / "places" / digest).readlink()
    return None
