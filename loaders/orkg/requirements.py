"""Whether an instance has the classes and predicates that a plan writes with."""

from collections.abc import Iterable

from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.client import Client
from kg.loaders.orkg.projection import Projection
from kg.ontology.support.errors import KgError


def check_vocabulary(client: Client, wanted: Iterable[Projection]) -> None:
    """A fresh installation has few of them, and would refuse a paper after it is half written."""
    classes = [*orkg.NODE_CLASSES, *orkg.CLASS_OF.values()]
    predicates = [*orkg.NODE_PREDICATES, *orkg.NAME_PREDICATES, orkg.HAS_NUMBER, orkg.HAS_FIELD]
    for projection in (each for each in wanted if each.contributions):
        if any(contribution.code_urls for contribution in projection.contributions):
            predicates.append(orkg.HAS_CODE)
        if projection.paper.date:
            predicates += [orkg.HAS_YEAR, orkg.HAS_MONTH]
    paths = [f"classes/{id}" for id in classes]
    paths += [f"predicates/{id}" for id in dict.fromkeys(predicates)]
    if missing := [path for path in paths if not client.has(path)]:
        raise KgError(
            f"{client.host} is no ORKG, or lacks what benchmark pages need: {', '.join(missing)}"
        )
