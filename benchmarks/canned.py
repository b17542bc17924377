"""Times the canned queries over a whole graph on a server, against the embedded store.

python -m benchmarks.canned STORE URL

Push the store to the server first. Each figure is the median of three runs.
"""

import argparse
from statistics import median
from timeit import repeat

from kg.api.graph import KnowledgeGraph, open_store
from kg.queries.canned import canned_queries


def seconds(graph: KnowledgeGraph, name: str) -> float:
    return median(repeat(lambda: graph.query(name), number=1, repeat=3))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.canned", description=__doc__)
    parser.add_argument("store")
    parser.add_argument("url")
    options = parser.parse_args()
    with open_store(options.store, create=False) as local, open_store(options.url) as remote:
        print("| Query | Embedded, s | Server, s | Ratio |\n|---|--:|--:|--:|")
        for name, query in canned_queries().items():
            if not any(parameter.required for parameter in query.parameters):
                here, there = seconds(local, name), seconds(remote, name)
                print(f"| `{name}` | {here:.2f} | {there:.2f} | {there / here:.1f} |")


if __name__ == "__main__":
    main()
