"""The links from configs to programs that commands give."""

from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Links
from reviewer.core.findings import Evidence
from reviewer.semantics.commands.catalogue import Commands
from reviewer.tree import Tree


def link_by_commands(tree: Tree) -> None:
    """Give `Links` what commands say. Use `tree.shared(link_by_commands)`, before any question about links."""
    commands = tree.shared(Commands)
    paths = [path for path in commands.paths if not path.endswith(".py")] if tree.shared(Documents).paths else []
    for command in commands.in_files(paths):
        launch = tree.shared(Launches).configured(command)
        if launch and (launch.config or not launch.named_by) and command.setting != "unparsed":
            why = Evidence(f"this command runs it with `{launch.program}`", command.path, command.line)
            keys = [one.keys for one in (*launch.overrides, *launch.choices)]
            tree.shared(Links).give(launch.config, launch.program, why, keys)
