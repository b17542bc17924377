"""What else sets a series or an entrant apart: shots, prompting, base model, ratio, scale."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kg.extract.interpretation.choosing.lines import EntrantLine, SeriesLine
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.series import Measured, Placing
from kg.extract.interpretation.choosing.subsets import left_over
from kg.extract.interpretation.proposals import Claim, lexicon
from kg.extract.interpretation.proposals.labels import Label, take_shots
from kg.extract.interpretation.proposals.text import is_coined, plain
from kg.ontology.registry import name_key

_CLAUSES = re.compile(r"[.;] |,? (?:while|whereas|but) |(?:,? and|,) (?=\S+[- ]shot)")
_SCALE = re.compile(
    r"(?:scale|range) (?:of|from) [01] ?(?:to|-) ?(\d+)|\b[01] ?(?:to|-) ?(\d+) scale|"
    r"out of (10+|5)\b"
)
_PROMPTING = {
    "chain of thought": re.compile(
        r"(?<!w/o )(?<!without )(?<!no )\b(?:CoT|[Cc]hain.of.[Tt]hought)\b"
    ),
    "self-consistency": re.compile(r"[Ss]elf-[Cc]onsistency|\bCoT-SC\b"),
}
_RATIO = re.compile(
    r"(\d+(?:\.\d+)?%) (?:\w+ )?(?:sparsity|prun|compression)|"
    r"(?:sparsity|(?:pruning|compression) (?:ratio|rate))(?: of| ?=)? ?(\d+(?:\.\d+)?%)",
    re.IGNORECASE,
)
_PRECISION = re.compile(r"\b(?:int\d|[wW]\d+[aA]\d+|\d+-bits?)\b", re.IGNORECASE)
_SIZED_MODEL = re.compile(r"\b[A-Za-z][\w.-]*(?:[- ]v?\d[\d.]*)?[- ]\d+(?:\.\d+)?[Bb]\b")
_BRACKETED_COUNT = re.compile(r"\((\d{1,2})\)$")
_ATTRIBUTES = {
    "ratio": re.compile(r"(?:(?:prun\w+|compression) )?ratio|sparsity|pruned", re.IGNORECASE),
    "parameters": re.compile(r"(?:# ?)?(?:of )?param\w*\.?|(?:model )?size", re.IGNORECASE),
    "precision": re.compile(r"(?:# ?)?[wa]?-?bits?|bit-?width", re.IGNORECASE),
}


def series_conditions(
    series: SeriesLine, measured: Measured | None, text: PaperText
) -> dict[str, str]:
    caption = series.table.caption
    conditions = _in_caption(series) | _common(series.claims) | _stated(series.heading)
    if measured is None:
        return conditions
    placing = measured.placing
    conditions = _shots_on(placing.dataset.name, caption.text, text) | conditions
    if (header := placing.dataset.option.header) and "shot" in caption.text:
        count = _BRACKETED_COUNT.search(header.label.text)
        conditions |= {"shots": count[1]} if count else {}
    chosen = [name_key(x.name) for x in (placing.dataset, placing.metric, placing.subset)]
    groups = [name_key(label.text) for label in _groups_of_datasets(placing)]
    conditions = {
        x: value for x, value in conditions.items() if name_key(value) not in chosen + groups
    }
    said = " ".join([*chosen, *groups, *map(name_key, conditions.values())])
    in_headers = defaultdict[str, list[str]](list)
    for header in reversed(series.headers):
        rest = left_over(header, placing.dataset, placing.metric) if header.label.rest else ""
        if name_key(rest) not in said and not header.label.conditions:
            in_headers["backbone" if lexicon.MODEL_FAMILY.search(rest) else "setting"].append(rest)
    in_headers["setting"][:0] = filter(None, [conditions.get("setting")])
    return conditions | {name: ", ".join(parts) for name, parts in in_headers.items() if parts}


def _groups_of_datasets(placing: Placing) -> list[Label]:
    """Plain words above a dataset's header, such as `Benchmarks` or `Reasoning`, set nothing."""
    headers, named = placing.series.headers, placing.dataset.option.header
    outer = headers[headers.index(named) + 1 :] if named else []
    # Where the same datasets recur under each such header, it is what tells them apart.
    if named is None or named.level.lines > len(named.level.labels):
        return []
    return [x for x, _ in outer if not (is_coined(x.text) or any(map(str.isdigit, x.text)))]


def _in_caption(series: SeriesLine) -> dict[str, str]:
    """What holds for the whole table. A model that the rows name is no base of the others."""
    caption = series.table.caption
    conditions = _stated(caption.lead)
    if scale := _SCALE.search(caption.text):
        conditions["scale"] = next(filter(None, scale.groups()))
    models = set(filter(lexicon.MODEL_FAMILY.match, _SIZED_MODEL.findall(caption.lead)))
    rows = name_key(" ".join(entrant.heading for entrant in series.table.entrants))
    if len(models) == 1 and name_key(model := models.pop()) not in rows:
        conditions["backbone"] = model
    return conditions


def entrant_conditions(entrant: EntrantLine) -> dict[str, str]:
    """With the numbers in its line that describe it, such as its pruning ratio."""
    conditions: dict[str, str] = {}
    for cell in entrant.cells.values():
        across = cell.column if entrant.table.layout.model_axis == "row" else cell.row
        heading = plain(across[-1]).partition(" (")[0] if across else ""
        conditions |= {name: cell.text for name, x in _ATTRIBUTES.items() if x.fullmatch(heading)}
    scores = [claim for claim in entrant.claims if claim.is_score] or entrant.claims
    common = {x: value for x, value in _common(scores).items() if value not in conditions.values()}
    return conditions | common | _stated(entrant.heading)


def _common(claims: Sequence[Claim]) -> dict[str, str]:
    return {
        name: value
        for name, value in claims[0].conditions.items()
        if name != "note" and all(claim.conditions.get(name) == value for claim in claims)
    }


def _stated(text: str) -> dict[str, str]:
    ways = ", ".join(way for way, words in _PROMPTING.items() if words.search(text))
    conditions = {"prompting": ways} if ways else {}
    ratios = {next(filter(None, groups)) for groups in _RATIO.findall(text)}
    found = {"ratio": ratios, "precision": set(_PRECISION.findall(text))}
    return conditions | {name: only.pop() for name, only in found.items() if len(only) == 1}


def _shots_on(dataset: str, caption: str, text: PaperText) -> dict[str, str]:
    """Reads `5-shot prompts for X and 8-shot prompts for Y`."""
    if "shot" not in caption:
        return {}
    general = []
    for clause in _CLAUSES.split(caption):
        named = [text.registry.dataset(x.name) for x in text.rules.datasets.find(clause)]
        shots = take_shots(clause)[1]
        if shots and any(known and known.name == dataset for known in named):
            return shots
        general += [shots] if shots and not named else []
    return general[0] if len(general) == 1 else {}
