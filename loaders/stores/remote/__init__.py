"""A store behind the SPARQL 1.1 protocols."""

from kg.loaders.stores.remote.endpoints import PRESETS, Server
from kg.loaders.stores.remote.store import RemoteStore, connect

__all__ = ["PRESETS", "RemoteStore", "Server", "connect"]
