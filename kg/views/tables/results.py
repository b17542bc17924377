"""A paper's results as `kg extract` shows them to a person."""

from collections.abc import Iterable
from typing import IO

from kg.ontology.records import Evidence, PaperRecord, Result
from kg.views.files.output import Destination, text_output
from kg.views.tables.rows import cell_text, write_rows

_COLUMNS = ("Task", "Dataset", "Metric", "Model", "Score", "Role", "Notes", "Where", "Conf.")


def write_results(
    records: Iterable[PaperRecord], destination: Destination, *, explain: bool, baselines: bool
) -> None:
    with text_output(destination) as output:
        for record in records:
            if not record.error:
                _write_paper(record, output, explain, baselines)
                output.flush()


def _write_paper(record: PaperRecord, output: IO[str], explain: bool, baselines: bool) -> None:
    def line(text: str = "") -> None:
        print(cell_text(text).replace("\n", " "), file=output)

    shown = [result for result in record.results if baselines or result.role != "baseline"]
    line(f"{record.paper.title or 'Untitled'} ({record.source})")
    if explain:
        for result in shown:
            row = _row(result)
            line()
            line(f"{row['Score']}  {row['Task']} / {row['Dataset']} / {row['Metric']}")
            facts = (row["Model"], row["Role"], row["Notes"], f"confidence {row['Conf.']}")
            line(f"    {', '.join(filter(None, facts))}")
            line(f"    {row['Where']}{_cell(result.evidence)}")
            for reason in result.reasons:
                line(f"    - {reason}")
    elif shown:
        rows = list(map(_row, shown))
        write_rows(rows, [name for name in _COLUMNS if any(r[name] for r in rows)], "table", output)
    if not record.results:
        line("No results were found.")
    if any(not result.known for result in shown):
        line("* A dataset that neither the registry nor the catalogue knows.")
    if hidden := len(record.results) - len(shown):
        line(f"Results of baselines: {hidden} more, which --baselines shows.")
    scored = {result.leaderboard for result in record.results}
    for board in record.leaderboards:
        if board.leaderboard not in scored:
            line(f"Competes on {' / '.join(board.leaderboard)}, but no score was found.")
    line()


def _row(result: Result) -> dict[str, str]:
    notes: list[str | None] = [result.split if result.split != "test" else None]
    notes += [f"{name}: {value}" for name, value in result.conditions.items()]
    notes += [result.kind] if result.kind != "measured" else []
    notes += ["OCR"] if result.evidence and result.evidence.ocr else []
    is_as_printed = f"{abs(result.value):f}".strip("0") in result.printed.replace(",", "")
    notes += [] if is_as_printed else [f"printed as {result.printed}"]
    return {
        "Task": result.task,
        "Dataset": result.dataset + "*" * (not result.known),
        "Metric": result.metric,
        "Model": result.model or "",
        "Score": result.printed if is_as_printed else f"{result.value:f}",
        "Role": result.role,
        "Notes": "; ".join(filter(None, notes)),
        "Where": _place(result.evidence),
        "Conf.": "" if result.confidence is None else f"{result.confidence:.2f}",
    }


def _place(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    page = f", p. {evidence.page}" if evidence.page else ""
    return f"{evidence.table or 'text'}{page}"


def _cell(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    if evidence.sentence:
        return f': "{evidence.sentence}"'
    return f': row "{" > ".join(evidence.row)}", column "{" > ".join(evidence.column)}"'
