"""Every token here is made up as the test runs."""

import json
import random
import string

import pytest

from reviewer.core.credentials import credentials_in, masked
from reviewer.report.formats import FORMATS
from tests.rules.marked import check, found

RULE = "leaked-secret"
BASE62 = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def body(length, alphabet=BASE62, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


SECRET = body(34, string.ascii_letters)
TOKEN = f"hf_{SECRET}"
PEM = "-----BEGIN " + "PRIVATE KEY-----"
FORMS = [
    ("login('hf_{}')", SECRET),
    ("git clone https://ghp_{}@example.org/lab", body(36)),
    ("token: github_pat_{}", f"{body(22)}_{body(59)}"),
    ("export WANDB_API_KEY={}", body(40, HEX)),
    ("WANDB_API_KEY=${{WANDB_API_KEY:-{}}}", body(40, HEX, 1)),
    ('os.environ["WANDB_API_KEY"] = "{}"', body(40, HEX, 2)),
    ('wandb.login(key="{}")', body(40, HEX, 3)),
    ("wandb login --relogin {}", body(40, HEX, 4)),
    ("key = wandb_v1_{}", body(77)),
    ("key = sk-ant-api03-{}", body(95)),
    ("key = sk-proj-{}", body(156)),
    ("key = sk-{}", f"{body(20)}T3BlbkFJ{body(20, seed=1)}"),
    ("key = sk-or-v1-{}", body(64, HEX)),
    ("key = nvapi-{}", body(64)),
    ("aws_secret_access_key = {}", body(40)),
    ("ENV AWS_SECRET_ACCESS_KEY {}", body(40, seed=1)),
    ("AccountName=lab;AccountKey={}==;", body(86)),
    (f'"private_key": "{PEM}\\n{{}}-----END', "".join(f"{body(64, seed=n)}\\n" for n in range(8))),
]


def leaks(secret, text):
    """A message that cuts a token short still gives much of it away."""
    return any(secret[start : start + 10] in text for start in range(len(secret) - 9))


def test_each_form_is_found_and_masked_in_place():
    text = "".join(f"{form.format(secret)}  # <- error\n" for form, secret in FORMS)
    check(RULE, {"notes.txt": text}, before={})
    for encoding in ("utf-8", "utf-16"):
        hidden = masked(text.encode(encoding))
        assert list(map(len, hidden.decode(encoding).split("\n"))) == list(map(len, text.split("\n")))
        assert not any(leaks(secret, hidden.decode(encoding)) for _, secret in FORMS)
        assert masked(hidden) == hidden


def test_a_notebook_s_code_and_outputs_are_read():
    cell = {"source": [f'wandb.login(key="{body(40, HEX)}")'], "outputs": [{"text": f"token:\n{TOKEN}\n"}]}
    assert len(credentials_in(json.dumps({"cells": [cell]}).encode())) == 2


def test_hardly_any_random_token_passes_for_a_placeholder():
    tokens = [f"hf_{body(34, string.ascii_letters, n)} WANDB_API_KEY={body(40, HEX, n)}" for n in range(1000)]
    assert len(credentials_in("\n".join(tokens).encode())) >= 1996


def test_placeholders_and_lookalikes_are_left_alone():
    lines = [
        f"hf_{'x' * 34}",
        f"hf_{string.ascii_letters[:34]}",
        "hf_putYourOwnAccessTokenInHereOrElseX",
        f"ghp_{'1234567890' * 3}abcdef",
        f"WANDB_API_KEY={'0' * 40}",
        f"revision = {body(40, HEX)}",
        f"aws_secret_access_key = {body(30)}EXAMPLEKEY",
        f"rl{TOKEN} {TOKEN}_cache",
    ]
    assert not found(RULE, {"README.md": "\n".join(lines)}, before={})


def test_levels_and_what_is_new():
    other = f"hf_{body(34, seed=1)}"
    before = {"old.py": f"A = '{TOKEN}'\n", "kept.py": f"B = '{other}'\n"}
    after = {
        "old.py": "",
        "moved.py": f"def login():\n    return '{TOKEN}'\n",
        "kept.py": f"B = '{other}'\nC = '{other}'  # <- error\n",
        "tests/test_login.py": f"D = 'hf_{body(34, seed=2)}'  # <- warning\n",
        "site.js": f"key = 'AIza{body(35)}'  # <- warning\n",
    }
    check(RULE, after, before)


# Other rules report these lines, quote them and would fix them.
LEAKY = {
    "train.py": f"import torch\n\nstate = torch.load('https://{TOKEN}@example.org/a.pt')\nprint(missing, '{TOKEN}')\n",
    "conf/run.yaml": f"{TOKEN}:\n  user: 1\n  user: 2\ntoken: {TOKEN}\ntoken: other\n",
    "run.sh": f"python train.py --token {TOKEN} \\ \n  --steps 2  # TODO: hide {TOKEN}\n",
}


def test_no_report_baseline_or_cache_entry_holds_the_token(project, tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWER_CACHE_DIR", str(cache := tmp_path / "own-cache"))
    base, head = project.commit({"ruff.toml": ""}), project.commit(LEAKY)
    review = ("diff", "--base", base, "--head", head, "--profile", "assertive")
    outcomes = {name: project.run(*review, "--format", name) for name in FORMATS}
    on_the_line = {rule for rule, *place in outcomes["json"].places if place == ["train.py", 3]}
    assert {RULE, "torch-load"} <= on_the_line
    assert all(RULE in outcome.out for outcome in outcomes.values())
    outcomes["patch"] = project.run(*review, "--diff", "--unsafe-fixes")
    outcomes["baseline"] = project.run("audit", "--write-baseline", baseline := tmp_path / "baseline.jsonl")
    written = {name: outcome.out + outcome.err for name, outcome in outcomes.items()}
    written |= {file.name: file.read_bytes().decode("latin-1") for file in (baseline, *cache.iterdir())}
    assert {name for name, text in written.items() if "REDACTED" in text} >= {"html", baseline.name, "results-1.sqlite"}
    assert [name for name, text in written.items() if leaks(SECRET, text)] == []


def test_fixes_keep_the_token_and_a_patch_applies_without_showing_it(project):
    load = "state = torch.load(path)\n"
    files = {
        "far.py": f"import torch\nTOKEN = '{TOKEN}'\n\n{load}",
        "near.py": f"import torch\nTOKEN = '{TOKEN}'\n{load}",
        "same.py": f"import torch\nstate = torch.load('{TOKEN}')\n",
    }
    fixed = {path: text.replace("(path)", "(path, weights_only=True)") for path, text in files.items()}
    project.commit(files)
    flags = ("audit", "--select", "torch-load", "--unsafe-fixes")
    shown = project.run(*flags, "--diff")
    assert not leaks(SECRET, shown.out + shown.err)
    assert "near.py, since the patch would show a secret" in shown.err
    assert "same.py, since its lines hold a secret" in shown.err
    project.write({".git/fix.patch": shown.out.encode()})
    project.git("apply", ".git/fix.patch")
    assert {path: (project.root / path).read_text() for path in files} == files | {"far.py": fixed["far.py"]}
    project.run(*flags, "--fix")
    assert {path: (project.root / path).read_text() for path in files} == fixed


def test_a_finding_on_a_token_s_line_keeps_its_identity(project, tmp_path):
    def fingerprints():
        return [one["fingerprint"] for one in project.audit(LEAKY, "--select", "torch-load").findings]

    with pytest.MonkeyPatch.context() as unmasked:
        unmasked.setenv("REVIEWER_CACHE_DIR", str(tmp_path / "unmasked"))
        unmasked.setattr("reviewer.repo.snapshot.masked", lambda data: data)
        [as_written] = fingerprints()
    assert fingerprints() == [as_written]
