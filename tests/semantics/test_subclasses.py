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
