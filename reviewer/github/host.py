"""Which GitHub, which repository and whose token."""

import os
import re
from dataclasses import dataclass, field

from reviewer.core.errors import ReviewerError

_PUBLIC = "https://github.com"


@dataclass(frozen=True)
class Host:
    """`repository` is `OWNER/REPO`. Public repositories can be read with an empty token."""

    repository: str
    server_url: str
    api_url: str
    graphql_url: str
    token: str = field(repr=False)

    @property
    def repository_url(self) -> str:
        """The address of its pages, which git fetches from too."""
        return f"{self.server_url}/{self.repository}"


def take_host(repository: str) -> Host:
    """Read the runner's variables. The token leaves the environment, so that no child process inherits it."""
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise ReviewerError(f"{repository!r} is not a repository; set GITHUB_REPOSITORY to OWNER/REPO")
    token = os.environ.pop("GITHUB_TOKEN", "").strip()
    os.environ.pop("GH_TOKEN", None)
    if not re.fullmatch(r"[!-~]*", token):
        raise ReviewerError("the GitHub token holds a space or a line break; copy it again")
    # Either address implies the other, so that an Enterprise token is never sent to github.com.
    given_api = _address("GITHUB_API_URL", "")
    server = _address("GITHUB_SERVER_URL", _server_of(given_api) if given_api else _PUBLIC)
    api = given_api or _api_of(server)
    return Host(repository, server, api, _address("GITHUB_GRAPHQL_URL", f"{api.removesuffix('/v3')}/graphql"), token)


def _api_of(server: str) -> str:
    is_hosted = server == _PUBLIC or server.endswith(".ghe.com")
    return server.replace("://", "://api.") if is_hosted else f"{server}/api/v3"


def _server_of(api: str) -> str:
    return api.removesuffix("/api/v3") if api.endswith("/api/v3") else api.replace("://api.", "://")


def _address(variable: str, default: str) -> str:
    address = os.environ.get(variable, "").strip().rstrip("/") or default
    if address and not re.match(r"https?://[^/@\s]+(/|$)", address):
        raise ReviewerError(f"{variable} is not an address; give one such as https://github.example.com")
    return address
