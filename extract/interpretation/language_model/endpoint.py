"""Where the language model is. Light to import, so that a wrong call is refused at once."""

import os
from dataclasses import dataclass, field, replace
from hashlib import sha256
from urllib.parse import urlsplit

from kg.ontology.records import Run
from kg.ontology.support.errors import UsageError

KEY_VARIABLE = "KG_LLM_KEY"

_SERVICE = "/chat/completions"
_LONGEST_NAME = 200
_FALLBACK = "+fallback"


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str | None

    @classmethod
    def of(cls, url: str, model: str | None) -> "Endpoint":
        """Takes a server's address, its API's base, or the URL of the chat service itself."""
        try:
            parts = urlsplit(url.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise UsageError("--llm takes the server's URL, such as http://localhost:8080/v1")
        if "@" in parts.netloc:
            raise UsageError(f"the key for --llm belongs in {KEY_VARIABLE}, not in the URL")
        if model and not (model.isprintable() and len(model) <= _LONGEST_NAME):
            raise UsageError(f"--llm-model takes a name of at most {_LONGEST_NAME} characters")
        path = (parts.path.rstrip("/") or "/v1").removesuffix(_SERVICE) + _SERVICE
        return cls(parts._replace(path=path, fragment="").geturl(), model or None)

    @property
    def name(self) -> str:
        """As the provenance has it. A graph is for publishing, so the address is a digest."""
        address = self.url.partition("?")[0]  # Some services take their key in the query.
        return f"{self.model or 'default'}@{sha256(address.encode()).hexdigest()[:8]}"


def read_key() -> str | None:
    """Read at each use, so that no object which is printed, pickled or hashed holds it."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{KEY_VARIABLE} holds characters that no key has")
    return key or None


def fallen_back(run: Run) -> Run:
    """The run of a record that lacks an answer. No settings give it, so the paper is done again."""
    return replace(run, model=run.model + _FALLBACK)


def has_fallen_back(run: Run | None) -> bool:
    return run is not None and run.model.endswith(_FALLBACK)
