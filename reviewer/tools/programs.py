"""The programs that are installed with us, run where the reviewed repository cannot steer them."""

import hashlib
import importlib
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal

from reviewer.repo.git import without_git_variables

Program = Literal["ruff", "ty"]

_SECONDS = 300
_SECONDS_BETWEEN_LOOKS = 0.1
# Windows takes 32,767 characters, quotes included.
LONGEST_COMMAND = 16_000
_STEERING_VARIABLES = ("RUFF_", "TY_", "PYTHON", "VIRTUAL_ENV", "CONDA_", "FORCE_COLOR", "CLICOLOR", "XDG_CONFIG")


class ToolError(Exception):
    """A tool could not do its job. The message is one line."""


class CrashError(ToolError):
    """A tool died, as it does on a file that is nested too deeply."""


@cache
def version_of(program: Program) -> str:
    """The installed version."""
    return run(program, ["--version"], Path(_binary(program)).parent).split()[1]


def run(program: Program, arguments: Sequence[str], folder: Path, stop: threading.Event | None = None) -> str:
    """A program's output. Another thread may set `stop` to end it early. Raises ToolError."""
    inherited = without_git_variables()
    try:
        with (
            _shortened(arguments) as words,
            subprocess.Popen(
                [_binary(program), *words],
                cwd=folder,
                env={name: value for name, value in inherited.items() if not name.startswith(_STEERING_VARIABLES)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            ) as done,
        ):
            output, errors = _wait_for(done, program, stop or threading.Event())
    except (OSError, ValueError) as error:
        raise ToolError(f"{program} could not start: {error}") from None
    if done.returncode not in (0, 1, 2):
        raise CrashError(f"{program} crashed")
    if done.returncode:
        complaints = errors.decode(errors="replace").replace(f"{folder}/", "").splitlines()
        causes = [line.strip().removeprefix("Cause: ") for line in complaints if any(map(str.isalpha, line))]
        raise ToolError(f"{program} failed: {causes[-1][:200] if causes else f'exit status {done.returncode}'}")
    return output.decode(errors="replace")


@contextmanager
def _shortened(arguments: Sequence[str]) -> Iterator[Sequence[str]]:
    """Both programs read `@FILE` as that file's lines. A path with a line break in it stays on the command line."""
    if len(subprocess.list2cmdline(arguments)) <= LONGEST_COMMAND:
        yield arguments
        return
    with tempfile.TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as scratch:
        listing = Path(scratch, "arguments")
        listing.write_bytes("".join(f"{word}\n" for word in arguments if word.isprintable()).encode())
        yield [f"@{listing}", *(word for word in arguments if not word.isprintable())]


def _wait_for(process: subprocess.Popen[bytes], program: Program, stop: threading.Event) -> tuple[bytes, bytes]:
    deadline = time.monotonic() + _SECONDS
    try:
        while time.monotonic() < deadline:
            if stop.is_set():
                raise ToolError(f"{program} was stopped")
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=_SECONDS_BETWEEN_LOOKS)
        raise ToolError(f"{program} took longer than the limit of {_SECONDS} seconds")
    finally:
        process.kill()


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
