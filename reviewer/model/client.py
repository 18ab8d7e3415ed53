"""Requests to the Messages API, with every way of failing turned into one line for the report."""

import contextlib
import re
from time import sleep
from typing import TYPE_CHECKING

import msgspec

from reviewer.model.budget import Budget
from reviewer.model.deadline import Deadline
from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions
from reviewer.model.providers import PROVIDERS, connect, model_name
from reviewer.model.replies import Assembly, Json, Reply

if TYPE_CHECKING:
    from anthropic import Stream
    from anthropic.types import RawMessageStreamEvent

# For a stream to stay silent. One that is at work sends pings.
TIMEOUT_SECONDS = 300.0
FIRST_PAUSE_SECONDS = 2.0

# Newer models think before they answer, and that counts as output. A reply that is cut off gets twice the room.
_LEAST_OUTPUT_TOKENS, _OUTPUT_TOKENS = 16_000, 32_000
_BYTES_PER_TOKEN = 3
_RETRIES = 2
_LONGEST_PAUSE_SECONDS = 60
_REMEDIES = {
    401: "the key was refused; check {key}",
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
        self._messages, self.endpoint = connect(options, TIMEOUT_SECONDS)
        self.budget = budget
        self.failure = ""
        self._options = options
        self._deadline = deadline
        self._refusals: set[str] = set()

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
        whole = request | {"max_tokens": room, "model": model_name(request["model"], self._options)}
        attempts: list[Assembly] = []
        try:
            while True:
                attempts.append(Assembly())
                try:
                    return self._post(whole, attempts[-1], len(attempts) - 1)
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
        try:
            with self._messages.create(stream=True, **request) as stream:
                return self._read(stream, assembly)
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            # The request may have been billed, so it is not sent again.
            raise _RequestError(f"no reply came within {TIMEOUT_SECONDS:g} seconds; run again later", None) from None
        except anthropic.APIStatusError as error:
            with contextlib.suppress(ValueError):
                pause = max(0.0, float(error.response.headers.get("retry-after", "")))
            raise self._refusal(error.status_code, error.body, pause) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError, EOFError):
            raise _RequestError("the endpoint could not be reached; check the network and its address", pause) from None
        except Exception as error:
            if self._options.key or isinstance(error, ModelError):
                raise
            # A cloud's library looks for credentials at the first request, and has errors of its own.
            remedy = f"log in, or set {PROVIDERS[self._options.provider].key}"
            raise _RequestError(f"no credentials could be had ({type(error).__name__}); {remedy}", None) from None

    def _read(self, stream: "Stream[RawMessageStreamEvent]", assembly: Assembly) -> Reply:
        try:
            if "json" in stream.response.headers.get("content-type", ""):
                assembly.take_whole(stream.response.read())
            for event in () if assembly.is_whole else stream:
                self._deadline.check()
                assembly.take(event.to_dict(warnings=False))
            if not assembly.is_whole:
                raise EOFError
            return assembly.reply()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.DecodeError):
            raise ModelError("the reply was malformed") from None

    def _refusal(self, status: int, body: object, pause: float) -> Exception:
        kind, complaint, key = "", "the request failed", self._options.key
        match body:
            # Google puts its errors in a list, and AWS has only the message.
            case (
                {"error": {"message": str(message)} as error}
                | [{"error": {"message": str(message)} as error}]
                | ({"message": str(message)} as error)
            ):
                kind = str(error.get("type")) if isinstance(error, dict) else ""
                words = (message.replace(key, "***") if key else message).split()
                complaint = f"the request was refused: {' '.join(words)[:200]}"
        status = _STATUSES.get(kind, 500) if status == 200 else status
        remedy = _REMEDIES.get(status, "").format(key=PROVIDERS[self._options.provider].key if key else "your login")
        problem = f"{remedy or complaint} (HTTP {status})"
        if status not in _ABOUT_THE_REQUEST:
            return _RequestError(problem, pause if status in (408, 409, 429) or status >= 500 else None)
        # Whatever its words, the same refusal of two requests is about neither.
        if problem in self._refusals or _ABOUT_BILLING.search(f"{kind} {complaint}"):
            return _RequestError(problem, None)
        self._refusals.add(problem)
        return ModelError(problem)
