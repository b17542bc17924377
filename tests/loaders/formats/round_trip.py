"""Takes a large store through each RDF format, and compares every named graph.

Run as `python -m tests.loaders.formats.round_trip STORE [FORMAT...]`. Each export is read back as
`kg import` reads it. What the import does next is slow and the same for all formats, so only
the last format also goes the rest of the way, into an empty store.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

from kg.api.graph import open_store, open_version

FORMATS = ("nquads", "jsonld", "rdfxml", "trig", "ntriples", "turtle")


def fingerprints(graph):
    """Each graph's size and digest, but for the store's description, to which an export adds."""
    found = {}
    for name in set(graph.store.graphs("")) - {graph.iris.about_graph}:
        lines = sorted(graph.store.dump(name).splitlines())
        if lines:
            found[name] = len(lines), hashlib.sha256(b"\n".join(lines)).digest()
    return found


def is_same(label, expected, copy):
    found = fingerprints(copy)
    changed = sorted({name for name, _ in expected.items() ^ found.items()})
    triples = sum(size for size, _ in found.values())
    summary = f"{label}: {triples:,} triples in {len(found)} graphs, {len(changed)} differ"
    print(summary, *changed, sep="\n  ", flush=True)
    return not changed


def main(store, *formats):
    outcomes = []
    with open_store(store, create=False) as graph, tempfile.TemporaryDirectory() as folder:
        expected, path = fingerprints(graph), Path(folder, "export")
        for format in formats or FORMATS:
            graph.export(path, format)
            with open_version(str(path), format) as copy:
                label = f"{format}, {path.stat().st_size / 1e6:.0f} MB"
                outcomes.append(is_same(label, expected, copy))
        with open_store(":memory:") as copy:
            copy.import_file(path, format)
            outcomes.append(is_same(f"{format}, imported", expected, copy))
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
