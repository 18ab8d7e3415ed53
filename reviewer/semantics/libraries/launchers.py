"""The programs that start another, whose name and arguments follow their own options."""

import re
from typing import NamedTuple


class Launcher(NamedTuple):
    """`switches` take no value, `module_flags` make the program a module, and `ends` mean that there is none.

    `operands` counts the words of its own that come first. One that `runs_python` starts no other kind of program.
    """

    switches: frozenset[str] = frozenset()
    module_flags: tuple[str, ...] = ()
    ends: tuple[str, ...] = ("--help", "--version")
    operands: int = 0
    runs_python: bool = False


def _flags(names: str) -> frozenset[str]:
    return frozenset(names.split())


PYTHON = Launcher(_flags("-u -O -OO -B -E -I -s -S -i"), ("-m",), ("-c", "-", "-V", "--version"), runs_python=True)
_DISTRIBUTED = Launcher(module_flags=("-m", "--module"), ends=("--no-python", "--no_python"), runs_python=True)
_SHELL = Launcher(_flags("-e -x -u -l -ex -eu -eux"), ends=("-c", "-lc", "-n", "-s"))
_UV_SWITCHES = _flags(
    "--active --all-extras --all-groups --all-packages --dev --exact --frozen --isolated --locked --no-build-isolation "
    "--no-cache --no-dev --no-project --no-sync --offline --quiet --script -q -s"
)

LAUNCHERS: dict[tuple[str, ...], Launcher] = {
    ("python",): PYTHON,
    **dict.fromkeys((("torchrun",), ("deepspeed",), ("accelerate", "launch"), ("accelerate-launch",)), _DISTRIBUTED),
    **dict.fromkeys((("coverage", "run"), ("ipython",), ("colossalai", "run")), _DISTRIBUTED),
    **dict.fromkeys((("bash",), ("sh",), ("zsh",), ("source",), (".",)), _SHELL),
    ("uv", "run"): Launcher(_UV_SWITCHES, ("-m", "--module")),
    **{(name, "run"): Launcher() for name in ("poetry", "pixi", "pdm", "hatch", "pipenv")},
    **{(name, "run"): Launcher(_flags("--no-capture-output --live-stream")) for name in ("conda", "mamba")},
    **{(name,): Launcher(_flags("-l -u --label --overlap --exclusive --pty")) for name in ("srun", "sbatch")},
    **{(name,): Launcher(_flags("--allow-run-as-root --oversubscribe")) for name in ("mpirun", "mpiexec")},
    **{(name,): Launcher() for name in ("env", "exec", "time", "nohup", "nice", "sudo", "numactl", "xvfb-run")},
    ("timeout",): Launcher(operands=1),
    ("ray", "job", "submit"): Launcher(_flags("--no-wait")),
    ("nsys", "profile"): Launcher(),
}
LONGEST_NAME = max(map(len, LAUNCHERS))
VERSIONED_PYTHON = re.compile(r"python[\d.]*")

LAUNCHING_MODULES = {
    **dict.fromkeys(("torch.distributed.run", "torch.distributed.launch"), _DISTRIBUTED),
    **dict.fromkeys(("accelerate.commands.launch", "deepspeed.launcher.runner"), _DISTRIBUTED),
    **dict.fromkeys(("pdb", "cProfile", "debugpy"), _DISTRIBUTED),
}
ADDED_FLAGS = frozenset({"local_rank"})
"""A launcher passes these to its program itself."""

READ_FILES = frozenset({"pip", "pip3", "uv", "docker", "podman", "conda", "mamba", "pytest", "accelerate"})
"""Tools that read the files which they are given."""
SHELL_TOOLS = frozenset(
    {
        *("echo", "printf", "set", "test", "exit", "trap", "eval", "cd", "ls", "rm", "cp", "mv", "mkdir", "cat"),
        *("grep", "sed", "awk", "find", "tar", "git", "curl", "wget", "tee", "touch", "chmod", "apt", "apt-get"),
    }
)
"""These take nothing that is a setting of ours."""

HYDRA_VALUED = {
    **dict.fromkeys(("--config-name", "-cn"), "name"),
    **dict.fromkeys(("--config-path", "-cp"), "path"),
    **dict.fromkeys(("--config-dir", "-cd"), "dir"),
    **dict.fromkeys(("--cfg", "-c", "--package", "-p", "--info", "-i", "--experimental-rerun"), "other"),
}
HYDRA_SWITCHES = _flags("--help -h --hydra-help --version --resolve --run -r --multirun -m --shell-completion -sc")
HELP = _flags("--help -h --version --print_config")
HYDRA_NO_SINGLE_RUN = HELP | _flags("--cfg -c --info -i --hydra-help --multirun -m")
"""With these, a program only prints something, or is run once for each item of a sweep."""

OWN_FLAGS = frozenset({"help", "config", "config_path", "print_config", "print_shtab", "args_file"})
"""Loaders that make flags from fields add some of these."""
SECTION_KEYS = frozenset({"help", "type", "class_path", "init_args", "dict_kwargs"})
"""With these, jsonargparse and draccus choose and fill a section's class."""
DOTTED_LOADERS = frozenset({"tyro", "simple_parsing", "jsonargparse", "draccus", "pyrallis"})

PROCESSES_PER_NODE = "--nproc-per-node"
NODES = "--nnodes"
"""torchrun's flags, whose product the program finds in this variable, or by this call."""
WORLD_SIZE_VARIABLE = "WORLD_SIZE"
WORLD_SIZE_CALL = "torch.distributed.get_world_size"
