"""What else sets a series or an entrant apart: shots, prompting, base model, ratio and scale."""

import re
from collections.abc import Sequence

from kg.extract.interpretation.choosing.lines import EntrantLine, SeriesLine
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.series import Measured
from kg.extract.interpretation.choosing.subsets import left_over
from kg.extract.proposals import Claim, lexicon
from kg.extract.proposals.labels import take_shots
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


def series_conditions(
    series: SeriesLine, measured: Measured | None, text: PaperText
) -> dict[str, str]:
    caption = series.table.caption
    conditions = _stated(caption.lead) | _common(series.claims) | _stated(series.heading)
    if scale := _SCALE.search(caption.text):
        conditions["scale"] = next(filter(None, scale.groups()))
    if measured is None:
        return conditions
    placing = measured.placing
    conditions = _shots_on(placing.dataset.name, caption.text, text) | conditions
    chosen = [name_key(x.name) for x in (placing.dataset, placing.metric, placing.subset)]
    conditions = {
        name: value for name, value in conditions.items() if name_key(value) not in chosen
    }
    said = " ".join([*chosen, *map(name_key, conditions.values())])
    for header in reversed(series.headers):
        rest = left_over(header, placing.dataset, placing.metric) if header.label.rest else ""
        if name_key(rest) not in said and not header.label.conditions:
            name = "backbone" if lexicon.MODEL_FAMILY.search(rest) else "setting"
            conditions[name] = ", ".join(filter(None, (conditions.get(name), rest)))
    return conditions


def entrant_conditions(entrant: EntrantLine) -> dict[str, str]:
    scores = [claim for claim in entrant.claims if claim.is_score] or entrant.claims
    return _common(scores) | _stated(entrant.heading)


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
    return conditions | ({"ratio": ratios.pop()} if len(ratios) == 1 else {})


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
