"""A config followed from an entry point through the functions and objects that it is handed to."""

import re
from typing import NamedTuple

from reviewer import Tree
from reviewer.semantics.modules import Modules, Symbol

from .schemas import is_wrapper
from .sketch import SKETCH, Node
from .terms import UNKNOWN, Constant, Instance, Key, Term
from .usage import Usage
from .walk import Arguments, Walk, outcomes

LOADER = re.compile(r"(load|read|parse)_(\w*_)?(config|cfg|conf|yaml)\b|OmegaConf\.load|yaml\.(\w+_)?load\b")
_READS_ONLY = re.compile(r".*(yaml|OmegaConf\.load|yaml\.\w*load)")
_FILLS_IN = re.compile(r"DEFAULT|\b(default|base)s?_?(config|cfg)\b|structured\(|setdefault")
_VALIDATORS = ("model_validate", "parse_obj", "from_dict", "structure", "convert", "decode")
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
        if function:
            return self.outcome(script, function, [("", Key(()))]).usage
        usage = self.outcome(script, "", [], script).usage
        # Of several files that it loads, we cannot tell which is which.
        return usage if usage.loads == 1 else Usage()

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
        if isinstance(value, Key) and schema and _is_class(schema):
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
            return self._load(node.text, arguments)
        name = self.symbol.rpartition(".")[0] if callee == Node("name", "cls") else node.text
        if not name or not (is_given_config or (self._is_script and "." not in name)):
            return None
        target = self._modules.resolve(name, self.path)
        if target is None or target.definition is None:
            return self._validated(node, arguments) if callee.text in _VALIDATORS else None
        if target.definition.kind == "function":
            return self._enter(target, arguments).value
        return self._constructed(target, arguments) if target.definition.kind == "class" else None

    def _validated(self, node: Node, arguments: Arguments) -> Term | None:
        """A section that a library fits to a class of ours, as in `Job.model_validate(raw)` or `decode(Job, raw)`."""
        sections = [value for _, value in arguments if isinstance(value, Key)]
        names = [item.parts[0].text for item in node.parts[1:] if item.parts[0].kind == "name"]
        candidates = [self._modules.resolve(node.text.rpartition(".")[0], self.path)]
        candidates += [self._modules.resolve_written(name, self.path) for name in names]
        if len(sections) == 1 and (owner := next(filter(_is_class, candidates), None)):
            self.usage.schemas.add((sections[0].path, owner))
            return sections[0]
        return None

    def _constructed(self, owner: Symbol, arguments: Arguments) -> Term:
        if constructor := self._modules.member(owner, "__init__"):
            return Instance(owner, self._enter(constructor, arguments, Instance(owner)).attributes)
        match arguments:
            case [("**", section)] if section.holds_config:
                self.usage.schemas.update((one.path, owner) for _, one in outcomes(section) if isinstance(one, Key))
                return section
        for _, value in arguments:
            self._hand_on(value)
        return Instance(owner)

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

    def _enter(self, function: Symbol, arguments: Arguments, this: Term = UNKNOWN, script: str = "") -> Outcome:
        assert function.definition
        if function.definition.parameters and function.definition.parameters[0].name in ("self", "cls"):
            arguments = [("", this), *arguments]
        script = script or (self.path if self._is_script else "")
        outcome = self._tracer.outcome(function.path, function.definition.name, arguments, script)
        self.usage.include(outcome.usage, self.conditions)
        return outcome

    def _load(self, name: str, arguments: Arguments) -> Term:
        """What a loader gives. One of ours is followed, since it may add keys or build objects from them."""
        loader = self._modules.resolve(name, self.path)
        if not loader or not loader.definition or loader.definition.kind != "function":
            self.usage.loads += 1
            return Key(()) if _READS_ONLY.fullmatch(name) else UNKNOWN
        loads = self.usage.loads
        value = self._enter(loader, arguments, script=loader.path).value
        if isinstance(value, Key) or not self._keeps_keys(loader, value):
            return value
        self.usage.loads = loads + 1
        return Key(())

    def _keeps_keys(self, loader: Symbol, value: Term) -> bool:
        """Whether a loader that cannot be followed only wraps the config, or merges the parents that we compose."""
        tree = self._tracer.tree
        source, body = tree.source(loader.path), loader.definition
        if not source or not body or _FILLS_IN.search("\n".join(source.lines[body.line : body.end_line])):
            return False
        if isinstance(value, Instance):
            return is_wrapper(value.of, tree)
        return any(
            f"{quote}{key}{quote}" in source.text for key in tree.settings.configs.parent_keys for quote in "\"'"
        )

    def _attributes(self) -> tuple[tuple[str, Term], ...]:
        """What `self` holds of the config. A constant is left out, since another method may change it."""
        return tuple(
            (name.removeprefix("self."), value)
            for name, value in sorted(self.variables.items())
            if name.startswith("self.") and value != UNKNOWN and not isinstance(value, Constant)
        )

    def _adopt(self, attributes: tuple[tuple[str, Term], ...]) -> None:
        self.variables.update((f"self.{name}", value) for name, value in attributes)


def _is_class(symbol: Symbol | None) -> bool:
    return bool(symbol and symbol.definition and symbol.definition.kind == "class")
