"""The corpora of a training run, checked before any work starts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from kg.extract.evaluation.complete_labels import read_complete_labels
from kg.extract.evaluation.corpus import Label, LabelledPaper, read_corpus
from kg.ontology.records.identity import title_key
from kg.ontology.support.errors import KgError

_NAMED_IN_A_MESSAGE = 5


@dataclass(frozen=True)
class Sources:
    corpora: dict[str, list[LabelledPaper]]
    """By the name of their folder."""

    @classmethod
    def read(
        cls, folders: Sequence[Path], warn: Callable[[str], None], labels: Sequence[Path] = ()
    ) -> "Sources":
        complete = read_complete_labels(labels)
        corpora: dict[str, list[LabelledPaper]] = {}
        for folder in dict.fromkeys(folder.resolve() for folder in folders):
            name = folder.name if folder.name not in corpora else f"{folder.name} {len(corpora)}"
            corpora[name] = read_corpus(folder, ("train", "dev"), complete)
        sources = cls(corpora)
        if not any(paper.labels or paper.complete for paper in sources.of("train")):
            names = ", ".join(map(str, folders))
            raise KgError(f"{names}: no paper of the train split has a label")
        if leaked := _leaked(sources.of("train") + sources.of("dev"), sources.of("test")):
            some = ", ".join(leaked[:_NAMED_IN_A_MESSAGE])
            warn(
                f"{len(leaked)} test papers also occur in the training data, by id, file or "
                f"title, so figures on the test split will be too high: {some}"
            )
        return sources

    def of(self, split: str) -> list[LabelledPaper]:
        return [p for papers in self.corpora.values() for p in papers if p.split == split]

    def training_labels(self) -> dict[str, list[Label]]:
        labels = defaultdict[str, list[Label]](list)
        for paper in (paper for paper in self.of("train") if paper.is_listed):
            labels[paper.id] += paper.labels
        return dict(labels)

    @property
    def digest(self) -> str:
        """Tells whether a run that is resumed still has the same papers and labels."""
        papers = self.of("train") + self.of("dev")
        facts = [
            (p.id, p.split, p.path.name, p.path.stat().st_size, p.labels, p.complete)
            for p in papers
        ]
        return sha256(repr(facts).encode()).hexdigest()


def _leaked(used: Sequence[LabelledPaper], tests: Sequence[LabelledPaper]) -> list[str]:
    seen = {key for paper in used for key in _identities(paper)}
    return sorted({paper.id for paper in tests if seen & _identities(paper)})


def _identities(paper: LabelledPaper) -> set[tuple[str, str]]:
    title = title_key(paper.title)
    found = {("id", paper.id), ("file", str(paper.path))}
    # Short titles, such as "Introduction", are mostly slips of whoever listed them.
    return found | {("title", title)} if len(title) > 25 else found
