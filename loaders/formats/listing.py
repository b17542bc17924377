"""What the formats share: a score as a leaderboard lists it, and records made of such rows."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kg.ontology.rdf.parts import entry_for
from kg.ontology.rdf.terms import is_iri
from kg.ontology.records import CatalogEntry, Direction, LeaderboardName, Paper, PaperRecord, Result
from kg.ontology.records.identity import parse_arxiv_id, parse_doi
from kg.ontology.records.serialization import fits_a_store
from kg.ontology.records.typed_scores import TypedScore, parse_score
from kg.ontology.support.errors import KgError

MAX_NAME_LENGTH = 1000
MAX_LISTED_SCORES = 2_000_000

_NO_SCORE = re.compile(r"[-–—?*/.\s]*|#?n/?\.?a\.?|nan|null|none|tbd|unknown", re.IGNORECASE)
_ANTHOLOGY = re.compile(
    r"(?:https?://(?:www\.)?(?:aclweb\.org/anthology|aclanthology\.\w+|anthology\.aclweb\.org)/"
    r"(?:[\w/]*/)?)?([A-Z]\d\d-\d{4}|20\d\d\.[a-z0-9]+-[a-z0-9]+\.\d+)(?:\.pdf)?/?"
)


@dataclass(frozen=True)
class Listed:
    result: Result
    paper: Paper
    direction: Direction | None = None
    part_of: str | None = None


@dataclass
class Listing:
    """The scores of one file, and what was left out of it."""

    source: str
    rows: list[Listed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: dict[Paper, str] = field(default_factory=dict)
    """The name of each paper's PDF, where the format knows papers by that."""

    def read_score(self, text: str, place: str) -> TypedScore | None:
        """None for an empty cell, and with a warning for one that is not a single number."""
        score = parse_score(text)
        if score is None and not is_blank(text):
            self.warnings.append(f'{place}: left out "{text[:60]}", which is not one number')
        return score

    def add(
        self,
        place: str,
        name: LeaderboardName,
        paper: Paper,
        printed: str,
        score: TypedScore,
        *,
        direction: Direction | None = None,
        part_of: str | None = None,
        **fields: Any,
    ) -> None:
        """The other keywords are fields of `Result`."""
        name = LeaderboardName(*map(one_line, name))
        for part, text in name._asdict().items():
            if not 0 < len(text) <= MAX_NAME_LENGTH:
                fault = f"longer than {MAX_NAME_LENGTH} characters" if text else "empty"
                raise KgError(f"{place}: the {part} is {fault}")
        if not all(fits_a_store(number) for number in (score.value, score.spread) if number):
            raise KgError(f"{place}: {printed} is beyond the limits of 1e18 and 18 decimals")
        result = Result(
            **name._asdict(),
            **{**score._asdict(), **fields},
            printed=one_line(printed),
            imported_from=self.source,
        )
        self.rows.append(Listed(result, paper, direction, part_of))

    def records(self) -> list[PaperRecord]:
        """One for each way in which a paper is described. A store joins those of one paper."""
        by_paper: dict[Paper, list[Listed]] = defaultdict(list)
        for row in self.rows:
            by_paper[replace(row.paper, code_urls=())].append(row)
        entries = self._entries()
        return [
            PaperRecord(
                source=self.source,
                paper=replace(paper, code_urls=_links(rows)),
                results=distinct(row.result for row in rows),
                catalog=tuple(entries[n] for n in sorted({r.result.leaderboard for r in rows})),
            )
            for paper, rows in by_paper.items()
        ]

    def _entries(self) -> dict[LeaderboardName, CatalogEntry]:
        names = {row.result.leaderboard for row in self.rows}
        entries = {name: entry_for(name, "imported") for name in names}
        for row in (row for row in self.rows if row.direction or row.part_of):
            entry = entries[row.result.leaderboard]
            entries[entry.leaderboard] = replace(
                entry,
                direction=row.direction or entry.direction,
                part_of=row.part_of or entry.part_of,
            )
        return entries


def check_size(path: Path, scores: int) -> None:
    """Takes a quick count, since reading that many would take minutes."""
    if scores > MAX_LISTED_SCORES:
        raise KgError(f"{path}: more than the limit of {MAX_LISTED_SCORES:,} scores; split it")


def _links(rows: Iterable[Listed]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(url for row in rows for url in row.paper.code_urls))


def distinct(results: Iterable[Result]) -> tuple[Result, ...]:
    return tuple({repr(result): result for result in results}.values())


def is_blank(text: str) -> bool:
    return bool(_NO_SCORE.fullmatch(text.strip()))


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def is_link(url: str) -> bool:
    return url.startswith(("http://", "https://")) and is_iri(url)


def linked_paper(
    title: str | None, link: str | None, date: str | None = None, code_urls: Iterable[str] = ()
) -> Paper:
    """With the arXiv id or DOI that the link holds, and one URL for each paper of the ACL."""
    link = one_line(link)
    arxiv_id = found[0] if (found := parse_arxiv_id(link)) else None
    doi = None if arxiv_id else parse_doi(link)
    if anthology := _ANTHOLOGY.fullmatch(link):
        link = f"https://aclanthology.org/{anthology[1]}"
    return Paper(
        title=one_line(title) or None,
        date=date or arxiv_month(arxiv_id),
        arxiv_id=arxiv_id,
        doi=doi,
        url=link if is_link(link) and not (arxiv_id or doi) else None,
        code_urls=tuple(filter(is_link, map(str.strip, code_urls))),
    )


def arxiv_month(arxiv_id: str | None) -> str | None:
    match = re.match(r"(?:.*/)?(\d\d)(0[1-9]|1[0-2])", arxiv_id or "")
    return f"{19 if match[1] > '90' else 20}{match[1]}-{match[2]}" if match else None


def subset_name(dataset: str, subset: str) -> str:
    return subset if dataset.casefold() in subset.casefold() else f"{dataset} ({subset})"
