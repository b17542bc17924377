"""How many labelled scores are a cell's value, and how many titles are right."""

import argparse
import re
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

from kg.extract.document import Document
from kg.extract.evaluation.corpus import SPLITS, LabelledPaper, read_corpus
from kg.extract.evaluation.scoring import same_score
from kg.extract.readers import read_document
from kg.ontology.records import Paper
from kg.ontology.support.errors import UnreadablePaperError

_NUMBER = re.compile(r"\d*\.?\d+")


def _numbers(texts: list[str]) -> set[Decimal]:
    return set(map(Decimal, _NUMBER.findall(" ".join(texts).replace(",", ""))))


def _places(document: Document) -> dict[str, set[Decimal]]:
    cells = [cell for table in document.tables for cell in table.cells]
    prose = [document.abstract, *(section.text for section in document.sections)]
    return {
        "a cell's value": {abs(cell.value) for cell in cells if cell.value is not None},
        "elsewhere in a table": _numbers([cell.text for cell in cells]),
        "in text or a caption": _numbers(prose + [table.caption for table in document.tables]),
    }


def _letters(title: str | None) -> str:
    return re.sub(r"[\W_]", "", (title or "").casefold())


def report(name: str, papers: list[LabelledPaper]) -> None:
    found: Counter[str] = Counter()
    titles, seconds = 0, 0.0
    for paper in papers:
        start = time.process_time()
        try:
            document = read_document(paper.path)
        except UnreadablePaperError:
            document = Document(paper=Paper())
        seconds += time.process_time() - start
        titles += bool(paper.title) and _letters(paper.title) == _letters(document.paper.title)
        places = _places(document)
        for label in paper.labels:
            if label.printed and label.score is not None:
                holders = (p for p in places if any(same_score(label.score, n) for n in places[p]))
                found[next(holders, "not found")] += 1
    titled = sum(bool(paper.title) for paper in papers)
    print(f"{name}: {len(papers)} papers, {1000 * seconds / len(papers):.0f} CPU ms a paper")
    print(f"  title right: {titles} of {titled} ({titles / (titled or 1):.1%})")
    for place, count in found.most_common():
        print(f"  printed score, {place}: {count} of {found.total()} ({count / found.total():.1%})")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tables.coverage", description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", metavar="CORPUS")
    parser.add_argument("--split", choices=SPLITS, default="dev")
    options = parser.parse_args()
    for corpus in options.corpora:
        report(corpus.name, [p for p in read_corpus(corpus) if p.split == options.split])


if __name__ == "__main__":
    main()
