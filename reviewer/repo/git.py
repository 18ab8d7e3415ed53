"""The `git` program, run so that neither the user's settings nor the repository's change its answers."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path

from reviewer.core import limits
from reviewer.core.errors import ReviewerError, UnavailableError, UnreadableError

# A repository's own config could otherwise name programs for these read-only commands to run.
_PINNED = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "log.follow=false",
    "protocol.ext.allow=never",
    "i18n.logOutputEncoding=UTF-8",
)
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


class GitError(ReviewerError):
    """A git command failed."""


def without_git_variables() -> dict[str, str]:
    """The environment for a child that must not touch the repository whose hook started us."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}


class Git:
    """One repository, with or without a work tree."""

    def __init__(self, directory: Path, environment: Mapping[str, str] | None = None) -> None:
        self.directory = directory.absolute()
        self.environment = {**(os.environ if environment is None else environment), **_ENVIRONMENT}
        self._reader: subprocess.Popen[bytes] | None = None
        self._reading = threading.Lock()
        self._inherited: list[subprocess.Popen[bytes]] = []
        self._process = os.getpid()

    def configured(self, settings: Mapping[str, str]) -> "Git":
        """This repository with more settings. They travel in the environment, so no process list shows them."""
        environment = dict(self.environment)
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return Git(self.directory, environment | {"GIT_CONFIG_COUNT": str(first + len(settings))})

    def run(self, *arguments: str, succeeds_with: tuple[int, ...] = (0,)) -> bytes:
        """A command's output."""
        with self._start(arguments, subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(b"")
            finally:
                process.kill()
        if process.returncode < 0:
            # No GitError, which callers take for git's answer that something does not exist.
            raise ReviewerError(f"git {arguments[0]} was ended by signal {-process.returncode}; run the review again")
        if process.returncode not in succeeds_with:
            complaints = errors.decode(errors="replace").strip().splitlines() or ["no message"]
            cause = next((line for line in complaints if line.startswith("fatal:")), complaints[-1])
            raise GitError(f"git {arguments[0]} failed: {cause.removeprefix('fatal: ')}")
        return output

    def ask(self, *arguments: str) -> str | None:
        """A command's output as text, or None if it fails."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except GitError:
            return None

    def records(self, *arguments: str) -> list[str]:
        """The NUL-terminated records of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """The id of the commit that a revision names, if this clone has it."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def read_blob(self, blob: str) -> bytes:
        """A blob's bytes, through one long-lived process."""
        with self._reading:
            if self._process != os.getpid():
                # After a fork, the reader is still the parent's to use and to stop.
                self._inherited += filter(None, [self._reader])
                self._reader, self._process = None, os.getpid()
            reader = self._reader = self._reader or self._start(("cat-file", "--batch"), subprocess.DEVNULL)
            assert reader.stdin and reader.stdout
            with contextlib.suppress(BrokenPipeError):
                reader.stdin.write(f"{blob}\n".encode())
                reader.stdin.flush()
            header = reader.stdout.readline().split()
            if len(header) == 3 and int(header[2]) <= limits.FILE_BYTES:
                data = reader.stdout.read(int(header[2]) + 1)
                if len(data) > int(header[2]):
                    return data[:-1]
            # Git has died on a blob that a partial clone could not fetch, or is about to send too much.
            self.close()
            if len(header) == 3 and int(header[2]) > limits.FILE_BYTES:
                raise too_large()
            raise UnavailableError("its contents are not in this clone; fetch them or use a full clone")

    def close(self) -> None:
        """Stop the blob reader. It starts again when needed."""
        if reader := self._reader:
            self._reader = None
            reader.kill()
            with contextlib.suppress(BrokenPipeError):
                reader.__exit__(None, None, None)

    def _start(self, arguments: tuple[str, ...], errors: int) -> subprocess.Popen[bytes]:
        command = ["git", *(word for setting in _PINNED for word in ("-c", setting)), *arguments]
        try:
            return subprocess.Popen(
                command,
                cwd=self.directory,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except FileNotFoundError:
            raise GitError("git was not found; install it and put it on PATH") from None


def too_large() -> UnreadableError:
    """The refusal of a file past the size limit."""
    return UnreadableError(f"it is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB")
