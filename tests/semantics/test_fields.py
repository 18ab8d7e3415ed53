import inspect
import sys
import textwrap
import types

import pytest

from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.modules import Symbol
from tests.support.programs import program_of

IMPORTS = """
import dataclasses as dc, msgspec, pydantic
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import Annotated, ClassVar, NamedTuple, NotRequired, Required, TypedDict
"""
RUNNABLE = {
    "a dataclass": """
        @dataclass
        class Last:
            a: int
            shared: ClassVar[int] = 1
            seed: InitVar[int]
            plain = 3
            b: complex = 1j
            c: list = field(default_factory=list)
            d: int = field(init=False)
            _: KW_ONLY
            e: int = field(repr=False)
            f: int = field(default=1, kw_only=False)
    """,
    "fields that are declared again": """
        class Mixin:
            ignored: int = 1
        @dc.dataclass(kw_only=True)
        class Base:
            b: list = field(default_factory=list)
            a: int = 1
            c: int
            gone: int = 1
        @dataclass
        class Middle(Mixin, Base):
            b: list
            a: float
            gone: ClassVar[int] = 2
            c = 3
        class Last(Middle):
            no_field: int = 1
    """,
    "a diamond": """
        @dataclass
        class Top:
            a: int = 0
        @dataclass
        class Left(Top):
            b: int = 0
        @dataclass
        class Right(Top):
            c: int = 0
        @dataclass
        class Last(Left, Right):
            d: int = 0
    """,
    "pydantic": """
        class Mixin:
            mixed: int = 1
        class Base(pydantic.BaseModel):
            model_config: ClassVar[dict] = {}
            a: int = 1
            b: int = pydantic.Field(..., gt=0)
            _private: int = 1
        class Last(Mixin, Base):
            a: float
            c: int = pydantic.Field(3, alias="see")
            d: Annotated[int, pydantic.Field(default=1)]
            e: Annotated[int, pydantic.Field(gt=1)] = 2
    """,
    "a named tuple's subclass": """
        class Base(NamedTuple):
            a: int
            b: int = 1
        class Last(Base):
            c: int = 1
    """,
    "msgspec": """
        class Base(msgspec.Struct, kw_only=True):
            a: int = msgspec.field(name="A")
        class Last(Base):
            b: int
            c: list = msgspec.field(default_factory=list)
    """,
}


@pytest.fixture
def record(tmp_path, analyser):
    def read(code):
        program = program_of({"main.py": IMPORTS + textwrap.dedent(code)}, tmp_path, analyser)
        return record_of(Symbol("main.py", program.tree.outline("main.py").get("Last")), program)

    return read


@pytest.mark.parametrize("code", RUNNABLE.values(), ids=RUNNABLE)
def test_the_constructor_is_the_one_that_the_library_makes(code, record, monkeypatch):
    module = types.ModuleType("records")
    monkeypatch.setitem(sys.modules, "records", module)
    exec(IMPORTS + textwrap.dedent(code), vars(module))
    real = inspect.signature(module.Last).parameters.values()

    found = record(code)

    assert found.is_complete
    assert [(one.keyword, one.has_default, one.keyword_only) for one in found.parameters] == [
        (one.name, one.default is not one.empty, one.kind is one.KEYWORD_ONLY) for one in real
    ]


def test_a_typed_dicts_keys_are_optional_as_the_class_that_declares_them_says(record):
    found = record("""
        class Base(TypedDict, total=False):
            a: int
            b: Required[int]
        class Last(Base):
            c: int
            d: NotRequired[int]
    """)
    assert [name for name, one in found.fields.items() if one.has_default] == ["a", "d"]


def test_attrs_strips_underscores_and_moves_a_field_that_is_declared_again(record):
    found = record("""
        import attr, attrs
        @attr.s
        class Base:
            a = attr.ib(1)
            ignored: int = 1
            _b = attr.ib()
        @attrs.define
        class Last(Base):
            a: int = attrs.field()
            @a.default
            def _first(self): return 1
    """)
    assert [(one.keyword, one.has_default) for one in found.parameters] == [("b", False), ("a", True)]


def test_a_foreign_base_may_add_fields(record):
    found = record("import transformers\n@dataclass\nclass Last(transformers.TrainingArguments):\n    a: int = field()")
    field = found.fields["a"]
    assert not found.is_complete
    assert (field.annotation.text, field.value.kind, field.line) == ("int", "call", 8)


def test_a_plain_class_has_no_fields(record):
    assert record("class Last:\n    a: int = 1") is None
