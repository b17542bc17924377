"""The papers that a followed source has now, each under a key that outlasts its versions."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from kg.batch.addresses import find_collection
from kg.batch.content import content_digest
from kg.batch.downloads import Downloader
from kg.batch.follow.journal import Follow
from kg.batch.inputs import LIST_SUFFIXES, Input, listed_in, shown
from kg.batch.references import READERS
from kg.batch.services import arxiv
from kg.batch.services.listing import papers_of
from kg.extract.readers.latex.sources import TEX_SUFFIXES
from kg.ontology.support.errors import UnreadablePaperError, UsageError

LATE_DAYS = 14
"""arXiv dates a version by its submission, and may announce it many days later."""


def follow_name(text: str) -> str:
    """As the journal has it. A path is absolute, since cron starts in another folder."""
    collection = None if Path(text).exists() else find_collection(text)
    return str(collection or shown(Path(text).expanduser().absolute()))


def check_followable(name: str, typed: str) -> None:
    path = Path(name)
    is_list = path.is_file() and path.suffix.lower() in (*LIST_SUFFIXES, *READERS)
    if not (is_list or path.is_dir() or find_collection(name)):
        raise UsageError(
            f"{typed}: that is no folder or list, and does not look like arxiv:cs.CL, "
            "'arxiv:abs:parsing AND cat:cs.CL', acl:2024.acl-long or "
            "openreview:ICLR.cc/2024/Conference"
        )
    if is_list:
        listed_in(name)


def is_query(name: str) -> bool:
    return name.startswith("arxiv:")


def query_listing(follow: Follow, downloader: Downloader) -> tuple[dict[str, Input], str]:
    """What has changed lately, the earliest first, and the day of the latest."""
    since = follow.since or ""
    newest = follow.newest or since
    day = max(since, str(date.fromisoformat(newest) - timedelta(LATE_DAYS)))
    found = list(arxiv.changed_since(downloader, follow.name.removeprefix("arxiv:"), day))
    inputs = {_key(item): item for _, item in reversed(found)}
    return inputs, max([newest, *(changed for changed, _ in found)])


def whole_listing(
    follow: Follow, downloader: Downloader, known: Mapping[str, Input]
) -> dict[str, Input]:
    inputs: dict[str, Input] = {}
    for named in listed_in(follow.name):
        for item in papers_of(named.collection, downloader) if named.collection else [named]:
            item = _stamped(item, Path(follow.name).parent)
            inputs.setdefault(_key(item), item)
    unnumbered = {
        k: item.arxiv[0] for k, item in inputs.items() if item.arxiv and not item.arxiv[1]
    }
    latest = arxiv.latest_versions(downloader, list(unnumbered.values()))
    for key, id in unnumbered.items():
        if numbered := latest.get(id) or known.get(key):
            own = inputs[key].description
            inputs[key] = replace(numbered, description=own) if own and own.title else numbered
    return inputs


def _key(item: Input) -> str:
    return f"arXiv:{item.arxiv[0]}" if item.arxiv else item.source


def _stamped(item: Input, parent: Path) -> Input:
    """A file with what tells a change, and with a name that does not publish the user's folders."""
    if not (path := item.path):
        return item
    source = shown(path.relative_to(parent).as_posix() if path.is_relative_to(parent) else path)
    try:
        status, is_latex = path.stat(), path.suffix.lower() in TEX_SUFFIXES
        stamp = content_digest(path) if is_latex else f"{status.st_size} {status.st_mtime_ns}"
    except (OSError, UnreadablePaperError):
        stamp = ""  # Building it will say why.
    return replace(item, source=source, path=path.absolute(), revision=stamp)
