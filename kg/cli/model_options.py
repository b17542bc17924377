"""The options of every command that runs a model."""

from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A folder from `kg train`, for the default model."),
]
CatalogOption = Annotated[
    Path | None,
    typer.Option(
        "--catalog",
        metavar="FILE",
        help="Your own leaderboards: a TSV or CSV of task, dataset, metric, direction, aliases.",
    ),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="DIR",
        envvar="KG_ENCODER",
        help="A folder with the base encoder, in place of the Hugging Face hub.",
    ),
]
MinConfidenceOption = Annotated[
    float,
    typer.Option("--min-confidence", min=0, max=1, help="Leave out results less sure than this."),
]
DeviceOption = Annotated[
    str, typer.Option("--device", help="auto, cpu, cuda, cuda:N or mps. auto takes a CUDA GPU.")
]
LlmOption = Annotated[
    str | None,
    typer.Option(
        "--llm",
        metavar="URL",
        help="Send tables and passages to this OpenAI-compatible chat service, whose model then "
        "names their rows and columns. Its key is in KG_LLM_KEY.",
    ),
]
LlmModelOption = Annotated[
    str | None, typer.Option("--llm-model", metavar="NAME", help="The model to ask for there.")
]
LabelsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--labels",
        metavar="PATH",
        help="Complete labels for the papers: a folder or a JSON file. May be repeated.",
    ),
]
