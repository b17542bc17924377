"""The text and place of TEI elements."""

import math
import unicodedata
from xml.etree.ElementTree import Element

from kg.ontology.records import Box

_BLOCKS = frozenset({"p", "s", "div", "head", "forename", "surname", "persName", "title", "lb"})


def tidy(root: Element) -> None:
    """Drops namespaces, composes accents, and parts what GROBID writes without a space."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.text = element.text and unicodedata.normalize("NFC", element.text)
        element.tail = element.tail and unicodedata.normalize("NFC", element.tail)
        if element.tag in _BLOCKS:
            element.tail = f" {element.tail or ''}"


def spell_out_links(root: Element) -> None:
    """A link's text is broken where its line was, or is only a word. Its target is whole."""
    for link in root.iterfind(".//ref[@type='url'][@target]"):
        target, text = link.get("target", "").strip(), text_of(link)
        is_address = target.rpartition("://")[2].startswith(text.rpartition("://")[2][:8].strip())
        if "://" not in target and "." in target.partition("/")[0]:
            target = f"https://{target}"
        end = text[len(text.rstrip(".,;)")) :] if is_address else ""
        link.text = f" {target}{end}" if is_address else f"{text} {target}"
        link.tail = f"{'' if (link.tail or '')[:1] in '.,;)' else ' '}{link.tail or ''}"
        del link[:]


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def place_of(element: Element | None) -> tuple[int | None, Box | None]:
    """The page and box of an element's first `coords`."""
    coordinates = "" if element is None else element.get("coords", "")
    try:
        page, left, top, width, height = map(float, coordinates.partition(";")[0].split(","))
    except ValueError:
        return None, None
    if not math.isfinite(page + left + top + width + height):
        return None, None
    return int(page), (left, top, round(left + width, 2), round(top + height, 2))
