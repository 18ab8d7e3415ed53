"""The walk through a script's statements, which keeps its variables, functions and folder."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace
from tree_sitter import Node

from reviewer.syntax.shell.breaks import break_between, continues_overrides, glued_words, is_an_argument, stands_apart
from reviewer.syntax.shell.expansion import FOLDER, Expander, Variables
from reviewer.syntax.shell.parsing import Parsed
from reviewer.syntax.shell.words import (
    HOLE,
    NEXT_ITEM,
    OWN_PATH,
    TOP,
    Invocation,
    Piece,
    Value,
    array_of,
    either_of,
    text_of,
    word_of,
)

_MOST_TURNS = 8
_MOST_NESTING = 60
_MOST_REPEATED_STEPS = 20_000
_SHELLS = ("bash", "sh", "zsh")
_CLAUSES = ("elif_clause", "else_clause", "case_item")
_SET_AT_RUN_TIME = ("read", "mapfile", "readarray", "getopts", "unset")
_HOLDS_A_COMMAND = re.compile(r"\.py +\\\n")
_UNKNOWN = (Piece(HOLE, 1, splits=True),)


class Shell:
    """Reads texts in turn, as one shell would, and gathers their `invocations`.

    Every branch is taken. Past a limit of work, a loop has one turn with an unknown value and no function is called.
    Text that `is_shown` to a reader may have output or a list of options between its commands.
    """

    def __init__(self) -> None:
        self.invocations: list[Invocation] = []
        self.is_shown = False
        self._variables: Variables = ChainMap()
        self._functions: dict[str, tuple[Node, Parsed]] = {}
        self._called: set[str] = set()
        self._locals: list[dict[str, Value | None]] = []
        self._parsed = Parsed([Piece("", 1)])
        self._last: tuple[int, Node, Parsed] | None = None
        self._steps = self._nesting = 0

    def read(self, parsed: Parsed) -> None:
        """Walk a text, and then the functions that it does not call."""
        self._within(parsed.root, parsed)
        for name in [name for name in self._functions if name not in self._called]:
            self._call(name, _UNKNOWN)

    def leave_folder(self) -> None:
        """Forget where `cd` led."""
        self._variables.pop(FOLDER, None)

    @property
    def _expander(self) -> Expander:
        return Expander(self._parsed, self._variables, self._substitute)

    @property
    def _may_repeat(self) -> bool:
        return self._steps < _MOST_REPEATED_STEPS

    def _within(self, node: Node, parsed: Parsed) -> None:
        outer, self._parsed = self._parsed, parsed
        self._walk(node)
        self._parsed = outer

    def _walk(self, node: Node, redirects: Sequence[Node] = ()) -> None:
        self._steps += 1
        self._nesting += 1
        match node.type if self._nesting < _MOST_NESTING else "comment":
            case "comment":
                pass
            case "command":
                self._command(node, redirects)
            case "redirected_statement" if body := node.child_by_field_name("body"):
                self._walk(body, node.children_by_field_name("redirect"))
            case "variable_assignment" | "variable_assignments" if self._continues(node):
                self._go_on(node.named_children if node.type.endswith("s") else [node])
            case "variable_assignment":
                self._assign(node)
            case "function_definition" if name := node.child_by_field_name("name"):
                self._functions[self._parsed.text(name)] = (node.named_children[-1], self._parsed)
            case _:
                self._compound(node, redirects)
        self._nesting -= 1

    def _compound(self, node: Node, redirects: Sequence[Node]) -> None:
        children = node.named_children
        match node.type:
            case "for_statement":
                self._loop(node)
            case "if_statement" | "case_statement" | "while_statement" | "c_style_for_statement":
                own = [child for child in children if child.type not in _CLAUSES]
                clauses = [child.named_children for child in children if child.type in _CLAUSES]
                self._branches([own, *clauses, *[[]] * (children[-1].type != "else_clause")])
            case "list":
                self._walk(children[0])
                self._branches([children[1:], []], redirects)
            case "subshell":
                with self._scope():
                    self._sequence(children)
            case _:
                self._sequence(children, redirects)

    def _sequence(self, nodes: Sequence[Node], redirects: Sequence[Node] = ()) -> None:
        for node in nodes:
            self._walk(node, redirects if node == nodes[-1] else ())

    @contextmanager
    def _scope(self) -> Iterator[dict[str, Value]]:
        changed: dict[str, Value] = {}
        self._variables.maps.insert(0, changed)
        yield changed
        del self._variables.maps[0]

    def _branches(self, branches: Sequence[Sequence[Node]], redirects: Sequence[Node] = ()) -> None:
        outcomes = []
        for branch in branches:
            with self._scope() as changed:
                self._sequence(branch, redirects)
            outcomes.append(changed)
        for name in {name for changed in outcomes for name in changed}:
            values = [changed[name] for changed in outcomes if name in changed]
            if len(values) < len(outcomes) and name != FOLDER:
                values.append(self._variables.get(name, _UNKNOWN))
            self._variables[name] = either_of(values) if len(values) <= _MOST_TURNS else _UNKNOWN

    def _loop(self, node: Node) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        items: Sequence[Value] = self._expander.fields(node.children_by_field_name("value"))[:_MOST_TURNS]
        for turn, item in enumerate(items or [_UNKNOWN]):
            if variable and body and (self._may_repeat or not turn):
                self._variables[self._parsed.text(variable)] = item if self._may_repeat else _UNKNOWN
                self._walk(body)

    def _assign(self, node: Node) -> None:
        name, written = self._parsed.text(node.children[0]), node.child_by_field_name("value")
        value = self._expander.value(written, quoted=True) if written else ()
        if node.children[1].type == "+=":
            is_an_array = written is not None and written.type == "array"
            value = [*self._variables.get(name, _UNKNOWN), *[NEXT_ITEM] * is_an_array, *value]
        if self._locals and node.parent and node.parent.children[0].type == "local":
            self._locals[-1].setdefault(name, self._variables.get(name))
        self._variables[name.partition("[")[0]] = _UNKNOWN if "[" in name else value
        if written and written.type == "string" and _HOLDS_A_COMMAND.search(self._parsed.text(written)):
            self._read_stored(value)

    def _read_stored(self, text: Value) -> None:
        """A command in a variable may be run by another script, with more words, or not at all."""
        count, last = len(self.invocations), self._last
        self._reread([replace(piece, conditional=True) for piece in text])
        self.invocations[count:] = [
            replace(one, words=(*one.words, word_of(_UNKNOWN)), breaks=()) for one in self.invocations[count:]
        ]
        self._last = last

    def _command(self, node: Node, redirects: Sequence[Node]) -> None:
        parts = [child for child in node.children if not child.type.endswith("redirect") and child.type != "comment"]
        # The grammar takes the arguments that follow a redirection for more of its targets.
        parts += [late for one in redirects for late in one.children_by_field_name("destination")[1:]]
        assigned = [part for part in parts if part.type == "variable_assignment"]
        nodes = parts[len(assigned) :]
        if nodes and is_an_argument(self._parsed.text(nodes[0])):
            self._go_on(parts)
        elif fields := self._expander.fields(nodes):
            words = tuple(map(word_of, fields))
            environment = tuple(word_of(self._assignment(one)) for one in assigned)
            folder = text_of(self._variables.get(FOLDER, ()))
            self.invocations.append(Invocation(words, environment, folder, tuple(glued_words(nodes, self._parsed))))
            self._last = (len(self.invocations) - 1, nodes[-1], self._parsed)
            self._steps += len(words)
            self._act(fields, folder, redirects)

    def _assignment(self, node: Node) -> Value:
        value = node.child_by_field_name("value")
        name = Piece(f"{self._parsed.text(node.children[0])}=", self._parsed.line(node.start_byte))
        return [name, *(self._expander.value(value, quoted=True) if value else ())]

    def _continues(self, node: Node) -> bool:
        last = self._last
        return last is not None and last[2] is self._parsed and continues_overrides(last[1], node, self._parsed)

    def _go_on(self, nodes: Sequence[Node]) -> None:
        """Give arguments that stand as a command to the one before them, and note the break."""
        if self._last is None or self._last[2] is not self._parsed or self._last[1].end_byte > nodes[0].start_byte:
            return
        index, last, parsed = self._last
        if self.is_shown and stands_apart(last, nodes[0], parsed):
            self._last = None
            return
        assigned = [node for node in nodes if node.type == "variable_assignment"]
        fields = [*map(self._assignment, assigned), *self._expander.fields(nodes[len(assigned) :])]
        before = self.invocations[index]
        breaks = (*before.breaks, break_between(last, nodes[0], parsed))
        self.invocations[index] = replace(before, words=(*before.words, *map(word_of, fields)), breaks=breaks)
        self._last = (index, nodes[-1], parsed)

    def _act(self, fields: Sequence[Value], folder: str, redirects: Sequence[Node]) -> None:
        """Do what a command does to the shell itself, and read the text that it hands to another."""
        head, *rest = texts = [text_of(field) for field in fields]
        if head in self._functions and self._may_repeat:
            self.invocations.pop()
            self._last = None
            self._call(head, array_of(fields[1:]))
        elif head in ("cd", "pushd") and rest:
            target = rest[-1] if rest[-1].startswith((OWN_PATH, TOP, HOLE)) else posixpath.join(folder, rest[-1])
            self._variables[FOLDER] = [Piece(target, fields[0][0].line)]
        elif head == "popd":
            self._variables[FOLDER] = ()
        elif head == "shift" or texts[:2] == ["set", "--"]:
            self._variables["@"] = _UNKNOWN
        elif head in _SET_AT_RUN_TIME:
            bodies = [one for redirect in redirects for one in redirect.children if one.type == "heredoc_body"]
            value = self._expander.value(bodies[0], quoted=True) if bodies and "-d" in rest else _UNKNOWN
            self._variables.update(dict.fromkeys(filter(str.isidentifier, rest), value))
        elif head == "eval":
            self._reread(array_of(fields[1:]))
        for at in range(2, len(texts)):
            if texts[at - 1] in ("-c", "-lc") and posixpath.basename(texts[at - 2]) in _SHELLS:
                self._reread(fields[at])

    def _reread(self, text: Value) -> None:
        if text and self._may_repeat and not (parsed := Parsed(text)).root.has_error:
            with self._scope():
                self._within(parsed.root, parsed)

    def _call(self, name: str, arguments: Value) -> None:
        self._called.add(name)
        self._locals.append({"@": self._variables.get("@")})
        self._variables["@"] = arguments
        self._within(*self._functions[name])
        for local, value in self._locals.pop().items():
            self._variables[local] = _UNKNOWN if value is None else value

    def _substitute(self, node: Node) -> Invocation | None:
        count, last = len(self.invocations), self._last
        with self._scope():
            self._sequence(node.named_children)
        self._last = last
        return self.invocations[-1] if len(self.invocations) > count else None
