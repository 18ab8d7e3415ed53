"""Requests to the Messages API, with every way of failing turned into one line for the report."""

import contextlib
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from reviewer.core.credentials import masked
from reviewer.model.budget import Budget, Tokens
from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions

ANTHROPIC = "https://api.anthropic.com"
# The SDK reckons with up to 450 seconds for a reply of the most tokens that we allow.
TIMEOUT_SECONDS = 600.0
FIRST_PAUSE_SECONDS = 2.0

# Newer models think before they answer, and that counts as output.
_MOST_OUTPUT_TOKENS = 16_000
_BYTES_PER_TOKEN = 3
_RETRIES = 2
_LONGEST_PAUSE_SECONDS = 60
_REMEDIES = {
    401: "the key was refused; check ANTHROPIC_API_KEY",
    402: "the account is out of credit",
    403: "the key may not use this model",
    404: "the model was not found; check `model.id` and the endpoint",
    429: "the rate limit or quota was reached; run again later",
    529: "the service is overloaded; run again later",
}
# These are about one request. Any other failure would only repeat itself.
_ABOUT_THE_REQUEST = (400, 413, 422)

Json = dict[str, Any]


class Reply(Struct, frozen=True):
    """The SDK does not validate replies, so we do. Blocks stay as they came, since they must go back unchanged."""

    content: list[Json]
    stop_reason: str
    usage: Tokens


class Client:
    """Threads may share one. Once `failure` is set, nothing more is sent."""

    def __init__(self, options: ModelOptions, budget: Budget) -> None:
        self.endpoint = options.endpoint or ANTHROPIC
        self.budget = budget
        self.failure = ""
        self._key = options.key
        if not self._key:
            raise ModelError("there is no key; set ANTHROPIC_API_KEY, or give the Action one")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("the key holds characters that no key has; check ANTHROPIC_API_KEY")
        if not _is_web_address(self.endpoint):
            raise ModelError("the endpoint is not an http or https address; check ANTHROPIC_BASE_URL")

        import anthropic

        try:
            # The SDK would obey any Retry-After, however long, and take the key along on a redirect.
            self._sdk = anthropic.Anthropic(
                api_key=self._key,
                base_url=self.endpoint,
                timeout=TIMEOUT_SECONDS,
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            )
        except Exception as error:
            # Its own words can hold a proxy's password.
            raise ModelError(
                f"the client does not start ({type(error).__name__}); check the proxy and certificate variables"
            ) from None

    def send(self, request: Json) -> Reply:
        """The reply to a request that has everything but `max_tokens`. Raises ModelError."""
        if self.failure:
            raise ModelError(self.failure)
        # Files are masked as they are read. A description, a comment or a commit's message is not.
        body = masked(msgspec.json.encode(request))
        most = len(body) // _BYTES_PER_TOKEN + _MOST_OUTPUT_TOKENS
        self.budget.reserve(most)
        cost = Tokens(0, 0)
        try:
            reply = msgspec.json.decode(self._post(msgspec.json.decode(body)), type=Reply)
            cost = reply.usage
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ModelError("the reply was malformed") from None
        finally:
            self.budget.settle(most, cost)
        return reply

    def _post(self, request: Json, retries: int = 0) -> bytes:
        import anthropic

        pause: float | None = FIRST_PAUSE_SECONDS * 2**retries
        try:
            body: bytes = self._sdk.messages.with_raw_response.create(max_tokens=_MOST_OUTPUT_TOKENS, **request).read()
        except anthropic.APITimeoutError:
            # The request may have been billed, so it is not sent again.
            problem, pause = f"no reply came within {TIMEOUT_SECONDS:g} seconds; run again later", None
        except anthropic.APIStatusError as error:
            status = error.status_code
            problem = f"{_REMEDIES.get(status) or self._complaint(error.body)} (HTTP {status})"
            if status in _ABOUT_THE_REQUEST:
                raise ModelError(problem) from None
            with contextlib.suppress(ValueError):
                pause = max(0.0, float(error.response.headers.get("retry-after", "")))
            if status not in (408, 409, 429) and status < 500:
                pause = None
        except anthropic.AnthropicError:
            problem = "the endpoint could not be reached; check the network and ANTHROPIC_BASE_URL"
        else:
            return body
        if pause is None or pause > _LONGEST_PAUSE_SECONDS or retries == _RETRIES:
            self.failure = problem
            raise ModelError(problem)
        sleep(pause)
        return self._post(request, retries + 1)

    def _complaint(self, body: object) -> str:
        match body:
            case {"error": {"message": str(message)}}:
                return f"the request was refused: {' '.join(message.replace(self._key, '***').split())[:200]}"
        return "the request failed"


def _is_web_address(endpoint: str) -> bool:
    try:
        parts = urlsplit(endpoint)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and endpoint.isprintable()
    except ValueError:
        return False
