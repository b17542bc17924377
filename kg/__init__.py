"""Machine-learning results from papers, as an RDF graph."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# In a checkout this folder shadows an installed copy, which holds the other four packages.
__path__ = extend_path(__path__, __name__)

if TYPE_CHECKING:
    from kg.api.extraction import extract_paper
    from kg.api.graph import open_store
    from kg.ontology.support.errors import KgError

__all__ = ["KgError", "extract_paper", "open_store"]

_HOMES = {
    "KgError": "kg.ontology.support.errors",
    "extract_paper": "kg.api.extraction",
    "open_store": "kg.api.graph",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `import kg` costs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
