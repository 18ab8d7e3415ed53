"""Requests to GitHub, repeated only where a repeat cannot post anything twice."""

import time
from collections.abc import Mapping
from http import HTTPStatus
from itertools import count
from typing import Any

import requests
from github import Auth, Github, GithubException

from reviewer.errors import ReviewerError
from reviewer.github.host import Host

ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 120
_RATE_LIMIT_WAIT_SECONDS = 60
_TIMEOUT_SECONDS = 30


class GitHubError(ReviewerError):
    """GitHub did not do what was asked."""


class RefusedError(GitHubError):
    """The token may not do this, or the thing does not exist: GitHub answers 404 for both."""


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
        """The data of a query, or of a mutation that is safe to repeat."""
        body = {"query": query, "variables": variables}
        return self._send("POST", self.host.graphql_url, body, repeatable=True)[1].get("data")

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
            headers, data = self._requester.requestJsonAndCheck(verb, url, input=body)
        except GithubException as error:
            raise _failure(request, error) from None
        except (requests.RequestException, ValueError) as error:
            # The text of these errors can quote the request's headers.
            raise UncertainError(f"{request} got no answer ({type(error).__name__}); run the job again") from None
        except (AssertionError, RuntimeError):
            raise GitHubError(f"{request} leads to another host; check GITHUB_API_URL and GITHUB_GRAPHQL_URL") from None
        if url == self.host.graphql_url:
            _check_graphql(headers, data)
        return headers, data


def _failure(request: str, error: GithubException) -> GitHubError:
    headers = error.headers or {}
    said = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
    text = f"GitHub answered {request} with {error.status}" + f" ({said[:200]})" * bool(said)
    is_limited = "retry-after" in headers or "rate limit" in said.lower()
    if error.status == HTTPStatus.TOO_MANY_REQUESTS or (error.status == HTTPStatus.FORBIDDEN and is_limited):
        return _RateLimitError(headers)
    if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return RefusedError(f"{text}; give GITHUB_TOKEN the permissions `contents: read` and `pull-requests: write`")
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return UncertainError(f"{text}; run the job again")
    return RejectedError(text)


def _check_graphql(headers: Mapping[str, Any], answer: Any) -> None:
    """GraphQL reports its failures in the body of a 200."""
    if not isinstance(answer, dict):
        raise UncertainError("GitHub's GraphQL API sent an empty answer; run the job again")
    for error in answer.get("errors") or ():
        text = f"GitHub's GraphQL API answered: {str(error.get('message'))[:200]}"
        if error.get("type") in ("RATE_LIMITED", "RATE_LIMIT"):
            raise _RateLimitError(headers)
        is_refusal = error.get("type") in ("FORBIDDEN", "NOT_FOUND", "INSUFFICIENT_SCOPES")
        raise RefusedError(text) if is_refusal else UncertainError(text)
