"""A service's reply as XML."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from kg.batch.downloads import Downloader
from kg.ontology.support.errors import UnreadablePaperError

MAX_REPLY_BYTES = 100_000_000


def fetch_xml(downloader: Downloader, url: str, root: str) -> Element:
    """Refuses a reply that is cut short, since its papers would pass for all that there are."""
    content = bytearray()
    with downloader.get(url) as response:
        for chunk in response.iter_content(1 << 16):
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise UnreadablePaperError(f"the reply is larger than {MAX_REPLY_BYTES:,} bytes")
    try:
        element = fromstring(bytes(content))
    except (ParseError, DefusedXmlException):
        raise UnreadablePaperError("the reply is empty, cut short or not XML") from None
    if element.tag.rpartition("}")[2] != root:
        raise UnreadablePaperError("the reply is not a list of papers")
    return element


def text_of(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else "".join(found.itertext()).strip()
