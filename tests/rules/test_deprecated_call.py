from tests.rules.marked import check

RULE = "deprecated-call"
OLD = """
import warnings
from typing_extensions import deprecated

def moved():
    warnings.warn("It has moved.", category=DeprecationWarning)

@deprecated("Use read.")
def load(): ...

def slow():
    warnings.warn("This is slow.")

def sometimes(old=None):
    if old is None:
        return
    warnings.warn("Leave old out.", FutureWarning)

class Trainer:
    def __init__(self):
        warnings.warn("This will move.", FutureWarning)
"""


def test_new_calls_of_what_always_warns():
    code = """
    import warnings
    import old

    def run():
        old.moved()  # <- warning
        old.load()  # <- warning
        old.slow(), old.sometimes(), old.Trainer()

    def former_run():
        warnings.warn("Use run.", FutureWarning)
        old.moved()
    """
    check(RULE, {"new.py": code, "tests/test_old.py": "import old\nold.moved()"}, before={"old.py": OLD})


def test_a_call_that_was_there_is_left_alone():
    before = {"old.py": OLD, "train.py": "import old\n\ndef run():\n    a = old.load()"}
    check(RULE, {"train.py": "import old\n\ndef run():\n    data = old.load()"}, before)
