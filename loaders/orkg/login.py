"""Credentials from the environment, and tokens that are renewed before they expire."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from kg.loaders.orkg.errors import LoginError
from kg.loaders.orkg.transport import Transport, checked_url
from kg.loaders.orkg.vocabulary import PRODUCTION, SANDBOX
from kg.ontology.support.errors import UsageError

ORKG_TOKEN_URL = "https://accounts.orkg.org/realms/orkg/protocol/openid-connect/token"
CLIENT_ID = "orkg-client"
USABLE_SHARE_OF_LIFETIME = 0.9


@dataclass(frozen=True)
class Credentials:
    token_url: str
    username: str
    password: str = field(repr=False)


def read_credentials(
    environment: Mapping[str, str], host: str, token_url: str | None
) -> Credentials | None:
    """None where the environment names no account."""
    username, password = environment.get("ORKG_USERNAME"), environment.get("ORKG_PASSWORD")
    if not username and not password:
        return None
    if not username or not password:
        raise UsageError("set both ORKG_USERNAME and ORKG_PASSWORD, or neither")
    # A token for orkg.org must not reach anyone else's host unasked.
    if not token_url and host not in (PRODUCTION, SANDBOX):
        raise UsageError(f"name the login service of {host} with --token-url or ORKG_TOKEN_URL")
    token_url = checked_url(token_url or ORKG_TOKEN_URL, "the token URL")
    for url in (host, token_url):
        if not keeps_secrets(url):
            raise UsageError(f"{url} is not encrypted, so no login is sent to it; use https")
    return Credentials(token_url, username.strip(), password)


def keeps_secrets(url: str) -> bool:
    parts = urlsplit(url)
    if parts.scheme == "https" or parts.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


class _Grant(BaseModel):
    access_token: str
    expires_in: float
    refresh_token: str | None = None


class Login:
    def __init__(self, transport: Transport, credentials: Credentials) -> None:
        self._transport = transport
        self._credentials = credentials
        self._grant: _Grant | None = None
        self._renew_at = float("-inf")

    def token(self) -> str:
        now = self._transport.pace.clock()
        if self._grant is None or now >= self._renew_at:
            self._grant = self._refresh() or self._log_in()
            self._renew_at = now + self._grant.expires_in * USABLE_SHARE_OF_LIFETIME
        return self._grant.access_token

    def discard_token(self) -> None:
        self._renew_at = float("-inf")

    def _refresh(self) -> _Grant | None:
        if self._grant is None or self._grant.refresh_token is None:
            return None
        reply = self._ask(grant_type="refresh_token", refresh_token=self._grant.refresh_token)
        return _grant_in(reply)

    def _log_in(self) -> _Grant:
        account = self._credentials
        reply = self._ask(
            grant_type="password", username=account.username, password=account.password
        )
        if grant := _grant_in(reply):
            return grant
        if reply.status_code in (400, 401, 403):
            raise LoginError(
                f"{account.token_url} refused the login of {account.username} "
                f"({_reason(reply)}); check ORKG_USERNAME and ORKG_PASSWORD"
            )
        raise LoginError(
            f"{account.token_url} gave no token (HTTP {reply.status_code}); check the token URL"
        )

    def _ask(self, **form: str) -> requests.Response:
        return self._transport.send(
            "POST",
            self._credentials.token_url,
            repeatable=True,
            data={"client_id": CLIENT_ID, **form},
        )


def _grant_in(reply: requests.Response) -> _Grant | None:
    try:
        return _Grant.model_validate_json(reply.content) if reply.status_code == 200 else None
    except ValidationError:
        return None


def _reason(reply: requests.Response) -> str:
    try:
        return str(reply.json()["error_description"])
    except (ValueError, KeyError, TypeError):
        return f"HTTP {reply.status_code}"
