"""The files of a model folder. None of them runs code on loading, and none needs torch to read."""

import json
import lzma
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from kg.ontology.records import CatalogEntry, LeaderboardName
from kg.ontology.support.errors import KgError

MODEL_FORMAT_VERSION = 2
DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"

MANIFEST = "model.json"
CATALOG = "catalog.json.xz"
STATISTICS = "statistics.npz"
RANKERS = "rankers.json.xz"
PAPER_CLASSIFIER = "doctaet-tdm.npz"
CELL_CLASSIFIER = "sc-dm.npz"
CHOOSER = "chooser.json.xz"
_OF_LISTING = (MANIFEST, CATALOG, STATISTICS, RANKERS)
_OF_INTERPRETING = (CHOOSER, PAPER_CLASSIFIER, CELL_CLASSIFIER)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int = MODEL_FORMAT_VERSION
    encoder: str
    encoder_layers: int
    encoder_digest: str
    leaderboard_threshold: float
    result_threshold: float
    """The chances of being labelled from which a prediction raises F1 on the dev papers."""
    training_papers: int
    reading_weights: dict[str, float] | None = None
    """How much the NLI answers count at each stage. None for a model that learned from no complete
    labels, as all of format 1 did: the default model interprets its tables."""


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turns whatever a damaged file raises into a message that names it."""
    try:
        yield path
    except FileNotFoundError:
        raise KgError(f"{path.parent}: not a model folder, since it has no {path.name}") from None
    except (
        *(ValueError, KeyError, TypeError, AttributeError, RuntimeError),
        *(EOFError, lzma.LZMAError, zlib.error, BadZipFile),
    ) as error:
        raise KgError(f"{path}: damaged ({error})") from None


def read_manifest(folder: Path) -> Manifest:
    with reading(folder / MANIFEST) as path:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > MODEL_FORMAT_VERSION:
            raise KgError(
                f"{folder}: the model has format version {fields['format_version']}, and this "
                f"release reads up to {MODEL_FORMAT_VERSION}; upgrade leaderboard-kg"
            )
        return Manifest(**fields)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(json.dumps(asdict(manifest), indent=2) + "\n", "utf-8")


def read_packed(path: Path) -> Any:
    return json.loads(lzma.decompress(path.read_bytes()))


def write_packed(path: Path, content: object) -> None:
    path.write_bytes(lzma.compress(json.dumps(content).encode()))


def read_model_catalog(folder: Path) -> tuple[list[CatalogEntry], dict[str, list[str]]]:
    """The entries, and the learned abbreviations of the words in their names."""
    read_manifest(folder)
    with reading(folder / CATALOG) as path:
        content = read_packed(path)
        return [_entry(**fields) for fields in content["entries"]], content["abbreviations"]


def write_model_catalog(
    folder: Path, entries: Sequence[CatalogEntry], abbreviations: Mapping[str, Sequence[str]]
) -> None:
    content = {"entries": list(map(asdict, entries)), "abbreviations": abbreviations}
    write_packed(folder / CATALOG, content)


def _entry(
    aliases: list[str], metric_aliases: list[str], ranked_with: list[str] | None, **fields: Any
) -> CatalogEntry:
    return CatalogEntry(
        aliases=tuple(aliases),
        metric_aliases=tuple(metric_aliases),
        ranked_with=LeaderboardName(*ranked_with) if ranked_with else None,
        **fields,
    )


def interpreting_folder(folder: Path) -> Path:
    """Where the model's chooser and NLI classifiers are."""
    return DEFAULT_MODEL if read_manifest(folder).reading_weights is None else folder


def digest(folder: Path) -> str:
    hashed = sha256()
    for home, names in ((folder, _OF_LISTING), (interpreting_folder(folder), _OF_INTERPRETING)):
        for name in names:
            with reading(home / name) as path:
                hashed.update(path.read_bytes())
    return hashed.hexdigest()[:16]
