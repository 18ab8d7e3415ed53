from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Symbol
from tests.support.programs import program_of

FILES = {
    "requirements.txt": "transformers",
    "lib/base.py": "class Trainer: ...",
    "lib/__init__.py": "from .base import Trainer as Loop\nfrom . import base\nDefault = base.Trainer",
    "aliased.py": "from lib import Loop, Default\nclass Aliased(Loop[int]): ...\nclass Assigned(Default): ...",
    "deep.py": "import aliased\ndef build():\n    class Deep(aliased.Aliased): ...",
    "chosen.py": "import lib, os\nBase = lib.Loop if os.name else object\nclass Chosen(Base): ...",
    "lost.py": "from somewhere import Trainer\nclass Lost(Trainer): ...",
    "foreign.py": "from transformers import Trainer\nclass Foreign(Trainer): ...",
    "namesake.py": "class Trainer: ...\nclass Other(Trainer): ...",
}


def test_subclasses_are_found_under_any_name_and_namesakes_are_not(tmp_path, analyser):
    program = program_of(FILES, tmp_path, analyser)
    trainer = Symbol("lib/base.py", program.tree.outline("lib/base.py").get("Trainer"))
    found = {one.definition.name for one in subclasses(trainer, program)}
    assert found == {"Aliased", "Assigned", "build.Deep", "Chosen", "Lost"}


NESTED = {
    "base.py": "class Model:\n    class Config: ...\nclass Loader:\n    class Config: ...",
    "middle.py": "from base import Model as Net\nclass Plain(Net): ...\nclass Lending:\n    Config = Net.Config",
    "heir.py": "from middle import Plain\nclass Heir(Plain):\n    class Config(Plain.Config): ...",
    "borrower.py": "from middle import Lending\nclass Borrower(Lending.Config): ...",
    "newer.py": "from base import Model\nclass Newer[T](Model.Config): ...",
    "other.py": "from base import Loader\nclass Other(Loader):\n    class Config(Loader.Config): ...",
    "user.py": "from base import Model\ndef run(config: Model.Config): ...",
}


def test_nested_class_is_sought_only_where_its_owner_may_be_derived_from(tmp_path, analyser, monkeypatch):
    program = program_of(NESTED, tmp_path, analyser)
    config = Symbol("base.py", program.tree.outline("base.py").get("Model.Config"))
    consulted, summary = set(), program.bodies.summary
    monkeypatch.setattr(program.bodies, "summary", lambda path: consulted.add(path) or summary(path))
    assert {one.definition.name for one in subclasses(config, program)} == {"Heir.Config", "Borrower", "Newer"}
    assert consulted.isdisjoint({"other.py", "user.py"})
