"""From the page that people copy a link of, to the paper's file."""

import re
from collections.abc import Callable

_ANTHOLOGY = (
    r"(?:aclanthology\.(?:org|info)/(?:papers/)?|aclweb\.org/anthology/(?:papers/)?"
    r"|(?:doi:\s*|(?:dx\.)?doi\.org/)?10\.18653/v1/)(?:[a-z]/[a-z]\d\d/)?"
)
_END = r"(?:\.pdf)?/?(?:[?#].*)?"
_FILES: dict[str, Callable[..., str]] = {
    rf"{_ANTHOLOGY}(\d{{4}}\.[a-z\d]+-[a-z\d]+\.\d+){_END}": (
        lambda id: f"https://aclanthology.org/{id.lower()}.pdf"
    ),
    rf"{_ANTHOLOGY}([a-z]\d\d-\d{{4}}){_END}": (
        lambda id: f"https://aclanthology.org/{id.upper()}.pdf"
    ),
    r"openreview\.net/(?:forum|pdf)/?\?(?:[^#]*&)?id=([\w-]+)(?:[&#].*)?": (
        "https://openreview.net/pdf?id={}".format
    ),
    r"openaccess\.thecvf\.com/([\w/]+)/html/([^/?#]+)\.html(?:[?#].*)?": (
        "https://openaccess.thecvf.com/{}/papers/{}.pdf".format
    ),
    r"(?:papers|proceedings)\.n(?:eur)?ips\.cc/(?:paper_files/)?paper/(\d{4})/hash/"
    r"(\w+)-Abstract((?:-\w+)?)\.html(?:[?#].*)?": (
        "https://proceedings.neurips.cc/paper_files/paper/{}/file/{}-Paper{}.pdf".format
    ),
}


def file_url(link: str) -> str | None:
    """The PDF behind a page of a known publisher."""
    for page, url in _FILES.items():
        if match := re.fullmatch(rf"(?:https?://)?(?:www\.)?{page}", link, re.IGNORECASE):
            return url(*match.groups())
    return None


def page_url(file: str) -> str:
    """For what `file_url` gave, the address by which other sources know the paper."""
    if file.startswith("https://aclanthology.org/"):
        return file.removesuffix(".pdf")
    return file.replace("openreview.net/pdf?", "openreview.net/forum?")
