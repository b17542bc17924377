"""Requests to one server: its login, a few retries, and failures in plain words."""

import math
import re
from collections.abc import Mapping
from http.client import HTTPException
from io import BytesIO
from urllib.parse import urlencode

import requests
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException
from urllib3.util import Retry

from kg.loaders.stores.remote.endpoints import Server, shown
from kg.ontology.support.errors import KgError, UsageError
from kg.ontology.support.retries import retrying_session

CONNECT_SECONDS = 10.0
MAX_DETAIL = 300
FORM = {"Content-Type": "application/x-www-form-urlencoded"}

# Every request of ours can be repeated without harm.
_RETRIES = Retry(
    total=3,
    connect=0,
    read=False,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=0.3,
    respect_retry_after_header=False,
)
_HOW_TO_LOG_IN = "KG_STORE_USER and KG_STORE_PASSWORD, or KG_STORE_TOKEN"


class RefusedError(KgError):
    """The server answered, with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Bearer(AuthBase):
    def __init__(self, token: str) -> None:
        if not re.fullmatch(r"[\x21-\x7e]+", token.strip()):
            raise UsageError("KG_STORE_TOKEN is empty, or holds characters that no token has")
        self._token = token.strip()

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


class Connection:
    """The login lives in this object alone, and follows no redirect."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._open_urls: set[str] = set()
        self._session = retrying_session(_RETRIES)
        if login := server.login or ("bearer" if server.token else None):
            self._log_in(login)

    def send(
        self, method: str, url: str, body: bytes | None = None, headers: Mapping[str, str] = {}
    ) -> requests.Response:
        """Whatever the status. The kind of a user's login is taken from the first challenge."""
        response = self._request(method, url, body, headers)
        if response.status_code in (401, 403) and self._server.user and not self._session.auth:
            challenge = response.headers.get("WWW-Authenticate", "")
            self._log_in("digest" if "digest" in challenge.lower() else "basic")
            response = self._request(method, url, body, headers)
        return response

    def query(self, url: str, parameters: Mapping[str, str], accept: str) -> requests.Response:
        """By SPARQLWrapper where the server has shown that it needs no login.

        The wrapper would install a Digest login for the whole process, and send any other along a
        redirect. So logins, and the first query, go through the session, which explains failures.
        """
        if url in self._open_urls and not self._session.auth:
            try:
                return self._wrapped(url, parameters, accept)
            except TimeoutError:
                raise KgError(f"cannot reach {shown(url)}: {self._too_slow()}") from None
            except (SPARQLWrapperException, HTTPException, OSError):
                self._open_urls.discard(url)
        body = urlencode(parameters).encode()
        response = self.send("POST", url, body, {**FORM, "Accept": accept})
        if response.status_code == 200:
            self._open_urls.add(url)
        return response

    def _wrapped(self, url: str, parameters: Mapping[str, str], accept: str) -> requests.Response:
        wrapper = SPARQLWrapper(url, returnFormat=JSON, agent="leaderboard-kg")
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setTimeout(math.ceil(self._server.timeout))
        wrapper.setQuery(parameters["query"])
        wrapper.queryType = "SELECT"  # Its own guess finds ADD, an update, in any "address".
        wrapper.addCustomHttpHeader("Accept", accept)
        for name in parameters.keys() - {"query"}:
            wrapper.addParameter(name, parameters[name])
        response = requests.Response()
        with wrapper.query().response as reply:
            response.status_code, response.url, response.raw = (
                reply.status,
                url,
                BytesIO(reply.read()),
            )
            response.headers.update(reply.getheaders())
        return response

    def _too_slow(self) -> str:
        return f"no answer within {self._server.timeout:g} s (KG_STORE_TIMEOUT)"

    def check(self, response: requests.Response) -> requests.Response:
        status, place = response.status_code, shown(response.url)
        if status < 300:
            return response
        if status < 400:
            target = shown(response.headers.get("Location", "elsewhere"))
            raise RefusedError(f"{place} has moved to {target}; give that URL", status)
        if status in (401, 403) or "SR186" in response.text:
            raise RefusedError(f"{place} {self._why_no_access(status)} (HTTP {status})", 401)
        detail = self._detail(response)
        raise RefusedError(f"{place} answered {status} {response.reason}{detail}", status)

    def close(self) -> None:
        self._session.close()

    def _why_no_access(self, status: int) -> str:
        if not self._session.auth:
            return f"needs a login, or is read-only; set {_HOW_TO_LOG_IN}"
        is_token = isinstance(self._session.auth, _Bearer)
        who = "the token" if is_token else f'the login of "{self._server.user}"'
        if status != 401:
            return f"does not allow this with {who}"
        return f"refused {who}; check KG_STORE_{'TOKEN' if is_token else 'PASSWORD'}"

    def _detail(self, response: requests.Response) -> str:
        if "html" in response.headers.get("Content-Type", ""):
            return ""
        text = response.text.strip().partition("\n")[0].partition(": expected")[0]
        sent = str(response.request.headers.get("Authorization", "")).partition(" ")[2]
        for secret in filter(None, (sent, self._server.password, self._server.token)):
            text = text.replace(secret, "***")
        return f": {text[:MAX_DETAIL]}" if text else ""

    def _log_in(self, login: str) -> None:
        user, password = self._server.user, self._server.password or ""
        if login == "bearer":
            self._session.auth = _Bearer(self._server.token or "")
        elif not user:
            raise UsageError(f"a {login} login needs KG_STORE_USER and KG_STORE_PASSWORD")
        elif login == "digest":
            self._session.auth = HTTPDigestAuth(user, password)
        else:
            self._session.auth = HTTPBasicAuth(user.encode(), password.encode())

    def _request(
        self, method: str, url: str, body: bytes | None, headers: Mapping[str, str]
    ) -> requests.Response:
        seconds = self._server.timeout
        timeout = (min(CONNECT_SECONDS, seconds), seconds)
        try:
            return self._session.request(
                method, url, data=body, headers=headers, timeout=timeout, allow_redirects=False
            )
        except requests.Timeout:
            cause = self._too_slow()
        except requests.exceptions.SSLError:
            cause = "TLS failed; for a private certificate authority set REQUESTS_CA_BUNDLE"
        except requests.RequestException as error:
            # Its text quotes the whole URL, so only the system's own words are passed on.
            reason = re.search(r"\[Errno -?\d+\] ([\w ]+)", str(error))
            cause = reason[1].lower() if reason else "the connection broke"
        raise KgError(f"cannot reach {shown(url)}: {cause}")
