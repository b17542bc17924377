"""The `kg` command: gathers the commands, and turns errors into one line and an exit status."""

import importlib
import io
import os
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from kg.cli import commands
from kg.cli.console import report
from kg.ontology.support.errors import KgError, UsageError


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"kg {version('leaderboard-kg')}")
        raise typer.Exit


def _common_options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Machine-learning results from papers, as an RDF graph.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_common_options)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Data is UTF-8 in every locale, as it is in a file.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_app()(arguments, prog_name="kg")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KgError as error:
        report(f"error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        report(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
        sys.exit(1)
