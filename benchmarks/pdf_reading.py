"""How many printed labels of a corpus are the value of a cell, and how many titles are right.

python -m benchmarks.pdf_reading CORPUS [--split test] [--errors]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from kg.extract.document import Document
from kg.extract.evaluation.corpus import LabelledPaper, read_corpus
from kg.extract.evaluation.scoring import same_score
from kg.extract.readers import read_document
from kg.ontology.errors import UnreadablePaperError


def _letters(title: str | None) -> str:
    return re.sub(r"[\W_]", "", (title or "").casefold())


def count(paper: LabelledPaper, document: Document | None) -> Counter[str]:
    """A paper that cannot be read counts against both figures."""
    cells = [cell for table in document.tables for cell in table.cells] if document else []
    values = {abs(cell.value) for cell in cells if cell.value is not None}
    scores = [label.score for label in paper.labels if label.printed and label.score is not None]
    return Counter(
        papers=1,
        titles=int(bool(document and _letters(document.paper.title) == _letters(paper.title))),
        labels=len(scores),
        in_cells=sum(any(same_score(score, value) for value in values) for score in scores),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pdf_reading", description=__doc__)
    parser.add_argument("corpus", type=Path, help="such as pwc-pdf")
    parser.add_argument("--split", choices=["train", "dev", "test"], default="dev")
    parser.add_argument("--errors", action="store_true", help="list the papers that fall short")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for paper in read_corpus(options.corpus):
        if paper.split != options.split:
            continue
        try:
            counts = count(paper, read_document(paper.path))
        except UnreadablePaperError as error:
            print(f"{paper.id}: {error}")
            counts = count(paper, None)
        total.update(counts)
        if options.errors and (counts["in_cells"] < counts["labels"] or not counts["titles"]):
            print(paper.id, dict(counts))
    for name, right, whole in (
        ("printed labels in a cell", total["in_cells"], total["labels"]),
        ("titles", total["titles"], total["papers"]),
    ):
        print(f"{name}: {right:,} of {whole:,} ({right / (whole or 1):.1%})")


if __name__ == "__main__":
    main()
