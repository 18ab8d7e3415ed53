"""The programs that are installed with us, run where the reviewed repository cannot steer them."""

import hashlib
import importlib
import subprocess
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from reviewer.repo.git import without_git_variables

Program = Literal["ruff", "ty"]

_SECONDS = 300
_STEERING_VARIABLES = ("RUFF_", "TY_", "PYTHON", "VIRTUAL_ENV", "CONDA_", "FORCE_COLOR", "CLICOLOR", "XDG_CONFIG")


class ToolError(Exception):
    """A tool could not do its job. The message is one line."""


class CrashError(ToolError):
    """A tool died, as it does on a file that is nested too deeply."""


@cache
def version_of(program: Program) -> str:
    """The installed version."""
    return run(program, ["--version"], Path(_binary(program)).parent).split()[1]


def run(program: Program, arguments: Sequence[str], folder: Path) -> str:
    """A program's output. Raises ToolError."""
    inherited = without_git_variables()
    try:
        done = subprocess.run(
            [_binary(program), *arguments],
            cwd=folder,
            env={name: value for name, value in inherited.items() if not name.startswith(_STEERING_VARIABLES)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"{program} took longer than the limit of {_SECONDS} seconds") from None
    except (OSError, ValueError) as error:
        raise ToolError(f"{program} could not start: {error}") from None
    if done.returncode not in (0, 1, 2):
        raise CrashError(f"{program} crashed")
    if done.returncode:
        complaints = done.stderr.decode(errors="replace").replace(f"{folder}/", "").splitlines()
        causes = [line.strip().removeprefix("Cause: ") for line in complaints if any(map(str.isalpha, line))]
        raise ToolError(f"{program} failed: {causes[-1][:200] if causes else f'exit status {done.returncode}'}")
    return done.stdout.decode(errors="replace")


def culprits(paths: Sequence[str], attempt: Callable[[Sequence[str]], object]) -> list[str]:
    """The files that crash a tool on their own, found by halving."""
    try:
        attempt(paths)
    except CrashError:
        middle = len(paths) // 2
        return [*culprits(paths[:middle], attempt), *culprits(paths[middle:], attempt)] if middle else list(paths)
    return []


def digest(*parts: object) -> str:
    """A short name for plain data, to use in a cache key."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@cache
def _binary(program: Program) -> str:
    """The copy in our own environment, whatever is on PATH."""
    try:
        return str(getattr(importlib.import_module(program), f"find_{program}_bin")())
    except (ImportError, FileNotFoundError):
        raise ToolError(f"{program} is not installed; reinstall recipe-reviewer") from None
