"""Running reviewed code under bubblewrap, on a throwaway copy. There is no other way to run it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing.connection import wait
from pathlib import Path
from typing import NamedTuple

from reviewer.core.limits import MEGABYTE
from reviewer.model.deadline import Deadline
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot

MEMORY_BYTES = 4096 * MEGABYTE

_FILE_BYTES = 1024 * MEGABYTE
_PROCESSES = 2048
_OUTPUT_BYTES = 16 * MEGABYTE
_KEPT_FROM_START, _KEPT_FROM_END = 2000, 6000
_PROBE_SECONDS = 30
_SECONDS_BETWEEN_LOOKS = 0.1

_ROOT, _KIT, _RECORD = "/repo", "/kit", "/record"
_LIST_INSTALLED = """
import importlib.metadata, platform, sitecustomize
sitecustomize.note("has", "Python " + platform.python_version())
for one in importlib.metadata.distributions():
    sitecustomize.note("has", f"{one.metadata['Name']} {one.version}".lower())
"""
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
# The rest of an environment's folder may be a checkout or a home, with tokens in it.
_PARTS_OF_PYTHON = ("bin", "lib", "lib64", "pyvenv.cfg")
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"),
)


class Run(NamedTuple):
    """A command's exit status and its output, shortened. `stopped` says which limit ended it, if one did.

    `record` holds the lines that the kit wrote.
    """

    status: int
    output: str
    stopped: str = ""
    record: tuple[str, ...] = ()

    def noted(self, kind: str) -> list[str]:
        """What the record has of one kind, each once."""
        return sorted({line.removeprefix(f"{kind} ") for line in self.record if line.startswith(f"{kind} ")})

    @property
    def outcome(self) -> str:
        """What happened, to follow the command's name in a sentence."""
        return self.stopped or (f"fails with status {self.status}" if self.status else "passes")

    @property
    def last_line(self) -> str:
        """Where a shell or Python says why it gave up."""
        return self.output.rpartition("\n")[2][:200]

    @property
    def failed(self) -> bool:
        """Whether the command ran to its end and reported a failure."""
        return self.status != 0 and not self.stopped


class Sandbox:
    """No network, no variables of ours and no files but the system's programs, one Python and the copy.

    `python` is an interpreter or its environment. By default it is ours, without our packages.
    """

    def __init__(self, python: Path | None, deadline: Deadline | None = None) -> None:
        self._deadline = deadline or Deadline()
        chosen = Path(os.path.normpath(python.absolute())) if python else Path(sys.executable).resolve()
        self.python = chosen / "bin" / "python3" if chosen.is_dir() else chosen
        self._bubblewrap = shutil.which("bwrap")

    @cached_property
    def problem(self) -> str:
        """Why nothing can be run, or nothing. Only starting it tells: many hosts forbid user namespaces."""
        if not self._bubblewrap:
            return "bubblewrap was not found; install it (Linux only)"
        probe = self._run(Snapshot({}), [str(self.python), "-c", ""], _PROBE_SECONDS)
        if probe.status == 0:
            return ""
        cause = probe.stopped or probe.last_line
        return f"the sandbox does not start ({cause}); see docs/model.md"

    @cached_property
    def installed(self) -> list[str]:
        """Python and the distributions that scripts can import, each with its version."""
        run = self.run(Snapshot({}), [str(self.python), "-c", _LIST_INSTALLED], _PROBE_SECONDS, with_kit=True)
        return run.noted("has")

    def run(self, snapshot: Snapshot, command: Sequence[str], seconds: int, with_kit: bool = False) -> Run:
        """Run a command at the root of a copy of the snapshot. Hooks and tests run as they are, without `kit/`."""
        if self.problem:
            return Run(1, "", f"cannot run: {self.problem}")
        return self._run(snapshot, command, seconds, with_kit)

    def _run(self, snapshot: Snapshot, command: Sequence[str], seconds: int, with_kit: bool = False) -> Run:
        files = (path for path in snapshot.files if ".git" not in path.split("/"))
        limits = (f"--data={MEMORY_BYTES}", f"--fsize={_FILE_BYTES}", f"--nproc={_PROCESSES}", "--core=0")
        try:
            with (
                scratch_copy(snapshot, files) as copy,
                tempfile.TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as temporary,
                # It is mounted by itself, so that nothing inside can put a link in its place.
                tempfile.NamedTemporaryFile(prefix="reviewer-") as record,
            ):
                _add_links(snapshot, copy)
                kit = ("--ro-bind", str(Path(__file__).with_name("kit")), _KIT, "--bind", record.name, _RECORD)
                walls = [*_ISOLATION, *kit * with_kit, *self._mounts(copy, temporary), *self._variables(with_kit)]
                run = _watch(
                    [str(self._bubblewrap), *walls, "--", "/usr/bin/prlimit", *limits, "--", *command],
                    seconds,
                    self._deadline,
                )
                return run._replace(record=tuple(os.fsdecode(record.read(MEGABYTE)).splitlines()))
        except (OSError, ValueError, RecursionError) as error:
            return Run(1, "", f"cannot run: {error}")

    def _mounts(self, copy: Path, temporary: str) -> Iterator[str]:
        yield from ("--bind", temporary, "/tmp", "--bind", temporary, "/dev/shm", "--bind", str(copy), _ROOT)
        for path in dict.fromkeys([*_SYSTEM, *_python_folders(self.python)]):
            yield from ("--ro-bind-try", path, path)
        # Both live in memory, where no limit of ours would count what is written.
        yield from ("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", _ROOT)

    def _variables(self, with_kit: bool) -> Iterator[str]:
        variables = {
            "PATH": f"{self.python.parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": f"{_KIT}:" * with_kit + f"{_ROOT}:{_ROOT}/src",
            "HOME": "/tmp",
            "USER": "nobody",
            "LANG": "C.UTF-8",
        }
        # A process that forks after OpenMP has started threads can hang, which would pass for the bug.
        for name, value in (variables | ({"OMP_NUM_THREADS": "1"} if with_kit else {})).items():
            yield from ("--setenv", name, value)


def _python_folders(python: Path) -> Iterator[str]:
    """Bubblewrap follows links on the host, so a `lib` that leads out of its environment would expose its target."""
    for prefix in _prefixes(python):
        for folder in (prefix / part for part in _PARTS_OF_PYTHON):
            if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(prefix)):
                yield str(folder)


def _prefixes(python: Path) -> list[Path]:
    """The environment that holds an interpreter, and the installations that it stands on."""
    steps = [python]
    while steps[-1].is_symlink() and steps.count(steps[-1]) == 1:
        steps.append(Path(os.path.normpath(steps[-1].parent / steps[-1].readlink())))
    folders = [step.parent for step in (*steps, Path(os.path.realpath(python)))]
    with suppress(OSError):
        settings = (python.parent.parent / "pyvenv.cfg").read_text(errors="replace")
        folders += map(Path, re.findall(r"^home *= *(/.*)$", settings, re.MULTILINE))
    return [folder.parent for folder in folders if any(folder.parent.glob("lib*/python3*"))]


def _add_links(snapshot: Snapshot, copy: Path) -> None:
    """Links that stay inside the tree, which tests may depend on."""
    for path, entry in snapshot.entries.items():
        if entry.kind == "link" and (target := snapshot.resolve(path)) is not None:
            with suppress(OSError):
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                (copy / path).symlink_to(os.path.relpath(copy / target, (copy / path).parent))


@contextmanager
def _started(command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Bubblewrap's process. All that it has started is ended with the block."""
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as report:
        with os.fdopen(writer, "wb"):
            process = subprocess.Popen(
                [command[0], "--info-fd", str(writer), *command[1:]],
                # Bubblewrap's own variables can be read from inside, so it gets none.
                env={},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[writer],
            )
        with process:
            try:
                yield process
            finally:
                # `--die-with-parent` holds only once the sandbox is set up. Ending its first process ends them all.
                if process.returncode is None:
                    with suppress(ValueError, ProcessLookupError):
                        os.kill(json.load(report)["child-pid"], signal.SIGKILL)
                    process.kill()


def _watch(command: Sequence[str], seconds: int, deadline: Deadline) -> Run:
    end = time.monotonic() + seconds
    output, stopped = bytearray(), ""
    with _started(command) as process:
        assert process.stdout
        is_open = True
        while is_open or process.poll() is None:
            if stopped := _limit_reached(len(output), seconds, end, deadline):
                break
            if not is_open:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_BETWEEN_LOOKS)
            elif wait([process.stdout.fileno()], _SECONDS_BETWEEN_LOOKS):
                output += (chunk := os.read(process.stdout.fileno(), 65536))
                is_open = bool(chunk)
    if len(output) > _KEPT_FROM_START + _KEPT_FROM_END:
        output[_KEPT_FROM_START:-_KEPT_FROM_END] = b"\n[...]\n"
    return Run(process.returncode, output.decode(errors="replace").rstrip(), stopped)


def _limit_reached(size: int, seconds: int, end: float, deadline: Deadline) -> str:
    if size > _OUTPUT_BYTES:
        return f"was stopped after {_OUTPUT_BYTES // MEGABYTE} MB of output"
    if time.monotonic() >= end:
        return f"was stopped at its limit of {seconds} s"
    return "" if deadline.left else f"was stopped, since {deadline.error}"
