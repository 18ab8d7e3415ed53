import pytest

from reviewer.repo.edits import apply_edits
from reviewer.rules.torch.torch_load import TorchLoad
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

SELECT = ("--select", "torch-load")
LOAD = "import torch\nstate = torch.load(path)\n"


def findings(code):
    return list(TorchLoad().check(parse_python(Source(f"import torch\n{code}\n".encode()))))


def fixed(code):
    (finding,) = findings(code)
    return apply_edits(f"import torch\n{code}\n".encode(), "", finding.fix.edits).decode().partition("\n")[2].rstrip()


@pytest.mark.parametrize(
    ("code", "levels"),
    [
        ("torch.load(p)", ["error"]),
        ("torch.load(p, weights_only=None)", ["error"]),
        ("torch.serialization.load(p)", ["error"]),
        ("import torch as th\nth.load(p)", ["error"]),
        ("from torch import (\n    save,\n    load as read,\n)\nread(p)", ["error"]),
        ("read = torch.load\nread(p)", ["error"]),
        ("from functools import partial\nread = partial(torch.load, map_location='cpu')\nread(a)\nread(b)", ["error"]),
        ("import functools\nread = functools.partial(torch.load)\nread(a, weights_only=True)", []),
        ("import functools\nread = functools.partial(torch.load, weights_only=True)\nread(a)", []),
        ("read = partial(torch.load, weights_only=True)\nread(a, weights_only=False)", ["warning"]),
        ("pool.submit(torch.load, p)", ["error"]),
        ("pool.submit(torch.load, p, weights_only=True)", []),
        ("loop.run_in_executor(None, torch.load, p)", ["error"]),
        ("list(map(torch.load, paths))", ["error"]),
        ("Thread(target=torch.load, args=(p,))", ["error"]),
        ("Thread(target=torch.load, args=(p,), kwargs={'weights_only': True})", []),
        ("Thread(target=torch.load, args=(p,), kwargs=options)", ["note"]),
        ("torch.load(p, weights_only=False)", ["warning"]),
        ("torch.load(p, weights_only='False')", ["warning"]),
        ("# Load the checkpoint.\ntorch.load(p, weights_only=False)", ["warning"]),
        ("# Ohne weights_only.\ntry:\n    torch.load(p, weights_only=False)\nfinally:\n    pass", ["note"]),
        ("restricted = False\ntorch.load(p, weights_only=restricted)", ["warning"]),
        ("restricted = True\ntorch.load(p, weights_only=restricted)", []),
        ("options = {'map_location': 'cpu'}\ntorch.load(p, **options)", ["error"]),
        ("options = {}\noptions['weights_only'] = True\ntorch.load(p, **options)", ["note"]),
        ("import io\nb = io.BytesIO()\ntorch.save(x, b)\nb.seek(0)\ntorch.load(b, weights_only=False)", ["note"]),
        ("import io\nb = io.BytesIO()\ndownload(url, b)\ntorch.load(b)", ["error"]),
        ("# No `weights_only`: this job\n# wrote it.\ntorch.load(p, weights_only=False)", ["note"]),
        ("torch.load(p, weights_only=False)  # weights_only refuses the sampler", ["note"]),
        ("torch.load(p, weights_only=False)  # nosec", ["note"]),
        ("torch.load(p, weights_only=False)  # sent in by a stranger", ["warning"]),
        ("torch.load(p, **options)", ["note"]),
        ("torch.load(p, **dict(weights_only=True))", []),
        ("torch.load(p, weights_only=True, **options)", []),
    ],
)
def test_level_of_each_spelling(code, levels):
    assert [finding.severity for finding in findings(code)] == levels


@pytest.mark.parametrize(
    "code",
    [
        "torch.jit.load(p)",
        "torch.utils.cpp_extension.load(p)",
        "import torch.distributed.checkpoint as dcp\ndcp.load(state)",
        "from safetensors.torch import load\nload(data)",
        "import safetensors.torch\nsafetensors.torch.load(data)",
        "def f(torch):\n    torch.load(p)",
        "mock.patch.object(torch, 'load', wraps=torch.load)",
    ],
)
def test_other_loads_are_not_torch_load(code):
    assert findings(code) == []


def test_a_wrapper_that_passes_its_parameter_on_does_not_block_and_gets_no_second_keyword():
    (finding,) = findings("def read(p, weights_only=True):\n    return torch.load(p, weights_only=weights_only)")
    assert (finding.severity, finding.fix) == ("note", None)


def test_the_fix_is_unsafe_and_the_message_names_the_allowlist():
    (finding,) = findings("torch.load(\n    p,\n)")
    assert not finding.fix.safe
    assert "safe_globals" in finding.message
    assert (finding.location.line, finding.location.end_line) == (2, 4)


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("torch.load(p)", "torch.load(p, weights_only=True)"),
        ("torch.load((a / b))", "torch.load((a / b), weights_only=True)"),
        ("torch.load(p, weights_only=None)", "torch.load(p, weights_only=True)"),
        ("torch.load(\n    p,  # here\n)", "torch.load(\n    p,  # here\n    weights_only=True,\n)"),
        ("torch.load(\n    p, 'cpu'\n)", "torch.load(\n    p, 'cpu', weights_only=True\n)"),
        ("pool.submit(torch.load, p)", "pool.submit(torch.load, p, weights_only=True)"),
    ],
)
def test_fix(code, result):
    assert fixed(code) == result


@pytest.mark.parametrize(
    "code",
    ["torch.load(p, weights_only=False)", "torch.load(p, pickle_module=dill)", "pool.map(torch.load, paths)"],
)
def test_no_fix_where_a_keyword_would_be_wrong(code):
    assert [finding.fix for finding in findings(code)] == [None]


def test_the_nearest_requirement_decides(project):
    safe = {
        "pip/requirements.txt": "torchvision==0.1\ntorch>=2.6,<3  # new\n",
        "bom/requirements.txt": "\ufeffTorch[opt] == 2.10.0+cu128 ; python_version > '3.9'\r\n".encode("utf-8"),
        "mac/requirements.txt": b"numpy\rtorch>=2.6\r",
        "wide/requirements.txt": "torch==2.7.0 \\\r\n  --hash=sha256:0\r\n".encode("utf-16"),
        "include/requirements.txt": "-r base.txt\n",
        "include/base.txt": "-r requirements.txt\ntorch~=2.7.1\n",
        "folder/requirements/train.in": "torch>2.6\n",
        "project/pyproject.toml": '[project]\ndependencies = ["torch==2.6.0a0"]\n',
        "extra/pyproject.toml": '[project.optional-dependencies]\ntorch = ["torch>=2.8"]\n',
        "poetry/pyproject.toml": '[tool.poetry.dependencies]\ntorch = {version = "^2.6"}\n',
        "script/setup.py": 'setup(install_requires=["numpy", "torch>=2.6"])\n',
        "cfg/setup.cfg": "[options]\ninstall_requires =\n    torch >= 2.6\n",
        "conda/environment.yml": "dependencies:\n  - pytorch::pytorch=2.6.*\n",
    }
    unsafe = {
        "pip/old/requirements.txt": "torch>=2.0\n",
        "pip/bare/requirements.txt": "torch\n",
        "capped/requirements.txt": "torch<2.7, !=2.6.1\n",
        "marker/requirements.txt": "torch==2.2; sys_platform == 'darwin'\ntorch==2.7; sys_platform == 'linux'\n",
        "other/requirements.txt": "torch2trt>=3\ntorchao>=3\n# torch>=2.6\n",
        "broken/pyproject.toml": "[project\n",
    }
    script = {path: f"{path.rpartition('/')[0].removesuffix('/requirements')}/run.py" for path in safe | unsafe}
    outcome = project.audit(safe | unsafe | dict.fromkeys(script.values(), LOAD), *SELECT)
    assert {path for _, path, _ in outcome.places} == {script[path] for path in unsafe}
    shown = project.audit({}, *SELECT, "--profile", "assertive").findings
    assert {finding["severity"] for finding in shown} == {"error", "warning", "note"}


def test_lowering_the_requirement_makes_an_untouched_load_new(project):
    before = {"requirements.txt": "torch>=2.6\n", "run.py": LOAD}
    (finding,) = project.review(before, {"requirements.txt": "torch>=2.4\n"}, *SELECT).findings
    assert (finding["path"], finding["severity"], finding["status"]) == ("run.py", "error", "new")
    assert finding["cause"]["path"] == "requirements.txt"


def test_in_tests_everything_is_a_note(project):
    outcome = project.audit({"tests/test_run.py": LOAD + "torch.load(path, weights_only=False)\n"}, *SELECT)
    assert [finding["severity"] for finding in outcome.findings] == ["note", "note"]


PACKAGE = '[project]\nname = "lab"\ndependencies = ["{}"]\n'


def level_under(project, files):
    [finding] = project.audit({"src/lab/__init__.py": LOAD} | files, *SELECT, "--profile", "assertive").findings
    return finding["severity"]


@pytest.mark.parametrize(
    "files",
    [
        {"packages/core/pyproject.toml": PACKAGE.format("torch~=2.13.0")},
        {"Dockerfile": "FROM python\nRUN pip install --no-cache-dir \\\n  # the GPU build\n  'torch==2.7.1' numpy\n"},
        {"docker/Dockerfile.gpu": b"ARG TORCH=2.8.0\r\nRUN uv pip install torch==${TORCH} && ls\r\n"},
        {"docker/train.Dockerfile": "FROM pytorch/pytorch:2.6.0-cuda12.4-cudnn9-runtime\n"},
        {"scripts/setup.sh": "conda install -y -c pytorch pytorch=2.6 cudatoolkit\n", "scripts/tool.py": ""},
        {"install.sh": 'V="${V:-2.9}"\npython -m pip install "torch>=$V"\n', "requirements.txt": "torch\n"},
        {"install.sh": "pip3 install wheels/torch-2.7.0+cu128-cp312-cp312-linux_x86_64.whl\n"},
        {"uv.lock": '[[package]]\nname = "torch"\nversion = "2.8.0"\n', "pyproject.toml": PACKAGE.format("torch")},
        {"requirements.txt": "torch @ https://example.org/torch-2.7.0%2Bcu128-cp312-cp312-linux_x86_64.whl\n"},
        {"requirements.txt": "./wheels/torch-2.7.0-cp312-cp312-linux_x86_64.whl ; os_name == 'posix'\n"},
        {"pixi.toml": '[dependencies]\npytorch-gpu = ">=2.6,<3"\n'},
        {"pixi.toml": '[pypi-dependencies]\ntorch = { version = "==2.7.1", index = "https://example.org" }\n'},
        {"pixi.toml": '[feature.gpu.target.linux-64.dependencies]\npytorch = "2.8.*"\n'},
        {"pyproject.toml": '[tool.pixi.dependencies]\npytorch = ">=2.6"\n'},
        {
            "pixi.toml": '[dependencies]\npytorch = "*"\n',
            "pixi.lock": "packages:\n- conda: https://example.org/linux-64/pytorch-2.7.1-cpu_py312_h1.conda\n",
        },
        {"Makefile": "install:\n\t@pip install torch==2.7.0\n"},
        {"jobs/setup.sbatch": "pip install torch==2.7.0\n"},
        {"src/lab/requirements.txt": "torch>=2.6\n"},
        {"core/pyproject.toml": PACKAGE.format("torch>=2.6"), "src/requirements.txt": "lab\n"},
    ],
)
def test_a_pin_counts_wherever_the_environment_is_built(project, files):
    assert level_under(project, files) == "note"


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "torch>=2.1\n", "Dockerfile": "RUN pip install torch==2.7\n"},
        {
            "docker/Dockerfile.new": "RUN pip install torch==2.7\n",
            "docker/Dockerfile.old": "RUN pip install torch==2.4\n",
        },
        {"a/pyproject.toml": PACKAGE.format("torch>=2.6"), "b/pyproject.toml": PACKAGE.format("torch>=2.0")},
        {"examples/a/requirements.txt": "torch>=2.6\n"},
    ],
)
def test_a_version_that_is_a_guess_does_not_block(project, files):
    assert level_under(project, files) == "warning"


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"Dockerfile": "# RUN pip install torch==2.7\nRUN pip uninstall torch==2.7 && pip install torchao==3.0\n"},
        {"Dockerfile": "RUN pip install torch==2.4.0\n"},
        {"pixi.toml": '[dependencies]\npytorch = ">=2.4"\n[feature.new.dependencies]\npytorch = ">=2.8"\n'},
        {"pixi.toml": '[feature.gpu.tasks]\ntorch = "2.8"\n'},
        {"requirements.txt": "torch<2.6\n", "install.sh": "pip install torch==2.7\n"},
        {"requirements.txt": "torch\n", "Dockerfile": "FROM base\n", "Dockerfile.cuda": "RUN pip install torch==2.9\n"},
    ],
)
def test_what_leaves_an_old_torch_possible_blocks(project, files):
    assert level_under(project, files) == "error"


PINNED = {"requirements.txt": "torch==2.1\n", "pkg/__init__.py": "", "tools/a.py": ""}


@pytest.mark.parametrize(
    "files",
    [
        {"pkg/constraints.txt": "torch>=2.6\n", "pkg/io.py": LOAD},
        {"pkg/requirements.txt": "torch>=2.6\n", "pkg/io.py": LOAD},
        {"tools/constraints.txt": "torch>=2.6\n", "tools/io.py": LOAD},
        {"Dockerfile": "RUN pip install torch==2.7\n", "pkg/io.py": LOAD},
        {"other/pyproject.toml": PACKAGE.format("torch>=2.6"), "pkg/io.py": LOAD},
    ],
)
def test_a_change_cannot_lift_the_project_s_pin_from_the_side(project, files):
    assert [finding["severity"] for finding in project.review(PINNED, files, *SELECT).findings] == ["error"]


@pytest.mark.parametrize("manifest", ["requirements.txt", "tools/requirements.txt", "tools/requirements/gpu.in"])
def test_a_change_that_does_lift_it_is_listed(project, manifest):
    report = project.review(PINNED, {manifest: "torch>=2.6\n", "tools/io.py": LOAD}, *SELECT).report
    assert (report["findings"], [(one["kind"], one["path"]) for one in report["notices"]]) == (
        [],
        [("policy", manifest)],
    )


def test_a_pin_that_changes_no_finding_is_not_listed(project):
    after = {"requirements.txt": "torch==2.4\n", "tools/io.py": LOAD}
    assert project.review(PINNED, after, *SELECT).report["notices"] == []


def test_switching_the_restriction_off_is_a_warning_when_it_is_new_or_the_rule_is_asked_for(project):
    files = {"a.py": LOAD.replace("path", "path, weights_only=False")}
    outcomes = [
        project.review({}, files, *SELECT),
        project.audit(None, *SELECT),
        project.audit({"reviewer.toml": '[rules]\ntorch-load = "error"'}, *SELECT),
    ]
    assert [one["severity"] for outcome in outcomes for one in outcome.findings] == ["warning", "note", "warning"]


@pytest.mark.parametrize(
    ("tag", "required", "levels"),
    [("25.06", "numpy", ["note"]), ("24.07", "numpy", ["error"]), ("25.06", "torch", ["error"])],
)
def test_a_vendors_base_image_decides_where_nothing_asks_for_torch(project, tag, required, levels):
    files = {
        "bert/Dockerfile": f"FROM nvcr.io/nvidia/pytorch:{tag}-py3\n",
        "bert/requirements.txt": required,
        "bert/train.py": "import torch\ntorch.load(input())\n",
    }
    report = project.audit(files, "--select", "torch-load").report
    assert [finding["severity"] for finding in report["findings"]] == levels
