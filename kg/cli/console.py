"""Messages and progress, which go to standard error so that standard output holds only data."""

import re
import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a paper, without the characters that would steer a terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def report(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress_bar() -> Progress:
    """Shown only on a terminal."""
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
