"""Tells the form of a SPARQL request from its keywords."""

import re
from itertools import pairwise

from kg.ontology.rdf.namespaces import PREFIXES
from kg.ontology.support.errors import UsageError

MAX_QUERY_CHARACTERS = 1_000_000
MAX_NESTING = 200
"""Parsers recurse, and Oxigraph's would take the process down with it."""

QUERY_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
    r"|<[^<>\"{}|^`\\\s]*>|#[^\n]*|[?$@]\w+|(?:\w[\w.-]*+)?:(?:\\.|[\w.:%-])*|\w+|[{}()\[\]*]",
    re.DOTALL,
)


def tokens(sparql: str) -> list[re.Match[str]]:
    """Strings, IRIs, variables, names, words and brackets, without the comments."""
    return [token for token in _TOKEN.finditer(sparql) if token[0][0] != "#"]


def query_form(sparql: str) -> str:
    """One of QUERY_FORMS. An update, or text that is no query, is refused."""
    if len(sparql) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters")
    words = [token[0].upper() for token in tokens(sparql)]
    depth = 0
    for word in words:
        depth += (word in "{([") - (word in "})]")
        if depth > MAX_NESTING:
            raise UsageError(f"the query is nested more than {MAX_NESTING} deep")
    form = next((word for word in words if word in (*QUERY_FORMS, *_UPDATES)), None)
    if form in _UPDATES:
        raise UsageError(f"{form} is an update; only queries that read are run")
    if form is None:
        raise UsageError("this is no SPARQL query: it has no SELECT, ASK, CONSTRUCT or DESCRIBE")
    return form


def with_prefixes(sparql: str) -> str:
    """Declares those of our prefixes that the query uses undeclared. Line numbers stay."""
    found = [token[0] for token in tokens(sparql)]
    declared = {name for word, name in pairwise(found) if word.upper() == "PREFIX"}
    used = {word.partition(":")[0] for word in found if ":" in word}
    missing = (prefix for prefix in PREFIXES if prefix in used and f"{prefix}:" not in declared)
    return "".join(f"PREFIX {prefix}: <{PREFIXES[prefix]}> " for prefix in missing) + sparql
