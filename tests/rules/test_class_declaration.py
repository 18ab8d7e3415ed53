from tests.rules.marked import check

RULE = "class-declaration"

BASE = "from dataclasses import dataclass\n\n@dataclass\nclass Base:\n    seed: int{}\n"


def test_classes_that_python_refuses_or_misreads():
    check(
        RULE,
        {
            "base.py": BASE.format(" = 0"),
            "kinds.py": """
        from dataclasses import KW_ONLY, dataclass, field
        from typing import NamedTuple, TypedDict
        from abc import ABC
        import loaders, pytest
        from base import Base

        @dataclass(frozen=True)
        class Frozen(Base): ...  # <- error

        class Child(Base): ...
        class Twisted(Base, Child): ...  # <- error

        class Pair(NamedTuple):
            first: int = 0
            second: int  # <- error

        class Sample(TypedDict):
            weight: float = 1.0  # <- note

        @dataclass
        class Named(Base):
            hidden: int = field(init=False)
            _: KW_ONLY
            steps: int

        class Stateful(loaders.Stateful, ABC): ...
        class Loader(loaders.Loader, Stateful): ...

        @dataclass
        class Redeclared(loaders.Arguments):
            seed: int = 0
            output: str

        with pytest.raises(TypeError):
            @dataclass
            class Refused(Base):
                steps: int
        """,
        },
    )


def test_a_new_default_in_a_base_breaks_an_unchanged_subclass():
    run = "from dataclasses import dataclass\nfrom base import Base\n\n@dataclass\nclass Run(Base):\n    steps: int"
    check(RULE, {"base.py": BASE.format(" = 0")}, {"base.py": BASE.format(""), "run.py": f"{run}  # <- error\n"})
