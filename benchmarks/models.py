"""How well names of models are joined across papers: `python -m benchmarks.models`."""

import csv
from pathlib import Path

from kg.ontology.registry.models import are_one

PAIRS = Path(__file__).with_name("model_pairs.tsv")


def main() -> None:
    with PAIRS.open(encoding="utf-8", newline="") as file:
        pairs = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    same = [pair for pair in pairs if pair["same"] == "yes"]
    joined = [
        pair
        for pair in pairs
        if are_one(pair["name"], pair["citation"], pair["other_name"], pair["other_citation"])
    ]
    for pair in pairs:
        if (pair in same) != (pair in joined):
            fault = "missed" if pair in same else "wrongly joined"
            print(f"{fault}: {pair['name']} | {pair['other_name']}")
    right = sum(pair in same for pair in joined)
    print(f"precision {right} of {len(joined)}, recall {right} of {len(same)}")


if __name__ == "__main__":
    main()
