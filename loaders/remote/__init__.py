"""A store behind the SPARQL 1.1 protocols."""

from kg.loaders.remote.endpoints import PRESETS, Server
from kg.loaders.remote.store import RemoteStore, connect

__all__ = ["PRESETS", "RemoteStore", "Server", "connect"]
