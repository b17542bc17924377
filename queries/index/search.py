"""Search with facets over leaderboards, datasets, tasks, papers and models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from kg.ontology.records.identity import parse_arxiv_id, parse_doi
from kg.queries.index.database import Index
from kg.queries.index.tallies import key_token, tokens

MAX_WORDS = 30
MIN_LIKENESS = 75
RANKINGS_OF_A_DATASET = 4

Kind = Literal["leaderboard", "dataset", "task", "paper", "model"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Facet = Literal["task", "year", "code", "reviewed"]
FACETS: tuple[Facet, ...] = get_args(Facet)

_AMONG = "t.id IN ?"
_HAS_MARK = "EXISTS (SELECT 1 FROM marks WHERE thing = t.id AND facet = ? AND value = ?)"
_IS_RANKED = "(t.papers > 0 OR t.kind != 'leaderboard')"
_BY_DATASET = f"""
SELECT id, key, papers, results, reviewed, known, COUNT(*) OVER () FROM (
    SELECT *, MAX(papers) OVER (PARTITION BY benchmark) AS most,
           ROW_NUMBER() OVER (PARTITION BY benchmark ORDER BY %s) AS place
    FROM (SELECT *, (SELECT benchmark FROM boards WHERE ranking = key) AS benchmark
          FROM things t WHERE %s)
) WHERE place <= {RANKINGS_OF_A_DATASET} ORDER BY most DESC, benchmark, place LIMIT ? OFFSET ?
"""
_ORDER = "papers DESC, known = 0, results DESC, key"
_ORDER_OF_PAPERS = "(SELECT date FROM papers WHERE iri = key) DESC, key"

_Clause = tuple[str, tuple[object, ...]]


class Thing(NamedTuple):
    id: int
    key: str
    """A ranking's id, a paper's IRI, a model's key, or a folded name."""
    papers: int
    results: int
    reviewed: int
    known: int


@dataclass(frozen=True)
class Matches:
    kind: Kind
    total: int
    things: list[Thing]
    kinds: dict[Kind, int]
    facets: dict[Facet, dict[str, int]]
    """How many hits each choice would leave."""
    suggestion: str | None


def find(
    index: Index,
    text: str,
    kind: Kind | None,
    chosen: Mapping[Facet, str],
    start: int,
    size: int,
    *,
    by_dataset: bool = False,
) -> Matches:
    """Without a kind, of the one that fits best. Words may be only the beginnings of words.

    Without words, only rankings that have a paper; `by_dataset` then gives each dataset's fullest.
    """
    if arxiv := parse_arxiv_id(text):
        text = arxiv[0]
    text = parse_doi(text) or text
    wanted = tokens(text)[:MAX_WORDS]
    matching = _matching(index, _expression(wanted)) if wanted else []

    def where(*more: _Clause, but: Facet | None = None) -> _Clause:
        clauses = [("(t.results > 0 OR t.kind = 'paper')", ()), *more]
        clauses += [(_AMONG, (matching,))] if wanted else [(_IS_RANKED, ())]
        clauses += [_having(facet, value) for facet, value in chosen.items() if facet != but]
        return " AND ".join(sql for sql, _ in clauses), tuple(v for c in clauses for v in c[1])

    (fit, of_fit), (left, values) = _fit(index, text, wanted), where()
    rows = index.rows(
        f"SELECT kind, COUNT(*), MAX({fit}) FROM things t WHERE {left} GROUP BY +kind",
        *(*of_fit, *values),
    )
    counts, fits = ({row[0]: row[column] for row in rows} for column in (1, 2))
    kind = kind or max(KINDS, key=lambda each: fits.get(each, -1))
    # The plus keeps SQLite from going through all of a kind where the words find few.
    of_kind: _Clause = ("+t.kind = ?" if wanted else "t.kind = ?", (kind,))
    left, values = where(of_kind)
    total, window = counts.get(kind, 0), (size, min(start, 1 << 62))
    if by_dataset and kind == "leaderboard":
        things = index.rows(_BY_DATASET % (_ORDER, left), *values, *window)
        total = things[0][-1] if things else 0
    else:
        things = index.rows(
            f"SELECT id, key, papers, results, reviewed, known FROM things t WHERE {left} ORDER BY "
            f"{fit} DESC, {_ORDER_OF_PAPERS if kind == 'paper' else _ORDER} LIMIT ? OFFSET ?",
            *(*values, *of_fit, *window),
        )
    return Matches(
        kind=kind,
        total=total,
        things=[Thing(*row[:6]) for row in things],
        kinds={each: counts.get(each, 0) for each in KINDS},
        facets={facet: _counts(index, facet, where(of_kind, but=facet)) for facet in FACETS},
        suggestion=_respelled(index, wanted) if wanted and not matching else None,
    )


def marks(index: Index, thing: int, facet: str) -> list[str]:
    """The commonest first."""
    sql = "SELECT value FROM marks WHERE thing = ? AND facet = ? ORDER BY uses DESC, value"
    return index.column(sql, thing, facet)


def _expression(wanted: Sequence[str]) -> str:
    """A number is whole unless it is the last word. Tokens hold only letters and digits."""
    each = (
        f'"{token}"' + "*" * (not token.isdigit() or place == len(wanted))
        for place, token in enumerate(wanted, 1)
    )
    return f'{{names texts}} : (({" AND ".join(each)}) OR "{"".join(wanted)}"*)'


def _matching(index: Index, expression: str) -> list[int]:
    return index.column("SELECT rowid FROM words WHERE words MATCH ?", expression)


def _having(facet: Facet, value: str) -> _Clause:
    return ("t.reviewed > 0", ()) if facet == "reviewed" else (_HAS_MARK, (facet, value))


def _fit(index: Index, text: str, wanted: Sequence[str]) -> _Clause:
    """The whole name first, then whole words in the name, then the rest."""
    if not wanted:
        return "0 + 0", ()
    in_name = " AND ".join(f'"{token}"' for token in wanted)
    fitting = (f"names : ({in_name})", f"keys : {key_token(text)}")
    return f"({_AMONG}) + 2 * ({_AMONG})", tuple(_matching(index, each) for each in fitting)


def _counts(index: Index, facet: Facet, where: _Clause) -> dict[str, int]:
    if facet == "reviewed":
        count = index.value(
            f"SELECT COUNT(*) FROM things t WHERE {where[0]} AND reviewed", *where[1]
        )
        return {"yes": count} if count else {}
    sql = (
        "SELECT m.value, COUNT(*) FROM things t CROSS JOIN marks m ON m.thing = t.id "
        f"WHERE m.facet = ? AND {where[0]} GROUP BY 1 ORDER BY 1"
    )
    return dict(index.rows(sql, facet, *where[1]))


def _respelled(index: Index, wanted: Sequence[str]) -> str | None:
    from rapidfuzz import fuzz, process

    known = index.column("SELECT DISTINCT term FROM vocabulary WHERE col != 'keys'")
    near = [
        process.extractOne(token, known, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS)
        for token in wanted
    ]
    respelled = [match[0] for match in near if match]
    is_better = len(respelled) == len(wanted) and _matching(index, _expression(respelled))
    return " ".join(respelled) if is_better else None
