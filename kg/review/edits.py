"""Fields as a person types them, checked and turned into a result or a paper's details."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, get_args

from kg.ontology.corrections import Details
from kg.ontology.rdf.terms import is_iri, writable
from kg.ontology.records import Kind, LeaderboardName, Result, Role, Split
from kg.ontology.records.conditions import conditions_text, parse_conditions
from kg.ontology.records.identity import parse_arxiv_id, parse_doi
from kg.ontology.records.typed_scores import TypedScore, parse_score
from kg.ontology.registry.catalog import MAX_NAME_LENGTH
from kg.ontology.registry.splits import named_split, split_named
from kg.ontology.support.errors import KgError, UsageError
from kg.queries.leaderboard import day_range

MAX_TEXT_LENGTH = 2_000
MAX_AUTHORS_LENGTH = 100_000
CHOICES = {"role": get_args(Role), "split": get_args(Split), "kind": get_args(Kind)}
FIELDS = (
    *LeaderboardName._fields, "value", "spread", "unit", "model", "citation", *CHOICES,
    "conditions", "printed",
)  # fmt: skip
PAPER_FIELDS = ("title", "date", "authors", "code_urls", "doi", "arxiv_id")

Fields = Mapping[str, str | None]
"""None leaves a field as it is, and the empty text clears it."""


def one_line(name: str, text: str, limit: int = MAX_TEXT_LENGTH) -> str:
    if len(text) > limit:
        raise UsageError(f"the {name} is longer than {limit:,} characters")
    return " ".join(writable(text).split())


def check_fields(thing: str, fields: Fields, names: Sequence[str]) -> None:
    if unknown := fields.keys() - set(names):
        raise UsageError(f"a {thing} has no field {min(unknown)}; it has: {', '.join(names)}")


def typed_fields(result: Result) -> dict[str, str]:
    """As a form shows them."""

    def typed(value: Any) -> str:
        value = conditions_text(value) if isinstance(value, dict) else value
        return f"{value:f}" if isinstance(value, Decimal) else value or ""

    return {name: typed(getattr(result, name)) for name in FIELDS}


def edited(result: Result, fields: Fields) -> Result:
    given = {name: one_line(name, text) for name, text in fields.items() if text is not None}
    check_fields("result", given, FIELDS)
    name = edited_name(result.leaderboard, given)
    values: dict[str, Any] = name._asdict()
    if name.folded() != result.leaderboard.folded():
        values["listed_as"] = None
    if name != result.leaderboard and named_split(name):
        values["split"] = named_split(name)
    if "value" in given:
        score = typed_score("value", given["value"])
        values |= {key: part for key, part in score._asdict().items() if part is not None}
    for key, text in given.items():
        if key == "spread":
            values[key] = typed_score(key, text.lstrip("± ")).value if text else None
        elif key == "conditions":
            values[key] = dict(sorted(parse_conditions(text).items()))
        elif key in CHOICES:
            values[key] = _choice(key, text)
        elif key == "printed":
            values[key] = text or result.printed
        elif key in ("model", "unit", "citation"):
            values[key] = text or None
    return replace(result, **values)


def edited_name(name: LeaderboardName, fields: Fields) -> LeaderboardName:
    parts = {}
    for part, old in name._asdict().items():
        text = fields.get(part)
        parts[part] = old if text is None else one_line(part, text, MAX_NAME_LENGTH)
        if not parts[part]:
            raise UsageError(f"a result needs a {part}")
    return LeaderboardName(**parts)


def typed_score(name: str, text: str) -> TypedScore:
    try:
        score = parse_score(text, decimal_comma=None)
    except KgError as error:
        raise UsageError(f"{error}; write it without the comma, or with a point") from None
    # Stores keep 18 digits on either side of the point.
    if score is None or (score.value and not -12 <= score.value.adjusted() < 18):
        raise UsageError(f'the {name} must be one number, such as 91.2, not "{text}"')
    return score


def _choice(name: str, text: str) -> str | None:
    word = "" if text.lower() == "unknown" else split_named(text) or text.lower()
    if word in CHOICES[name] or (name == "split" and not word):
        return word or None
    raise UsageError(f'the {name} is one of {", ".join(CHOICES[name])}, not "{text}"')


def differences(old: Result, new: Result) -> str:
    before, after = typed_fields(old), typed_fields(new)
    return ", ".join(
        f"{name} {before[name] or 'none'} → {after[name] or 'none'}"
        for name in FIELDS
        if getattr(old, name) != getattr(new, name)
    )


def details(fields: Fields) -> Details:
    """Authors are separated by semicolons, and links by white space."""
    check_fields("paper", fields, PAPER_FIELDS)
    title, date, authors, code, doi, arxiv = map(fields.get, PAPER_FIELDS)
    if title is not None and not (title := one_line("title", title)):
        raise UsageError("a paper needs a title")
    if (doi := doi and doi.strip()) and not (doi := parse_doi(one_line("DOI", doi))):
        raise UsageError(f'"{fields["doi"]}" is no DOI, which looks like 10.1234/abc')
    if arxiv := arxiv and arxiv.strip():
        if (parsed := parse_arxiv_id(one_line("arXiv id", arxiv))) is None:
            raise UsageError(f'"{arxiv}" is no arXiv id, which looks like 2301.10226')
        arxiv = parsed[0]
    if date := date and date.strip():
        precision = date.count("-") + 1
        date = "-".join(day_range(date)[0].isoformat().split("-")[:precision])
    names = one_line("authors", authors or "", MAX_AUTHORS_LENGTH).split(";")
    links = tuple(one_line("code links", code or "").split())
    for link in links:
        if not (re.match("https?://", link) and is_iri(link)):
            raise UsageError(f'"{link}" is no link that starts with http:// or https://')
    found = Details(
        title=title,
        date=date,
        doi=doi,
        arxiv_id=arxiv,
        authors=None if authors is None else tuple(filter(None, map(str.strip, names))),
        code_urls=None if code is None else links,
    )
    if found == Details():
        raise UsageError(
            "nothing to change: give a title, date, authors, code links, DOI or arXiv id"
        )
    return found
