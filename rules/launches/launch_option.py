from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Finding, RepositoryRule, Tree
from reviewer.configs.launches.affected import affected_commands
from reviewer.configs.launches.findings import Misused, findings_for, summary_of_misuses
from reviewer.configs.launches.leftovers import leftovers
from reviewer.configs.launches.misuses import Misuses
from reviewer.semantics.history import edit_behind

_PARSER = """\
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--steps", type=int)
parser.add_argument("--data", required=True)
args = parser.parse_args()
"""
_HYDRA = {
    "train.py": "import hydra\n\n@hydra.main(config_path='conf', config_name='train')\ndef main(cfg): ...",
    "conf/train.yaml": "trainer:\n  steps: 100",
}


class LaunchOption(RepositoryRule):
    """A command passes an option or a value that its program does not take.

    The job waits in the queue and then dies, or runs with the setting ignored. Each
    [command](recipes.md#commands) is read as its program would read it. The rule reports:

    - a flag that the parser lacks, a value of the wrong type or outside the choices, and a required flag left out;
    - a Hydra override of a key that the composed config lacks, and an option or `--config-name` that has no file;
    - a `section.key=` that the section's class lacks;
    - an option that the change removed. A rename is one comment, with one fix for all;
    - a name that no other file has, one letter from a setting that the code knows.

    It is an error where a script must fail, and a warning in a page, a comment or one branch of a script.
    All that is wrong with one command is one comment.
    A flag that argparse lacks, and a `--section.key` that no class has, are reported by `stale-reference`.

    Left alone: `+key`, prefixes of flags, what `parse_known_args` leaves, and words known only at run time.
    """

    id = "launch-option"
    raises_errors = True
    question = "Does the program that this command starts take this option, perhaps through a library or an alias?"

    flags = [
        {"train.py": _PARSER, "run.sh": "python train.py --data text --steps 1e3"},
        {"train.py": _PARSER, "run.sh": "for n in 1 2; do torchrun train.py --steps $n; done"},
        {**_HYDRA, "run.sh": "python train.py trainer.stpes=5"},
    ]
    allows = [
        {"train.py": _PARSER, "run.sh": 'torchrun --nproc-per-node 8 train.py --step $N "$@"'},
        {**_HYDRA, "run.sh": "python train.py trainer.steps=5 +trainer.seed=1"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        misuses = [
            Misused(command.path, command.line, misuse)
            for command in tree.shared(affected_commands)
            for misuse in tree.shared(Misuses).of(command)
            if not misuse.is_a_stale_flag
        ]
        # A loop or a function passes one written word many times.
        every = (*(Misused(path, one.word.line, one) for path, one in leftovers(tree)), *misuses)
        distinct = {(one.path, one.misuse.word.line, one.misuse.subject): one for one in every}
        yield from findings_for(distinct.values(), self.id, tree)

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return summary_of_misuses(occurrences)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=finding.cause or edit_behind(finding, change))
