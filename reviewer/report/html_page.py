"""A page that needs no other file."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import msgspec

from reviewer.core.templating import template_environment
from reviewer.report.html_text import visible


def sealed_page(template: str, styles: Sequence[str], scripts: Sequence[str], texts: Mapping[str, Any]) -> str:
    """Its policy lets only our own script and style run, and lets nothing be fetched."""
    style, script = "\n".join(map(_asset, styles)), "\n".join(map(_asset, scripts))
    environment = template_environment()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(f"html/{template}").render(
        **_all_visible(msgspec.to_builtins(texts)),
        style=style,
        script=script,
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'",
    )


def _all_visible(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _all_visible(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_all_visible(item) for item in data]
    return visible(data) if isinstance(data, str) else data


def _asset(name: str) -> str:
    return files("reviewer.templates").joinpath("html").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
