"""The names of the formats, and which one a file has."""

import gzip
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from kg.ontology.support.errors import KgError, UsageError

RDF_NAMES = ("turtle", "trig", "ntriples", "nquads", "jsonld", "rdfxml")
RECORD_NAMES = ("jsonl", "csv", "tsv", "pwc", "nlp-progress", "annotations", "parquet", "hub")
IMPORT_FORMATS = (*RDF_NAMES, *RECORD_NAMES, "lm-eval")

_SYNONYMS = {
    "ttl": "turtle", "nt": "ntriples", "nq": "nquads", "rdf": "rdfxml", "xml": "rdfxml",
    "owl": "rdfxml", "ndjson": "jsonl", "paperswithcode": "pwc",
    "evaluationtables": "pwc", "yaml": "hub", "yml": "hub", "modelindex": "hub",
    "evalresults": "hub", "lmevaluationharness": "lm-eval",
    "md": "nlp-progress", "markdown": "nlp-progress",
    "resultsannotation": "annotations",
}  # fmt: skip
EVAL_RESULTS = ".eval_results"
PARQUET_MAGIC = b"PAR1"
_PWC_TASK = (
    r'\A[\s\[]*\{\s*"(?:task|categories|datasets|description|source_link|subtasks|synonyms)"'
)
_LABEL = r"[^\t#\n]+#[^\t#\n]+#[^\t\n]+#"
_SIGNS = (
    ("jsonld", r'\A\s*(?:\[\s*)?\{\s*"@'),
    ("jsonl", r'\A\s*\{[^\n]*"source"\s*:|\A[\s\[]*\{\s*"format_version"'),
    ("lm-eval", r'\A\s*\{[\s\S]*?"(?:results|configs|n-shot|group_subtasks)"\s*:\s*\{'),
    ("pwc", r"\A\s*(?:\[\s*[{\]]|\{)"),
    ("annotations", rf"^[^\t#\n]+(?:\t|\.pdf[,;]){_LABEL}|^{_LABEL}[^\t\n]*\t[^\t#\n]+\.pdf$"),
    ("rdfxml", r"\A\s*<(?:\?xml|rdf:RDF)"),
    ("nquads", r"^<\w+:[^<>\s]+> <\w+:[^<>\s]+> "),
    ("trig", r"^(?:@prefix|PREFIX) "),
    ("nlp-progress", r"^\|? ?:?---+:? ?\|"),
)
"""What a file's beginning tells, where its suffix leaves a doubt."""


def find_format(name: str, formats: Sequence[str]) -> str | None:
    """Takes "N-Quads", "json-ld", "ttl" and the like."""
    key = "".join(filter(str.isalnum, name.lower()))
    found = {format.replace("-", ""): format for format in formats}.get(key) or _SYNONYMS.get(key)
    return found if found in formats else None


def require_format(name: str, formats: Sequence[str]) -> str:
    if found := find_format(name, formats):
        return found
    raise UsageError(f'there is no format "{name}" here; there are: {", ".join(formats)}')


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_in(folder: Path) -> list[Path]:
    """Those that have a format's suffix, without hidden ones and subfolders."""
    return [
        file
        for file in sorted(folder.iterdir())
        if file.is_file() and not file.name.startswith(".")
        if format_suffix(file) == ".json" or find_format(format_suffix(file), IMPORT_FORMATS)
    ]


def hub_files(folder: Path) -> list[Path]:
    """The cards with results, and the `.eval_results`, of the models' repositories in it."""
    cards = [
        file for file in folder.rglob("README.md") if _is_card(beginning(file).decode("latin-1"))
    ]
    return sorted([*cards, *folder.rglob(f"{EVAL_RESULTS}/*.y*ml")])


def _is_card(head: str) -> bool:
    return head.lstrip("\xef\xbb\xbf \r\n").startswith("---") and "\nmodel-index:" in head


def detect_format(path: Path) -> str:
    if path.is_dir() and hub_files(path):
        return "hub"
    head = beginning(path).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    head = re.sub(r"\A\s*```[\w-]*", "", head)
    if not head.strip():
        raise KgError(f"{path}: empty")
    if head.startswith("%PDF"):
        raise UsageError(f"{path} is a paper; `kg build` reads those")
    suffix = format_suffix(path)
    by_suffix = "pwc" if suffix == ".json" else find_format(suffix, IMPORT_FORMATS)
    if head.encode("latin-1").startswith(PARQUET_MAGIC):
        from kg.loaders.formats.parquet import parquet_layout  # An extra, and slow to import.

        return "pwc" if "datasets" in parquet_layout(path)[0].names else "parquet"
    if re.match(_PWC_TASK, head):
        return "pwc"
    if _is_card(head.replace("\r", "\n")):
        return "hub"
    if by_suffix not in (None, "pwc", "tsv"):
        return by_suffix
    lines = head.replace("\r", "\n")
    by_content = (name for name, sign in _SIGNS if re.search(sign, lines, re.MULTILINE))
    return next(by_content, by_suffix or "csv")


def beginning(path: Path, size: int = 1 << 16) -> bytes:
    with path.open("rb") as file:
        head = file.read(size)
    if not head.startswith(b"\x1f\x8b"):
        return head
    try:
        with gzip.open(path) as packed:
            return packed.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise KgError(f"{path}: the gzip data is damaged: {error}") from None
