"""RIS, as Zotero, EndNote and publishers write it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kg.batch.references.reference import Reference, described, preprints_in

_TAGGED = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: (.*))?")


def references(text: str) -> Iterator[Reference]:
    tags: dict[str, list[str]] = defaultdict(list)
    place, last = "", ""
    for number, line in enumerate(text.split("\n"), 1):
        match = _TAGGED.fullmatch(line.strip().lstrip("\ufeff"))
        if match and match[1] == "TY":
            if place:
                yield _reference(tags, place)
            tags, place, last = defaultdict(list), f"line {number}", ""
        elif match and match[1] == "ER" and place:
            yield _reference(tags, place)
            place = ""
        elif match:
            last = match[1]
            tags[last].append(match[2] or "")
        elif place and last:
            tags[last].append(f"{tags[last].pop()} {line}"[:10_000])
    if place:
        yield Reference(place=place, fault="this RIS entry has no end; is the file cut short?")


def _reference(tags: dict[str, list[str]], place: str) -> Reference:
    def every(*names: str) -> list[str]:
        return [value.strip() for name in names for value in tags[name] if value.strip()]

    def first(*names: str) -> str:
        return next(iter(every(*names)), "")

    date = first("DA", "PY", "Y1")
    paper = described(
        title=first("TI", "T1"),
        authors=map(_name, every("AU", "A1")),
        date=date if re.search(r"\d{4}", date) else first("PY", "Y1"),
        venue=first("T2", "C3", "JF", "JO", "BT"),
        doi=first("DO"),
    )
    urls = [url.rstrip(";") for value in every("L1", "UR", "L2") for url in value.split()]
    notes = every("JO", "JF", "T2", "VL", "M1", "AN", "N1")
    return Reference(
        place=place,
        paper=paper,
        files=tuple(every("L1")),
        links=(*urls, first("DO"), *preprints_in(*notes)),
    )


def _name(name: str) -> str:
    last, *rest = name.split(",")
    return " ".join([*rest[:1], last, *rest[1:]])
