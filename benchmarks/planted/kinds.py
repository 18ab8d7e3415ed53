"""Each function yields every place where one kind of mistake can be made, as a one-line edit."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from corpus import Corpus, File, Function, Place, is_specific, last_name

_PURE_METHODS = {"contiguous", "unsqueeze", "squeeze", "masked_fill", "reshape", "transpose", "detach", "strip"}
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "no_grad", "inference_mode"}
_YAML_ENTRY = re.compile(rb"^ *(\w+): +[\"']?([\w.-]+)[\"']? *(?:#.*)?$", re.MULTILINE)
_SHELL_OPTION = re.compile(rb"^[^#\n]*?\s(?:--([a-z][\w-]+)|(?:[a-z_]+\.)+([a-z_]+)=)", re.MULTILINE)


@dataclass(frozen=True)
class Bug:
    """An edit. It is found by a comment at one of `places`, or by one whose message has `name`."""

    file: File
    span: tuple[int, int]
    text: str
    places: tuple[Place, ...]
    name: str = ""


def misspelt(word: str) -> str:
    middle = next((i for i in range(len(word) // 2, len(word)) if word[i].isalpha()), 1)
    return word[:middle] + word[middle + 1 :]


def _parameters(corpus: Corpus, function: Function) -> list[str]:
    is_bound = isinstance(corpus.parents[function], ast.ClassDef) and "staticmethod" not in map(
        last_name, function.decorator_list
    )
    return [arg.arg for arg in function.args.posonlyargs + function.args.args][is_bound:]


def _binds(corpus: Corpus, function: Function, call: ast.Call) -> bool:
    names = _parameters(corpus, function)
    keywords = {keyword.arg for keyword in call.keywords}
    required = set(names[len(call.args) : len(names) - len(function.args.defaults)])
    allowed = {*names[len(call.args) :], *(arg.arg for arg in function.args.kwonlyargs)}
    is_plain = not any(isinstance(arg, ast.Starred) for arg in call.args)
    return is_plain and len(call.args) <= len(names) and required <= keywords <= allowed


def _callees(corpus: Corpus) -> Iterator[tuple[File, Function, list[tuple[File, ast.Call]]]]:
    """Functions whose name is defined once and whose every call fits them, with their calls outside tests."""
    for name, ((file, function), *namesakes) in corpus.functions.items():
        decorators = {last_name(getattr(one, "func", one)) for one in function.decorator_list}
        if namesakes or not (is_specific(name) and file.is_live and decorators <= _PLAIN_DECORATORS):
            continue
        calls = corpus.calls.get(name, [])
        fits = not (function.args.vararg or function.args.kwarg) and all(_binds(corpus, function, c) for _, c in calls)
        if fits and (live := [(caller, call) for caller, call in calls if caller.is_live]):
            yield file, function, live


def _returns(function: Function) -> list[Any]:
    return [node for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)]


def _flags(corpus: Corpus) -> Iterator[tuple[File, ast.Constant, str]]:
    for file, call in corpus.calls.get("add_argument", []):
        flag = getattr(call.args[0], "value", None) if len(call.args) == 1 else None
        if isinstance(flag, str) and flag.startswith("--") and "dest" not in {one.arg for one in call.keywords}:
            yield file, call.args[0], flag[2:].replace("-", "_")


def _only_read(corpus: Corpus, name: str) -> list[tuple[File, ast.Attribute]]:
    uses = corpus.attributes.get(name, [])
    is_set = name in corpus.functions or any(isinstance(use.ctx, ast.Store) for _, use in uses)
    return [] if is_set else [(file, use) for file, use in uses if file.is_live]


def wrong_keyword(corpus: Corpus) -> Iterator[Bug]:
    for _, _, calls in _callees(corpus):
        file, call = calls[-1]
        if call.keywords and len(name := call.keywords[-1].arg or "") >= 5:
            start = file.span(call.keywords[-1])[0]
            yield Bug(file, (start, start + len(name)), misspelt(name), (file.place(call),))


def new_parameter(corpus: Corpus) -> Iterator[Bug]:
    for file, function, calls in _callees(corpus):
        is_plain = function.args.args and not (function.args.defaults or function.args.kwonlyargs)
        if is_plain and any(caller is not file for caller, _ in calls):
            end = file.span(function.args.args[-1])[1]
            yield Bug(file, (end, end), ", trace_id", tuple(caller.place(call) for caller, call in calls))


def swapped_arguments(corpus: Corpus) -> Iterator[Bug]:
    for _, function, calls in _callees(corpus):
        file, call = calls[-1]
        if len(call.args) >= 2 and [last_name(arg) for arg in call.args[:2]] == _parameters(corpus, function)[:2]:
            (a, b), (c, d) = map(file.span, call.args[:2])
            yield Bug(file, (a, d), (file.data[c:d] + file.data[b:c] + file.data[a:b]).decode(), (file.place(call),))


def longer_return(corpus: Corpus) -> Iterator[Bug]:
    for file, function, calls in _callees(corpus):
        match _returns(function):
            case [ast.Return(value=ast.Tuple(elts=[*_, final]))] if not function.returns:
                assigns = [(caller, corpus.parents[call]) for caller, call in calls]
                unpacks = [
                    caller.place(node)
                    for caller, node in assigns
                    if isinstance(node, ast.Assign)
                    and isinstance(node.targets[0], ast.Tuple)
                    and not any(isinstance(one, ast.Starred) for one in node.targets[0].elts)
                ]
                if unpacks and isinstance(final, ast.Name):
                    end = file.span(final)[1]
                    yield Bug(file, (end, end), ", None", (file.place(final), *unpacks))


def dropped_return(corpus: Corpus) -> Iterator[Bug]:
    for file, function, calls in _callees(corpus):
        final = function.body[-1]
        uses = [caller.place(call) for caller, call in calls if isinstance(corpus.parents[call], ast.Assign)]
        if uses and _returns(function) == [final] and isinstance(getattr(final, "value", None), ast.Call):
            start = file.span(final)[0]
            yield Bug(file, (start, start + len("return ")), "", (file.place(function), *uses))


def dropped_await(corpus: Corpus) -> Iterator[Bug]:
    for file, node in corpus.live(ast.Await):
        name = last_name(getattr(node.value, "func", node))
        definitions = corpus.functions.get(name, [])
        is_async = (
            is_specific(name) and definitions and all(isinstance(one, ast.AsyncFunctionDef) for _, one in definitions)
        )
        if is_async and isinstance(corpus.parents[node], ast.Expr | ast.Assign):
            start = file.span(node)[0]
            yield Bug(file, (start, start + len("await ")), "", (file.place(node),), name)


def attribute_typo(corpus: Corpus) -> Iterator[Bug]:
    for name, uses in corpus.attributes.items():
        own = [(file, use) for file, use in uses if file.is_live and last_name(use.value) == "self"]
        setters = {corpus.enclosing(use, ast.ClassDef) for _, use in own if isinstance(use.ctx, ast.Store)}
        for file, use in own[-1:]:
            if is_specific(name) and isinstance(use.ctx, ast.Load) and corpus.enclosing(use, ast.ClassDef) in setters:
                end = file.span(use)[1]
                yield Bug(file, (end - len(name), end), misspelt(name), (file.place(use),))


def renamed_field(corpus: Corpus) -> Iterator[Bug]:
    flags = {name for _, _, name in _flags(corpus)}
    for name, ((file, field), *namesakes) in corpus.fields.items():
        reads = _only_read(corpus, name)
        is_unique = is_specific(name) and file.is_live and not namesakes and name not in flags
        if is_unique and any(reader is not file for reader, _ in reads):
            places = tuple(reader.place(use) for reader, use in reads)
            yield Bug(file, file.span(field.target), f"default_{name}", places, f"`{name}`")


def renamed_flag(corpus: Corpus) -> Iterator[Bug]:
    flags = list(_flags(corpus))
    counts = Counter(name for _, _, name in flags)
    for file, flag, name in flags:
        reads = [(reader, use) for reader, use in _only_read(corpus, name) if last_name(use.value) == "args"]
        if reads and file.is_live and is_specific(name) and counts[name] == 1 and name not in corpus.fields:
            places = tuple(reader.place(use) for reader, use in reads)
            yield Bug(file, file.span(flag), f'"--default-{flag.value[2:]}"', places, f"`{flag.value}`")


def flipped_none_test(corpus: Corpus) -> Iterator[Bug]:
    for file, node in corpus.live(ast.If):
        match node.test:
            case ast.Compare(ast.Name() | ast.Attribute() as value, [ast.IsNot()], [ast.Constant(None) as none]):
                first = node.body[0]
                head = getattr(first, "iter", None) or getattr(first, "test", None) or getattr(first, "value", value)
                uses = [one for one in ast.walk(head or value) if isinstance(one, ast.Attribute | ast.Subscript)]
                if any(ast.unparse(use.value) == ast.unparse(value) for use in uses):
                    place = Place(file.path, node.lineno, head.end_lineno)
                    yield Bug(file, (file.span(value)[1], file.span(none)[0]), " is ", (place,))


def dropped_f_prefix(corpus: Corpus) -> Iterator[Bug]:
    for file, node in corpus.live(ast.JoinedStr):
        start = file.span(node)[0]
        is_argument = isinstance(corpus.parents[node], ast.Call) and file.data[start : start + 2] == b'f"'
        if (
            is_argument
            and node.lineno == node.end_lineno
            and any(isinstance(p, ast.FormattedValue) for p in node.values)
        ):
            yield Bug(file, (start, start + 1), "", (file.place(node),))


def discarded_result(corpus: Corpus) -> Iterator[Bug]:
    for file, node in corpus.live(ast.Assign):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(ast.Name(receiver), method))):
                if name == receiver and method in _PURE_METHODS and node.lineno == node.end_lineno:
                    yield Bug(file, (file.span(node)[0], file.span(node.value)[0]), "", (file.place(node),))


def literal_typo(corpus: Corpus) -> Iterator[Bug]:
    compared = [
        (file, one)
        for file, node in corpus.live(ast.Compare)
        for one in getattr(node.comparators[0], "elts", node.comparators[:1])
        if isinstance(one, ast.Constant) and isinstance(one.value, str) and re.fullmatch(r"[a-z]\w{5,}", one.value)
    ]
    counts = Counter(one.value for _, one in compared)
    for file, one in {one.value: (file, one) for file, one in compared}.values():
        if counts[one.value] >= 3:
            yield Bug(file, file.span(one), f'"{misspelt(one.value)}"', (file.place(one),))


def config_key_typo(corpus: Corpus) -> Iterator[Bug]:
    for file in corpus.texts(".yaml", ".yml"):
        for entry in _YAML_ENTRY.finditer(file.data):
            key = entry[1].decode()
            if is_specific(key) and (key in corpus.fields or key in corpus.attributes):
                yield Bug(file, entry.span(1), misspelt(key), (file.place_of(entry.start(1)),), f"{misspelt(key)}`")


def config_value_typo(corpus: Corpus) -> Iterator[Bug]:
    for file in corpus.texts(".yaml", ".yml"):
        for entry in _YAML_ENTRY.finditer(file.data):
            key, value = entry[1].decode(), entry[2].decode()
            kinds = [ast.unparse(field.annotation) for _, field in corpus.fields.get(key, [])]
            if len(value) >= 4 and kinds and all("Literal[" in kind and f"'{value}'" in kind for kind in kinds):
                yield Bug(file, entry.span(2), misspelt(value), (file.place_of(entry.start(2)),))


def launch_option_typo(corpus: Corpus) -> Iterator[Bug]:
    declared = {name for _, _, name in _flags(corpus)} | set(corpus.fields)
    for file in corpus.texts(".sh"):
        for option in _SHELL_OPTION.finditer(file.data):
            group = option.lastindex or 0
            name = option[group].decode()
            if is_specific(name.replace("-", "_")) and name.replace("-", "_") in declared:
                place = file.place_of(option.start(group))
                yield Bug(file, option.span(group), misspelt(name), (place,), f"{misspelt(name)}`")


KINDS: dict[str, Callable[[Corpus], Iterator[Bug]]] = {
    kind.__name__.replace("_", "-"): kind
    for kind in (
        wrong_keyword, new_parameter, swapped_arguments, longer_return, dropped_return, dropped_await, attribute_typo,
        renamed_field, renamed_flag, flipped_none_test, dropped_f_prefix, discarded_result, literal_typo,
        config_key_typo, config_value_typo, launch_option_typo,
    )
}  # fmt: skip
