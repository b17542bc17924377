"""Machine-learning results from papers, as an RDF graph."""

from pkgutil import extend_path

# In a checkout this folder shadows an installed copy, which holds the other four packages.
__path__ = extend_path(__path__, __name__)
