from collections.abc import Iterator

from reviewer import Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree
from reviewer.repo.roles import is_record_of_the_past
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.inline_json import bad_json_in
from reviewer.syntax.shell.words import Break

_CAUSES = {
    "missing": "has no backslash at its end",
    "doubled": "ends in two backslashes, and only one continues it",
    "space": "has something after its backslash",
    "comment": "is followed by a comment, which ends the command",
    "blank": "is followed by a blank line, which ends the command",
    "glued": "has no blank before its backslash, so the two words are joined",
}


class BrokenCommand(RepositoryRule):
    """A command ends before its last arguments, or passes JSON that does not parse.

    When a backslash is lost, or has a blank, a comment or an empty line after it, the program starts without the
    rest of its options. The shell complains only when that run is over. That is an error in a script, and a
    warning in a page's shell block. There a comment in the way may only explain an excerpt, and is suspected.

    An argument that starts like a JSON object and does not parse is a warning. It is suspected if it is valid YAML,
    which some programs read instead.

    Left alone: comments, inline code, an excerpt with a line of `...`, scripts that cannot be parsed, and JSON with a
    part known only at run time.
    """

    id = "broken-command"
    raises_errors = True
    question = "Is this text run as it stands, by a shell?"

    flags = [
        {"run.sh": "python train.py \\\n  --seed 1\n  --steps 10"},
        {"run.sh": "python train.py \\\n  # --seed 1 \\\n  --steps 10"},
        {"run.sh": """python train.py --rope '{"factor": 2'"""},
    ]
    allows = [
        {"run.sh": "python train.py \\\n  --seed 1\n  # --steps 10"},
        {"README.md": "```sh\noptions:\n  --steps N  How long to train\n```"},
        {"README.md": "```sh\npython train.py \\\n  ...\n  --steps 10\n```"},
        {"run.sh": """python train.py --rope '{"factor": '$FACTOR'}'"""},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        commands = tree.shared(Commands)
        paths = (path for path in commands.paths if tree.in_focus(path) and tree.reports_on(path))
        for command in commands.in_files(path for path in paths if not path.endswith(".py")):
            if command.setting in ("script", "example") and not is_record_of_the_past(command.path):
                for found in command.breaks[:1]:
                    yield from self._break(found, command, tree)
                yield from self._bad_json(command)

    def _break(self, found: Break, command: Command, tree: Tree) -> Iterator[Finding]:
        lost = found.lost.partition("=")[0].strip("\"'")
        source = tree.source(command.path)
        between = source.lines[found.line - 1 : found.lost_line - 1] if source else ()
        is_annotated = found.kind in ("space", "comment") and any("#" in line for line in between)
        # A page also shows a program's help, with its flags under a heading.
        is_no_command = command.program.text.endswith(":") or any(line.strip() == "..." for line in between)
        if command.setting == "example" and is_no_command:
            return
        yield self.finding(
            Location(command.path, found.line, found.lost_line, subject=lost),
            f"`{lost}` does not reach the program: the line before it {_CAUSES[found.kind]}.",
            severity=Severity.ERROR if command.setting == "script" else None,
            suspected=is_annotated and command.setting != "script",
            evidence=[Evidence("the command starts here", command.path, (*command.launcher, command.program)[0].line)],
            group=f"{command.path} {found.kind}",
            fix=self._mend(command, tree),
        )

    def _mend(self, command: Command, tree: Tree) -> Fix | None:
        """Where a comment or a blank line is in the way, the author chooses what becomes of it."""
        source, edits = tree.source(command.path), []
        for found in command.breaks:
            line = source.lines[found.line - 1] if source else "#"
            text = line.rstrip(" \t\\")
            is_plain = "#" not in line and found.lost_line == found.line + 1
            edits.append(Edit(command.path, found.line, found.line, f"{text} \\\n") if is_plain else None)
        return self.fix("Continue the line", *edits)

    def _bad_json(self, command: Command) -> Iterator[Finding]:
        for word, reason, is_yaml in bad_json_in(command):
            if command.setting == "script" or "..." not in word.text:
                yield self.finding(
                    Location(command.path, word.line, word.line, subject=word.text),
                    "The program cannot read this argument: it is not valid JSON.",
                    suspected=is_yaml,
                    evidence=[Evidence(reason)],
                )
