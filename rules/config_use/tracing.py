"""A config followed from an entry point through the functions and objects that it is handed to."""

import re
from typing import NamedTuple

from reviewer import Tree
from reviewer.modules import Modules, Symbol

from .sketch import SKETCH, Node
from .terms import UNKNOWN, Constant, Instance, Key, Term
from .usage import Usage
from .walk import Arguments, Walk, outcomes

LOADER = re.compile(r"(\w*_)?(load|read|parse)_(\w*_)?(config|cfg|conf|yaml)\b|OmegaConf\.load|yaml\.(\w+_)?load\b")
_FILLS_IN = re.compile(r"DEFAULT|\b(default|base)s?_?(config|cfg)\b|structured\(|setdefault")
_VALIDATORS = ("model_validate", "parse_obj", "from_dict")
_DEEPEST_CALL = 12


class Outcome(NamedTuple):
    """What a function does with its arguments, what it returns, and the attributes of `self` afterwards."""

    usage: Usage
    value: Term = UNKNOWN
    attributes: tuple[tuple[str, Term], ...] = ()


class Tracer:
    """Get one with `tree.shared(Tracer)`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.modules = tree.shared(Modules)
        self._outcomes: dict[object, Outcome] = {}
        self._depth = 0

    def usage(self, script: str, function: str) -> Usage:
        """What a script does with the config that Hydra gives `function` or, with no function, that it loads."""
        return self.outcome(script, function, [("", Key(()))] if function else [], script).usage

    def outcome(self, path: str, name: str, arguments: Arguments, script: str = "") -> Outcome:
        """Walk a function. In the file `script`, loading a config gives the config that is traced."""
        call = (path, name, tuple(arguments), path == script)
        if call not in self._outcomes:
            function = self.tree.facts(SKETCH, [path]).get(path, {}).get(name)
            if function is None or self._depth > _DEEPEST_CALL:
                return Outcome(Usage())
            # A recursive call finds this, and adds nothing.
            self._outcomes[call] = Outcome(Usage())
            self._depth += 1
            self._outcomes[call] = _Following(self, path, name, path == script).enter(function, arguments)
            self._depth -= 1
        return self._outcomes[call]


class _Following(Walk):
    def __init__(self, tracer: Tracer, path: str, symbol: str, is_script: bool) -> None:
        super().__init__(path, symbol, {})
        self._tracer = tracer
        self._modules = tracer.modules
        self._is_script = is_script
        self._has_loaded = False

    def enter(self, function: Node, arguments: Arguments) -> Outcome:
        positional = [value for keyword, value in arguments if not keyword]
        given = dict(zip((item.text for item in function.parts[1:]), positional, strict=False)) | dict(arguments)
        for parameter in function.parts[1:]:
            default, declared = parameter.parts
            omitted = UNKNOWN if "*" in given or "**" in given or not arguments else self.visit(default)
            self.variables[parameter.text] = value = given.get(parameter.text, omitted)
            self.annotate(value, declared.text)
        if isinstance(this := self.variables.get("self"), Instance):
            self._adopt(this.attributes)
        return Outcome(self.usage, self.run(function), self._attributes())

    def annotate(self, value: Term, type_name: str) -> None:
        schema = self._modules.resolve(type_name, self.path) if type_name and isinstance(value, Key) else None
        if isinstance(value, Key) and schema and schema.definition and schema.definition.kind == "class":
            self.usage.schemas.add((value.path, schema))

    def call(self, node: Node, receiver: Term, arguments: Arguments) -> Term | None:
        callee = node.parts[0]
        is_given_config = any(value.holds_config for _, value in arguments)
        if callee.kind == "attribute" and callee.parts[0].text in ("self", "super"):
            return self._own_method(callee, arguments)
        for conditions, owner in outcomes(receiver):
            if isinstance(owner, Instance) and (method := self._modules.member(owner.of, callee.text)):
                with self._under(*conditions):
                    return self._enter(method, arguments, owner).value
        if self._is_script and not is_given_config and LOADER.search(node.text):
            return self._load(node.text)
        is_local = self._is_script and "." not in node.text
        if not node.text or not (is_given_config or is_local):
            return None
        name, _, last = node.text.rpartition(".")
        sections = [
            value for stars, value in arguments if isinstance(value, Key) and (stars == "**" or last in _VALIDATORS)
        ]
        return self._named(name if sections and last in _VALIDATORS else node.text, arguments, sections)

    def _named(self, name: str, arguments: Arguments, sections: list[Key]) -> Term | None:
        target = self._modules.resolve(name, self.path)
        if target is None or target.definition is None:
            return None
        if target.definition.kind == "function":
            return self._enter(target, arguments).value
        if constructor := self._modules.member(target, "__init__"):
            return Instance(target, self._enter(constructor, arguments, Instance(target)).attributes)
        if len(sections) == len(arguments) == 1:
            self.annotate(sections[0], name)
            return sections[0]
        return None

    def _own_method(self, callee: Node, arguments: Arguments) -> Term | None:
        if not isinstance(this := self.variables.get("self"), Instance):
            return None
        owners = [this.of]
        if callee.parts[0].text == "super":
            own = self._modules.resolve(self.symbol.rpartition(".")[0], self.path)
            owners = self._modules.lineage(own)[0][1:] if own else []
        method = next(filter(None, (self._modules.member(owner, callee.text) for owner in owners)), None)
        current = Instance(this.of, self._attributes())
        if method is None or not (current.holds_config or any(value.holds_config for _, value in arguments)):
            return None
        outcome = self._enter(method, arguments, current)
        self._adopt(outcome.attributes)
        return outcome.value

    def _enter(self, function: Symbol, arguments: Arguments, this: Term = UNKNOWN) -> Outcome:
        assert function.definition
        if function.definition.parameters and function.definition.parameters[0].name in ("self", "cls"):
            arguments = [("", this), *arguments]
        script = self.path if self._is_script else ""
        outcome = self._tracer.outcome(function.path, function.definition.name, arguments, script)
        self.usage.include(outcome.usage, self.conditions)
        return outcome

    def _load(self, loader: str) -> Term:
        """The first config that a script loads is the one it is run with, unless the loader adds to it."""
        symbol = self._modules.resolve(loader, self.path)
        source, body = (self._tracer.tree.source(symbol.path), symbol.definition) if symbol else (None, None)
        if source and body and _FILLS_IN.search("\n".join(source.lines[body.line : body.end_line])):
            return UNKNOWN
        is_first, self._has_loaded = not self._has_loaded, True
        return Key(()) if is_first else UNKNOWN

    def _attributes(self) -> tuple[tuple[str, Term], ...]:
        """What `self` holds of the config. A constant is left out, since another method may change it."""
        return tuple(
            (name.removeprefix("self."), value)
            for name, value in sorted(self.variables.items())
            if name.startswith("self.") and value != UNKNOWN and not isinstance(value, Constant)
        )

    def _adopt(self, attributes: tuple[tuple[str, Term], ...]) -> None:
        self.variables.update((f"self.{name}", value) for name, value in attributes)
