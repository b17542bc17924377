"""Papers from URLs and from arXiv, fetched once and at a polite rate."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import ClassVar
from urllib.parse import unquote, urlsplit

import requests

from kg.batch.addresses import anthology_files, openreview_apis
from kg.batch.inputs import Input
from kg.batch.limits import MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_SECONDS
from kg.ontology.support.errors import UnreadablePaperError
from kg.ontology.support.retries import BUSY_OR_BROKEN, PoliteRetry, retrying_session, timed_out
from kg.views.files.output import binary_output

ARXIV_URL = "https://export.arxiv.org"
ARXIV_PAUSE_SECONDS = 3.0
"""arXiv's terms allow one request every three seconds, on one connection."""
VENUE_PAUSE_SECONDS = 1.0
"""For the ACL Anthology and OpenReview, which state no rate."""
TIMEOUT_SECONDS = 60
RETRIES = 2
FIRST_RETRY_SECONDS = ARXIV_PAUSE_SECONDS
MAX_RETRY_AFTER_SECONDS = 120
MAX_FAILURES_IN_A_ROW = 5
"""After that, a host is not asked again in this run."""

_ARXIV_REFUSAL = (
    "arXiv answered 403, by which it blocks an address that has asked too much. It is not asked "
    "again in this run; try later, or take its bulk files"
)
_ARXIV_SITE = re.compile(r"https?://(?:(?:www|export)\.)?arxiv\.org(?=/)", re.IGNORECASE)
_WEB_PAGE = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)


class _HostError(Exception):
    """A failure that is not this paper's."""


def polite_session() -> requests.Session:
    session = retrying_session(
        PoliteRetry(
            RETRIES,
            other=0,
            status_forcelist=BUSY_OR_BROKEN,
            backoff_factor=FIRST_RETRY_SECONDS,
            retry_after_max=MAX_RETRY_AFTER_SECONDS + 1,
        )
    )
    session.headers["User-Agent"] = f"leaderboard-kg/{version('leaderboard-kg')}"
    return session


class Downloader:
    logins: ClassVar[dict[str, dict[str, str]]] = {}
    """The headers for the URLs that start so."""
    _free_at: ClassVar[dict[str | None, float]] = {}
    """By host. The pace holds for the whole process."""

    def __init__(self, folder: Path, *, refresh: bool = False) -> None:
        self._folder, self._refresh = folder, refresh
        self._arxiv_url = (os.environ.get("KG_ARXIV_URL") or ARXIV_URL).rstrip("/")
        self._arxiv_refuses = False
        self._failures: dict[str | None, int] = {}
        self._session = polite_session()

    def close(self) -> None:
        self._session.close()

    def fetch(self, item: Input) -> Path:
        """Raises UnreadablePaperError, or OSError if the file cannot be saved."""
        url = item.url or f"{ARXIV_URL}/pdf/{item.source.removeprefix('arXiv:')}"
        try:
            parts = urlsplit(url)
        except ValueError:
            raise UnreadablePaperError("it is not a valid URL") from None
        name = re.sub(r"[^\w.-]", "_", PurePosixPath(unquote(parts.path)).name, flags=re.ASCII)
        name = f"{name[-100:].lstrip('.') or 'paper'}{'.pdf' * bool(item.arxiv)}"
        path = (
            self._folder / sha256(f"{item.source}{item.revision}".encode()).hexdigest()[:32] / name
        )
        is_final = bool(item.revision or (item.arxiv and item.arxiv[1]))
        if not path.is_file() or (self._refresh and not is_final):
            with self.get(url) as response:
                _save(response, path)
        return path

    @contextmanager
    def get(self, url: str) -> Iterator[requests.Response]:
        """A reply with status 200, yet to be read. All of arxiv.org is asked at its export host."""
        site = _ARXIV_SITE.match(url)
        host = "arXiv" if site else urlsplit(url).hostname
        if site and self._arxiv_refuses:
            raise UnreadablePaperError(f"it was not fetched, since {_ARXIV_REFUSAL}")
        if self._failures.get(host, 0) >= MAX_FAILURES_IN_A_ROW:
            raise UnreadablePaperError(
                f"it was not fetched, since {host} failed {MAX_FAILURES_IN_A_ROW} times in a row"
            )
        venues = (anthology_files(), "https://openreview.net", *openreview_apis())
        pause = ARXIV_PAUSE_SECONDS if site else VENUE_PAUSE_SECONDS * url.startswith(venues)
        if site:
            url = self._arxiv_url + url[site.end() :]
        login = next((sent for start, sent in self.logins.items() if url.startswith(start)), {})
        time.sleep(max(0, self._free_at.get(host, 0) - time.monotonic()))
        try:
            with (
                _explained(),
                self._session.get(url, headers=login, stream=True, timeout=TIMEOUT_SECONDS) as got,
            ):
                if site and got.status_code == 403:
                    self._arxiv_refuses = True
                    raise UnreadablePaperError(_ARXIV_REFUSAL)
                _check_status(got)
                yield got
        except _HostError as error:
            self._failures[host] = self._failures.get(host, 0) + 1
            raise UnreadablePaperError(f"it could not be fetched: {error}") from None
        finally:
            self._free_at[host] = time.monotonic() + pause
        self._failures[host] = 0


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except requests.exceptions.SSLError:
        raise UnreadablePaperError("the server's certificate is not trusted") from None
    except (
        requests.Timeout,
        requests.ConnectionError,
        requests.exceptions.ChunkedEncodingError,
    ) as error:
        silence = f"no answer within {TIMEOUT_SECONDS} s"
        raise _HostError(
            silence if timed_out(error) else "the connection failed or broke off"
        ) from None
    except (requests.RequestException, ValueError) as error:
        raise UnreadablePaperError(f"it could not be fetched ({type(error).__name__})") from None


def _check_status(response: requests.Response) -> None:
    answer = f"the server answered {response.status_code} {response.reason}"
    if response.status_code in BUSY_OR_BROKEN:
        raise _HostError(answer)
    if response.status_code != 200:
        raise UnreadablePaperError(f"it could not be fetched: {answer}")


def _save(response: requests.Response, path: Path) -> None:
    too_large = UnreadablePaperError(f"it is larger than the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
    stated = response.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > MAX_DOWNLOAD_BYTES:
        raise too_large
    deadline, size = time.monotonic() + MAX_DOWNLOAD_SECONDS, 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with binary_output(path.with_name("download")) as file:
        for chunk in response.iter_content(16_384):
            if size == 0 and _WEB_PAGE.match(chunk):
                raise UnreadablePaperError("it is a web page; give the URL of the PDF itself")
            size += len(chunk)
            if size > MAX_DOWNLOAD_BYTES:
                raise too_large
            if time.monotonic() > deadline:
                raise UnreadablePaperError(f"fetching it took over {MAX_DOWNLOAD_SECONDS:,} s")
            file.write(chunk)
        if size == 0:
            raise UnreadablePaperError("the server sent an empty file")
    # Saved under another name, since `binary_output` would compress one that ends in .gz.
    path.with_name("download").replace(path)
