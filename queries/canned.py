"""The canned queries: commented `.rq` files that run as they are, and take parameters here.

A file declares each parameter in its header, with the example that its text uses:

    # param dataset (dataset) "SQuAD1.1": what it means

A line that ends in `# <- dataset` holds that example, which binding replaces by an RDF term.
If such a line is commented out with `#?`, the parameter is optional and switches the line on.

A line that ends in `# <- doubted` or `# <- agreed` gets scores from the index in place of
`kg:Score`: those that are to be checked whatever their confidence, and those that are not.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cache
from importlib.resources import files

from rdflib import Literal, URIRef

from kg.ontology.rdf.terms import Term, is_iri, term_text, to_term
from kg.ontology.records import fold
from kg.ontology.registry import name_key
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import UsageError
from kg.queries.boards import boards_where, chosen_boards
from kg.queries.doubts import LEAST_CONFIDENCE
from kg.queries.index import Index
from kg.queries.leaderboard import scores_on
from kg.queries.names import resolve, stored_names

_PARAMETER = re.compile(r"# param (\w+) \((\w+)\) (\"[^\"]*\"|\S+): (.*)")
_BOUND_LINE = re.compile(r"(\s*)(#\? )?(.*?)\s+# <- (\w+)")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """task, dataset or metric (matched loosely); paper; text; iri; number."""
    example: str
    description: str
    required: bool


@dataclass(frozen=True)
class CannedQuery:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    text: str

    def bind(self, terms: Mapping[str, Term]) -> str:
        """The query with these terms in place of the examples."""
        examples = {parameter.name: parameter.example for parameter in self.parameters}
        lines = []
        for line in self.text.split("\n"):
            if (match := _BOUND_LINE.fullmatch(line)) and match[4] in terms:
                line = match[1] + match[3].replace(examples[match[4]], term_text(terms[match[4]]))
            lines.append(line)
        return "\n".join(lines)

    def check(self, names: Mapping[str, object]) -> None:
        known = [parameter.name for parameter in self.parameters]
        if unknown := [name for name in names if name not in known]:
            takes = ", ".join(known) or "none"
            raise UsageError(f"{self.name} has no parameter {unknown[0]}; it takes: {takes}")
        for parameter in self.parameters:
            if parameter.required and parameter.name not in names:
                raise UsageError(f"{self.name} needs {parameter.name}=...: {parameter.description}")


@cache
def canned_queries() -> dict[str, CannedQuery]:
    found = sorted((files("kg.queries") / "rq").iterdir(), key=lambda file: file.name)
    queries = (_parse(f.name[:-3], f.read_text("utf-8")) for f in found if f.name.endswith(".rq"))
    return {query.name: query for query in queries}


def _parse(name: str, text: str) -> CannedQuery:
    lines = text.split("\n")
    required = {m[4] for line in lines if (m := _BOUND_LINE.fullmatch(line)) and not m[2]}
    parameters = tuple(
        Parameter(m[1], m[2], m[3], m[4], m[1] in required)
        for line in lines
        if (m := _PARAMETER.fullmatch(line))
    )
    return CannedQuery(name, lines[0].removeprefix("# "), parameters, text)


def canned_query(name: str) -> CannedQuery:
    queries = canned_queries()
    if (key := name.lower().replace("_", "-").removesuffix(".rq")) not in queries:
        raise UsageError(f'there is no canned query "{name}"; there are: {", ".join(queries)}')
    return queries[key]


def bound_text(index: Index, query: CannedQuery, values: Mapping[str, object]) -> str:
    """A paper is given as its IRI; other names are looked up in the store."""
    query.check(values)
    terms = _board_terms(index, values) if {"dataset", "metric"} <= values.keys() else {}
    given = (p for p in query.parameters if p.name in values and p.name not in terms)
    terms |= {p.name: _term(index, p, values[p.name]) for p in given}
    text = query.bind(terms)
    return _with_checks(index, text, terms) if "# <- doubted" in text else text


def _with_checks(index: Index, text: str, terms: Mapping[str, Term]) -> str:
    if "dataset" in terms:
        on = chosen_boards(index, str(terms["dataset"]), None, str(terms["metric"]))
    else:
        on = boards_where(index, "b.task = ?", fold(str(terms["task"])))
    listed: dict[str, list[str]] = {"doubted": [], "agreed": []}
    for row in (each.row for each in scores_on(index, on) if each.row.role in RANKED_ROLES):
        is_unsure = not row.reviewed and row.confidence is not None
        is_unsure = is_unsure and (row.confidence or 0) < LEAST_CONFIDENCE
        if bool(row.doubt) != is_unsure:
            listed["doubted" if row.doubt else "agreed"].append(term_text(URIRef(row.score_iri)))

    def filled(line: re.Match[str]) -> str:
        return f"({', '.join(listed[line[1]]) or 'kg:Score'}))"

    return re.sub(r"(?m)\(kg:Score\)\)  # <- (doubted|agreed)$", filled, text)


def _board_terms(index: Index, values: Mapping[str, object]) -> dict[str, Term]:
    """The names are matched together, since "F1" on one dataset is "F1 score" on another."""
    task = str(values["task"]) if "task" in values else None
    name = chosen_boards(index, str(values["dataset"]), task, str(values["metric"]))[0].name
    return {part: Literal(text) for part, text in name._asdict().items() if part in values}


def _term(index: Index, parameter: Parameter, value: object) -> Term:
    text = str(value)
    if parameter.kind == "dataset":
        found = chosen_boards(index, text, None, None)
        own = (board for board in found if name_key(board.name.dataset) == name_key(text))
        return Literal(next(own, found[0]).name.dataset)
    if parameter.kind in ("task", "metric"):
        return Literal(resolve(parameter.kind, text, stored_names(index, parameter.kind)))
    if parameter.kind in ("iri", "paper"):
        if not is_iri(text := text.strip("<>")):
            raise UsageError(f'{parameter.name} must be an IRI, which "{text}" is not')
        return URIRef(text)
    if parameter.kind == "number":
        try:
            if (number := Decimal(text)).is_finite() and abs(number.adjusted()) < 30:
                return to_term(number)
        except InvalidOperation:
            pass
        raise UsageError(f'{parameter.name} must be a number, which "{text}" is not')
    return to_term(text)
