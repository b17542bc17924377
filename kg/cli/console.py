"""Messages and progress, which go to standard error so that standard output holds only data."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from kg.extract.training.steps import Tracker

_Item = TypeVar("_Item")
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


@contextmanager
def tracking() -> Iterator[Tracker]:
    """A bar for each step of a long job. In a log, where no bar shows, a line as each begins."""
    with progress_bar() as progress:

        def track(items: Sequence[_Item], description: str) -> Iterator[_Item]:
            if progress.disable:
                report(description)
            task = progress.add_task(description, total=len(items))
            yield from progress.track(items, task_id=task)
            progress.remove_task(task)

        yield track
