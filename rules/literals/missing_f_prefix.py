import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, dotted_name
from reviewer.semantics.flow.names import last_name, reads, spelling

# A name, then attributes, calls, indices or arithmetic, then a conversion or a format.
_FIELD = re.compile(
    r"(?<![{$\\%])\{(?:(?:len|type|str|repr|list|sorted)\()?([A-Za-z_]\w*)"
    r"((?:[.()\[]| ?[-+*/] ?)[^{}:!=\n]*)?=?(![rsa])?(: ?[^{}\s]*)?\}(?!\})"
)
_SHOWS_TEXT = re.compile(
    r"print\w*|debug|info|warn|warning|warn_once|warning_once|error|exception|critical|fatal|log|exit|echo|fail|skip"
    r"|rank_zero_\w+|log_\w*rank\w*|set_description|\w*(Error|Exception|Warning)"
)
_TAKES_A_PATH = ("open", "Path", "join", "makedirs", "save", "load", "savefig", "to_csv", "device", "to", "system")
_FILLS_IN = re.compile(r"format|format_map|replace|substitute|safe_substitute|render|split|partition|count|find")
_TEMPLATE = re.compile(
    r"templ|tmpl|fmt|format|pattern|regex|placeholder|route|Checkpoint|^re\.|^(app|router)\.|^_$|gettext", re.I
)
_SPEAKS_OF_FIELDS = re.compile(
    r"placeholder|(must|should) (contain|include)|the form|e\.g\.|\bf[\"']|\{\{|\{%|\{\d*\}|\\[a-zA-Z]{2,}\{", re.I
)
_PASSES_THROUGH = (cst.ConcatenatedString, cst.BinaryOperation, cst.IfExp, cst.BooleanOperation)


class MissingFPrefix(PythonRule):
    """A plain string has a `{name}` that nothing fills in.

    The reader gets the braces instead of the value. Every field in the string must name a variable that is in
    scope. It is a warning in a log call, `print`, exception, assertion or path, beside an f-string in the same
    expression, and where a field is an expression such as `{self.step}`. Elsewhere it is suspected. The fix adds
    the `f`.

    Left alone: strings that are later given to `.format` or `.replace`, templates, routes, regular
    expressions, docstrings, and log calls that pass the field as a keyword.
    """

    id = "missing-f-prefix"
    severity = Severity.WARNING
    question = "Is this string a template that something fills in later, or are the braces meant to be shown?"

    flags = [
        """
        def save(step):
            logger.info("Saving the checkpoint of step {step}")
        """
    ]
    allows = [
        """
        def folder(step):
            return "checkpoints/{step}".format(step=step)
        """
    ]

    def on_simple_string(self, string: cst.SimpleString, file: PythonFile) -> Iterator[Finding]:
        if "{" not in string.value or "b" in string.prefix or not (fields := list(_FIELD.finditer(string.value))):
            return
        whole: cst.CSTNode = string
        while isinstance(outer := file.parent(whole), _PASSES_THROUGH):
            whole = outer
        names = {field[1] for field in fields}
        variables = [file.scopes.lookup(name, string) for name in sorted(names)]
        if not all(variables) or _SPEAKS_OF_FIELDS.search(string.value):
            return
        if _is_template(whole, names, file) or not _parses(string) or "r" in string.prefix:
            return
        shown = _is_shown(whole, file) or bool(file.find(cst.FormattedString, whole))
        in_function = isinstance(file.scopes.scope_of(string), cst.FunctionDef)
        plain = all(not isinstance(one[0].node, cst.ImportAlias | cst.FunctionDef | cst.ClassDef) for one in variables)
        set_before = all(file.order(one[0].node) < file.order(string) for one in variables)
        computed = any(field[2] for field in fields)
        if not (plain or computed) or not (shown or (in_function and set_before)):
            return
        first = variables[0][0]
        yield self.finding(
            file.locate(string),
            f"`{fields[0][0]}` stays in the text as it is, because the string has no `f` prefix.",
            suspected=not (shown or computed),
            evidence=[file.evidence(first.node, f"`{first.name}` is in scope")],
            fix=self.fix("Add the `f` prefix", file.replace(string, f"f{string.value.lstrip('uU')}")),
            group=str(file.line(whole)),
        )


def _parses(string: cst.SimpleString) -> bool:
    """Whether the string would be a valid f-string with no other braces in it."""
    if re.search("[{}]", _FIELD.sub("", string.value)):
        return False
    try:
        cst.parse_expression(f"f{string.value.lstrip('uU')}")
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return False
    return True


def _call_around(node: cst.CSTNode, file: PythonFile) -> cst.Call | None:
    argument = file.parent(node)
    call = file.parent(argument) if isinstance(argument, cst.Arg) else None
    return call if isinstance(call, cst.Call) else None


def _is_shown(text: cst.CSTNode, file: PythonFile) -> bool:
    if call := _call_around(text, file):
        name = last_name(call.func)
        return bool(_SHOWS_TEXT.fullmatch(name)) or name in _TAKES_A_PATH or isinstance(file.parent(call), cst.Raise)
    match parent := file.parent(text):
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))]) if not isinstance(text, cst.Name):
            return any(_is_shown(use, file) for use in reads(name, file.scopes.scope_of(text), file))
        case cst.Return():
            return file.symbol(parent).endswith(("__repr__", "__str__", "extra_repr"))
    return isinstance(parent, cst.Assert)


def _is_template(text: cst.CSTNode, names: set[str], file: PythonFile, followed: bool = False) -> bool:
    """Whether something else fills the string in, or it is not meant to be filled in at all."""
    match parent := file.parent(text):
        case cst.Expr() | cst.Comparison() | cst.ComparisonTarget() | cst.Param() | cst.Index() | cst.MatchValue():
            return not followed
        case cst.Attribute():
            return bool(_FILLS_IN.fullmatch(parent.attr.value))
        case cst.Arg() if call := _call_around(text, file):
            keywords = {last_name(arg.keyword) for arg in call.args}
            labels = (dotted_name(call.func) or "", last_name(parent.keyword))
            if names & keywords or _FILLS_IN.fullmatch(last_name(call.func)) or file.enclosing(call, cst.Decorator):
                return True
            wrapped = last_name(call.func) in ("dedent", "cleandoc") and _is_template(call, names, file, followed)
            return wrapped or (not _is_shown(text, file) and any(map(_TEMPLATE.search, labels)))
        case cst.DictElement():
            return parent.key is text or bool(_TEMPLATE.search(spelling(parent.key, file)))
        case cst.Assign(targets=[cst.AssignTarget(target=target), *_]) | cst.AnnAssign(target=target) if not followed:
            name = last_name(target)
            uses = reads(name, file.scopes.scope_of(text), file)
            filled = f"{name}.format" in file.text and not isinstance(target, cst.Name)
            return filled or bool(_TEMPLATE.search(name)) or any(_is_template(one, names, file, True) for one in uses)
    return False
