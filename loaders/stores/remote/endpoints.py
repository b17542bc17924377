"""Where a server takes queries, updates and whole graphs, and how to log in to it."""

import os
import re
from dataclasses import dataclass, field, fields, replace
from urllib.parse import unquote, urlsplit, urlunsplit

from kg.ontology.support.errors import UsageError

PRESETS = ("oxigraph", "virtuoso", "fuseki", "graphdb", "qlever", "generic")
LOGINS = ("basic", "digest", "bearer")

# What follows a server's root in the URL of its queries, its updates and its graph store.
_PATHS: dict[str, tuple[str, str, str]] = {
    "oxigraph": ("/query", "/update", "/store"),
    "virtuoso": ("/sparql", "/sparql-auth", "/sparql-graph-crud-auth"),
    "fuseki": ("/sparql", "/update", "/data"),
    "graphdb": ("", "/statements", "/rdf-graphs/service"),
    "qlever": ("", "", ""),
}
_ANY_PATH = re.compile(r"/(query|update|store|data|sparql(-graph-crud)?(-auth)?)$")


@dataclass(frozen=True, kw_only=True)
class Server:
    """Each field but `url` is also read from the environment, as KG_STORE_ and its name."""

    url: str
    preset: str | None = None
    query_url: str | None = None
    update_url: str | None = None
    graph_store_url: str | None = None
    """With "none", all writes go through SPARQL Update."""
    login: str | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    timeout: float = 120.0

    @classmethod
    def from_environment(cls, url: str, **given: str | None) -> "Server":
        names = [field.name for field in fields(cls) if field.name != "url"]
        settings = {n: given.get(n) or os.environ.get(f"KG_STORE_{n.upper()}") for n in names}
        timeout = settings.pop("timeout") or str(cls.timeout)
        if not re.fullmatch(r"\d*\.?\d+", timeout) or float(timeout) <= 0:
            raise UsageError(f'KG_STORE_TIMEOUT must be a number of seconds, not "{timeout}"')
        server = cls(url=url, timeout=float(timeout), **settings)
        for name in ("url", "query_url", "update_url", "graph_store_url"):
            if (found := getattr(server, name)) and (name, found) != ("graph_store_url", "none"):
                server = server._taking_login_from(name, found)
        return replace(
            server,
            preset=_one_of("preset", server.preset, PRESETS),
            login=_one_of("login", server.login, LOGINS),
        )

    def _taking_login_from(self, name: str, url: str) -> "Server":
        try:
            parts = urlsplit(url)
            is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_http = False
        if not is_http:
            raise UsageError(f"{shown(url)} is no URL of the form http://host:port/path")
        bare = urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment=""))
        return replace(
            self,
            user=unquote(parts.username or "") or self.user,
            password=unquote(parts.password or "") or self.password,
            **{name: bare},  # type: ignore[arg-type]
        )


def _one_of(what: str, name: str | None, choices: tuple[str, ...]) -> str | None:
    if name and name.lower() not in choices:
        raise UsageError(f'there is no {what} "{name}"; there are: {", ".join(choices)}')
    return name.lower() if name else None


def shown(url: str) -> str:
    """Without the login and the parameters, which may be secret."""
    return re.sub(r"(^|//)[^/]*@", r"\1", re.sub(r"(?<=//).*@", "", url)).partition("?")[0]


@dataclass(frozen=True)
class Endpoints:
    preset: str
    query: str
    update: str
    graph_store: str | None


def candidates(server: Server, preset: str) -> list[Endpoints]:
    """A Fuseki dataset answers at /sparql, at /query or at both, as it is configured."""
    first = endpoints_of(server, preset)
    if preset != "fuseki" or server.query_url or first.query == server.url:
        return [first]
    return [first, replace(first, query=re.sub(r"/sparql(?=\?|$)", "/query", first.query))]


def endpoints_of(server: Server, preset: str) -> Endpoints:
    parts = urlsplit(server.url)
    path = parts.path.rstrip("/")

    def at(new_path: str) -> str:
        return urlunsplit(parts._replace(path=new_path or "/"))

    graph_store = None
    if preset == "generic":
        query, update = server.url, at(re.sub(r"/query$", "/update", parts.path))
    else:
        if preset == "graphdb":
            root = re.sub(r"/(statements|rdf-graphs/service)$", "", path)
        elif preset == "fuseki" and path.count("/") == 1:
            root = path  # The dataset itself may be called "data".
        else:
            root = path if preset == "qlever" else _ANY_PATH.sub("", path)
        query, update, graph_store = (at(root + ending) for ending in _PATHS[preset])
        if path in (f"{root}/sparql", f"{root}/sparql-auth", f"{root}/query"):
            query = server.url
    # Whoever names an update URL means writes to go there.
    graph_store = server.graph_store_url or (None if server.update_url else graph_store)
    return Endpoints(
        preset,
        server.query_url or query,
        server.update_url or update,
        None if graph_store == "none" else graph_store,
    )
