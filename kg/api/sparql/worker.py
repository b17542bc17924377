"""Runs one query: the job as JSON on standard input, the answer on standard output.

Exits with 2 and a message if the query is at fault, and with 1 if the store is.
"""

import json
import math
import re
import secrets
import signal
import string
import sys
from typing import Any

import pyoxigraph
from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat

MAX_ANSWER_BYTES = 1_000_000_000
MAX_MEMORY_BYTES = 4_000_000_000

_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([46][1-9A-Fa-f]|[57][0-9Aa])")


class RefusedError(Exception):
    pass


def check(text: str, prefixes: dict[str, str] | None = None) -> None:
    """Refuses all but standard SPARQL without SERVICE.

    Only the parser can tell the keyword from a name or a string. So the word is replaced
    everywhere: that leaves names and strings valid, and turns the keyword into a syntax error.
    """
    plain = _ESCAPED_LETTER.sub(lambda match: chr(int(match[1], 16)), text)
    other = "s" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(6))
    harmless, mentions = re.subn("(?i)service", other, plain)
    try:
        pyoxigraph.Store().query(harmless if mentions else text, prefixes=prefixes)
    except SyntaxError as error:
        problem = " ".join(str(error).partition(": expected")[0].split())
        hint = "SERVICE is not allowed here, or " if mentions else ""
        raise RefusedError(f"{hint}the query is not valid SPARQL: {problem}") from None
    except RuntimeError as error:
        raise RefusedError(str(error)) from None


class _Limited:
    def __init__(self) -> None:
        self._written = 0

    def write(self, data: bytes) -> int:
        self._written += len(data)
        if self._written > MAX_ANSWER_BYTES:
            raise RefusedError(f"the answer is larger than {MAX_ANSWER_BYTES // 10**6:,} MB")
        return sys.stdout.buffer.write(data)

    def flush(self) -> None:
        sys.stdout.buffer.flush()


def _from_snapshot(job: dict[str, Any]) -> Any:
    dataset: dict[str, Any] = {"use_default_graph_as_union": not job["has_from"]}
    if job["default_graphs"] or job["named_graphs"]:
        dataset = {
            "default_graph": list(map(NamedNode, job["default_graphs"])),
            "named_graphs": list(map(NamedNode, job["named_graphs"])),
        }
    return pyoxigraph.Store.read_only(job["snapshot"]).query(job["text"], **dataset)


def _from_server(job: dict[str, Any]) -> Any:
    from kg.loaders.stores.remote import connect
    from kg.ontology.rdf.store import complete
    from kg.ontology.rdf.terms import ntriples, term_text
    from kg.ontology.support.errors import KgError

    try:
        answer = complete(connect(job["url"]).query(job["text"]))
    except KgError as error:
        raise OSError(str(error)) from None
    if answer.triples is not None:
        return pyoxigraph.parse(ntriples(answer.triples), RdfFormat.N_TRIPLES, lenient=True)
    if answer.boolean is not None:
        return pyoxigraph.parse_query_results(json.dumps(answer.boolean), QueryResultsFormat.TSV)
    lines = [[f"?{name}" for name in answer.columns]]
    lines += [[term_text(r[n]) if n in r else "" for n in answer.columns] for r in answer.bindings]
    text = "".join("\t".join(line) + "\n" for line in lines)
    return pyoxigraph.parse_query_results(text, QueryResultsFormat.TSV)


def _write(found: Any, media_type: str) -> None:
    output: Any = _Limited()
    if isinstance(found, QueryTriples | pyoxigraph.QuadParser):
        pyoxigraph.serialize(found, output, RdfFormat.from_media_type(media_type))
    else:
        found.serialize(output, QueryResultsFormat.from_media_type(media_type))


def _limit_myself(seconds: float) -> None:
    if sys.platform != "win32":
        signal.alarm(math.ceil(seconds) + 5)  # In case the server dies first.
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard))


def main() -> int:
    job = json.load(sys.stdin)
    _limit_myself(job["seconds"])
    try:
        check(job["typed"], job["prefixes"])
        _write(_from_snapshot(job) if "snapshot" in job else _from_server(job), job["media_type"])
    except (RefusedError, OSError, RuntimeError, SyntaxError, ValueError) as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return 1 if isinstance(error, OSError | RuntimeError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
