"""Requests to GitHub, repeated only where a repeat cannot post anything twice."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from typing import Any

import requests
from github import Auth, Github

from reviewer.core.errors import ReviewerError
from reviewer.github.host import Host

ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 120
_RATE_LIMIT_WAIT_SECONDS = 60
_TIMEOUT_SECONDS = 30
_REMEDIES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "set GITHUB_TOKEN to a token that has not expired",
    HTTPStatus.FORBIDDEN: "give GITHUB_TOKEN the permissions `contents: read` and `pull-requests: write`",
    HTTPStatus.NOT_FOUND: "check that it exists, and that GITHUB_TOKEN has `contents: read` and `pull-requests: write`",
    HTTPStatus.METHOD_NOT_ALLOWED: "check GITHUB_API_URL",
    HTTPStatus.NOT_IMPLEMENTED: "check GITHUB_API_URL",
}


class GitHubError(ReviewerError):
    """GitHub did not do what was asked."""


class RefusedError(GitHubError):
    """The token may not do this, or the server has no such thing: GitHub answers 404 for both."""


class RejectedError(GitHubError):
    """GitHub did not accept what was sent, and stored none of it."""


class UncertainError(GitHubError):
    """No clear answer came, so a write may or may not have been stored."""


class _RateLimitError(GitHubError):
    def __init__(self, headers: Mapping[str, Any]) -> None:
        super().__init__("GitHub's rate limit was reached; run the job again later")
        after, reset = str(headers.get("retry-after", "")), str(headers.get("x-ratelimit-reset", ""))
        self.seconds: float = _RATE_LIMIT_WAIT_SECONDS
        if after.isdecimal():
            self.seconds = int(after)
        elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            self.seconds = max(int(reset) - time.time(), 0) + 1


def back_off(attempt: int) -> None:
    """Give a failing server, or a write that is still under way, some time."""
    time.sleep(2**attempt)


class Client:
    """The REST and GraphQL APIs. Paths are relative to the repository."""

    def __init__(self, host: Host) -> None:
        self.host = host
        # PyGithub's own retry would send a review again after a 502.
        self._requester = Github(
            auth=Auth.Token(host.token) if host.token else None,
            base_url=host.api_url,
            timeout=_TIMEOUT_SECONDS,
            retry=0,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def close(self) -> None:
        """Close the connections."""
        self._requester.close()

    def rest(self, verb: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """One request's answer."""
        return self._send(verb, f"/repos/{self.host.repository}/{path}", body, repeatable=verb != "POST")[1]

    def user(self) -> Any:
        """The person whose token it is. An app's token is refused."""
        return self._send("GET", "/user", None, repeatable=True)[1]

    def pages(self, path: str) -> list[Any]:
        """Every item of a list."""
        items = []
        for page in count(1):
            url = f"/repos/{self.host.repository}/{path}?per_page=100&page={page}"
            headers, listed = self._send("GET", url, None, repeatable=True)
            if not isinstance(listed, list):
                raise GitHubError(f"the answer to GET {path} is not a list; check GITHUB_API_URL")
            items += listed
            if not listed or 'rel="next"' not in headers.get("link", ""):
                break
        return items

    def graphql(self, query: str, **variables: object) -> Any:
        """The data of a query, or of a mutation that is safe to repeat. None if it fails: no finding depends on it."""
        body = {"query": query, "variables": variables}
        try:
            return self._send("POST", self.host.graphql_url, body, repeatable=True)[1].get("data")
        except _RateLimitError:
            raise
        except GitHubError:
            return None

    def _send(self, verb: str, url: str, body: object, repeatable: bool) -> tuple[dict[str, Any], Any]:
        for attempt in range(1, ATTEMPTS):
            try:
                return self._send_once(verb, url, body)
            except _RateLimitError as limit:
                if limit.seconds > _LONGEST_WAIT_SECONDS:
                    raise
                time.sleep(limit.seconds)
            except UncertainError:
                if not repeatable:
                    raise
                back_off(attempt)
        return self._send_once(verb, url, body)

    def _send_once(self, verb: str, url: str, body: object) -> tuple[dict[str, Any], Any]:
        request = f"{verb} {url.partition('?')[0]}"
        try:
            # PyGithub's own check takes a redirect that it did not follow for a success.
            status, headers, text = self._requester.requestJson(verb, url, input=body)
            if status >= HTTPStatus.MULTIPLE_CHOICES:
                raise _failure(request, status, headers, text)
            data = json.loads(text) if text.lstrip().startswith(("{", "[")) else None
        except (requests.RequestException, ValueError) as error:
            # The text of these errors can quote the request's headers.
            raise UncertainError(f"{request} got no answer ({type(error).__name__}); run the job again") from None
        except RuntimeError:
            raise GitHubError(f"{request} leads to another host; check GITHUB_API_URL") from None
        if url == self.host.graphql_url:
            _check_graphql(headers, data)
        return headers, data


def _failure(request: str, status: int, headers: Mapping[str, Any], answer: str) -> GitHubError:
    said = ""
    # A proxy's answer can be anything.
    with suppress(ValueError, TypeError, KeyError):
        said = str(json.loads(answer)["message"])
    text = f"GitHub answered {request} with {status}" + (f" ({said[:200]})" if said else "")
    is_limited = (
        status == HTTPStatus.TOO_MANY_REQUESTS
        or (status == HTTPStatus.FORBIDDEN and ("retry-after" in headers or "rate limit" in said.lower()))
        or (status == HTTPStatus.UNPROCESSABLE_ENTITY and "submitted too quickly" in answer)
    )
    if is_limited:
        return _RateLimitError(headers)
    if status < HTTPStatus.BAD_REQUEST:
        return RefusedError(f"{text}; if the repository was renamed use its new name, or else check GITHUB_API_URL")
    if status in _REMEDIES:
        return RefusedError(f"{text}; {_REMEDIES[status]}")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return UncertainError(f"{text}; run the job again")
    return RejectedError(text)


def _check_graphql(headers: Mapping[str, Any], answer: Any) -> None:
    """GraphQL reports its failures in the body of a 200."""
    match answer:
        case {"errors": [{"type": "RATE_LIMITED" | "RATE_LIMIT"}, *_]}:
            raise _RateLimitError(headers)
        case {"data": dict()}:
            return
    raise RejectedError("GitHub's GraphQL API sent no data")
