"""Whose model each entrant is: first by its own signs, then by how its neighbours fared."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log1p

import numpy as np

from kg.extract.interpretation.choosing.lines import EntrantLine, TableLines
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import (
    Asking,
    Signals,
    Stage,
    among,
    as_features,
    chances_of,
)
from kg.extract.interpretation.linking.view import numbered
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.lines import Holds
from kg.extract.interpretation.proposals.text import is_coined
from kg.extract.models.features import Features, Groups
from kg.extract.models.terms import Floats, floats
from kg.ontology.registry import name_key

_APPENDIX = re.compile(r"(?i:appendix|supplement)|^[A-H](?:\.\d)? ")
_LABEL_SIGNS: dict[str, Callable[[str], object]] = {
    "famous": lexicon.FAMOUS_MODEL.fullmatch,
    "family": lexicon.MODEL_FAMILY.search,
    "removal": lexicon.REMOVAL.search,
    "continues": lexicon.CONTINUATION.match,
    "plain": lexicon.PLAIN_BASELINE.search,
    "no_rival": lexicon.NOT_A_COMPETITOR.search,
    "rerun": lexicon.RERUN.search,
    "full": lexicon.FULL_MODEL.search,
    "coined": is_coined,
}


@dataclass(frozen=True)
class RoleChances:
    ranked: float
    """The chance that an entrant is the paper's own, or its subject, in a table of main results."""
    evaluated: float
    """If so, that it is someone else's."""


def choose_roles(
    tables: Sequence[TableLines],
    cells: Features,
    method: str | None,
    text: PaperText,
    memory: Memory,
) -> Asking[dict[EntrantLine, RoleChances]]:
    """`cells` has a row for each number of the tables, in their order."""
    entrants = [entrant for table in tables for entrant in table.entrants]
    table = numbered(entrant.table for entrant in entrants)
    alone = as_features([_signs(entrant, method, text, memory) for entrant in entrants])
    paper = _paper_signs(entrants, text, memory)
    features = Features.beside(
        alone,
        _of_cells(tables, cells),
        _in_table(alone, entrants),
        as_features([table_signs(each, text, memory) | paper for each in tables]).rows(table),
    )
    first = yield from chances_of(Stage("entrant", features, entrants))
    features = Features.beside(features, _as_a_whole(entrants, first))
    ranked = yield from chances_of(Stage("entrant in paper", features, entrants))
    evaluated = yield from chances_of(Stage("evaluated", features, entrants))
    return dict(zip(entrants, map(RoleChances, ranked.tolist(), evaluated.tolist()), strict=True))


def table_signs(table: TableLines, text: PaperText, memory: Memory) -> Signals:
    layout, claims = table.layout, [claim for line in table.series for claim in line.claims]
    sections = text.rules.document.sections
    ends = [s.page for s in sections if s.page and re.search("(?i)conclu", s.heading)]
    signs = {
        "has_models": layout.has_models,
        "is_turned": layout.model_axis == "column",
        "layout_certainty": layout.certainty,
        "entrants": len(table.entrants),
        "series": len(table.series),
        "table_scores": sum(claim.is_score for claim in claims) / len(claims),
        "table_quality": sum(claim.metric_kind == "quality" for claim in claims) / len(claims),
        "table_datasets": len({claim.dataset for claim in claims}),
        "caption_datasets": len(table.caption.datasets),
        "caption_metrics": len(table.caption.metrics),
        "caption_length": len(table.caption.text),
        "about_data": table.caption.is_about_data,
        "ablation_caption": bool(lexicon.ABLATION_CAPTION.search(table.caption.lead)),
        "comparison_caption": bool(lexicon.COMPARISON_CAPTION.search(table.caption.text)),
        "caption_names_method": bool(text.rules.own.model_in(table.caption.lead)),
        "ticks": sum(cell.text in "✓✔✗✘×√" for cell in table.table.cells) / len(table.entrants),
        "is_late": bool(_APPENDIX.search(table.table.section))
        or bool(ends and (table.table.page or 0) > ends[-1] + 1),
    }
    for kind, cues in table.cues.items():
        signs |= memory.odds(kind, cues)
    return signs


def _paper_signs(entrants: Sequence[EntrantLine], text: PaperText, memory: Memory) -> Signals:
    own, lines = text.rules.own, [entrant.proposed for entrant in entrants]
    signs: Signals = {
        "is_study": own.is_study + own.is_surely_study,
        "has_pages": bool(entrants[0].table.table.page),
        "best_method": max(text.methods.values(), default=0),
        "own_models": len(own.models),
        "own_datasets": len(own.datasets),
        "paper_says_ours": sum(line.says_ours for line in lines) / len(lines),
        "paper_names_own": sum(bool(own.model_in(line.text)) for line in lines) / len(lines),
        "paper_cites": sum(line.is_cited for line in lines) / len(lines),
        "paper_famous": sum(bool(lexicon.MODEL_FAMILY.match(x.text)) for x in lines) / len(lines),
        "paper_tables": len({entrant.table for entrant in entrants}),
    }
    for kind, cues in text.cues.items():
        signs |= memory.odds(kind, cues)
    return signs


def _signs(entrant: EntrantLine, method: str | None, text: PaperText, memory: Memory) -> Signals:
    line, own = entrant.proposed, text.rules.own
    label, key = line.text, name_key(line.text)
    own_name = own.model_in(label)
    others = [h.label.text for h in line.line.path if h.level.holds is not Holds.MODELS]
    signs: Signals = {
        "rule_" + re.sub(r"\W", "_", " ".join(line.reason.split()[:3])): 1,
        "says_ours": line.says_ours,
        "is_cited": line.is_cited,
        "is_variant": line.is_variant,
        "base_is_own": line.base.role == "own" if line.base else -1,
        "names_own": bool(own_name),
        "own_is_guessed": own_name in own.guessed,
        "names_method": bool(method) and name_key(method or "") in key,
        "beyond_method": len(key) - len(name_key(own_name)) if own_name else -1,
        "own_beside": any(own.model_in(other) or lexicon.OURS.search(other) for other in others),
        "ticked": sum(other in "✓✔√" for other in others if other),
        "crossed": sum(other in "✗✘×" for other in others if other),
        "beside_is_cited": any(h.label.is_cited for h in line.line.path),
        "beside_is_group": any(map(lexicon.GROUP_OF_MODELS.search, others)),
        "length": len(label),
        "whole_in_body": log1p(text.count(label)),
        "whole_in_title": len(key) > 2 and key in text.front_keys[0],
        "whole_in_abstract": len(key) > 2 and key in text.front_keys[1],
        "in_caption": len(label) > 2 and label in entrant.table.caption.text,
        "in_mention": len(label) > 2 and label in entrant.table.mentions,
        **{f"is_{name}": bool(test(label)) for name, test in _LABEL_SIGNS.items()},
    }
    for name, value in text.prominence(entrant.heading).items():
        signs[f"part_{name}"] = value
    for kind, cues in entrant.cues.items():
        signs |= memory.odds(kind, cues)
    return signs


def _of_cells(tables: Sequence[TableLines], cells: Features) -> Features:
    """The mean over each entrant's scores, or over all its numbers if it has none."""
    owners: list[int] = []
    count = 0
    for table in tables:
        owner = {i: count + n for n, entrant in enumerate(table.entrants) for i in entrant.cells}
        owners += [owner[index] for index in sorted(owner)]
        count += len(table.entrants)
    weights = 0.01 + cells["is_score"] * cells["is_quality"]
    sums = np.zeros((count, len(cells.names)), np.float32)
    np.add.at(sums, owners, cells.values * weights[:, None])
    means = floats(sums / np.bincount(owners, weights)[:, None])
    return Features(tuple(f"cells_{name}" for name in cells.names), means)


def _in_table(alone: Features, entrants: Sequence[EntrantLine]) -> Features:
    table = Groups(numbered(entrant.table for entrant in entrants))
    group = Groups(numbered((entrant.table, _outer(entrant)) for entrant in entrants))
    name = Groups(numbered((entrant.table, entrant.proposed.text) for entrant in entrants))
    place = floats(np.arange(len(entrants)))
    columns = {
        "group_size": group.size(),
        "group_below": group.rank(place),
        "namesakes": name.size(),
        "distinct_names": table.sum(1 / name.size()),
    }
    for sign in (
        "part_claimed",
        "part_in_body",
        "part_coined_in_body",
        "part_method",
        "label_odds",
    ):
        columns[f"{sign}_behind"] = table.max(alone[sign]) - alone[sign]
    for sign in ("says_ours", "names_own", "is_cited", "is_removal", "is_continues", "is_family"):
        columns[f"{sign}_in_table"] = table.mean(alone[sign])
    for sign in ("own_beside", "part_in_title", "part_coined_in_abstract", "is_coined"):
        columns[f"{sign}_in_table"] = table.mean(alone[sign])
    return Features.of(len(entrants), **columns)


def _outer(entrant: EntrantLine) -> tuple[str, ...]:
    """The labels before the model's, which its group shares."""
    path = entrant.proposed.line.path
    at = next((n for n, header in enumerate(path) if header.level.holds is Holds.MODELS), 0)
    return tuple(header.label.raw for header in path[:at])


def _as_a_whole(entrants: Sequence[EntrantLine], chances: Floats) -> Features:
    table, each = numbered(x.table for x in entrants), np.arange(len(entrants))
    in_table = Groups(table)
    best = in_table.max(chances)
    is_first = np.append(True, table[1:] != table[:-1])
    names = [name_key(entrant.proposed.text) for entrant in entrants]
    stems = [name_key(entrant.proposed.stem.partition("-")[0]) for entrant in entrants]
    blocks = [sum(r <= x.proposed.row for r in x.table.table.ruled_rows) for x in entrants]
    return Features.beside(
        Features.of(
            len(entrants),
            first=chances,
            first_behind=best - chances,
            first_rank=in_table.rank(chances),
            first_in_table=in_table.sum(chances),
            table_behind=chances.max() - best,
            above=np.where(is_first, np.nan, np.roll(chances, 1)),
            below=np.where(np.roll(is_first, -1), np.nan, np.roll(chances, -1)),
            repeats_surer=_repeated(entrants, chances),
        ),
        among("table", chances, table, each),
        among("block", chances, zip(table, blocks, strict=True), each),
        among("namesake", chances, zip(table, names, strict=True), each),
        among("stem", chances, zip(table, stems, strict=True), each),
        among("elsewhere", chances, names, table),
        among("stem_elsewhere", chances, stems, table),
    )


def _repeated(entrants: Sequence[EntrantLine], chances: Floats) -> list[float]:
    """The chance of the likeliest entrant of another table that has most of the same numbers."""
    holders: dict[object, list[int]] = {}
    for number, entrant in enumerate(entrants):
        for value in entrant.telling_values:
            holders.setdefault(value, []).append(number)
    found = []
    for entrant in entrants:
        shared = Counter(n for value in entrant.telling_values for n in holders[value][:20])
        twins = [
            float(chances[n])
            for n, count in shared.items()
            if entrants[n].table is not entrant.table and 2 * count > len(entrant.telling_values)
        ]
        found.append(max(twins, default=np.nan))
    return found
