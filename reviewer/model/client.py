"""Requests to the Messages API, with every way of failing turned into one line for the report."""

import contextlib
import re
from time import sleep
from urllib.parse import urlsplit

import msgspec

from reviewer.model.budget import Budget
from reviewer.model.deadline import Deadline
from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions
from reviewer.model.replies import Assembly, Json, Reply

ANTHROPIC = "https://api.anthropic.com"
# For a stream to stay silent. One that is at work sends pings.
TIMEOUT_SECONDS = 300.0
FIRST_PAUSE_SECONDS = 2.0

# Newer models think before they answer, and that counts as output. A reply that is cut off gets twice the room.
_LEAST_OUTPUT_TOKENS, _OUTPUT_TOKENS = 16_000, 32_000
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
# An account with no credit, or at its own spending limit, gets an ordinary 400 that differs only in its words.
_ABOUT_BILLING = re.compile(r"credit balance|billing|usage limit|spend(ing)? limit", re.IGNORECASE)
# An error inside a stream has a type, and no status of its own.
_STATUSES = {"invalid_request_error": 400, "billing_error": 402, "rate_limit_error": 429, "overloaded_error": 529}


class _RequestError(Exception):
    """A failure of the service. It may pass after `pause`, if there is one."""

    def __init__(self, problem: str, pause: float | None) -> None:
        super().__init__(problem)
        self.pause = pause


class Client:
    """Threads may share one. Once `failure` is set, nothing more is sent."""

    def __init__(self, options: ModelOptions, budget: Budget, deadline: Deadline) -> None:
        self.endpoint = options.endpoint or ANTHROPIC
        self.budget = budget
        self.failure = ""
        self._deadline = deadline
        self._refusals: set[str] = set()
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
        size = len(msgspec.json.encode(request)) // _BYTES_PER_TOKEN
        room = max(min(_OUTPUT_TOKENS, self.budget.left - size), _LEAST_OUTPUT_TOKENS)
        reply = self._paid_for(request, size, room)
        if reply.stop_reason == "max_tokens" and (more := min(2 * room, self.budget.left - size)) > room:
            return self._paid_for(request, size, more)
        return reply

    def _paid_for(self, request: Json, size: int, room: int) -> Reply:
        self._require_leave()
        self.budget.reserve(size + room)
        attempts: list[Assembly] = []
        try:
            while True:
                attempts.append(Assembly())
                try:
                    return self._post(request | {"max_tokens": room}, attempts[-1], len(attempts) - 1)
                except _RequestError as error:
                    self._deadline.check()
                    longest = min(_LONGEST_PAUSE_SECONDS, self._deadline.left)
                    if error.pause is None or error.pause > longest or len(attempts) > _RETRIES:
                        self.failure = str(error)
                        raise ModelError(self.failure) from None
                    sleep(error.pause)
        finally:
            self.budget.settle(size + room, *(attempt.cost for attempt in attempts))

    def _require_leave(self) -> None:
        self._deadline.check()
        if self.failure:
            raise ModelError(self.failure)

    def _post(self, request: Json, assembly: Assembly, retries: int) -> Reply:
        import anthropic
        import httpx2

        self._require_leave()
        pause = FIRST_PAUSE_SECONDS * 2**retries
        unreached = _RequestError("the endpoint could not be reached; check the network and its address", pause)
        try:
            with self._sdk.messages.create(stream=True, **request) as stream:
                if "json" in stream.response.headers.get("content-type", ""):
                    assembly.take_whole(stream.response.read())
                for event in () if assembly.is_whole else stream:
                    self._deadline.check()
                    assembly.take(event.to_dict(warnings=False))
            if not assembly.is_whole:
                raise unreached
            return assembly.reply()
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            # The request may have been billed, so it is not sent again.
            raise _RequestError(f"no reply came within {TIMEOUT_SECONDS:g} seconds; run again later", None) from None
        except anthropic.APIStatusError as error:
            with contextlib.suppress(ValueError):
                pause = max(0.0, float(error.response.headers.get("retry-after", "")))
            raise self._refusal(error.status_code, error.body, pause) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError):
            raise unreached from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.DecodeError):
            raise ModelError("the reply was malformed") from None

    def _refusal(self, status: int, body: object, pause: float) -> Exception:
        kind, complaint = "", "the request failed"
        match body:
            case {"error": {"message": str(message)} as error}:
                kind = str(error.get("type"))
                complaint = f"the request was refused: {' '.join(message.replace(self._key, '***').split())[:200]}"
        status = _STATUSES.get(kind, 500) if status == 200 else status
        problem = f"{_REMEDIES.get(status) or complaint} (HTTP {status})"
        if status not in _ABOUT_THE_REQUEST:
            return _RequestError(problem, pause if status in (408, 409, 429) or status >= 500 else None)
        # Whatever its words, the same refusal of two requests is about neither.
        if problem in self._refusals or _ABOUT_BILLING.search(f"{kind} {complaint}"):
            return _RequestError(problem, None)
        self._refusals.add(problem)
        return ModelError(problem)


def _is_web_address(endpoint: str) -> bool:
    try:
        parts = urlsplit(endpoint)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and endpoint.isprintable()
    except ValueError:
        return False
