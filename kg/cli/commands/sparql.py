"""`kg sparql` and `kg query`: any read query, and the canned ones."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import UsageError
from kg.views.files.output import binary_output, text_output
from kg.views.tables.rows import RowFormat, write_rows

if TYPE_CHECKING:
    from kg.ontology.rdf.store import Answer


def register(app: typer.Typer) -> None:
    app.command()(sparql)
    app.command(context_settings={"ignore_unknown_options": True})(query)


def sparql(
    text: Annotated[
        str,
        typer.Argument(metavar="QUERY|FILE", help="A query, its file, or - for standard input."),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help=f"{', '.join(RowFormat)}; for CONSTRUCT and DESCRIBE also any RDF format.",
        ),
    ] = None,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Run a SPARQL query that reads. The usual prefixes, such as kg:, are declared."""
    from kg.ontology.rdf.sparql import query_form

    if text == "-":
        text = sys.stdin.read()
    elif "{" not in text and not re.match(r"\s*(prefix|describe|select|ask)\s", text, re.I):
        text = read_text(Path(text))
    query_form(text)
    with open_graph(store, base_iri) as graph:
        _write_answer(graph.query(text), format, output)


def query(
    name: Annotated[str | None, typer.Argument(help="Without it, lists the queries.")] = None,
    parameters: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Or --NAME VALUE.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print the SPARQL instead.")] = False,
    format: Annotated[RowFormat, typer.Option("--format", "-f")] = RowFormat.TABLE,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List the canned queries, or run one."""
    from kg.queries.canned import canned_query

    if name is None:
        _list_queries(format, output)
        return
    canned = canned_query(name)
    values = _values(parameters or [], [parameter.name for parameter in canned.parameters])
    text = canned.text
    if values or not show:
        canned.check(values)
        with open_graph(store, base_iri) as graph:
            if not show:
                _write_answer(graph.query(name, **values), format, output)
                return
            text = graph.query_text(name, **values)
    with text_output(output) as stream:
        stream.write(text)


def _list_queries(format: RowFormat, output: Path | None) -> None:
    from kg.queries.canned import canned_queries

    rows = [
        {
            "name": canned.name,
            "parameters": " ".join(
                p.name if p.required else f"[{p.name}]" for p in canned.parameters
            ),
            "description": canned.description,
        }
        for canned in canned_queries().values()
    ]
    with text_output(output) as stream:
        write_rows(rows, ("name", "parameters", "description"), format, stream)


def _values(words: list[str], names: list[str]) -> dict[str, str]:
    """From NAME=VALUE, --NAME VALUE, or bare values in the order of the parameters."""
    values: dict[str, str] = {}
    rest = iter(words)
    for word in rest:
        if named := re.fullmatch(r"(?:--)?([a-z_-]+)=(.*)", word, re.DOTALL):
            name, value = named.groups()
        elif word.startswith("--"):
            name, value = word[2:], next(rest, None)
        else:
            name, value = next((n for n in names if n not in values), None), word
        if name is None or value is None:
            raise UsageError(f'"{word}" is not of the form NAME=VALUE')
        values[name.replace("-", "_")] = value
    return values


def _write_answer(answer: "Answer", format: str | None, output: Path | None) -> None:
    from kg.api.exports import format_named
    from kg.loaders.formats.rdf_files import RDF_FORMATS, write_rdf
    from kg.ontology.rdf.terms import ntriples, plain

    if answer.incomplete:
        report(f"warning: rows may be missing: {answer.incomplete}")
    if format not in (None, *RowFormat) and (
        answer.triples is None or format_named(format or "") not in RDF_FORMATS
    ):
        raise UsageError(f'the formats for rows are {", ".join(RowFormat)}, not "{format}"')
    if answer.triples is not None and format not in tuple(RowFormat):
        with binary_output(output) as data:
            write_rdf(
                [(None, ntriples(answer.triples).encode())], data, format_named(format or "turtle")
            )
        return
    columns, rows = answer.columns, answer.rows
    if answer.boolean is not None:
        columns, rows = ("answer",), [{"answer": answer.boolean}]
    elif answer.triples is not None:
        columns = ("subject", "predicate", "object")
        rows = [dict(zip(columns, map(plain, t), strict=True)) for t in answer.triples]
    with text_output(output) as stream:
        write_rows(rows, columns, format or RowFormat.TABLE, stream)
    if not rows:
        report("No rows.")
