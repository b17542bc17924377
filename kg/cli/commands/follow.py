"""`kg follow`: the sources that `kg update` keeps a store current with."""

from datetime import date, timedelta
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.ontology.support.errors import UsageError
from kg.views.tables.rows import RowFormat, write_rows

FIRST_DAYS = 7

SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="arxiv:cs.CL, an arXiv query such as 'arxiv:abs:parsing AND cat:cs.CL', "
        "acl:2024.acl-long, openreview:ICLR.cc/2024/Conference, a reading list, or a folder.",
    ),
]


def register(app: typer.Typer) -> None:
    follow = typer.Typer(help="Save sources of papers for `kg update`.", no_args_is_help=True)
    follow.command()(add)
    follow.command("list")(list_follows)
    follow.command()(remove)
    app.add_typer(follow, name="follow")


def add(
    sources: SourcesArgument,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="For arXiv: the first day. By default a week ago."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Follow sources. Nothing is fetched before `kg update`."""
    from kg.batch.follow.journal import open_journal
    from kg.batch.follow.listings import check_followable, follow_name, is_query
    from kg.queries.leaderboard import day_range

    names = list(map(follow_name, sources))
    for name, typed in zip(names, sources, strict=True):
        check_followable(name, typed)
    if since and not any(map(is_query, names)):
        raise UsageError("--since is for arXiv; other sources are taken whole")
    first = day_range(since)[0] if since else date.today() - timedelta(FIRST_DAYS)
    with (
        open_graph(store, base_iri, create=True) as graph,
        open_journal(graph, create=True) as journal,
    ):
        followed = {follow.name for follow in journal.follows()}
        for name in names:
            if name in followed and not since:
                report(f"{name} is followed already.")
            else:
                journal.follow(name, str(first) if is_query(name) else None)
                report(f"Following {name}{f' since {first}' * is_query(name)}.")
    report("`kg update` builds its papers.")


def list_follows(
    failed: Annotated[
        bool, typer.Option("--failed", help="List the papers that failed, and why.")
    ] = False,
    format: Annotated[RowFormat, typer.Option("--format", "-f")] = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List what is followed, with how many papers are built, waiting and failed."""
    from kg.batch.follow.journal import open_journal

    with open_graph(store, base_iri) as graph, open_journal(graph) as journal:
        if failed:
            columns = ["name", "source", "error"]
            rows = [dict(zip(columns, row, strict=True)) for row in journal.failures()]
        else:
            columns = ["name", "since", "checked", "built", "waiting", "failed"]
            rows = list(map(vars, journal.follows()))
    if rows or not format.is_for_people:
        write_rows(rows, columns, format)
    else:
        report("No paper has failed." if failed else "Nothing is followed; see `kg follow add`.")


def remove(
    sources: SourcesArgument, store: StoreOption = DEFAULT_STORE, base_iri: BaseIriOption = None
) -> None:
    """Stop following sources. Their papers stay in the store."""
    from kg.batch.follow.journal import open_journal
    from kg.batch.follow.listings import follow_name

    names = list(map(follow_name, sources))
    with open_graph(store, base_iri) as graph, open_journal(graph) as journal:
        followed = [follow.name for follow in journal.follows()]
        if unknown := [name for name in names if name not in followed]:
            raise UsageError(f"{unknown[0]} is not followed; `kg follow list` says what is")
        for name in names:
            journal.forget(name)
            report(f"No longer following {name}.")
