"""Accepted answers, kept between runs. One that is damaged or cannot be written is asked again."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel

FORMAT_VERSION = 1


class _Entry(BaseModel):
    format_version: int
    language_model: str
    answer: str


class CachedAnswer:
    """The place of one model's answer to one request. Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None, author: str, request: Mapping[str, object]) -> None:
        digest = sha256(json.dumps([FORMAT_VERSION, author, request]).encode()).hexdigest()
        self._path = folder and folder / digest[:2] / f"{digest}.json"
        self._author = author

    def load(self) -> str | None:
        if self._path:
            with suppress(OSError, ValueError):
                entry = _Entry.model_validate_json(self._path.read_bytes())
                return entry.answer if entry.format_version == FORMAT_VERSION else None
        return None

    def keep(self, answer: str) -> None:
        if self._path:
            entry = _Entry(
                format_version=FORMAT_VERSION, language_model=self._author, answer=answer
            )
            draft = self._path.with_suffix(f".{secrets.token_hex(4)}")
            with suppress(OSError):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_text(entry.model_dump_json(), encoding="utf-8")
                draft.replace(self._path)
