"""Links that a conference's template prints in every paper."""

import re

_OF_TEMPLATE = re.compile(
    r"(?:https?://)?(?:[\w-]+\.)*(?:(?:nips|neurips|icml|iclr)\.cc/(?:public|Conferences)"
    r"|aclrollingreview\.org|aclweb\.org/portal|acm\.org/(?:publications|code-of-ethics)"
    r"|creativecommons\.org)\b",
    re.IGNORECASE,
)


def is_papers_own(url: str) -> bool:
    """False for the policies and licences to which checklists and imprints link."""
    return not _OF_TEMPLATE.match(url)
