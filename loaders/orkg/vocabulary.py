"""The ids that ORKG's benchmark pages query, and ORKG's rules for labels."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

PRODUCTION = "https://orkg.org"
SANDBOX = "https://sandbox.orkg.org"
SOURCE_PREFIX = "ORKG "
"""With the host, the source of a pulled record."""

PAPER = "Paper"
CONTRIBUTION = "Contribution"
BENCHMARK = "C14022"
EVALUATION = "C23007"
VALUE = "C23008"

HAS_CONTRIBUTION = "P31"
HAS_TASK = "P32"
HAS_MODEL = "P1004"
HAS_CODE = "P4077"
HAS_BENCHMARK = "PWC_HAS_BENCHMARK"
HAS_DATASET = "P2005"
HAS_EVALUATION = "P34"
HAS_METRIC = "P45074"
HAS_VALUE = "P45073"
HAS_NUMBER = "P45075"
HAS_FIELD = "P30"
HAS_AUTHORS = "hasAuthors"
HAS_DOI = "P26"
HAS_URL = "url"
HAS_MONTH = "P28"
HAS_YEAR = "P29"

Kind = Literal["paper", "task", "dataset", "metric", "model", "field"]
CLASS_OF: dict[Kind, str] = {
    "paper": PAPER,
    "task": "Problem",
    "dataset": "BENCHMARK_DATASET",
    "metric": "C20041",
    "model": "Model",
    "field": "ResearchField",
}
NODE_CLASSES = (CONTRIBUTION, BENCHMARK, EVALUATION, VALUE)
"""Of the nodes that belong to one contribution and are never shared."""
NODE_PREDICATES = (HAS_CONTRIBUTION, HAS_BENCHMARK, HAS_EVALUATION, HAS_VALUE)
NAME_PREDICATES = (HAS_TASK, HAS_MODEL, HAS_DATASET, HAS_METRIC)
LITERAL_PREDICATES = (HAS_CODE, HAS_NUMBER)

MACHINE_LEARNING = "R112125"
ID_PATTERN = r"[a-zA-Z0-9:_-]+"

RESOURCE_NAMESPACE = "http://orkg.org/orkg/resource/"
PREDICATE_NAMESPACE = "http://orkg.org/orkg/predicate/"
CLASS_NAMESPACE = "http://orkg.org/orkg/class/"

Progress = Callable[[int, int], None]
"""Takes how many steps are done, and how many are known of."""

_UNFIT_FOR_LABELS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Name(NamedTuple):
    """A thing that papers share, before it has an id."""

    kind: Kind
    label: str

    @property
    def key(self) -> "Name":
        return Name(self.kind, label_key(self.label))


def clean_label(text: str) -> str:
    """On one line and single-spaced, or else ORKG's exact search would never find it again."""
    return " ".join(_UNFIT_FOR_LABELS.sub(" ", text).split())


def label_key(text: str) -> str:
    """Equal for the labels that ORKG's exact search takes for one."""
    return clean_label(text).lower()
