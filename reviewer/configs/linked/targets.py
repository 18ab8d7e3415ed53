"""The places where a config names the function or class that one of its sections is given to."""

import posixpath

from reviewer.repo.snapshot import parents
from reviewer.semantics.classes.members import Members
from reviewer.semantics.ignored import is_untracked
from reviewer.semantics.libraries.loaders import TARGET_KEYS
from reviewer.semantics.modules import Gap, Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.tracing.tracer import scopes_of
from reviewer.semantics.values.kinds import Class, Function
from reviewer.semantics.values.terms import Term, attribute
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree


def target_of(section: Node) -> Node | None:
    """The value that names a section's target."""
    if section.entries.keys().isdisjoint(TARGET_KEYS):
        return None
    named = (section.entries.get(key) for key in TARGET_KEYS)
    return next((node for node in named if node and node.kind == "string"), None)


def named_by(text: str, config: str, tree: Tree) -> Class | Function | None:
    """What `package.module.name` or `folder/file.py:name` means in a config, if it is ours."""
    program = tree.shared(Program)
    file, colon, name = text.partition(".py:")
    if colon:
        path = _file(f"{file}.py", config, tree)
        top, *rest = name.split(".")
        term = program.bodies.summary(path).variables.get(top) if path else None
        for part in rest:
            term = term and attribute(term, part)
        found = program.values(term, path) if term and path else ()
    else:
        found = program.values(Term("import", text), config) if program.modules.is_ours(text, config) else ()
    return found[0] if len(found) == 1 and isinstance(found[0], Class | Function) else None


def gap_in(target: Node, tree: Tree) -> Gap | None:
    """Where a name breaks off, unless code assigns it from outside its owner."""
    members = tree.shared(Members)
    gap = _in_a_file(target, tree) if ".py:" in target.text else members.gap(target.text, target.path)
    return None if gap is None or _may_be_set(gap, tree) or _is_namesake(gap, target, tree) else gap


def may_be_supplied(gap: Gap, target: Node, tree: Tree) -> bool:
    """Whether another package of that name, a decorator or a metaclass may have what a gap lacks."""
    program = tree.shared(Program)
    if program.modules.resolve(target.text, target.path):
        return True
    if gap.owner.definition is None:
        return gap.name.isidentifier() and program.modules.may_have(gap.owner, gap.name)
    bodies = (program.bodies.of_class(one) for one in program.classes.order(gap.owner) if isinstance(one, Symbol))
    return any(body is None or body.keywords or _has_a_decorator(body.decorators) for body in bodies)


def _has_a_decorator(decorators: tuple[Term, ...]) -> bool:
    return any((one.parts[0] if one.kind == "call" else one).name not in ("dataclass", "final") for one in decorators)


def _file(written: str, config: str, tree: Tree) -> str | None:
    around = (tree.snapshot.resolve(posixpath.join(folder, written)) for folder in parents(config))
    if path := next((path for path in around if path and path in tree.snapshot), None):
        return path
    ending = [path for path in tree.paths(".py") if path.endswith(f"/{written}")]
    return ending[0] if len(ending) == 1 else None


def _in_a_file(target: Node, tree: Tree) -> Gap | None:
    modules = tree.shared(Program).modules
    written, _, name = target.text.partition(".py:")
    if path := _file(f"{written}.py", target.path, tree):
        is_absent = name.isidentifier() and not (modules.resolve(name, path) or modules.may_have(Symbol(path), name))
        return Gap(Symbol(path), f"{written}.py", name) if is_absent else None
    folder, _, file = f"{written}.py".rpartition("/")
    around = (tree.snapshot.resolve(posixpath.join(start, folder)) for start in parents(target.path))
    home = next((one for one in around if one and one in tree.snapshot.folders), None) if folder else None
    is_absent = home is not None and not is_untracked(f"{home}/{file}", tree) and "$" not in written
    return Gap(Symbol(home or ""), home or "", file) if is_absent else None


def _may_be_set(gap: Gap, tree: Tree) -> bool:
    names, bodies, owner = tree.shared(CodeNames), tree.shared(Program).bodies, gap.prefix.rpartition(".")[2]
    if gap.owner.definition and any(tree.shared(Program).classes.members(gap.owner, gap.name)):
        return True
    if any(gap.name in bodies.summary(path).set_on_others for path in names.files_with(gap.name)):
        return True
    setting = set(names.files_with("setattr")).intersection(names.files_with(owner))
    calls = (use.term for path in sorted(setting) for scope in scopes_of(path, tree).values() for use in scope.uses)
    return any(call.parts[0].name == "setattr" and call.parts[1].name == owner for call in calls if call.parts[1:])


def _is_namesake(gap: Gap, target: Node, tree: Tree) -> bool:
    """Whether the name means a library that a subpackage is named like, or the class that its module is named for."""
    modules, inner = tree.shared(Program).modules, gap.prefix.split(".")[1:]
    if ".py:" in target.text:
        return False
    if not inner:
        # With `src/__init__.py`, the folder `src/datasets` is imported as `src.datasets`.
        root = posixpath.dirname(gap.owner.path.removesuffix("/__init__.py"))
        return f"{root}/__init__.py" in tree.snapshot
    own_class = modules.member(gap.owner, inner[-1])
    if gap.owner.definition or not (own_class and own_class.definition and own_class.definition.kind == "class"):
        return False
    return not tree.shared(Members).lacks(own_class, gap.name)
