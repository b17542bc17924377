"""What the table editor offers: runners-up, names that were corrected before, and completions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from kg.ontology.corrections import Correction, Respelling, TableEdit
from kg.ontology.registry import Registry, name_key, shipped_registry
from kg.ontology.registry.files import read_rows
from kg.review.sheets import Line, Sheet
from kg.review.table_edits import heading_of

MAX_OFFERS = 9
MAX_COMPLETIONS = 12
_LIKELIER_FIRST = ("role", "model", "metric", "dataset", "subset", "task", "protocol")


@dataclass(frozen=True)
class Offer:
    field: str
    value: str
    why: str


class Suggestions:
    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._earlier: dict[tuple[str, str], list[tuple[str | None, Respelling]]] = {}
        for correction in reversed(corrections):
            if isinstance(correction.change, TableEdit):
                for each in correction.change.respellings:
                    key = each.field, name_key(each.old)
                    self._earlier.setdefault(key, []).append((correction.paper, each))

    def on(self, sheet: Sheet, line: Line) -> list[Offer]:
        entries = line.results or line.entries
        own = [f for f in _LIKELIER_FIRST if (f in ("role", "model")) == line.holds_models]
        offers = [
            Offer(field, earlier.new, "corrected before")
            for field in own
            if field in line.fields
            for paper, earlier in self._earlier.get((field, name_key(line.fields[field])), ())
            if _carries_over(
                earlier, heading_of(sheet, entries[0], field), paper == sheet.paper.iri
            )
        ]
        for field in own:
            if len(seconds := {entry.runner_up.get(field) for entry in entries}) == 1:
                offers += [Offer(field, x, "runner-up") for x in seconds if x is not None]
        if not line.holds_models and line.path:
            lacking = (field for field in ("metric", "dataset") if line.fields.get(field) == "")
            offers += [Offer(field, line.path[-1], "heading") for field in lacking]
        new: dict[tuple[str, str], Offer] = {}
        for offer in offers:
            if offer.value != line.fields.get(offer.field):
                new.setdefault((offer.field, offer.value), offer)
        return list(new.values())[:MAX_OFFERS]

    def completions(self, registry: Registry, field: str, text: str, dataset: str) -> list[str]:
        """Names that hold the text, or have such an alias. Those that start with it come first."""
        corrected = [x.new for held in self._earlier.values() for _, x in held if x.field == field]
        wanted, found = name_key(text), dict[str, int]()
        for names in (*zip(corrected), *_spellings(registry, field, dataset)):
            keys = [key for key in map(name_key, names) if wanted in key]
            if keys:
                fit = 0 if wanted in keys else 1 if any(k.startswith(wanted) for k in keys) else 2
                found.setdefault(names[0], fit)
        return sorted(found, key=found.__getitem__)[:MAX_COMPLETIONS]


def _carries_over(earlier: Respelling, heading: str, is_same_paper: bool) -> bool:
    """That one "Accuracy" was an F1 says little of another paper's, unless it is headed alike."""
    if name_key(earlier.heading) == name_key(heading) and (
        is_same_paper or earlier.field != "model"
    ):
        return True
    is_unknown = earlier.field == "dataset" and not shipped_registry().dataset(earlier.old)
    return bool(earlier.old) and (is_same_paper or is_unknown)


def _spellings(registry: Registry, field: str, dataset: str) -> Iterable[Sequence[str]]:
    known = registry.dataset(dataset)
    match field:
        case "dataset":
            return ((x.name, *x.aliases, *x.short_names) for x in registry.datasets)
        case "subset":
            return known.subsets if known else ()
        case "metric":
            return (*(known.metrics if known else ()), *_metrics())
        case "task":
            usual = zip(known.tasks if known else ())
            return (*usual, *((x.name, *x.aliases) for x in registry.tasks))
        case "protocol":
            return ((x.name, *x.aliases) for x in registry.protocols)
    return ()


@cache
def _metrics() -> list[list[str]]:
    rows = read_rows("metrics")
    return [[x.removeprefix("=") for x in (r["name"], *r["aliases"].split("|")) if x] for r in rows]
