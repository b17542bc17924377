"""Whether a paper names a dataset."""

import re
from functools import cached_property

from kg.extract.document import Document
from kg.extract.interpretation.choosing.chooser import Interpreted
from kg.ontology.registry import Registry

_PIECES = re.compile(r"[^\W\d_]+|\d+|\+")


class NamedDatasets:
    def __init__(self, document: Document, interpreted: Interpreted, registry: Registry) -> None:
        self._document, self._registry = document, registry
        chosen = (series.benchmark for table in interpreted.tables for series in table.series)
        names = {*interpreted.named_datasets, *filter(None, chosen)}
        self._found = {known.name if (known := registry.dataset(x)) else x for x in names}

    def __contains__(self, name: object) -> bool:
        known = self._registry.dataset(str(name))
        spellings = (known.name, *known.aliases, *known.short_names) if known else (str(name),)
        return spellings[0] in self._found or any(map(self._is_printed, spellings))

    def _is_printed(self, name: str) -> bool:
        """A `drop` in accuracy does not name DROP, nor does CIFAR-100 name CIFAR-10."""
        pieces = r"[\W_]{0,3}".join(map(re.escape, _PIECES.findall(name)))
        case = re.NOFLAG if name.isalpha() and name.isupper() else re.IGNORECASE
        found = re.finditer(rf"(?<!\w){pieces}(?![\w+]|\.\d)", self._text, case)
        is_word = name.isalpha() and not name.islower()
        return any(map(str.isalpha, name)) and any(not (is_word and x[0].islower()) for x in found)

    @cached_property
    def _text(self) -> str:
        document = self._document
        passages = [document.paper.title or "", document.abstract]
        passages += (text for x in document.sections for text in (x.heading, x.text))
        for table in document.tables:
            passages += [table.caption, *(note for _, note in table.notes)]
            passages += sorted({" ".join(x) for c in table.cells for x in (c.row, c.column)})
        return " |\n| ".join(passages)
