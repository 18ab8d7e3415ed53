"""Calls that build a pydantic model from another's field that is None by default, where None is refused."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.fields import Field, record_of
from reviewer.semantics.libraries.declarations import AFTER_INIT, FIELD_VALIDATORS, MODEL_VALIDATORS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.endings import refuses_none
from reviewer.semantics.values.kinds import Class, Instance
from reviewer.semantics.values.terms import NONE, Term

_HOOKS = {*FIELD_VALIDATORS, *MODEL_VALIDATORS, *AFTER_INIT["pydantic"], "__init__"}
_REACH_EVERY_FIELD = ("*", "**", "before", "wrap", "pre", "setattr")


class NoneField(NamedTuple):
    """The call passes `source` for `target`."""

    site: CallSite
    source: Field
    target: Field


def none_fields(path: str, program: Program) -> Iterator[NoneField]:
    """Those of a file. pydantic checks annotations as it runs, so here they are no mere hint."""
    for site in program.tree.shared(Calls).sites(path):
        keywords = (one for one in site.term.parts if one.kind == "keyword" and one.parts[0].kind == "attribute")
        for keyword in keywords:
            read = keyword.parts[0]
            if (built := _model(site.term.parts[0], Class, path, program)) is None:
                break
            given = _model(read.parts[0], Instance, path, program)
            source = given and _field(given, read.text, program)
            if not source or NONE not in (source.value, source.specifier.argument(0, "default")):
                continue
            target = _field(built, keyword.text, program)
            if target and target.value != NONE and refuses_none(target.annotation, target.owner.path, program):
                yield NoneField(site, source, target)


def _model(term: Term, kind: type[Class | Instance], path: str, program: Program) -> Symbol | None:
    values = program.values(term, path)
    if len(values) != 1 or not isinstance(model := values[0], kind):
        return None
    record = record_of(model.symbol, program)
    return model.symbol if record and record.kind == "pydantic" and record.is_complete else None


def _field(model: Symbol, name: str, program: Program) -> Field | None:
    """None also where code may change its value: a call or an alias in the annotation, or a hook."""
    record = record_of(model, program)
    field = record.fields.get(name) if record else None
    if field is None or any(one.kind in ("call", "variable") for one in field.annotation.walk()):
        return None
    ours = (one for one in program.classes.order(model) if isinstance(one, Symbol))
    return None if any(_may_change(one, name, program) for one in ours) else field


def _may_change(model: Symbol, name: str, program: Program) -> bool:
    """Whether a hook names the field, or can reach every field."""
    if (file := program.tree.python(model.path)) is None or model.definition is None:
        return True
    for method in file.find(cst.FunctionDef):
        if model.definition.line <= file.line(method) <= model.definition.end_line:
            words = {token.strip("\"'") for token in file.tokens(method)}
            if words & _HOOKS and not words.isdisjoint({name, *_REACH_EVERY_FIELD}):
                return True
    return False
