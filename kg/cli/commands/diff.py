"""`kg diff`: what changed since an export."""

from collections import Counter
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph
from kg.ontology.support.plural import counted
from kg.views.files.output import text_output
from kg.views.tables.rows import RowFormat, write_rows


def register(app: typer.Typer) -> None:
    app.command()(diff)


def diff(
    old: Annotated[str, typer.Argument(help="An export as RDF or JSON lines, or a store.")],
    new: Annotated[str | None, typer.Argument(help="Another; by default the store.")] = None,
    dataset: Annotated[str | None, typer.Option(help="Only changes on this dataset.")] = None,
    format: Annotated[RowFormat, typer.Option("--format", "-f")] = RowFormat.TABLE,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List the papers, results and leaderboards that were added, removed or changed."""
    from kg.api.diff import Difference
    from kg.api.graph import open_version
    from kg.ontology.registry import name_key

    with open_version(new) if new else open_graph(store, base_iri) as graph:
        found = graph.diff(old)
    if dataset:
        found = [change for change in found if name_key(change.dataset or "") == name_key(dataset)]
    rows, columns = list(map(vars, found)), list(Difference.__dataclass_fields__)
    if format.is_for_people:
        columns = [name for name in columns if any(row[name] is not None for row in rows)]
    with text_output(output) as stream:
        if columns:
            write_rows(rows, columns, format, stream)
        stream.flush()
    counts = Counter((change.what, change.change) for change in found)
    summary = ", ".join(f"{counted(n, what)} {how}" for (what, how), n in sorted(counts.items()))
    report(f"{summary or 'No change'}.")
