"""What makes an answer a table in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from html import escape
from itertools import islice
from typing import Any

from kg.ontology.support.extras import needs_extra

MAX_ROWS_SHOWN = 100


def data_frame(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Any:
    """Decimals become floats, on which pandas can compute."""
    with needs_extra("pandas", "to_pandas"):
        import pandas
    plain = ({k: float(v) if isinstance(v, Decimal) else v for k, v in row.items()} for row in rows)
    return pandas.DataFrame(list(plain), columns=list(columns))


def html_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], caption: str | None = None
) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        texts = ("" if cell is None else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    body = "".join(line("td", row) for row in islice(rows, MAX_ROWS_SHOWN))
    more = len(rows) - MAX_ROWS_SHOWN
    return (
        f"<table>{f'<caption>{escape(caption)}</caption>' if caption else ''}"
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
        + (f"<p>and {more:,} more rows</p>" if more > 0 else "")
    )
