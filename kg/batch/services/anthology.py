"""The ACL Anthology, from the XML that its site is built of. That has each PDF's checksum."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from kg.batch.addresses import ANTHOLOGY, anthology_data, anthology_files
from kg.batch.downloads import Downloader
from kg.batch.inputs import Input
from kg.batch.references.reference import described
from kg.batch.services.replies import fetch_xml, text_of
from kg.ontology.support.errors import UnreadablePaperError


def volume_papers(downloader: Downloader, name: str) -> list[Input]:
    """Of a volume such as `2023.acl-long` or `P19-1`, or of all the volumes of `2023.acl`."""
    collection, _, wanted = name.partition("-")
    root = fetch_xml(downloader, f"{anthology_data()}/{collection}.xml", "collection")
    volumes = {volume.get("id", ""): volume for volume in root.findall("volume")}
    chosen = [volume for id, volume in volumes.items() if wanted.lstrip("0") in ("", id)]
    if not chosen:
        held = ", ".join(f"{collection}-{id}" for id in volumes) or "none"
        raise UnreadablePaperError(f"the Anthology has no such volume; it has {held}")
    return [item for volume in chosen for item in _papers(collection, volume)]


def _papers(collection: str, volume: Element) -> Iterator[Input]:
    venue = text_of(volume, "meta/journal-title") or text_of(volume, "meta/booktitle")
    for paper in volume.findall("paper"):
        # Older data has the checksum on <url>.
        file = paper.find("pdf") if paper.find("pdf") is not None else paper.find("url[@hash]")
        if file is None or any(child.tag in ("retracted", "removed") for child in paper):
            continue
        id = _paper_id(collection, volume.get("id", ""), paper.get("id", ""))
        month = text_of(paper, "month") or text_of(volume, "meta/month")
        description = described(
            title=text_of(paper, "title"),
            authors=[
                f"{text_of(a, 'first')} {text_of(a, 'last')}" for a in paper.findall("author")
            ],
            date=f"{text_of(volume, 'meta/year')} {month}",
            venue=venue,
            doi=text_of(paper, "doi"),
            url=f"{ANTHOLOGY}/{id}",
        )
        yield Input(
            f"{ANTHOLOGY}/{id}.pdf",
            url=f"{anthology_files()}/{id}.pdf",
            description=description,
            revision=file.get("hash", ""),
        )


def _paper_id(collection: str, volume: str, paper: str) -> str:
    if collection[0].isdigit():
        return f"{collection}-{volume}.{paper}"
    is_workshop = collection[0] == "W" or collection == "C69"
    if is_workshop or (collection == "D19" and volume.zfill(2) >= "05"):
        return f"{collection}-{volume.zfill(2)}{paper.zfill(2)}"
    return f"{collection}-{volume}{paper.zfill(3)}"
