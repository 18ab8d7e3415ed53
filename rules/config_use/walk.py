"""One pass through a function's sketch, following a config through its variables."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reviewer.semantics.libraries.control import NEVER_RETURN

from .sketch import Node
from .terms import NEVER, UNKNOWN, Constant, Instance, Key, Operation, Term, operation, surely
from .usage import Read, Usage

Arguments = Sequence[tuple[str, Term]]
"""Each value with its keyword, its stars, or nothing."""

_CONVERSIONS = ("to_container", "to_object", "to_dict", "deepcopy", "cast", "model_dump")
# With a second argument, these give more than the config.
_COPIES = ("dict", "copy", "OmegaConf.create", "DictConfig", "EasyDict", "edict", "Box", "Munch", "munchify")
_ONLY_LOOKS = ("print", "pprint", "len", "isinstance", "str", "repr", "to_yaml", "info", "debug", "open_dict", "bool")


class Walk:
    """Each read carries the tests around it. Subclasses say what calls do."""

    def __init__(self, path: str, symbol: str, variables: dict[str, Term]) -> None:
        self.path = path
        self.symbol = symbol
        self.variables = variables
        self.usage = Usage()
        self.conditions: frozenset[Term] = frozenset()
        self._returned: list[tuple[frozenset[Term], Term]] = []
        self._inner_functions: dict[str, Node] = {}

    def run(self, function: Node) -> Term:
        """Walk the body, and give what it returns."""
        self.visit(function.parts[0])
        values = {value for _, value in self._returned}
        return values.pop() if len(values) == 1 else UNKNOWN

    def call(self, node: Node, receiver: Term, arguments: Arguments) -> Term | None:
        """The result of a call, or None if it leads to code that cannot be followed."""
        return None

    def unbound(self, name: str) -> Term:
        """The value of a variable, or of `self.name`, that the walk knows nothing about."""
        return UNKNOWN

    def annotate(self, value: Term, type_name: str) -> None:
        """Learn that a value is declared to have a type."""

    def visit(self, node: Node) -> Term:
        """Walk a statement or an expression."""
        value: Term | None = getattr(self, f"_{node.kind}")(node)
        return value or UNKNOWN

    def _block(self, node: Node) -> None:
        for part in node.parts:
            self.visit(part)

    _other = _block

    def _if(self, node: Node) -> None:
        test, before, around = self.visit(node.parts[0]), self.variables, self.conditions
        ends = []
        for branch, condition in zip(node.parts[1:], (test, operation("not", test)), strict=True):
            self.variables, self.conditions = dict(before), around | {condition}
            self.visit(branch)
            ends.append((self.variables, self.conditions, condition, _exit_of(branch)))
        if len(onward := [end for end in ends if not end[3]]) == 1:
            self.variables, self.conditions, condition, _ = onward[0]
            # An error or a skipped item is the exception, unless the config itself brings it about.
            if all(end[3] != "return" for end in ends) and condition not in around:
                self.conditions = self.conditions - {condition} | {operation("unless-refuted", condition)} - {UNKNOWN}
            return
        one, other = ends[0][0], ends[1][0]
        self.conditions = around if onward else around | {NEVER}
        # A branch that goes on may do so only past tests of its own.
        for _, reached, condition, _ in onward:
            for passed in reached - around - {condition}:
                self.conditions |= {operation("or", operation("not", condition), passed)}
        self.variables = one | {
            name: operation("if", test, one.get(name, UNKNOWN), other.get(name, UNKNOWN))
            for name in one.keys() | other.keys()
            if one.get(name) is not other.get(name)
        }

    def _loop(self, node: Node) -> None:
        """A loop is taken to run, unless the config rules that out."""
        test, body = node.parts
        with self._under(*{operation("unless-refuted", self.visit(test))} - {UNKNOWN}):
            self.visit(body)

    def _maybe(self, node: Node) -> None:
        before = dict(self.variables)
        with self._under(UNKNOWN):
            self._block(node)
        self.variables = {name: value for name, value in before.items() if self.variables.get(name) == value}

    def _forgiving(self, node: Node) -> None:
        with self._under(NEVER):
            self._block(node)

    def _return(self, node: Node) -> None:
        self._returned.append((self.conditions, self.visit(node.parts[0])))

    def _raise(self, node: Node) -> None:
        pass

    _skip = _raise

    def _function(self, node: Node) -> None:
        with self._under(UNKNOWN):
            self._run_inner(node)
        self._inner_functions[node.text] = node

    def _run_inner(self, function: Node) -> None:
        variables, returned = self.variables, list(self._returned)
        self.variables = variables | {parameter.text: UNKNOWN for parameter in function.parts[1:]}
        with self._under():
            self.visit(function.parts[0])
        self.variables, self._returned = variables, returned

    def _assign(self, node: Node) -> Term:
        source, declared, *targets = node.parts
        value = self.visit(source)
        for target in targets:
            # `config = with_overrides(config, ...)` is still that config.
            if value == UNKNOWN and source.kind == "call" and "overrid" in source.parts[0].text:
                value = next((self.visit(target) for item in source.parts[1:] if _same(item.parts[0], target)), value)
            self._store(target, value)
        self.annotate(value, declared.text)
        return value

    def _store(self, target: Node, value: Term) -> None:
        if target.kind == "name":
            self.variables[target.text] = value
        elif target.kind == "tuple":
            items = value.operands if isinstance(value, Operation) and value.name == "tuple" else ()
            for index, part in enumerate(target.parts):
                self._store(part, items[index] if len(items) == len(target.parts) else UNKNOWN)
        elif target.kind == "attribute" and target.parts[0] == Node("name", "self"):
            self.variables[f"self.{target.text}"] = value
        elif target.kind in ("attribute", "item"):
            key = Constant(target.text) if target.kind == "attribute" else self.visit(target.parts[1])
            for _, section in outcomes(self.visit(target.parts[0])):
                self._write(section, key, value)

    def _write(self, section: Term, key: Term, value: Term = UNKNOWN) -> None:
        if isinstance(section, Key) and value != Key(path := (*section.path, *_steps(key))):
            self.usage.written.add(path)

    def _constant(self, node: Node) -> Term:
        return Constant(json.loads(node.text))

    def _name(self, node: Node) -> Term:
        value = self.variables.get(node.text, UNKNOWN)
        return self.unbound(node.text) if value == UNKNOWN else value

    def _attribute(self, node: Node) -> Term:
        if node.parts[0] == Node("name", "self"):
            return self._name(Node("name", f"self.{node.text}"))
        owner = self.visit(node.parts[0])
        if isinstance(owner, Instance):
            return dict(owner.attributes).get(node.text, UNKNOWN)
        return UNKNOWN if node.text.startswith("_") else self._read(owner, (node.text,), None, node)

    def _item(self, node: Node) -> Term:
        section, key = self.visit(node.parts[0]), self.visit(node.parts[1])
        if isinstance(key, Constant) and isinstance(key.value, str):
            return self._read(section, (key.value,), None, node)
        return self._hand_on(section)

    def _read(self, section: Term, steps: tuple[str, ...], default: Term | None, node: Node) -> Term:
        if isinstance(section, Operation) and section.holds_config:
            test, *sides = section.operands
            values = []
            for side, condition in zip(sides, (test, operation("not", test)), strict=True):
                # Otherwise the variable may not hold the config at all.
                with self._under(surely(condition)):
                    values.append(self._read(side, steps, default, node))
            return operation("if", test, *values)
        if not isinstance(section, Key) or not steps:
            return self._hand_on(section)
        key, by_attribute = (*section.path, *steps), node.kind == "attribute"
        self.usage.add(Read(key, default is None, by_attribute, self.path, self.symbol, node.line, self.conditions))
        return Key(key, default)

    def _tuple(self, node: Node) -> Term:
        return operation("tuple", *map(self.visit, node.parts))

    def _unpack(self, node: Node) -> Term:
        return self._hand_on(self.visit(node.parts[0]))

    def _operation(self, node: Node) -> Term:
        operands = [self.visit(part) for part in node.parts]
        if node.text == "in" and isinstance(operands[1], Key) and (steps := _steps(operands[0])):
            self._read(operands[1], steps, UNKNOWN, Node("item", line=node.parts[1].line))
        return operation(node.text, *operands)

    def _and(self, node: Node) -> Term:
        left = self.visit(node.parts[0])
        with self._under(left if node.kind == "and" else operation("not", left)):
            right = self.visit(node.parts[1])
        # `section or {}` stands for the section.
        if node.kind == "or" and isinstance(left, Key) and right == NEVER:
            return Key(left.path, right)
        return operation(node.kind, left, right)

    _or = _and

    def _choice(self, node: Node) -> Term:
        test, values = self.visit(node.parts[0]), []
        for side, condition in zip(node.parts[1:], (test, operation("not", test)), strict=True):
            with self._under(condition):
                values.append(self.visit(side))
        return operation("if", test, *values)

    def _call(self, node: Node) -> Term:
        callee, *given = node.parts
        receiver = self.visit(callee.parts[0]) if callee.kind == "attribute" else UNKNOWN
        arguments = [(item.text, self.visit(item.parts[0])) for item in given]
        if callee.kind == "name" and (inner := self._inner_functions.pop(callee.text, None)):
            self._run_inner(inner)
            self._inner_functions[callee.text] = inner
        values = [value for _, value in arguments]
        is_mapping = any(isinstance(value, Key) for _, value in outcomes(receiver))
        is_omegaconf = callee.kind == "attribute" and callee.parts[0].text == "OmegaConf"
        name = f"OmegaConf.{callee.text}" if is_omegaconf else callee.text
        if (result := self._access(name, [receiver, *values] if is_mapping else values, node, is_mapping)) is None:
            result = self.call(node, receiver, arguments)
        for stars, value in arguments:
            if stars == "**" or (result is None and callee.text not in _ONLY_LOOKS):
                self._hand_on(value)
        return result or UNKNOWN

    def _access(self, name: str, values: list[Term], node: Node, is_method: bool) -> Term | None:
        """The calls that read, test, copy or change a mapping, as its methods or as functions that take it first."""
        is_copy = name.removeprefix("OmegaConf.") in _CONVERSIONS or (name in _COPIES and len(values) == 1)
        if is_copy and len(copied := [value for value in values if value.holds_config]) == 1:
            return copied[0]
        if not values or not values[0].holds_config:
            return None
        section, key, default = [*values, Constant(None), Constant(None)][:3]
        if (is_method and name in ("get", "pop")) or name in ("getattr", "OmegaConf.select"):
            return self._read(section, _steps(key), default, node)
        if name == "hasattr" and isinstance(found := self._read(section, _steps(key), UNKNOWN, node), Key):
            return operation("has", found)
        merges = is_method and name.startswith(("update", "merge"))
        # A wrapper's own setter with a computed key applies the command line, which is no part of a config.
        sets = is_method and name.startswith("set") and _steps(key)
        if merges or sets or name in ("setdefault", "setattr", "OmegaConf.update"):
            for _, one in outcomes(section):
                self._write(one, UNKNOWN if merges else key)
            return UNKNOWN
        return self._hand_on(section) if is_method and not isinstance(section, Instance) else None

    def _hand_on(self, value: Term) -> Term:
        self.usage.handed_on.update(one.path for _, one in outcomes(value) if isinstance(one, Key))
        return UNKNOWN

    @contextmanager
    def _under(self, *conditions: Term) -> Iterator[None]:
        around = self.conditions
        self.conditions = around.union(conditions)
        yield
        self.conditions = around


def outcomes(value: Term) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """Each value that a variable may hold, with the conditions under which it does."""
    if isinstance(value, Operation) and value.name == "if":
        test, *sides = value.operands
        for side, condition in zip(sides, (test, operation("not", test)), strict=True):
            yield from (((condition, *conditions), one) for conditions, one in outcomes(side))
    else:
        yield (), value


def _steps(key: Term) -> tuple[str, ...]:
    return tuple(key.value.split(".")) if isinstance(key, Constant) and isinstance(key.value, str) else ()


def _exit_of(node: Node) -> str:
    """How a branch is always left, or nothing if its end can be reached."""
    if node.kind == "block":
        return _exit_of(node.parts[-1]) if node.parts else ""
    if node.kind == "if":
        return min(_exit_of(node.parts[1]), _exit_of(node.parts[2]))
    if node.kind == "call" and node.text.removeprefix("builtins.") in NEVER_RETURN:
        return "return"
    return node.kind if node.kind in ("return", "raise", "skip") else ""


def _same(one: Node, other: Node) -> bool:
    """Whether two expressions are written alike, whatever their lines."""
    alike = (one.kind, one.text, len(one.parts)) == (other.kind, other.text, len(other.parts))
    return alike and all(map(_same, one.parts, other.parts))
