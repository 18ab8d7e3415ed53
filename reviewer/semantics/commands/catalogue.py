"""The front door: the commands in each file, and the first-party program that each starts."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from msgspec.structs import replace

from reviewer.core import limits
from reviewer.facts.fact import Fact
from reviewer.semantics.commands.command import SHELL_SUFFIXES, Command, commands_of
from reviewer.semantics.commands.in_python import excerpt_with_commands, invocations_in_python
from reviewer.semantics.commands.places import Places
from reviewer.semantics.commands.workflows import in_their_folders
from reviewer.semantics.imports.layout import stem_of
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.libraries import launchers
from reviewer.semantics.manifests import ini_of, toml_of, value_at
from reviewer.semantics.modules import Modules
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.shell import blocks
from reviewer.syntax.shell.blocks import Setting
from reviewer.syntax.shell.words import HOLE, OWN_PATH, OWN_STEM, TOP, Invocation, Word
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES, Source, refuse_if_too_large_to_parse
from reviewer.tree import Tree

_READERS: dict[str, Callable[[Source], Iterator[blocks.Block]]] = {
    "script": blocks.in_script,
    "makefile": blocks.in_makefile,
    "dockerfile": blocks.in_dockerfile,
    "config": blocks.in_config,
    "rest": blocks.in_rest,
    "markdown": blocks.in_markdown,
}
_KINDS = {
    SHELL_SUFFIXES: "script",
    ("Makefile", ".mk"): "makefile",
    (*YAML_SUFFIXES, ".toml"): "config",
    (".rst",): "rest",
    (*MARKDOWN_SUFFIXES, ".qmd"): "markdown",
    (".py",): "python",
}
_MAY_SET_SOMETHING = re.compile(r"^--?\w|\w=|\.\w+$")
# These spare parsing the many files that hold no command. A search skips quickly to plain text at its start.
_HINTS = {
    "python": [
        *(re.compile(rf"{start} [^\n]*?(?:\.py|\.sh|-m )") for start in ("python3?", "run", "launch", "bash")),
        *map(re.compile, (r"""--(?<=["']--)[\w.-]+=""", '"-m"', r"\.executable")),
    ],
    "config": [re.compile(r"\s--?[a-z]|\.py\b|\.sh\b|\.txt\b| \S+\.ya?ml")],
}
_SETUP_SCRIPT = re.compile(r"""["']\s*([\w.-]+)\s*=\s*([\w.]+:[\w.]+)\s*["']""")


class Commands:
    """Get one with `tree.shared(Commands)`. `paths` are the files that may hold any."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._read: dict[str, list[Command]] = {}
        self._program = cache(self._find_program)

    @cached_property
    def paths(self) -> list[str]:
        """The scripts, Makefiles, Dockerfiles, configs, pages and Python files."""
        return [path for path in self._tree.paths() if _kind_of(path)]

    def in_files(self, paths: Iterable[str]) -> list[Command]:
        """The commands in some files, in order."""
        paths = list(paths)
        unread: dict[str, list[str]] = {}
        for path in paths:
            if path not in self._read and (kind := _kind_of(path)):
                unread.setdefault(kind, []).append(path)
            self._read.setdefault(path, [])
        for kind, some in unread.items():
            for path, found in self._tree.readable_facts(COMMANDS[kind], self._may_hold_any(some, kind)).items():
                placed = [_placed(command, path) for command in found]
                self._read[path] = in_their_folders(placed, path, self._tree) if ".github/" in path else placed
        return [command for path in paths for command in self._read[path]]

    def program_of(self, command: Command) -> str | None:
        """The file in the tree that a command runs, where only one can be meant."""
        return self._program(command.program.text, command.kind, command.path, command.folder)

    def names_for(self, programs: Iterable[str]) -> set[str]:
        """Each command that runs one of some files has one of these names in it."""
        stems = {posixpath.basename(stem_of(path).removesuffix("/__main__")) for path in programs}
        modules = {name: target.partition(":")[0] for name, (target, _) in self._console_scripts.items()}
        return stems | {name for name, module in modules.items() if module.rpartition(".")[2] in stems}

    def _may_hold_any(self, paths: list[str], kind: str) -> list[str]:
        present = [path for path in paths if path in self._tree.snapshot]
        if kind not in MAY_HOLD_COMMANDS:
            return present
        return [
            path for path, is_hinted in self._tree.readable_facts(MAY_HOLD_COMMANDS[kind], present).items() if is_hinted
        ]

    def _find_program(self, written: str, kind: str, page: str, folder: str) -> str | None:
        if kind == "name" and ("/" not in written or "/bin/" in written):
            script = self._console_scripts.get(posixpath.basename(written))
            return self._home_of(*script) if script else None
        if kind != "module":
            return self._tree.shared(Places).only(written, page, folder)
        symbol = self._tree.shared(Modules).imported(written, page) if written and HOLE not in written else None
        if symbol is None or symbol.definition:
            tail = f"{written.replace('.', '/')}.py"
            is_foreign = self._tree.shared(Modules).is_foreign(written.partition(".")[0])
            return self._tree.shared(Places).only(tail, page, folder) if "/" in tail and not is_foreign else None
        is_a_package = not symbol.path.endswith(".py") or symbol.path.endswith("__init__.py")
        path = f"{stem_of(symbol.path)}/__main__.py" if is_a_package else symbol.path
        return path if path in self._tree.snapshot else None

    def _home_of(self, target: str, manifest: str) -> str | None:
        """The file that defines a `module:function`. It is parsed only if it may take the name from another."""
        modules, (module, _, function) = self._tree.shared(Modules), target.partition(":")
        named = modules.resolve(module, manifest)
        scan = self._tree.shared(Scans).of(named.path if named else "")
        is_its_own = function in scan.defined and function not in scan.words
        symbol = named if is_its_own else modules.resolve(target.replace(":", "."), manifest)
        return symbol.path if symbol and symbol.path in self._tree.snapshot else None

    @cached_property
    def _console_scripts(self) -> dict[str, tuple[str, str]]:
        """By a command's name, its `module:function` and the manifest that says so."""
        found: dict[str, tuple[str, str]] = {}
        for path in sorted(self._tree.paths("pyproject.toml", "setup.cfg", "setup.py"), key=len):
            for name, target in _scripts_in(path, self._tree):
                found.setdefault(name.strip(), (target.strip(), path))
        return found


def _scripts_in(path: str, tree: Tree) -> Iterator[tuple[str, str]]:
    if path.endswith(".toml"):
        tables = (value_at(toml_of(path, tree), key) for key in ("project.scripts", "tool.poetry.scripts"))
        yield from ((name, str(one)) for table in tables if isinstance(table, dict) for name, one in table.items())
    elif path.endswith(".cfg"):
        lines = ini_of(path, tree).get("options.entry_points", "console_scripts", fallback="").splitlines()
        yield from (line.partition("=")[::2] for line in lines)
    elif source := tree.source(path):
        yield from _SETUP_SCRIPT.findall(source.text)


def _kind_of(path: str) -> str | None:
    kind = next((kind for suffixes, kind in _KINDS.items() if path.endswith(suffixes)), None)
    return kind or ("dockerfile" if "Dockerfile" in posixpath.basename(path) else None)


def _placed(command: Command, path: str) -> Command:
    """Put the file's own place where its text asks for it."""
    marks = {ord(OWN_PATH): f"{TOP}/{path}", ord(OWN_STEM): posixpath.splitext(posixpath.basename(path))[0]}

    def placed(word: Word) -> Word:
        is_marked = OWN_PATH in word.text or OWN_STEM in word.text
        return replace(word, text=word.text.translate(marks)) if is_marked else word

    return replace(
        command,
        path=path,
        program=placed(command.program),
        arguments=tuple(map(placed, command.arguments)),
        launcher=tuple(map(placed, command.launcher)),
        environment=tuple(map(placed, command.environment)),
        folder=command.folder.translate(marks),
    )


def _worth_keeping(invocations: Iterable[tuple[Invocation, Setting]]) -> list[Command]:
    """Leave out the sentences and plain tools among what was read."""
    commands = (command for invocation, setting in invocations for command in commands_of(invocation, setting))
    return list(islice(filter(_may_matter, commands), limits.OCCURRENCES_PER_RULE_AND_FILE))


def _may_matter(command: Command) -> bool:
    name = command.program.text
    if command.kind == "name":
        words = (*command.launcher, *command.arguments)
        return name in launchers.READ_FILES or any(_MAY_SET_SOMETHING.search(word.text) for word in words)
    return bool(command.launcher) or name.startswith("./") or (command.setting == "script" and "/" in name)


def _in_text(source: Source, kind: str) -> list[Command]:
    refuse_if_too_large_to_parse(len(source.text))
    return _worth_keeping(blocks.invocations_in(_READERS[kind](source)))


def _in_python(file: PythonFile) -> list[Command]:
    return _worth_keeping(invocations_in_python(file)) if _is_hinted(file.source, "python") else []


def _is_hinted(source: Source, kind: str) -> bool:
    return any(hint.search(source.text) for hint in _HINTS[kind])


PYTHON_COMMANDS: Fact[list[Command]] = Fact(_in_python, list[Command], excerpt=excerpt_with_commands)
MAY_HOLD_COMMANDS: dict[str, Fact[bool]] = {kind: Fact(_is_hinted, bool, python=False, options=kind) for kind in _HINTS}
COMMANDS: dict[str, Fact[list[Command]]] = {
    **{kind: Fact(_in_text, list[Command], python=False, options=kind) for kind in _READERS},
    "python": PYTHON_COMMANDS,
}
