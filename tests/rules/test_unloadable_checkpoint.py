import pytest

from tests.rules.marked import check

RULE = "unloadable-checkpoint"
HEADER = "import argparse, dataclasses, pathlib, typing\nimport numpy as np, torch\n"
LOAD = "def load(path):\n    return torch.load(path, weights_only=True)\n"
SAVE = "def save(path, args: argparse.Namespace):\n    torch.save({'args': args}, path)"


def saving(content, mark=""):
    return f"""{HEADER}
@dataclasses.dataclass
class Progress:
    step: int

class Record(typing.TypedDict):
    step: int

def save(path, model, args: argparse.Namespace, record: Record):
    state = {{"model": model.state_dict()}}
    state["extra"] = {content}
    torch.save(state, path){mark}

{LOAD}"""


def test_which_objects_are_refused():
    refused = ["args", "Progress(1)", "[{'rng': np.random.get_state()}]", "pathlib.Path(path)"]
    allowed = ["vars(args)", "args.lr", "dataclasses.asdict(Progress(1))", "record", "np.zeros(2).tolist()", "model"]
    files = {f"refused{n}.py": saving(one, "  # <- warning") for n, one in enumerate(refused)}
    findings = check(RULE, files | {f"allowed{n}.py": saving(one) for n, one in enumerate(allowed)})
    assert "holds a `Namespace` under `extra`" in findings[0].message


def test_which_loads_belong_to_a_save():
    files = {
        "writer.py": "def save(out, step):\n    torch.save([step, np.zeros(2)], out / 'rng.pt')  # <- warning",
        "reader.py": "def resume(out):\n    torch.load(out / 'rng.pt', weights_only=True)",
        "other_name.py": "def save(out):\n    torch.save(np.zeros(2), out / 'a.pt')\n"
        + LOAD.replace("(path,", "('b.pt',"),
        "other_keys.py": f"{SAVE}\ndef load(path):\n    return torch.load(path, weights_only=True)['weights']",
        "pretrained.py": f"{SAVE}\ndef load(net, at):\n    net.load_state_dict(torch.load(at, weights_only=True))",
        "converter.py": "def convert(a, b):\n    old = torch.load(a, weights_only=True)\n"
        "    torch.save({'w': old['w'], 'mean': np.zeros(2)}, b)",
        "unrestricted.py": f"{SAVE}\n{LOAD.replace('True', 'False')}",
        "old/default.py": f"{SAVE}\n{LOAD.replace(', weights_only=True', '')}",
        "new/default.py": f"{SAVE}  # <- warning\n{LOAD.replace(', weights_only=True', '')}",
    }
    pins = {"old/requirements.txt": "torch>=2.1", "new/requirements.txt": "torch>=2.6"}
    check(RULE, {path: HEADER + code for path, code in files.items()} | pins)


def test_a_class_may_be_allowed_in_another_file():
    allowing = f"{HEADER}torch.serialization.add_safe_globals([argparse.Namespace])"
    check(RULE, {"saving.py": f"{HEADER}{SAVE}\n{LOAD}", "main.py": allowing})


def test_restricting_a_load_breaks_a_save_outside_the_diff():
    load = f"{HEADER}def resume(out):\n    torch.load(out / 'last.pt', weights_only=False)\n"
    save = f"{HEADER}def save(out):\n    torch.save(np.zeros(2), out / 'last.pt')  # <- warning\n"
    [finding] = check(RULE, {"load.py": load.replace("False", "True")}, before={"load.py": load, "save.py": save})
    assert finding.cause.path == "load.py"


@pytest.mark.parametrize(
    ("imports", "name"),
    [
        ("import torch", "torch.load"),
        ("import torch as th", "th.load"),
        ("from torch import load", "load"),
        ("from torch import nn, load", "load"),
        ("from torch import (\n    load as read,\n)", "read"),
    ],
)
def test_an_unchanged_load_is_found_however_it_is_imported(imports, name):
    before = {"resume.py": f"{imports}\ndef resume():\n    return {name}('last.pt', weights_only=True)\n"}
    code = "def save(args: argparse.Namespace):\n    torch.save({'args': args}, 'last.pt')  # <- warning"
    check(RULE, {"train.py": HEADER + code}, before)
