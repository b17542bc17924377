"""Starts a worker for each query, and ends it at the time limit.

A worker reads a snapshot of the embedded store, so that a slow query holds no lock.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kg.api.graph import KnowledgeGraph
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.rdf.namespaces import PREFIXES
from kg.ontology.rdf.sparql import tokens, with_prefixes
from kg.ontology.rdf.terms import is_iri
from kg.ontology.support.errors import KgError, UsageError

MAX_RUNNING = 4


@dataclass(frozen=True)
class Query:
    text: str
    media_type: str
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()


class QueryRunner:
    def __init__(self, graph: KnowledgeGraph, location: str, seconds: float) -> None:
        self._store, self._location, self.seconds = graph.store, location, seconds
        self._running: set[subprocess.Popen[bytes]] = set()

    def close(self) -> None:
        for process in list(self._running):
            process.kill()

    def run(self, query: Query) -> IO[bytes]:
        """The whole answer, in a temporary file for the caller to close."""
        if wrong := [g for g in (*query.default_graphs, *query.named_graphs) if not is_iri(g)]:
            raise UsageError(f'"{wrong[0]}" is not the IRI of a graph')
        with ExitStack() as on_failure, ExitStack() as always:
            answer = on_failure.enter_context(tempfile.TemporaryFile())
            job = {
                **vars(query),
                "text": with_prefixes(query.text),
                "typed": query.text,
                "prefixes": PREFIXES,
                "has_from": any(token[0].upper() == "FROM" for token in tokens(query.text)),
                "seconds": self.seconds,
                **self._place(query, always),
            }
            self._work(json.dumps(job).encode(), answer)
            on_failure.pop_all()
        answer.seek(0)
        return answer

    def _place(self, query: Query, cleanup: ExitStack) -> dict[str, str]:
        if not isinstance(self._store, EmbeddedStore):
            if query.default_graphs or query.named_graphs:
                raise UsageError("on a remote store, name graphs with FROM and FROM NAMED")
            return {"url": self._location}
        # Beside the store, a snapshot is a few hard links.
        home = self._store.folder if os.access(self._store.folder or "", os.W_OK) else None
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".tmp", dir=home))
        self._store.snapshot(Path(scratch) / "db")
        return {"snapshot": str(Path(scratch) / "db")}

    def _work(self, job: bytes, answer: IO[bytes]) -> None:
        command = [sys.executable, "-P", "-m", "kg.api.sparql.worker"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=answer, stderr=pipe) as process:
            self._running.add(process)
            try:
                said = process.communicate(job, self.seconds)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                process.kill()
                message = f"the query was stopped at the time limit of {self.seconds:g} s"
                raise KgError(message) from None
            finally:
                self._running.discard(process)
        if process.returncode in (1, 2):
            message = said.strip().rpartition("\n")[2]
            raise UsageError(message) if process.returncode == 2 else KgError(message)
        if process.returncode:
            raise KgError("the query was stopped, most likely for want of memory")
