"""News as an Atom feed (RFC 4287). All of it is plain text."""

import re
from collections.abc import Callable, Sequence
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from kg.batch.follow.news import News

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEVER = "1970-01-01T00:00:00+00:00"


def atom_feed(
    *,
    id: str,
    title: str,
    news: Sequence[News],
    feed_url: str,
    page_url: str,
    url_of: Callable[[str], str],
) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _texts(feed, id=id, title=title, updated=news[0].time if news else _NEVER)
    _texts(SubElement(feed, "author"), name="leaderboard-kg")
    SubElement(feed, "link", rel="self", href=feed_url)
    SubElement(feed, "link", rel="alternate", href=page_url)
    for item in news:
        score = item.places[0].score_iri if item.kind not in ("paper", "version") else None
        about = score or item.paper_iri
        entry = SubElement(feed, "entry")
        _texts(
            entry,
            id=uuid5(NAMESPACE_URL, f"{about} {item.time} {item.headline} {item.previous}").urn,
            title=item.headline,
            updated=item.time,
            content="\n".join(item.details),
        )
        SubElement(entry, "link", rel="alternate", href=url_of(about))
        SubElement(entry, "category", term=item.kind)
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _texts(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_XML.sub("\ufffd", text)
