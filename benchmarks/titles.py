"""How many titles the PDF reader gets right, against the model-labelled `titles.tsv`.

python -m benchmarks.titles corpora/complete

A title is right if its letters and digits are the label's, whatever their case and accents.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from kg.extract.readers import read_document
from kg.ontology.records.identity import title_key


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.titles", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds train, dev and test")
    corpus = parser.parse_args().corpus
    papers: Counter[str] = Counter()
    right: Counter[str] = Counter()
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as labels:
        for label in csv.DictReader(labels, delimiter="\t", quoting=csv.QUOTE_NONE):
            read = read_document(corpus / label["split"] / f"{label['paper']}.pdf").paper.title
            papers[label["split"]] += 1
            if title_key(read) == title_key(label["title"]):
                right[label["split"]] += 1
            else:
                print(f"{label['paper']}: read {read!r} for {label['title']!r}")
    for split, count in papers.items():
        print(f"{split}: {right[split]} of {count}")
    print(f"all: {right.total()} of {papers.total()}, {right.total() / papers.total():.1%}")


if __name__ == "__main__":
    main()
