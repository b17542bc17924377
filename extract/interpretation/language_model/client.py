"""One request to an OpenAI-compatible chat service."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future
from http import HTTPStatus

import requests
from pydantic import BaseModel, Field, ValidationError

from kg.extract.interpretation.language_model.endpoint import KEY_VARIABLE, Endpoint, read_key
from kg.ontology.support.retries import BUSY_OR_BROKEN, PoliteRetry, retrying_session, timed_out

MAX_REPLY_BYTES = 2_000_000
RETRY = PoliteRetry(
    2,
    connect=0,
    read=False,
    other=0,
    allowed_methods=["POST"],
    status_forcelist=BUSY_OR_BROKEN,
    backoff_factor=2,
    retry_after_max=60,
)

_CONNECT_SECONDS = 10
_LONGEST_MESSAGE = 200
_ABOUT_THE_REQUEST = (400, 413, 422)
_TOO_LATE = "the time for this paper ran out"
_NO_SERVER = "no server answers at --llm, or it broke off"


class BadAnswerError(Exception):
    """Nothing usable came for this table. The next may fare better."""


class UnavailableError(Exception):
    """The paper's other tables would fare no better."""


class _Message(BaseModel):
    content: str


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _Cause(BaseModel):
    message: str


class _Failure(BaseModel):
    error: _Cause | str


def complete(endpoint: Endpoint, request: Mapping[str, object], seconds: float) -> str:
    """The text of the model's answer."""
    if seconds <= 0:
        raise UnavailableError(_TOO_LATE)
    reply = Future[tuple[int, bytes]]()

    def exchange() -> None:
        try:
            reply.set_result(_post(endpoint, request, seconds))
        except Exception as error:
            reply.set_exception(error)

    # A socket's time-out starts again with each byte and each try, so it is no deadline.
    threading.Thread(target=exchange, daemon=True).start()
    try:
        status, body = reply.result(seconds)
    except TimeoutError:
        raise UnavailableError(_TOO_LATE) from None
    except requests.RequestException as error:
        is_late = timed_out(error) and not isinstance(error, requests.ConnectTimeout)
        raise UnavailableError(_TOO_LATE if is_late else _NO_SERVER) from None
    if status != HTTPStatus.OK:
        raise _refusal(status, body)
    try:
        choice = _Completion.model_validate_json(body).choices[0]
    except ValidationError:
        raise BadAnswerError("the reply is no chat completion with a text") from None
    if choice.finish_reason == "length":
        raise BadAnswerError("the answer was cut off at the server's limit of tokens")
    return choice.message.content


def _post(endpoint: Endpoint, request: Mapping[str, object], seconds: float) -> tuple[int, bytes]:
    with (
        retrying_session(RETRY) as session,
        session.post(
            endpoint.url,
            json=request,
            auth=_with_key,
            timeout=(_CONNECT_SECONDS, seconds),
            allow_redirects=False,
            stream=True,
        ) as response,
    ):
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise BadAnswerError(f"the reply is longer than {MAX_REPLY_BYTES:,} bytes")
        return response.status_code, bytes(body)


def _with_key(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """As a plain header, the key would give way to a password in `.netrc`."""
    if key := read_key():
        request.headers["Authorization"] = f"Bearer {key}"
    return request


def _refusal(status: int, body: bytes) -> Exception:
    # These replies may quote a part of the key or an account's name, so their text is left out.
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return UnavailableError(f"status {status}: check the key in {KEY_VARIABLE}")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return UnavailableError(f"status {status}: the server's rate limit was reached")
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return UnavailableError(f"status {status}: redirects are not followed; give the final URL")
    cause = ": ".join(filter(None, (f"status {status}", _message_in(body))))
    return BadAnswerError(cause) if status in _ABOUT_THE_REQUEST else UnavailableError(cause)


def _message_in(body: bytes) -> str:
    try:
        error = _Failure.model_validate_json(body).error
    except ValidationError:
        return ""
    text = error if isinstance(error, str) else error.message
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    if key := read_key():
        text = text.replace(key, KEY_VARIABLE)
    return text[:_LONGEST_MESSAGE]
