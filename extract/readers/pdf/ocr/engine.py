"""Tesseract, which is only asked to read single lines: it is weak at the layout of tables."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from kg.ontology.support.errors import KgError, UsageError

if TYPE_CHECKING:
    from PIL.Image import Image

_WORD_LEVEL = "5"


class ReadWord(NamedTuple):
    text: str
    left: int
    right: int


def tesseract() -> str:
    if program := shutil.which("tesseract"):
        return program
    raise UsageError("--ocr needs Tesseract: apt install tesseract-ocr, or brew install tesseract")


def read_strips(strips: Sequence["Image"]) -> list[list[ReadWord]]:
    """The words on each picture of one line, in one run of the program."""
    words: list[list[ReadWord]] = [[] for _ in strips]
    if not strips:
        return words
    strips[0].save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=strips[1:])
    options = [
        "--psm",
        "7",
        "--dpi",
        "300",
        "-c",
        "tessedit_do_invert=0",
        "tsv",
    ]
    done = subprocess.run(
        [tesseract(), "-", "-", *options],
        input=pages.getvalue(),
        capture_output=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise KgError(f"Tesseract failed with status {done.returncode}: {said}")
    for line in done.stdout.decode(errors="replace").splitlines():
        level, page, *_, left, _, width, _, _, text = line.split("\t")
        if level == _WORD_LEVEL and text.strip():
            words[int(page) - 1].append(ReadWord(text.strip(), int(left), int(left) + int(width)))
    return words
