"""What a Dockerfile, a shell script, a Makefile or a lock file installs."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from reviewer.syntax.source import Source

_IMAGES = ("dockerfile*", "containerfile*", "*.dockerfile")
_SCRIPTS = (".sh", ".bash", ".slurm", ".sbatch", ".mk", "Makefile", "makefile", "justfile")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pixi.lock")

_INSTALL = re.compile(
    r"\b(?:pip[\d.]*|conda|(?:micro)?mamba|uv|poetry|pixi)\b[^;&|]*? (?:install|create|add)\b([^;&|]*)"
)
_TAKE_A_VALUE = ("-c", "-e", "-f", "-i", "-n", "-p", "-r", "--channel", "--editable", "--name", "--requirement")
_ASSIGNMENT = re.compile(r"""\s*(?:(?:ARG|ENV|export)\s+)?(\w+)=["']?([^\s"']*)""")
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[-=]([^}]*))?\}|\$(\w+)")
_WHEEL = re.compile(r"(\w+)-(\d[^-]*)-.*\.whl")
_TORCH_IMAGE = re.compile(r"(?i)\s*FROM\s.*\bpytorch/pytorch:(\d+\.\d+)")
_NVIDIA_IMAGE = re.compile(r"(?i)\s*FROM\s.*\bnvcr\.io/nvidia/pytorch:(\d\d\.\d\d)")
_NVIDIA_IMAGE_WITH_TORCH_2_6 = "25.01"
_LOCKED = re.compile(r'^name = "(.+)"\r?\nversion = "(.+)"', re.MULTILINE)
_LOCKED_BY_PIXI = re.compile(r"^- (?:conda|pypi): \S+/([\w.-]+?)-(\d[^-\s]*)-[^/\s]+\r?$", re.MULTILINE)


def is_image(path: str) -> bool:
    """Whether a file describes a container."""
    name = posixpath.basename(path).lower()
    return any(fnmatch(name, pattern) for pattern in _IMAGES) and not name.endswith(".dockerignore")


def is_lock(path: str) -> bool:
    """Whether a file records the versions that a resolver chose."""
    return posixpath.basename(path) in _LOCKS


def may_install(path: str) -> bool:
    """Whether a file is one that `installed_by` reads."""
    return path.endswith(_SCRIPTS) or is_lock(path) or ("file" in path and is_image(path))


def installed_by(source: Source) -> Iterator[tuple[str, int]]:
    """Each package as pip or conda spells it, with its line."""
    if is_lock(source.path):
        locked = (_LOCKED_BY_PIXI if source.path.endswith("pixi.lock") else _LOCKED).finditer(source.text)
        yield from ((f"{one[1]}=={one[2]}", source.line_at(one.start())) for one in locked)
        return
    variables: dict[str, str] = {}
    for line, written in _commands(source):
        command = _VARIABLE.sub(lambda use: variables.get(use[1] or use[3]) or use[2] or "$", written)
        if assignment := _ASSIGNMENT.match(command):
            variables[assignment[1]] = assignment[2][:100]
        if image := _TORCH_IMAGE.match(command):
            yield f"torch=={image[1]}", line
        for arguments in _INSTALL.findall(command):
            words = [word.strip("\"'") for word in arguments.split()]
            for before, word in zip(["", *words], words, strict=False):
                if before not in _TAKE_A_VALUE and not word.startswith("-"):
                    yield word, line


def given_by_its_base(image: Source) -> Iterator[tuple[str, int]]:
    """What a vendor's base image is known to hold at the least, as pip spells it, with its line."""
    for line, command in _commands(image):
        if (base := _NVIDIA_IMAGE.match(command)) and base[1] >= _NVIDIA_IMAGE_WITH_TORCH_2_6:
            yield "torch>=2.6", line


def pin_of_wheel(entry: str) -> str | None:
    """What the path or address of a wheel installs, as pip would pin it."""
    wheel = _WHEEL.fullmatch(entry.rpartition("/")[2])
    return wheel and f"{wheel[1]}=={wheel[2]}"


def _commands(source: Source) -> Iterator[tuple[int, str]]:
    """The lines without comments, each joined with those that a backslash adds to it."""
    parts: list[str] = []
    for number, line in enumerate([*source.lines, ""], 1):
        code = f" {line}".partition(" #")[0].rstrip()
        parts.append(code.removesuffix("\\"))
        if not code.endswith("\\") and not line.lstrip().startswith("#"):
            start = next((index for index, part in enumerate(parts) if part), 0)
            yield number - len(parts) + 1 + start, " ".join(parts)
            parts = []
