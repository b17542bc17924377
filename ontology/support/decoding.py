"""Bytes to text."""

import json


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 where the bytes are that, and otherwise Windows-1252."""
    if not data:
        return ""
    from bs4.dammit import UnicodeDammit  # It takes 0.1 s, which most commands need not spend.

    encodings = [json.detect_encoding(data), "windows-1252"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
