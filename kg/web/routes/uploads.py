"""Adding papers."""

import hashlib
import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.requests import ClientDisconnect

from kg.api.scores import NotFoundError
from kg.ontology.support.errors import UsageError
from kg.web.rendering import page
from kg.web.site import CurrentSite
from kg.web.uploads import Upload, file_name

router = APIRouter(tags=["Add papers"])

_PDF_BODY = {"required": True, "content": {"application/pdf": {"schema": {"format": "binary"}}}}


@router.post("/api/uploads", status_code=202, openapi_extra={"requestBody": _PDF_BODY})
async def upload(
    request: Request,
    site: CurrentSite,
    name: Annotated[str, Query(description="The file's name.")] = "paper.pdf",
) -> Upload:
    """Queues a PDF, which is the request's whole body, for extraction."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise UsageError("send the PDF itself as the body, as curl --data-binary does, not a form")
    site.uploads.check_room()
    site.files.uploads.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tmp", dir=site.files.uploads) as scratch:
        received, digest = Path(scratch) / "received", hashlib.sha256()
        try:
            with received.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
                    digest.update(chunk)
        except ClientDisconnect:
            raise UsageError("the upload broke off") from None
        return site.uploads.submit(received, file_name(name), digest.hexdigest())


@router.get("/api/uploads")
def uploads(site: CurrentSite) -> list[Upload]:
    """The uploads since the server started, and how far each has come."""
    return site.uploads.all()


@router.get("/api/uploads/{id}")
def upload_progress(site: CurrentSite, id: str) -> Upload:
    """One upload. It has ended when its `state` is done or failed."""
    if found := next((upload for upload in site.uploads.all() if upload.id == id), None):
        return found
    raise NotFoundError(f'there is no upload "{id}"')


@router.get("/upload", include_in_schema=False)
def upload_page(request: Request) -> Response:
    return page(request, "upload.html")
