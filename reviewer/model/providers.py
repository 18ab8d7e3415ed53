"""The SDK's client for Anthropic or for a cloud. Only a flag chooses, and each reads only its own variables."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from reviewer.model.errors import ModelError
from reviewer.model.options import ModelOptions

if TYPE_CHECKING:
    from anthropic.resources import Messages

ANTHROPIC = "https://api.anthropic.com"


class Provider(NamedTuple):
    """The variables of its key and address, and of what else it needs, by the client's parameter.

    With no key, a provider that has a `library` looks for the cloud's usual credentials through that.
    """

    client: str
    key_parameter: str
    key: str
    endpoint: str
    settings: Mapping[str, str] = {}
    library: str = ""
    model_prefix: str = ""


PROVIDERS = {
    "anthropic": Provider("Anthropic", "api_key", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "bedrock": Provider(
        "AnthropicBedrockMantle",
        "api_key",
        "AWS_BEARER_TOKEN_BEDROCK",
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        {"aws_region": "AWS_REGION"},
        library="boto3",
        model_prefix="anthropic.",
    ),
    "vertex": Provider(
        "AnthropicVertex",
        "access_token",
        "CLOUDSDK_AUTH_ACCESS_TOKEN",
        "ANTHROPIC_VERTEX_BASE_URL",
        {"region": "CLOUD_ML_REGION", "project_id": "ANTHROPIC_VERTEX_PROJECT_ID"},
        library="google.auth",
    ),
    "foundry": Provider(
        "AnthropicFoundry",
        "api_key",
        "ANTHROPIC_FOUNDRY_API_KEY",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        {"resource": "ANTHROPIC_FOUNDRY_RESOURCE"},
    ),
}


def has_credentials(options: ModelOptions) -> bool:
    """Whether there is a key, or a cloud's own way to find one."""
    return bool(options.key or PROVIDERS[options.provider].library)


def model_name(name: str, options: ModelOptions) -> str:
    """What the provider calls a model, so that one setting serves them all."""
    return PROVIDERS[options.provider].model_prefix * name.startswith("claude-") + name


def connect(options: ModelOptions, timeout: float) -> tuple["Messages", str]:
    """The Messages API and its address. Raises ModelError."""
    provider = PROVIDERS[options.provider]
    arguments: dict[str, Any] = {provider.key_parameter: _key(options) or None, **_place(options)}

    import anthropic

    try:
        # The SDK would obey any Retry-After, however long, and take the key along on a redirect.
        http = anthropic.DefaultHttpxClient(follow_redirects=False)
        sdk = getattr(anthropic, provider.client)(**arguments, timeout=timeout, max_retries=0, http_client=http)
    except Exception as error:
        # Its own words can hold a proxy's password.
        raise ModelError(
            f"the client does not start ({type(error).__name__}); check the proxy and certificate variables"
        ) from None
    if not _is_web_address(address := str(sdk.base_url)):
        raise ModelError(f"{provider.endpoint} is empty; unset it, or give it an address")
    return sdk.messages, address


def _key(options: ModelOptions) -> str:
    provider, key = PROVIDERS[options.provider], options.key
    if not has_credentials(options):
        raise ModelError(f"there is no key; set {provider.key}, or give the Action one")
    if not (key or _is_installed(provider.library)):
        raise ModelError(f"there is no key; set {provider.key}, or install reviewer's `{options.provider}` extra")
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"the key holds characters that no key has; check {provider.key}")
    return key


def _place(options: ModelOptions) -> dict[str, str | None]:
    provider = PROVIDERS[options.provider]
    endpoint = options.endpoint or (ANTHROPIC if options.provider == "anthropic" else None)
    if endpoint and not _is_web_address(endpoint):
        raise ModelError(f"the endpoint is not an http or https address; check {provider.endpoint}")
    # A resource is only another way to give the address, and the client refuses to get both.
    wanted = {name: variable for name, variable in provider.settings.items() if name != "resource" or not endpoint}
    if unset := [variable for name, variable in wanted.items() if not options.cloud.get(name)]:
        raise ModelError(f"{options.provider} needs {' and '.join(unset)}")
    return {"base_url": endpoint, **{name: options.cloud[name] for name in wanted}}


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:
        return False


def _is_web_address(endpoint: str) -> bool:
    try:
        parts = urlsplit(endpoint)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and endpoint.isprintable()
    except ValueError:
        return False
