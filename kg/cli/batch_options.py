"""The options that `kg extract` and `kg build` share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.ontology.support.errors import UsageError

if TYPE_CHECKING:
    from kg.batch.inputs import Input

_PANEL = "Large runs"

InputsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH...",
        help="PDF, LaTeX or TEI files, folders, zip or tar archives, URLs, arXiv ids "
        "(arXiv:1603.01354), venues (acl:2023.acl-long, openreview:ICLR.cc/2024/Conference), a "
        "text file that lists any of these (- for standard input), or a reading list in BibTeX, "
        "RIS, CSL JSON or Markdown.",
    ),
]
GrobidOption = Annotated[
    str | None,
    typer.Option(
        "--grobid", metavar="URL", help="A GROBID server, for a PDF's metadata and sections."
    ),
]
OcrOption = Annotated[
    bool, typer.Option("--ocr", help="Read scans, and tables that are pictures. Needs Tesseract.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        min=1,
        metavar="N",
        help="How many papers at once, each on one thread. By default one for each core.",
        rich_help_panel=_PANEL,
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on the workers of this Dask scheduler.",
        rich_help_panel=_PANEL,
    ),
]
TimeLimitOption = Annotated[
    float,
    typer.Option(
        "--time-limit",
        metavar="SECONDS",
        help="Give up a paper after this.",
        rich_help_panel=_PANEL,
    ),
]
MemoryLimitOption = Annotated[
    int,
    typer.Option(
        "--memory-limit",
        metavar="MB",
        help="Give up a paper whose worker needs more.",
        rich_help_panel=_PANEL,
    ),
]
CacheOption = Annotated[
    Path | None,
    typer.Option(
        "--cache",
        metavar="DIR",
        envvar="KG_CACHE",
        help="For downloads, parsed papers and results. By default in the user's cache folder.",
        rich_help_panel=_PANEL,
    ),
]
NoCacheOption = Annotated[
    bool, typer.Option("--no-cache", help="Neither use nor fill the cache.", rich_help_panel=_PANEL)
]
RefreshOption = Annotated[
    bool,
    typer.Option(
        "--refresh",
        help="Fetch URLs again, and arXiv ids that name no version.",
        rich_help_panel=_PANEL,
    ),
]
ReportOption = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="FILE",
        help="Write what became of each paper, as JSON lines.",
        rich_help_panel=_PANEL,
    ),
]


def inputs_beside(names: list[str], *outputs: Path | None) -> list["Input"]:
    """Finds the inputs, and refuses an output file that is one of them."""
    from kg.batch.inputs import find_inputs

    inputs = find_inputs(names)
    for output in outputs:
        if output and output.is_file():
            paths = [*map(Path, names), *(item.path for item in inputs if item.path)]
            if any(os.path.isfile(path) and output.samefile(path) for path in paths):  # noqa: PTH113
                raise UsageError(f"{output}: writing there would overwrite an input")
    return inputs
