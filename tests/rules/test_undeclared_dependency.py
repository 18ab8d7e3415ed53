from tests.rules.marked import check

RULE = "undeclared-dependency"


def test_what_provides_a_module():
    before = {
        "pyproject.toml": '[project]\ndependencies = ["transformers", "pillow", "lightning"]\n'
        '[project.optional-dependencies]\naudio = ["librosa", "mini-audio-io", "sphinx"]\n',
        "Dockerfile": "RUN git clone https://example.org/Grouped-GEMM && pip install ./Grouped-GEMM",
        "README.md": "Unlike polars, it needs `pip install rdkit`.",
        "uv.lock": '[[package]]\nname = "locked"\nversion = "1"\n',
        "lab/__init__.py": "",
        "lab/old.py": "import used_before",
    }
    code = """
    import json, distutils, lab, PIL, yaml, tqdm, librosa, grouped_gemm, rdkit, locked, used_before
    import miniaudioio, docutils
    import polars  # <- warning
    from pytorch_lightning import Trainer  # <- warning

    try:
        import tried
    except ImportError:
        pass
    if is_there():
        import tested

    def later():
        import lazy
    """
    inline = "# /// script\n# dependencies = [\n#   'duckdb',\n# ]\n# ///\nimport duckdb"
    cloned = "# First run: pip install git+https://example.org/arena\nimport arena_runner"
    findings = check(RULE, {"lab/new.py": code, "tool.py": inline, "play.py": cloned}, before)
    assert sum("`lightning.pytorch`" in one.message for one in findings) == 1


def test_where_the_package_may_be_optional():
    files = {
        "examples/plot.py": "import seaborn  # <- note",
        "lab/__init__.py": "from . import core\n\ndef logger():\n    from . import tracking",
        "lab/core.py": "import einops  # <- warning",
        "lab/tracking.py": "import mlflow  # <- note",
        "contrib/score.py": "import nltk  # <- note",
        "run.py": "import sys\nsys.path.append(sys.argv[1])\nimport elsewhere  # <- suspected",
        "third_party/lib.py": "import theirs",
        "tests/test_a.py": "import pytest\npytest.importorskip('onnx')\nimport onnx",
    }
    check(RULE, files, before={"pyproject.toml": '[project]\nname = "lab"\ndependencies = ["torch"]'})


def test_without_requirements_only_the_package_s_former_name_is_known():
    before = {"lab/__init__.py": "", "lab/data.py": "def load(): ..."}
    code = "import einops\nfrom other.data import read\nfrom old_lab.data import load  # <- warning"
    [finding] = check(RULE, {"scripts/prepare.py": code}, before)
    assert "package is `lab`" in finding.message


def test_a_former_name_that_differs_only_by_a_separator():
    before = {
        "pyproject.toml": '[project]\nname = "mylab"',
        "mylab/__init__.py": "",
        "mylab/data.py": "def load(): ...",
    }
    check(RULE, {"prepare.py": "from my_lab.data import load  # <- warning"}, before)
