"""The versions of a tool that a manifest, a lock file or a CI script names."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

_VERSION = r"\d+(?:\.\d+)+"
_BOUND = r"(?:[=~!<>]=|[<>=@])\s*v?\d[\d.]*\*?"
_SPELLINGS = (
    # In a requirement or on a command line: ruff>=0.4,<0.5 or ruff@0.5.1
    rf"^[^#\n]*?(?<![\w-])NAME\s*({_BOUND}(?:\s*,\s*{_BOUND})*)",
    # As Poetry, Pipenv and pixi write it
    r"""^\s*NAME\s*=\s*(?:\{[^}\n]*version\s*=\s*)?["']([=~^!<>]*\s*\d[^"']*)["']""",
    r'^name = "NAME"\s+version = "(.+?)"',
    # As the input of the tool's own GitHub Action
    r"""/NAME-action@.*\n\s*with:.*\n(?:\s*[\w-]+:.*\n)*?\s*version:\s*["']?v?([=~<>]*\s*\d[^"'#\n]*)""",
)


def bounds_in(text: str, package: str) -> list[str]:
    """Each version, or range of them, that a text gives a package."""
    patterns = (spelling.replace("NAME", re.escape(package)) for spelling in _SPELLINGS if package in text)
    return [found.strip() for pattern in patterns for found in re.findall(pattern, text, re.MULTILINE)]


def is_exact(bounds: str) -> bool:
    """Whether some bounds name one version, or one release."""
    return re.fullmatch(rf"(?:[=~]=|[=@~^])?\s*v?{_VERSION}(?:\.\*)?", bounds) is not None


def admits(bounds: str, version: str) -> bool:
    """Whether a version lies within some bounds, or is of the release that they name. Empty bounds are unknown."""
    if is_exact(bounds):
        return release(bounds) == release(version)
    try:
        return bool(bounds) and version in SpecifierSet(bounds)
    except InvalidSpecifier:
        return False


def lowest(bounds: str) -> str:
    """The lowest version that some bounds mention; empty if there is none."""
    return str(min(re.findall(_VERSION, bounds), key=release, default=""))


def release(version: str) -> tuple[int, ...]:
    """A version's major and minor numbers, within which a tool's behaviour holds."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))
