"""An OpenReview venue's accepted papers, through OpenReview's own library."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import requests

from kg.batch import downloads
from kg.batch.addresses import openreview_apis
from kg.batch.inputs import Input
from kg.batch.references.reference import described
from kg.ontology.support.errors import UnreadablePaperError
from kg.ontology.support.extras import needs_extra

with needs_extra("sources", "OpenReview"):
    import openreview

PAGE_SIZE = 1_000


def venue_papers(downloader: downloads.Downloader, venue: str) -> list[Input]:
    for api, kind in zip(
        openreview_apis(), (openreview.api.OpenReviewClient, openreview.Client), strict=True
    ):
        with _explained():
            client = _client(kind, api)
            downloader.logins[f"{api}/"] = {
                k: v for k, v in client.headers.items() if k == "Authorization"
            }
            if notes := _notes(client, venue):
                return [item for note in notes if (item := _input(note, api))]
    raise UnreadablePaperError(
        "OpenReview shows no accepted papers under this id, which is case-sensitive and looks "
        "like ICLR.cc/2024/Conference"
    )


@lru_cache(maxsize=2)
def _client(kind: type, api: str) -> Any:
    """Kept, as it logs in where OPENREVIEW_USERNAME is set, and logins are rationed."""
    return kind(baseurl=api)


def _notes(client: Any, venue: str) -> list[Any]:
    """Paged here, since `get_all_notes` takes an empty page for the end of the list."""
    # The library's own session waits for ever, and prints its retries among our data.
    with closing(downloads.polite_session()) as session:
        session.request = partial(session.request, timeout=downloads.TIMEOUT_SECONDS)  # type: ignore[method-assign]
        client.session = session
        page = partial(client.get_notes, content={"venueid": venue}, sort="id", limit=PAGE_SIZE)
        notes, count = page(with_count=True)
        while len(notes) < count:
            if not (notes and (more := page(after=notes[-1].id))):
                raise UnreadablePaperError(f"OpenReview sent {len(notes):,} of {count:,} papers")
            notes += more
    return list(notes)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except openreview.OpenReviewException as error:
        said = error.args[0] if isinstance(error.args[0], dict) else {"message": error.args[0]}
        hint = "; to log in, set OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD"
        message = " ".join(str(said.get("message")).split())[:200]
        raise UnreadablePaperError(
            f"OpenReview says: {message}{hint * (said.get('status') in (401, 403))}"
        ) from None
    except (ValueError, LookupError, TypeError):
        raise UnreadablePaperError("OpenReview's reply is empty, cut short or not JSON") from None
    except requests.RequestException:
        raise UnreadablePaperError("the connection to OpenReview failed or broke off") from None


def _input(note: Any, api: str) -> Input | None:
    content = {k: v.get("value") if isinstance(v, dict) else v for k, v in note.content.items()}
    if not content.get("pdf"):
        return None
    milliseconds = note.pdate or note.odate or note.cdate or note.tcdate
    authors = content.get("authors") or ()
    description = described(
        title=content.get("title") or "",
        authors=[a.get("fullname", "") if isinstance(a, dict) else a for a in authors],
        date=str(datetime.fromtimestamp(milliseconds / 1000, UTC).date()) if milliseconds else "",
        venue=content.get("venue") or "",
        url=f"https://openreview.net/forum?id={note.id}",
    )
    return Input(
        f"https://openreview.net/pdf?id={note.id}",
        url=f"{api}/pdf?id={note.id}",
        description=description,
        revision=str(content["pdf"]),
    )
