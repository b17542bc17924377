"""The model in each line of a table, as a reader would name it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.layout import Layout
from kg.extract.interpretation.proposals.lines import Holds, Line
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import is_coined, tidy
from kg.ontology.records import Role
from kg.ontology.registry import name_key

_STEM = re.compile(r"[^\s(,]+")
_NUMBERING = re.compile(r"^(?:\(?\d{1,2}[.):]|\([a-z]\)|[a-z]\)) +")
_SIZE = re.compile(r"size|param|scale", re.IGNORECASE)
_OURS_ASIDE = re.compile(r"[(\[] ?(?:our|prop|this)[^()\[\],]*[)\]]", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class ModelLine:
    line: Line
    label: str = ""
    text: str = ""
    """The label without citation and marks."""
    name: str | None = None
    is_cited: bool = False
    citation: str | None = None
    says_ours: bool = False
    base: "ModelLine | None" = None
    """The entrant that a label such as `+ rerank` continues."""
    is_variant: bool = False
    """Whether it stands in an ablation table, where labels name only what differs."""
    role: Role = "baseline"
    certainty: float = 0.0
    reason: str = ""
    conditions: dict[str, str] = field(default_factory=dict)

    @property
    def row(self) -> int:
        return next(iter(self.line.cells.values())).row_index

    @property
    def stem(self) -> str:
        match = _STEM.match(self.text)
        return match[0] if match else ""


def find_entrants(layout: Layout, paper: PaperContext) -> list[ModelLine]:
    if not layout.has_models and paper.own.is_study and (name := _model_in_caption(layout, paper)):
        layout.certainty = 0.95
        return [ModelLine(line, label=name, text=name) for line in layout.model_lines]
    entrants: list[ModelLine] = []
    base: ModelLine | None = None
    for line in layout.model_lines:
        entrant = _read_entrant(line)
        if lexicon.CONTINUATION.match(entrant.text):
            entrant.base = base
        elif entrant.text:
            base = entrant
        entrants.append(entrant)
    if not any(entrant.says_ours or paper.own.model_in(entrant.text) for entrant in entrants):
        for entrant in entrants:
            _add_plugged_in(entrant, paper)
    return entrants


def _add_plugged_in(entrant: ModelLine, paper: PaperContext) -> None:
    """A tick under the paper's method, or `+ Method` beside a model, applies it to that model."""
    for label, level in entrant.line.path if entrant.text else ():
        applied = level.heading if label.text in ("✓", "✔", "√") else label.text
        method = paper.own.model_in(applied) if level.holds is not Holds.MODELS else None
        is_added = applied is level.heading or re.search(r"\+|\bw/ |\bwith ", applied)
        if method and is_added and is_coined(method) and not lexicon.REMOVAL.search(applied):
            entrant.text = f"{entrant.text} + {method}"
            return


def _model_in_caption(layout: Layout, paper: PaperContext) -> str | None:
    """Studies give each of their models a table of its own."""
    lead = layout.caption.lead
    names = [
        x for x in paper.compared.values() if re.search(rf"(?<!\S){re.escape(x)}(?![\w-])", lead)
    ]
    longest = max(names, key=len, default="")
    return longest if names and all(name in longest for name in names) else None


def _read_entrant(line: Line) -> ModelLine:
    labels = [header.label for header in line.path if header.level.holds is Holds.MODELS]
    labels = [
        label for label in labels if not lexicon.MODEL_HEADING.fullmatch(label.text)
    ] or labels
    sources = labels + [h.label for h in line.path if h.level.holds is Holds.SOURCES]
    entrant = ModelLine(
        line,
        label=" ".join(label.raw for label in labels),
        text=_NUMBERING.sub(
            "", " ".join(label.text for label in labels).replace("- ", "-", len(labels) > 1)
        ),
        is_cited=any(label.is_cited for label in sources),
        citation=next((label.citation for label in sources if label.citation), None),
    )
    beside = [h.label.text for h in line.path if h.level.holds is not Holds.MODELS]
    if not lexicon.RERUN.search(entrant.text):
        entrant.says_ours = bool(lexicon.OURS.search(entrant.text)) or any(
            map(_is_our_group, beside)
        )
    if lexicon.ENSEMBLE.search(" ".join([entrant.text, *beside])):
        entrant.conditions["ensemble"] = "yes"
    return entrant


def _is_our_group(text: str) -> bool:
    return (
        bool(lexicon.OURS.match(text) or _OURS_ASIDE.search(text))
        and not lexicon.RERUN.search(text)
        and "baseline" not in text.lower()
    )


def name_entrants(entrants: list[ModelLine], method: str | None, paper: PaperContext) -> None:
    """Gives each entrant its name, and a citation from the text where its label has none."""
    for entrant in entrants:
        entrant.name = _name(entrant, method, paper)
        if entrant.role in ("own", "ablation"):
            entrant.citation = None
        elif not entrant.citation and not entrant.base and entrant.text:
            entrant.citation = paper.citation_of(entrant.text)[1]
            if not entrant.citation and is_coined(entrant.stem) and "+" not in entrant.text:
                entrant.citation = paper.citation_of(entrant.stem)[1]
    _add_sizes(entrants)


def _add_sizes(entrants: list[ModelLine]) -> None:
    """`7B` in a column of its own belongs to the name, where it tells models apart."""
    sizes: dict[str, dict[ModelLine, str]] = defaultdict(dict)
    for entrant in entrants:
        for cell in entrant.line.cells.values():
            if entrant.name and cell.unit in ("M", "B") and _SIZE.search(" ".join(cell.column)):
                sizes[entrant.name].setdefault(entrant, f"{cell.value}{cell.unit}")
    for name, by_entrant in sizes.items():
        others = {tuple(h.label.text for h in entrant.line.path) for entrant in by_entrant}
        if len(set(by_entrant.values())) > len(others):
            for entrant, size in by_entrant.items():
                entrant.name = f"{name} {size}"


def _name(entrant: ModelLine, method: str | None, paper: PaperContext) -> str | None:
    is_ours = entrant.role in ("own", "ablation")
    text = _resolve_ours(entrant.text, method, paper) if entrant.says_ours else entrant.text
    if lexicon.CONTINUATION.match(text):
        base = entrant.base.name if entrant.base else _backbone(entrant)
        if (
            is_ours
            and lexicon.REMOVAL.search(text)
            and not (entrant.base and entrant.base.role == "own")
        ):
            base = method
        return tidy(f"{base or (method if is_ours else '') or ''} {re.sub(r'^[+] ?', '+ ', text)}")
    if not text:
        return method if is_ours else entrant.citation
    if is_ours and method and lexicon.FULL_MODEL.fullmatch(text):
        return method
    if (
        (entrant.role == "ablation" or (is_ours and entrant.is_variant))
        and method
        and not entrant.says_ours
        and not paper.own.model_in(text)
    ):
        return f"{method} {text}" if text.startswith("(") else f"{method} ({text})"
    return text.strip("()") if lexicon.OURS.fullmatch(text.strip("()")) else text


def _is_model_name(text: str) -> bool:
    """`BiDAF` is one, while `B/16` and `ViT-L` only tell versions apart."""
    is_word = re.search(r"[A-Za-z]{3}|^[A-Z]{2}", text) and not lexicon.FAMOUS_MODEL.fullmatch(text)
    return bool(is_word) and is_coined(text)


def _backbone(entrant: ModelLine) -> str | None:
    return next((h.label.text for h in entrant.line.path if h.level.holds is Holds.BACKBONES), None)


def _resolve_ours(text: str, method: str | None, paper: PaperContext) -> str:
    """`Ours (large)` becomes `Name (large)`, and `Name (ours)` or `Ours (Name)` just `Name`."""
    without_aside = tidy(_OURS_ASIDE.sub(" ", text))
    if without_aside and not lexicon.OURS.search(without_aside):
        is_name = (
            paper.own.model_in(text)
            or _is_model_name(without_aside.partition(" (")[0])
            or not paper.own.models
        )
        is_short_for_method = name_key(method or "").startswith(name_key(without_aside))
        is_kept = is_name or is_short_for_method or lexicon.CONTINUATION.match(without_aside)
        return without_aside if is_kept else f"{method} ({without_aside})"
    rest = tidy(
        re.sub(r"\( ?,|, ?\)", lambda m: m[0].strip(", "), lexicon.OURS.sub("", text))
    ).strip("-: ")
    is_adjective = re.match(r"(?:our|proposed|the proposed) [^(+w]", text, re.IGNORECASE)
    if rest and (paper.own.model_in(rest) or (is_adjective and _is_model_name(rest))):
        return rest[1:-1] if rest[0] == "(" and rest[-1] == ")" else rest
    if method and rest and not paper.own.models and not lexicon.CONTINUATION.match(rest):
        return f"{method} {rest}" if rest[0] == "(" else f"{method} ({rest})"
    if method and name_key(method) not in name_key(text):
        return tidy(lexicon.OURS.sub(lambda _: method, text, count=1)) if rest else method
    return text
